//! Any answer on a page: its lead, figures, plot, tables and notes, and links to its other forms.

use askama::Template;

use super::address::Address;
use crate::analysis::{Answer, AnswerError, Selection};
use crate::plot::{Figure, Panel, Plot};
use crate::table::{Sheet, Tabulate};

/// Plots are drawn twice, so that their text is as large on a phone as on a desk.
const NARROW: u32 = 360;
pub const BESIDE_CONTROLS: u32 = 760;
pub const FULL_WIDTH: u32 = 1080;

/// What the parts of a trace's page are made from.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub selection: Selection<'a>,
    pub address: &'a Address,
    /// The trace's path in the API; `None` in a report, which links to nothing.
    pub api: Option<&'a str>,
}

impl Context<'_> {
    pub fn is_live(&self) -> bool {
        self.api.is_some()
    }

    pub fn ask<A: Answer>(&self) -> Result<A, AnswerError> {
        self.address.ask(&self.selection)
    }

    /// The card of an answer that was asked with this address.
    pub fn card<A: Answer + Tabulate + Plot>(&self, answer: &A, width: u32) -> Card {
        let mut card = Card::new(answer.sheet(), &answer.figure(), width);
        self.settle::<A>(&mut card);
        card
    }

    /// Links a card to its answer's other forms, and drops the warnings that head the page anyway.
    pub fn settle<A: Answer>(&self, card: &mut Card) {
        let warnings = &self.selection.source.trace.warnings;
        card.sheet
            .notes
            .retain(|note| !warnings.iter().any(|warning| note.ends_with(&warning.message)));
        if let Some(api) = self.api {
            card.link_to(&format!("{api}/{}", A::NAME), &self.address.of_route::<A>().query());
        }
    }
}

#[derive(Default, Template)]
#[template(path = "card.html")]
pub struct Card {
    pub sheet: Sheet,
    pub plot: Option<InlinePlot>,
    /// HTML of the answer's own, between the plot and the tables.
    pub detail: String,
    downloads: Vec<(&'static str, String)>,
}

pub struct InlinePlot {
    title: String,
    wide: String,
    narrow: String,
    /// JSON: for each panel, what to show under the pointer.
    readings: String,
    /// What the pointer can do there, as the scripts name it.
    pub action: &'static str,
}

impl Card {
    pub fn new(sheet: Sheet, figure: &Figure, width: u32) -> Self {
        let plot = (!figure.panels.is_empty()).then(|| InlinePlot {
            title: figure.title.clone(),
            wide: figure.inline(width),
            narrow: figure.inline(NARROW),
            readings: serde_json::json!(
                figure.panels.iter().map(Panel::readings).collect::<Vec<_>>()
            )
            .to_string(),
            action: "",
        });
        Self { plot, ..Self::without_plot(sheet) }
    }

    pub fn without_plot(sheet: Sheet) -> Self {
        Self { sheet, ..Self::default() }
    }

    /// Links the answer's other forms, given its route and query string.
    pub fn link_to(&mut self, route: &str, query: &str) {
        let query = if query.is_empty() { String::new() } else { format!("?{query}") };
        let forms = [("SVG", ".svg"), ("JSON", ""), ("CSV", ".csv")];
        self.downloads =
            forms.map(|(name, extension)| (name, format!("{route}{extension}{query}"))).into();
    }

    pub fn set_action(&mut self, action: &'static str) {
        if let Some(plot) = &mut self.plot {
            plot.action = action;
        }
    }
}

/// What a file cannot answer becomes words to show in its place; a wrong question stays an error.
pub fn or_reason<T>(answer: Result<T, AnswerError>) -> Result<Result<T, String>, AnswerError> {
    match answer {
        Ok(answer) => Ok(Ok(answer)),
        Err(AnswerError::CannotTell(reason)) => Ok(Err(reason)),
        Err(mistake) => Err(mistake),
    }
}
