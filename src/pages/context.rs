//! What the parts of a trace's page are made from, and the links between them.

use std::cell::RefCell;
use std::collections::HashSet;

use clap::Args;

use super::address::Address;
use super::card::{Card, FULL_WIDTH};
use super::fields::Form;
use super::parameters::page_arguments;
use crate::analysis::{Answer, AnswerError, Scope, Selection, TimeRange};
use crate::model::Nanos;
use crate::plot::Plot;
use crate::table::{Cell, Sheet, Tabulate};

/// What is being looked at, as opposed to the range that answers are about.
pub const MOMENT: [&str; 5] = ["at", "mark", "zoom", "timeline.include", "collection"];

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub selection: Selection<'a>,
    pub address: &'a Address,
    /// The trace's path in the API; `None` in a report, which links to nothing.
    pub api: Option<&'a str>,
    /// The notes that are on the page already.
    pub notes: &'a RefCell<HashSet<String>>,
}

impl Context<'_> {
    pub fn is_interactive(&self) -> bool {
        self.api.is_some()
    }

    /// The parameters of an answer's route that give what the page shows.
    pub fn query_of<A: Answer>(&self) -> Address {
        // `quantiles` are the curve's, and `collection` is the one that is open.
        let shared = self.address.without(&["quantiles", "collection"]);
        shared.of_section(A::NAME).only(|it| Scope::augment_args(A::Query::augment_args(it)))
    }

    pub fn ask<A: Answer>(&self, query: &Address) -> Result<A, AnswerError> {
        A::compute(&self.selection, &query.read()?)
    }

    /// An answer's whole card, with its plot.
    pub fn plain_card<A: Answer + Tabulate + Plot>(
        &self,
        query: &Address,
    ) -> Result<Card, AnswerError> {
        let answer: A = self.ask(query)?;
        Ok(self.card::<A>(answer.sheet(), query).with_plot(self.plot(&answer.figure(), FULL_WIDTH)))
    }

    /// A card without the notes that the page has elsewhere, linked to its answer's other forms.
    pub fn card<A: Answer>(&self, mut sheet: Sheet, query: &Address) -> Card {
        sheet.notes = self.new_notes(sheet.notes);
        let mut card = Card::new(sheet);
        if let Some(api) = self.api {
            card.link_to(&format!("{api}/{}", A::NAME), &query.query());
            card.links_from = Some(self.address.without(&MOMENT));
        }
        card
    }

    /// Those that the page does not have yet, which from here on it has.
    pub fn new_notes(&self, mut notes: Vec<String>) -> Vec<String> {
        notes.retain(|note| self.notes.borrow_mut().insert(note.clone()));
        notes
    }

    /// The form of the whole page's parameters.
    pub fn view_form(&self) -> Form<'_> {
        Form {
            id: "view",
            arguments: page_arguments,
            address: self.address,
            selection: &self.selection,
        }
    }

    /// An instant, as a date where the track has them.
    pub fn at(&self, time: Nanos) -> Cell {
        Cell::At(time, self.selection.clock)
    }

    /// This page with a section open, and no moment.
    pub fn section(&self, name: &str) -> Address {
        self.address.without(&MOMENT).with("section", name)
    }

    /// The link to a section, unless this is a report.
    pub fn link(&self, address: &Address) -> Option<String> {
        self.is_interactive().then(|| address.link_with("#detail"))
    }

    /// This page with the timeline open on a moment. The range stays as it is.
    pub fn marking(&self, moment: TimeRange) -> Address {
        self.section("timeline").with("mark", format!("{},{}", moment.from.0, moment.to.0))
    }

    /// Links to a moment, where the track has a timeline.
    pub fn moment_link(&self, from: Nanos, to: Nanos) -> Option<String> {
        self.selection.require_placed_pauses().ok()?;
        self.link(&self.marking(TimeRange { from, to }))
    }

    pub fn collection_link(&self, number: u64) -> Option<String> {
        self.link(&self.section("collections").with("collection", number))
    }
}
