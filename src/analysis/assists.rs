//! Who pays for the collector's work: assist and stall time, by function and line or by thread.

use clap::Args;
use rustc_hash::FxHashMap;
use serde::Serialize;
use utoipa::ToSchema;

use super::causes::code_name;
use super::{Answer, AnswerError, AnswerMetadata, Selection};
use crate::model::{
    Application, Category, Fidelity, Frame, LaneId, NameId, Nanos, Span, StackId, Track,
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
    /// Of all the assist time.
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
        let message = payers.is_empty().then_some(match fidelity {
            Fidelity::Absent => "This file does not record assists or stalls.",
            Fidelity::NotApplicable => "This collector never makes threads assist it or stall.",
            Fidelity::Measured | Fidelity::Estimated => "Nothing had to assist or stall.",
        });
        let unlisted = payers.len().saturating_sub(query.n.into());
        payers.truncate(query.n.into());
        Ok(Self {
            total_ns: (fidelity != Fidelity::Absent).then_some(total),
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
            .then(|| format!("{} more are not listed; raise `n`.", self.unlisted));
        unlisted.into_iter().chain(self.metadata.notes()).collect()
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Who {
    Code(Frame),
    Thread(LaneId),
    Work(NameId),
}

#[derive(Default)]
struct Account {
    count: u64,
    total: Nanos,
    most: Nanos,
    most_at: Nanos,
}

/// Everyone who paid, the largest first. Only the part of a span inside the range counts.
pub fn by_payer(selection: &Selection<'_>) -> Vec<Payer> {
    let (track, range) = (selection.track, selection.range);
    let mut accounts: FxHashMap<Who, Account> = FxHashMap::default();
    for span in selection.overlapping_spans().filter(|span| span.category == Category::Assist) {
        let inside =
            Span { start: span.start.max(range.from), end: span.end.min(range.to), ..*span };
        let (account, time) =
            (accounts.entry(Who::of(span, track)).or_default(), inside.processor_time());
        account.count += 1;
        account.total += time;
        if time > account.most {
            (account.most, account.most_at) = (time, inside.start);
        }
    }
    let all = accounts.values().map(|account| account.total).sum();
    let mut payers: Vec<Payer> =
        accounts.iter().map(|(who, account)| who.payer(track, account, all)).collect();
    payers.sort_by(|a, b| b.total_ns.cmp(&a.total_ns).then_with(|| a.name.cmp(&b.name)));
    payers
}

impl Who {
    fn of(span: &Span, track: &Track) -> Self {
        let innermost = |stack: StackId| track.stacks[stack].first().copied();
        let thread = span.lane.filter(|_| track.application == Application::Threads);
        let code = span.stack.and_then(innermost).map(Self::Code);
        code.or(thread.map(Self::Thread)).unwrap_or(Self::Work(span.label))
    }

    fn payer(self, track: &Track, account: &Account, all: Nanos) -> Payer {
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
            total_ns: account.total,
            share: account.total.share_of(all).unwrap_or(0.0),
            count: is_measured.then_some(account.count),
            max_ns: is_measured.then_some(account.most),
            max_at_ns: account.most_at,
        }
    }
}
