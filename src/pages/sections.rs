//! The sections below the curve, of which a page shows one and a report all.

use clap::Args;
use clap::builder::PossibleValuesParser;

use super::address::Address;
use super::card::{Card, Context, FULL_WIDTH};
use super::controls::Fields;
use super::{phases, timeline, worst};
use crate::analysis::assists::Assists;
use crate::analysis::latency::Latency;
use crate::analysis::overhead::Overhead;
use crate::analysis::pauses::Pauses;
use crate::analysis::phases::PhaseTree;
use crate::analysis::prediction::Prediction;
use crate::analysis::rates::Rates;
use crate::analysis::requests::Requests;
use crate::analysis::timeline::Timeline;
use crate::analysis::worst::Worst;
use crate::analysis::{Answer, AnswerError};
use crate::plot::Plot;
use crate::table::Tabulate;

type Labels = &'static [(&'static str, &'static str)];
type MakeCard = fn(&Context<'_>) -> Result<Card, AnswerError>;

pub struct Section {
    pub name: &'static str,
    pub title: &'static str,
    pub about: &'static str,
    /// The parameters that get a field, each with its label.
    labels: Labels,
    fields: fn(&Address, Labels) -> Fields,
    pub card: MakeCard,
}

pub const SECTIONS: &[Section] = &[
    Section::with_card::<Worst>(
        "Worst windows",
        &[("window", "Window"), ("n", "How many")],
        worst::card,
    ),
    Section::with_card::<Timeline>("Timeline", &[], timeline::card),
    Section::plain::<Latency>("Latency", &[("work", "Work")]),
    Section::plain::<Requests>("Requests", &[("n", "How many")]),
    Section::plain::<Assists>("Assists", &[("n", "How many")]),
    Section::plain::<Pauses>("Pauses", &[]),
    Section::with_card::<PhaseTree>("Phases", &[("collection", "Collection")], phases::card),
    Section::plain::<Overhead>("Overhead", &[("period", "Period")]),
    Section::plain::<Rates>("Rates", &[]),
    Section::plain::<Prediction>("Prediction", &[("eden", "If eden were"), ("goal", "Pause goal")]),
];

#[derive(Args)]
pub struct Chosen {
    /// The section to show below the curve
    #[arg(long, value_parser = PossibleValuesParser::new(SECTIONS.iter().map(|section| section.name)))]
    pub section: Option<String>,
}

impl Section {
    const fn with_card<A: Answer>(title: &'static str, labels: Labels, card: MakeCard) -> Self {
        Self { name: A::NAME, title, about: A::ABOUT, labels, fields: Fields::of::<A::Query>, card }
    }

    const fn plain<A: Answer + Tabulate + Plot>(title: &'static str, labels: Labels) -> Self {
        Self::with_card::<A>(title, labels, |context| {
            // On a page, `quantiles` are the curve's.
            let context = Context { address: &context.address.without(&["quantiles"]), ..*context };
            Ok(context.card(&context.ask::<A>()?, FULL_WIDTH))
        })
    }

    pub fn fields(&self, address: &Address) -> Option<Fields> {
        (!self.labels.is_empty())
            .then(|| (self.fields)(&address.with("section", self.name), self.labels))
    }
}
