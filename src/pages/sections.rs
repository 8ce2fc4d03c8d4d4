//! The sections below the first screen, of which a page shows one and a report all that apply.

use clap::{Args, Command};

use super::card::Card;
use super::context::Context;
use super::fields::{Field, Form};
use super::{collections, phases, timeline, worst};
use crate::analysis::assists::Assists;
use crate::analysis::collections::Collections;
use crate::analysis::heap::Heap;
use crate::analysis::latency::Latency;
use crate::analysis::overhead::Overhead;
use crate::analysis::pauses::Pauses;
use crate::analysis::phases::PhaseTree;
use crate::analysis::prediction::Prediction;
use crate::analysis::rates::Rates;
use crate::analysis::requests::Requests;
use crate::analysis::timeline::Timeline;
use crate::analysis::worst::Worst;
use crate::analysis::{Answer, AnswerError, Selection};
use crate::model::Category;
use crate::plot::Plot;
use crate::runtimes::{self, what_if::WhatIf};
use crate::table::Tabulate;

type MakeCard = fn(&Context<'_>) -> Result<Card, AnswerError>;
type Applies = fn(&Selection<'_>) -> bool;

/// The sections that answer one of the user's questions.
pub struct Group {
    pub id: &'static str,
    pub question: &'static str,
    pub sections: &'static [Section],
}

pub struct Section {
    pub name: &'static str,
    pub title: &'static str,
    pub about: &'static str,
    pub arguments: fn(Command) -> Command,
    /// The parameters that get a field.
    fields: &'static [&'static str],
    /// Whether it gets a tab. Its URL works either way.
    pub applies: Applies,
    pub card: MakeCard,
}

pub const GROUPS: &[Group] = &[
    Group {
        id: "when",
        question: "When was it worst?",
        sections: &[
            Section::new::<Worst>("Worst moments", has_curve, worst::card)
                .with_fields(&["worst.window", "worst.n"]),
            Section::new::<Timeline>("Timeline", has_curve, timeline::card),
            Section::new::<Collections>("Collections", has_collections, collections::card)
                .with_fields(&["collection"]),
        ],
    },
    Group {
        id: "requests",
        question: "What did requests feel?",
        sections: &[
            Section::plain::<Requests>("Requests", has_requests).with_fields(&["requests.n"]),
            Section::plain::<Latency>("Latency model", has_curve).with_fields(&["latency.work"]),
            Section::plain::<Assists>("Assists and stalls", has_assists)
                .with_fields(&["assists.n"]),
        ],
    },
    Group {
        id: "time",
        question: "Where does GC time go?",
        sections: &[
            Section::plain::<Pauses>("Pauses", |_| true),
            Section::new::<PhaseTree>("Phases", has_phases, phases::card),
            Section::plain::<Overhead>("Overhead", has_curve).with_fields(&["overhead.period"]),
        ],
    },
    Group {
        id: "memory",
        question: "Is the heap the right size?",
        sections: &[
            Section::plain::<Heap>("Heap", Heap::applies),
            Section::plain::<WhatIf>("What if", has_heap_model).with_fields(&["what-if.set"]),
            Section::plain::<Rates>("Rates", Heap::applies),
            Section::new::<Prediction>("Pause prediction", has_pause_model, prediction)
                .with_fields(&["prediction.eden", "prediction.goal"]),
        ],
    },
];

pub fn all() -> impl Iterator<Item = &'static Section> {
    GROUPS.iter().flat_map(|group| group.sections)
}

impl Section {
    const fn new<A: Answer>(title: &'static str, applies: Applies, card: MakeCard) -> Self {
        let arguments = A::Query::augment_args;
        Self { name: A::NAME, title, about: A::ABOUT, arguments, fields: &[], applies, card }
    }

    const fn plain<A: Answer + Tabulate + Plot>(title: &'static str, applies: Applies) -> Self {
        Self::new::<A>(title, applies, |context| context.plain_card::<A>(&context.query_of::<A>()))
    }

    const fn with_fields(self, fields: &'static [&'static str]) -> Self {
        Self { fields, ..self }
    }

    pub fn fields(&self, context: &Context<'_>) -> Vec<Field> {
        let form = Form { id: "section", arguments: self.arguments, ..context.view_form() };
        let field = |&name: &&str| match (name, context.view_form().field("work").value) {
            ("latency.work", shared) if !shared.is_empty() => {
                form.field(name).with_placeholder(shared)
            }
            ("what-if.set", _) => {
                let knobs = runtimes::of(context.selection.track).knobs();
                let example = knobs.first().map(|knob| [knob.prefixes[0], knob.example].concat());
                form.field(name).with_placeholder(example.unwrap_or_default())
            }
            _ => form.field(name),
        };
        self.fields.iter().map(field).collect()
    }
}

/// Only the latest collections are back-tested, since all of a month's would take many seconds.
fn prediction(context: &Context<'_>) -> Result<Card, AnswerError> {
    context.plain_card::<Prediction>(&context.query_of::<Prediction>().with_default("last", 20_000))
}

fn has_curve(selection: &Selection<'_>) -> bool {
    selection.require_placed_pauses().is_ok()
}

fn has_collections(selection: &Selection<'_>) -> bool {
    !selection.track.collections.is_empty()
}

fn has_requests(selection: &Selection<'_>) -> bool {
    selection.source.requests.is_some() || !selection.track.tasks.is_empty()
}

fn has_assists(selection: &Selection<'_>) -> bool {
    selection.track.spans_of(Category::Assist).next().is_some()
}

fn has_phases(selection: &Selection<'_>) -> bool {
    !selection.track.phases.nodes().is_empty()
}

fn has_heap_model(selection: &Selection<'_>) -> bool {
    runtimes::of(selection.track).heap_kind(selection.track).is_some()
}

fn has_pause_model(selection: &Selection<'_>) -> bool {
    has_collections(selection) && selection.words().forecasts_young_pauses
}
