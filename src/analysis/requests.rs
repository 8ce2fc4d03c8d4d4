//! The requests that a program marked in its trace, and what the GC took from each.
//!
//! A request loses every pause that it spans and the assists of its own goroutines. The model keeps
//! the two apart, so they add up. Time spent queueing for a processor that the GC held is not
//! counted: the GC's share is a lower bound.

use std::cmp::Reverse;
use std::sync::Arc;

use clap::Args;
use rustc_hash::FxHashMap;
use serde::Serialize;
use utoipa::ToSchema;

use super::causes::code_name;
use super::{
    Answer, AnswerError, AnswerMetadata, IncludeFlags, Selection, TimeRange, Utilization, View,
};
use crate::model::{Category, NameId, Nanos, Runtime, Task};

/// A program that puts an id in each task's name has as many names as tasks.
const MAX_NAMES: usize = 100;

#[derive(Clone, Debug, Args)]
pub struct RequestsQuery {
    /// How many of the slowest to list, up to 1000
    #[arg(short, long, value_name = "COUNT", default_value = "10", value_parser = clap::value_parser!(u16).range(1..=1000))]
    pub n: u16,
}

/// The requests that start in the range and that the trace holds from start to end.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Requests {
    pub count: usize,
    /// Those left out because they were under way when the trace began or ended.
    pub incomplete: usize,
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
#[derive(Clone, Copy, Debug, Serialize, ToSchema)]
pub struct GcTime {
    pub pause_ns: Nanos,
    /// Running its own assists.
    pub assist_ns: Nanos,
    /// Parked or preempted inside them.
    pub assist_wait_ns: Nanos,
    /// The three together.
    pub gc_ns: Nanos,
    /// Of the duration, from 0 to 1.
    pub gc_share: f64,
}

impl Answer for Requests {
    const NAME: &str = "requests";
    const ABOUT: &str = "The slowest requests in a Go trace, and the GC's share of each";
    type Query = RequestsQuery;

    fn compute(selection: &Selection<'_>, query: &RequestsQuery) -> Result<Self, AnswerError> {
        let costs = RequestCosts::new(selection)?;
        let mut tasks: Vec<&Task> = costs.iter().flat_map(RequestCosts::tasks).collect();
        tasks.sort_unstable_by_key(|task| (Reverse(duration(task)), task.start, task.name));
        let slowest = &tasks[..tasks.len().min(query.n.into())];
        let started = selection.within(&selection.track.tasks, |task| task.start).len();
        Ok(Self {
            count: tasks.len(),
            incomplete: started - tasks.len(),
            requests: costs
                .iter()
                .flat_map(|it| slowest.iter().map(|task| it.request(task)))
                .collect(),
            by_name: costs.iter().flat_map(|costs| costs.groups(&tasks)).collect(),
            message: tasks.is_empty().then(|| why_none(selection).to_owned()),
            metadata: AnswerMetadata::of_totals(selection, []),
        })
    }
}

impl Requests {
    pub fn notes(&self) -> Vec<String> {
        let bound = "The GC's share counts pauses and a request's own assists, but not its waits \
                     for a processor or a lock that the GC kept busy.";
        let incomplete = (self.incomplete > 0).then(|| {
            format!("Requests cut by the trace's start or end are left out: {}.", self.incomplete)
        });
        let bound = (self.count > 0).then(|| bound.to_owned());
        bound.into_iter().chain(incomplete).chain(self.metadata.notes()).collect()
    }
}

fn why_none(selection: &Selection<'_>) -> &'static str {
    match selection.source.trace.runtime {
        _ if !selection.track.tasks.is_empty() => "No whole request starts in this range.",
        Runtime::Go => {
            "This file marks no requests. Wrap each in trace.NewTask and task.End, from \
             runtime/trace, and record an execution trace."
        }
        _ => {
            "Only Go execution traces mark requests, with trace.NewTask. For this runtime, \
             the latency answer models what the GC does to one."
        }
    }
}

/// Works out what the GC took from each of a subject's tasks.
pub struct RequestCosts<'a> {
    selection: Selection<'a>,
    pauses: Arc<Utilization>,
}

impl<'a> RequestCosts<'a> {
    /// `None` for a track without tasks.
    pub fn new(selection: &Selection<'a>) -> Result<Option<Self>, AnswerError> {
        if selection.track.tasks.is_empty() {
            return Ok(None);
        }
        let pauses = selection.utilization(&IncludeFlags::new([Category::Stw], View::System))?;
        Ok(Some(Self { selection: *selection, pauses }))
    }

    /// The whole tasks that start in the range.
    pub fn tasks(&self) -> impl Iterator<Item = &'a Task> + use<'a> {
        let started = self.selection.within(&self.selection.track.tasks, |task| task.start);
        started.iter().filter(|task| task.whole)
    }

