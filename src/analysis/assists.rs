//! Who pays for the collector's work: assist and stall time, by function and line or by thread.

use clap::Args;
use rustc_hash::FxHashMap;
use serde::Serialize;
use utoipa::ToSchema;

use super::causes::code_name;
use super::{Answer, AnswerError, AnswerMetadata, Selection, TimeRange};
use crate::model::{
    Application, Category, Count, Fidelity, Frame, LaneId, NameId, Nanos, Span, StackId, Track,
};

#[derive(Clone, Debug, Args)]
pub struct AssistsQuery {
    /// How many functions or threads to list, up to 1000
    #[arg(short, long, value_name = "COUNT", default_value = "20", value_parser = clap::value_parser!(u16).range(1..=1000))]
    pub n: u16,
}

/// The time that the application spent on the collector's work, or waiting for it.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Assists {
    /// Summed over threads, so it can exceed the range. `null` where the file does not say.
    pub total_ns: Option<Nanos>,
    /// The whole length of the assists that had to wait. Only their marking is in `total_ns`.
    pub waited_ns: Nanos,
    /// The largest first.
    pub payers: Vec<Payer>,
    /// How many more there are than those listed.
    pub unlisted: usize,
    /// Why the list is empty, if it is.
    pub message: Option<String>,
    #[serde(flatten)]
    pub metadata: AnswerMetadata,
}

/// A line of code or a thread; failing both, a kind of work.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Payer {
    pub name: String,
    pub function: Option<String>,
    pub file: Option<String>,
    pub line: Option<u32>,
    pub thread: Option<String>,
    pub total_ns: Nanos,
    /// The whole length of its assists that had to wait.
    pub waited_ns: Nanos,
    /// Of all the assist time, waiting left out.
    pub share: f64,
    /// Its unbroken stretches, and the longest of them; `null` where the file has only totals.
    pub count: Option<u64>,
    pub max_ns: Option<Nanos>,
    /// When its longest stretch, or its largest total, began.
    pub max_at_ns: Nanos,
}

impl Answer for Assists {
    const NAME: &str = "assists";
    const ABOUT: &str = "The time lost to assists and stalls, by function or by thread";
    type Query = AssistsQuery;

    fn compute(selection: &Selection<'_>, query: &AssistsQuery) -> Result<Self, AnswerError> {
        let mut payers = by_payer(selection);
        let fidelity = selection.track.coverage.assist.fidelity;
        let total: Nanos = payers.iter().map(|payer| payer.total_ns).sum();
        let waited_ns = payers.iter().map(|payer| payer.waited_ns).sum();
        let message = payers.is_empty().then_some(match fidelity {
            Fidelity::Absent => "This file does not record assists or stalls.",
            Fidelity::NotApplicable => "This collector never makes threads assist it or stall.",
            Fidelity::Measured | Fidelity::Estimated => "Nothing had to assist or stall.",
        });
        let unlisted = payers.len().saturating_sub(query.n.into());
        payers.truncate(query.n.into());
        Ok(Self {
            total_ns: (fidelity != Fidelity::Absent).then_some(total),
            waited_ns,
            payers,
            unlisted,
            message: message.map(str::to_owned),
            metadata: AnswerMetadata::of_totals(selection, [Category::Assist]),
        })
    }
}

impl Assists {
    pub fn notes(&self) -> Vec<String> {
        let unlisted = (self.unlisted > 0)
            .then(|| format!("{} more are not listed; raise `n`.", Count::from(self.unlisted)));
        unlisted.into_iter().chain(self.metadata.notes()).collect()
    }
}

impl Payer {
    /// At least this much: the two totals overlap.
    pub fn lost(&self) -> Nanos {
        self.total_ns.max(self.waited_ns)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum PayerKey {
    Code(Frame),
    Thread(LaneId),
    Work(NameId),
}

#[derive(Default)]
struct Totals {
    count: u64,
    total: Nanos,
    waited: Nanos,
    most: Nanos,
    most_at: Nanos,
}

/// Everyone who paid, the largest first. Only the part of a span inside the range counts.
pub fn by_payer(selection: &Selection<'_>) -> Vec<Payer> {
    let (track, range) = (selection.track, selection.range);
    let mut by_key: FxHashMap<PayerKey, Totals> = FxHashMap::default();
    for span in selection.overlapping_spans().filter(|span| span.category == Category::Assist) {
        let inside =
            Span { start: span.start.max(range.from), end: span.end.min(range.to), ..*span };
        let (totals, time) =
            (by_key.entry(PayerKey::of(span, track)).or_default(), inside.processor_time());
        totals.count += 1;
        totals.total += time;
        if time > totals.most {
            (totals.most, totals.most_at) = (time, inside.start);
        }
    }
    for wait in waits(selection) {
        let inside = range.overlap(wait.start, wait.end).map_or(Nanos::ZERO, TimeRange::length);
        let first = Totals { most_at: wait.start.max(range.from), ..Totals::default() };
        by_key.entry(PayerKey::of(&wait, track)).or_insert(first).waited += inside;
    }
    let all = by_key.values().map(|totals| totals.total).sum();
    let mut payers: Vec<Payer> =
        by_key.iter().map(|(key, totals)| key.payer(track, totals, all)).collect();
    payers.sort_by(|a, b| b.lost().cmp(&a.lost()).then_with(|| a.name.cmp(&b.name)));
    payers
}

/// The assists that had to wait and that touch the range, in the form of spans.
pub fn waits<'a>(selection: &Selection<'a>) -> impl Iterator<Item = Span> + use<'a> {
    let range = selection.range;
    let waits = selection.track.waits.iter().take_while(move |wait| wait.start < range.to);
    waits.filter(move |wait| wait.end > range.from).filter_map(|wait| {
        let span = Span::assist(wait.assist?, wait.label, wait.start, wait.end);
        Some(Span { stack: wait.stack, ..span })
    })
}

impl PayerKey {
    fn of(span: &Span, track: &Track) -> Self {
        let innermost = |stack: StackId| track.stacks[stack].first().copied();
        let thread = span.lane.filter(|_| track.application == Application::Threads);
        let code = span.stack.and_then(innermost).map(Self::Code);
        code.or(thread.map(Self::Thread)).unwrap_or(Self::Work(span.label))
    }

    fn payer(self, track: &Track, totals: &Totals, all: Nanos) -> Payer {
        let (name, code, thread) = match self {
            Self::Code(code) => (code_name(track, code), Some(code), None),
            Self::Thread(lane) => {
                (track.lanes[lane].clone(), None, Some(track.lanes[lane].clone()))
            }
            Self::Work(label) => (track.names[label].clone(), None, None),
        };
        let is_measured = track.coverage.assist.fidelity == Fidelity::Measured;
        Payer {
            name,
            function: code.map(|code| track.names[code.function].clone()),
            file: code.map(|code| track.names[code.file].clone()),
            line: code.map(|code| code.line),
            thread,
            total_ns: totals.total,
            waited_ns: totals.waited,
            share: totals.total.share_of(all).unwrap_or(0.0),
            count: is_measured.then_some(totals.count),
            max_ns: is_measured.then_some(totals.most),
            max_at_ns: totals.most_at,
        }
    }
}
