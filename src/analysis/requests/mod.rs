//! The requests that were really measured, and what the GC took from each.
//!
//! They come from an attached request log, or else from the tasks that the program marked in its
//! trace. [`clock`] places a log on the track, [`join`] finds each request's cause, and
//! [`measured`] sums them up for the verdict.

mod blocked;
mod bursts;
mod chance;
mod clock;
mod fit;
mod join;
mod measured;
#[cfg(test)]
mod tests;
mod untimed_stalls;
mod whole_seconds;

use std::cmp::Reverse;

use clap::Args;
use rustc_hash::FxHashMap;
use serde::Serialize;
use utoipa::ToSchema;

pub(super) use blocked::{is_one_delay, waits};
pub use bursts::Burst;
pub use join::{Cause, Joined, Outcome};
pub use measured::Measured;

use super::causes::code_name;
use super::verdict::DEFAULT_BUDGET;
use super::{Answer, AnswerError, AnswerMetadata, Selection, parameters};
use crate::model::{NameId, Nanos};

/// A program that puts an id in each task's name has as many names as tasks.
const MAX_NAMES: usize = 100;

#[derive(Clone, Debug, Args)]
pub struct RequestsQuery {
    /// How many of the slowest to list, up to 1000
    #[arg(short, long, value_name = "COUNT", default_value = "10", value_parser = clap::value_parser!(u16).range(1..=1000))]
    pub n: u16,
    /// The latency above which a request is slow, and is given a cause [default: 10ms]
    #[arg(long, value_name = "TIME", value_parser = parameters::length)]
    pub budget: Option<Nanos>,
}

/// The requests that start in the range.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Requests {
    pub count: usize,
    /// The trace's own tasks that are left out because they were under way when the trace began or ended.
    pub incomplete: usize,
    pub budget_ns: Nanos,
    pub measured: Option<Measured>,
    /// The slowest first.
    pub requests: Vec<Request>,
    /// The 100 names that took most time, the largest first.
    pub by_name: Vec<RequestGroup>,
    /// Why there are none, and how to record some.
    pub message: Option<String>,
    #[serde(flatten)]
    pub metadata: AnswerMetadata,
}

/// One request.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Request {
    pub name: String,
    pub start_ns: Nanos,
    pub end_ns: Nanos,
    pub duration_ns: Nanos,
    #[serde(flatten)]
    pub lost: GcTime,
    /// Why it missed the budget, if it did.
    pub cause: Option<Cause>,
    /// Where its longest assist began.
    pub assisted_in: Option<String>,
}

/// The requests of one name.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct RequestGroup {
    pub name: String,
    pub count: usize,
    pub total_ns: Nanos,
    pub p50_ns: Nanos,
    pub p99_ns: Nanos,
    pub max_ns: Nanos,
    /// The p99 once each request's time lost to the GC is taken off.
    pub p99_without_gc_ns: Nanos,
    #[serde(flatten)]
    pub lost: GcTime,
}

/// What the GC took from one request, or from several.
#[derive(Clone, Copy, Debug, Default, Serialize, ToSchema)]
pub struct GcTime {
    pub pause_ns: Nanos,
    /// Running its own assists. For a request from a log: any assists, stalls and sweeping that
    /// it overlaps, as far as it was late.
    pub assist_ns: Nanos,
    /// Parked or preempted inside them.
    pub assist_wait_ns: Nanos,
    /// Waiting behind requests that the GC had held up.
    pub queue_ns: Nanos,
    /// The four together.
    pub gc_ns: Nanos,
    /// Of the duration, from 0 to 1.
    pub gc_share: f64,
}

impl Answer for Requests {
    const NAME: &str = "requests";
    const ABOUT: &str = "The slowest measured requests, and the GC's share of each";
    type Query = RequestsQuery;

    fn compute(selection: &Selection<'_>, query: &RequestsQuery) -> Result<Self, AnswerError> {
        let budget = query.budget.unwrap_or(DEFAULT_BUDGET);
        let mut answer = Self {
            count: 0,
            incomplete: 0,
            budget_ns: budget,
            measured: None,
            requests: Vec::new(),
            by_name: Vec::new(),
            message: None,
            metadata: AnswerMetadata::of_totals(selection, []),
        };
        match (Joined::try_of(selection), selection.source.requests.as_deref()) {
            (Some(Ok(joined)), log) => {
                answer.count = joined.count();
                answer.measured = Measured::joined(&joined, budget);
                (answer.requests, answer.by_name) = list(&joined, budget, query.n.into());
                if log.is_none() {
                    let tasks = selection.within(&selection.track.tasks, |task| task.start);
                    answer.incomplete = tasks.iter().filter(|task| !task.whole).count();
                }
                let none = "No whole request starts in this range.";
                answer.message = (answer.count == 0).then(|| none.to_owned());
            }
            (Some(Err(why)), Some(log)) => {
                answer.message = Some(why.reason.clone());
                answer.measured = Some(Measured::unaligned(log, budget, why));
            }
            _ => answer.message = Some(how_to_get_some(selection)),
        }
        Ok(answer)
    }
}