    pub fn lost(&self, task: &Task) -> GcTime {
        let running = self.pauses.mean(TimeRange { from: task.start, to: task.end });
        let paused = Nanos::from_f64((1.0 - running) * duration(task).as_f64());
        GcTime::new(paused, task.assist, task.assist_wait, duration(task))
    }

    fn request(&self, task: &Task) -> Request {
        let track = self.selection.track;
        let code = task.assist_stack.and_then(|stack| track.stacks[stack].first());
        Request {
            name: track.names[task.name].clone(),
            start_ns: task.start,
            end_ns: task.end,
            duration_ns: duration(task),
            lost: self.lost(task),
            assisted_in: code.map(|&code| code_name(track, code)),
        }
    }

    fn groups(&self, slowest_first: &[&Task]) -> Vec<RequestGroup> {
        let mut by_name: FxHashMap<NameId, Vec<&Task>> = FxHashMap::default();
        slowest_first.iter().for_each(|task| by_name.entry(task.name).or_default().push(task));
        let mut groups: Vec<_> = by_name.values().map(|tasks| self.group(tasks)).collect();
        groups.sort_by(|a, b| b.total_ns.cmp(&a.total_ns).then_with(|| a.name.cmp(&b.name)));
        groups.truncate(MAX_NAMES);
        groups
    }

    /// There is at least one task. Percentiles are by nearest rank.
    fn group(&self, slowest_first: &[&Task]) -> RequestGroup {
        let count = slowest_first.len();
        let losses: Vec<GcTime> = slowest_first.iter().map(|task| self.lost(task)).collect();
        let rest = |(task, lost): (&&Task, &GcTime)| Reverse(duration(task) - lost.gc_ns);
        let mut without_gc: Vec<_> = slowest_first.iter().zip(&losses).map(rest).collect();
        let sum = |part: fn(&GcTime) -> Nanos| losses.iter().map(part).sum();
        let total_ns = slowest_first.iter().map(|task| duration(task)).sum();
        RequestGroup {
            name: self.selection.track.names[slowest_first[0].name].clone(),
            count,
            total_ns,
            p50_ns: duration(slowest_first[count / 2]),
            p99_ns: duration(slowest_first[count / 100]),
            max_ns: duration(slowest_first[0]),
            p99_without_gc_ns: without_gc.select_nth_unstable(count / 100).1.0,
            lost: GcTime::new(
                sum(|lost| lost.pause_ns),
                sum(|lost| lost.assist_ns),
                sum(|lost| lost.assist_wait_ns),
                total_ns,
            ),
        }
    }
}

impl GcTime {
    fn new(pause_ns: Nanos, assist_ns: Nanos, assist_wait_ns: Nanos, duration: Nanos) -> Self {
        let gc_ns = (pause_ns + assist_ns + assist_wait_ns).min(duration);
        let gc_share = gc_ns.share_of(duration).unwrap_or(0.0);
        Self { pause_ns, assist_ns, assist_wait_ns, gc_ns, gc_share }
    }
}

fn duration(task: &Task) -> Nanos {
    task.end - task.start
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::{Scope, Source};
    use crate::model::{Application, Collector, Coverage, Span, Trace, Track};

    #[test]
    fn a_request_loses_the_pauses_that_it_spans_and_its_own_assists() {
        let mut track = Track::new("", Collector::Go, Application::Processors);
        track.coverage.stw = Coverage::MEASURED;
        let name = track.names.intern("get");
        let pauses = [(90, 110), (150, 160), (500, 600)];
        track.spans.extend(pauses.map(|(start, end)| Span::pause(name, Nanos(start), Nanos(end))));
        for (start, end, whole, assist) in
            [(0, 900, false, 0), (100, 200, true, 25), (300, 380, true, 0)]
        {
            let (start, end, assist) = (Nanos(start), Nanos(end), Nanos(assist));
            let assist_wait = Nanos(assist.0 / 5);
            track.tasks.push(Task {
                name,
                start,
                end,
                whole,
                assist,
                assist_wait,
                assist_stack: None,
            });
        }
        track.close(Nanos::ZERO, Nanos(1000));
        let (tracks, warnings) = (vec![track], Vec::new());
        let source = Source::local(
            "",
            Trace { runtime: Runtime::Go, format: String::new(), tracks, warnings },
        );

        let selection = source.select(Scope::default()).unwrap();
        let answer = Requests::compute(&selection, &RequestsQuery { n: 1 }).unwrap();
        assert_eq!((answer.count, answer.incomplete, answer.requests.len()), (2, 1, 1));
        let lost = answer.requests[0].lost;
        assert_eq!((lost.pause_ns, lost.gc_ns, lost.gc_share), (Nanos(20), Nanos(50), 0.5));
        let group = &answer.by_name[0];
        assert_eq!([group.p50_ns, group.p99_ns, group.p99_without_gc_ns], [80, 100, 80].map(Nanos));
    }
}
