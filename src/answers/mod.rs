//! The table of answers, from which the routes, the commands and the API's description are made.

pub mod query;

use clap::{ArgMatches, Args, Command, FromArgMatches, ValueEnum};
use serde::Serialize;
use utoipa::openapi::{RefOr, Schema};

use crate::analysis::{self, Answer, AnswerError, Scope, Source};
use crate::plot::Plot;
use crate::table::Tabulate;

/// In the order in which the help lists them.
pub const ANSWERS: &[Entry] = &[
    Entry::of::<crate::runtimes::findings::Findings>(),
    Entry::of::<analysis::mmu::Mmu>(),
    Entry::of::<analysis::worst::Worst>(),
    Entry::of::<analysis::latency::Latency>(),
    Entry::of::<analysis::requests::Requests>(),
    Entry::of::<analysis::assists::Assists>(),
    Entry::of::<analysis::timeline::Timeline>(),
    Entry::of::<analysis::pauses::Pauses>(),
    Entry::of::<analysis::phases::PhaseTree>(),
    Entry::of::<analysis::overhead::Overhead>(),
    Entry::of::<analysis::rates::Rates>(),
    Entry::of::<analysis::prediction::Prediction>(),
    Entry::of::<crate::runtimes::what_if::WhatIf>(),
];

/// The forms that every answer comes in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, ValueEnum)]
#[non_exhaustive]
pub enum Format {
    /// Text for people, whose layout may change
    Table,
    /// All of the answer
    Json,
    /// Its rows
    Csv,
    /// Its plot
    Svg,
}

impl Format {
    pub(crate) fn render(
        self,
        answer: &(impl Serialize + Tabulate + Plot),
    ) -> Result<Rendered, AnswerError> {
        let unwritable = |error: String| {
            AnswerError::CannotTell(format!("The answer could not be written: {error}"))
        };
        let body = match self {
            Self::Table => answer.sheet().to_string().into_bytes(),
            Self::Json => serde_json::to_vec(answer).map_err(|it| unwritable(it.to_string()))?,
            Self::Csv => answer.records().to_csv().map_err(|it| unwritable(it.to_string()))?,
            Self::Svg => answer.figure().standalone().into_bytes(),
        };
        let notes_left_out = if self == Self::Csv { answer.sheet().notes } else { Vec::new() };
        Ok(Rendered { format: self, body, notes_left_out })
    }
}

/// An answer in one of its forms.
pub struct Rendered {
    pub format: Format,
    pub body: Vec<u8>,
    /// What is estimated or absent, where the form has no place for it.
    pub notes_left_out: Vec<String>,
}

/// Schemas by name.
pub type Schemas = Vec<(String, RefOr<Schema>)>;

/// One answer, with its types put out of sight.
pub struct Entry {
    pub name: &'static str,
    pub about: &'static str,
    /// Adds its parameters, and those of [`Scope`], to a command.
    pub arguments: fn(Command) -> Command,
    /// Adds the schemas of its JSON, and returns the name of the outermost.
    pub schemas: fn(&mut Schemas) -> String,
    pub answer: fn(&Source, &ArgMatches, Format) -> Result<Rendered, AnswerError>,
}

impl Entry {
    const fn of<A: Answer + Tabulate + Plot>() -> Self {
        Self {
            name: A::NAME,
            about: A::ABOUT,
            arguments: |command| Scope::augment_args(A::Query::augment_args(command)),
            schemas: |schemas| {
                A::schemas(schemas);
                schemas.push((A::name().into_owned(), A::schema()));
                A::name().into_owned()
            },
            answer: |source, matches, format| {
                let scope =
                    Scope::from_arg_matches(matches).map_err(|error| query::explain(&error))?;
                let query =
                    A::Query::from_arg_matches(matches).map_err(|error| query::explain(&error))?;
                format.render(&A::compute(&source.select(scope)?, &query)?)
            },
        }
    }

    /// Answers the question in a URL's query string, given without the `?`.
    pub fn answer_url(
        &self,
        source: &Source,
        query: &str,
        format: Format,
    ) -> Result<Rendered, AnswerError> {
        (self.answer)(source, &query::matches(self.arguments, query)?, format)
    }
}