impl Requests {
    pub fn notes(&self) -> Vec<String> {
        let bound = "The GC's share counts pauses, assists and the queue behind them, but not \
                     waits for a processor or a lock that the GC kept busy.";
        let incomplete = (self.incomplete > 0).then(|| {
            format!("Requests cut by the trace's start or end are left out: {}.", self.incomplete)
        });
        let bound = (self.count > 0).then(|| bound.to_owned());
        let of_log = self.measured.iter().flat_map(|measured| measured.notes.clone());
        bound.into_iter().chain(incomplete).chain(of_log).chain(self.metadata.notes()).collect()
    }
}

fn how_to_get_some(selection: &Selection<'_>) -> String {
    let attach = "This file marks no requests. Attach the log of a load generator or a proxy: \
                  drop it on the page, or give --requests.";
    match selection.words().mark_requests {
        Some(mark) => format!("{attach} {mark}"),
        None => attach.to_owned(),
    }
}

/// The `count` slowest, and the groups by name.
fn list(joined: &Joined<'_>, budget: Nanos, count: usize) -> (Vec<Request>, Vec<RequestGroup>) {
    let keep_slowest = |slowest: &mut Vec<Outcome<'_>>| {
        slowest.sort_by_key(|it| (Reverse(it.duration), it.start, it.name));
        slowest.truncate(count);
        slowest.get(count - 1).map(|last| last.duration)
    };
    let (mut slowest, mut to_beat) = (Vec::new(), None);
    let mut by_name: FxHashMap<NameId, Group> = FxHashMap::default();
    for request in joined.causes(budget) {
        by_name.entry(request.name).or_default().add(&request);
        if Some(request.duration) > to_beat {
            slowest.push(request);
        }
        if slowest.len() > 2 * count {
            to_beat = keep_slowest(&mut slowest);
        }
    }
    keep_slowest(&mut slowest);
    let groups = by_name.into_iter().map(|(name, group)| group.finish(&joined.names[name]));
    let mut groups: Vec<_> = groups.collect();
    groups.sort_by(|a, b| b.total_ns.cmp(&a.total_ns).then_with(|| a.name.cmp(&b.name)));
    groups.truncate(MAX_NAMES);
    (slowest.iter().map(|request| Request::new(joined, request)).collect(), groups)
}

impl Request {
    fn new(joined: &Joined<'_>, request: &Outcome<'_>) -> Self {
        let track = joined.selection.track;
        let stack = request.task.and_then(|task| task.assist_stack);
        let code = stack.and_then(|stack| track.stacks[stack].first());
        Self {
            name: joined.names[request.name].clone(),
            start_ns: request.start,
            end_ns: request.start + request.duration,
            duration_ns: request.duration,
            lost: GcTime::default().plus(request).of(request.duration),
            cause: request.cause,
            assisted_in: code.map(|&code| code_name(track, code)),
        }
    }
}

#[derive(Default)]
struct Group {
    durations: Vec<Nanos>,
    without_gc: Vec<Nanos>,
    lost: GcTime,
}

impl Group {
    fn add(&mut self, request: &Outcome<'_>) {
        self.durations.push(request.duration);
        self.without_gc.push(request.duration - request.gc_time());
        self.lost = self.lost.plus(request);
    }

    fn finish(mut self, name: &str) -> RequestGroup {
        let (count, total_ns) = (self.durations.len(), self.durations.iter().copied().sum());
        let [p50_ns, p99_ns, _, max_ns] = measured::percentiles(&mut self.durations, count);
        let [_, p99_without_gc_ns, ..] = measured::percentiles(&mut self.without_gc, count);
        let (name, lost) = (name.to_owned(), self.lost.of(total_ns));
        RequestGroup { name, count, total_ns, p50_ns, p99_ns, max_ns, p99_without_gc_ns, lost }
    }
}

impl GcTime {
    fn plus(mut self, request: &Outcome<'_>) -> Self {
        self.pause_ns += request.pause;
        self.assist_ns += request.assist;
        self.assist_wait_ns += request.assist_wait;
        self.queue_ns += request.queue;
        self.gc_ns += request.gc_time();
        self
    }

    fn of(self, duration: Nanos) -> Self {
        Self { gc_share: self.gc_ns.share_of(duration).unwrap_or(0.0), ..self }
    }
}
