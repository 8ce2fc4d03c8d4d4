//! The table of answers, from which the routes, the commands and the API's description are made.

pub mod query;
mod render;

use clap::{ArgMatches, Args, Command, FromArgMatches};
use utoipa::openapi::{RefOr, Schema};

pub use render::{Body, Format, Rendered};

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
    Entry::of::<analysis::collections::Collections>(),
    Entry::of::<analysis::heap::Heap>(),
    Entry::of::<analysis::phases::PhaseTree>(),
    Entry::of::<analysis::overhead::Overhead>(),
    Entry::of::<analysis::rates::Rates>(),
    Entry::of::<analysis::prediction::Prediction>(),
    Entry::of::<crate::runtimes::what_if::WhatIf>(),
    Entry::of::<analysis::tracks::Tracks>(),
];

/// Schemas by name.
pub type Schemas = Vec<(String, RefOr<Schema>)>;

/// One answer, with its types erased.
pub struct Entry {
    pub name: &'static str,
    pub about: &'static str,
    /// Adds its parameters, and those of [`Scope`], to a command.
    pub arguments: fn(Command) -> Command,
    /// Adds the schemas of its JSON, and returns the name of the outermost.
    pub schemas: fn(&mut Schemas) -> String,
    pub answer: fn(&Source, &ArgMatches, Format) -> Result<Rendered<'static>, AnswerError>,
}

impl Entry {
    const fn of<A: Answer + Tabulate + Plot + Send + 'static>() -> Self {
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
                Ok(Rendered::new(format, Box::new(A::compute(&source.select(scope)?, &query)?)))
            },
        }
    }
}
