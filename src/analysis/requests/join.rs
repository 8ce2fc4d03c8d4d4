//! Requests placed on a track, each with the time that the GC took from it.
//!
//! A request loses the GC work that it overlaps, and its wait behind the requests that earlier work
//! held up. That queue is read from the requests themselves: it grows by the GC's time, is never
//! longer than the latest requests' delays allow, and is gone once nothing is in flight. The GC is
//! the cause of a slow request if it took half of the time beyond a typical request's.

use std::borrow::Cow;
use std::ops::Range;

use serde::Serialize;
use utoipa::ToSchema;

use super::blocked::Blocked;
use super::clock::{Alignment, Unaligned, covered};
use super::{untimed_stalls, whole_seconds};
use crate::analysis::cancel::checkpoint;
use crate::analysis::{Selection, TimeRange};
use crate::model::requests::LoggedRequest;
use crate::model::{Application, Fidelity, Interner, NameId, Nanos, Task};

/// The median is taken over about this many requests.
const SAMPLE: usize = 10_000;
/// One fast request does not show that the queue is empty; this many in a row do.
const RECENT: usize = 3;
/// A queue may have begun this long before the range.
const QUEUE_LOOKBACK: Nanos = Nanos::from_secs(60);

/// The main reason why a request missed the budget.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
#[schema(as = RequestCause)]
pub enum Cause {
    Gc,
    /// It mostly waited behind requests that the GC had held up.
    GcQueue,
    /// A stop of the world that is not the GC's.
    OtherStop,
    Other,
}

impl Cause {
    pub const ALL: [Self; 4] = [Self::Gc, Self::GcQueue, Self::OtherStop, Self::Other];

    pub fn name(self) -> &'static str {
        match self {
            Self::Gc => "GC",
            Self::GcQueue => "Queue behind the GC",
            Self::OtherStop => "Another stop",
            Self::Other => "Not the GC",
        }
    }

    pub fn is_gc(self) -> bool {
        matches!(self, Self::Gc | Self::GcQueue)
    }
}

/// One request on the track, and what delayed it.
#[derive(Clone, Copy, Debug)]
pub struct Outcome<'a> {
    pub start: Nanos,
    pub duration: Nanos,
    pub name: NameId,
    /// `None` within the budget.
    pub cause: Option<Cause>,
    pub(super) pause: Nanos,
    pub(super) assist: Nanos,
    pub(super) assist_wait: Nanos,
    pub(super) queue: Nanos,
    pub(super) task: Option<&'a Task>,
}

impl Outcome<'_> {
    pub(super) fn gc_time(&self) -> Nanos {
        (self.pause + self.assist + self.assist_wait + self.queue).min(self.duration)
    }
}

/// The attached request log, or else the track's own tasks, on the track's clock.
pub struct Joined<'a> {
    pub(super) selection: Selection<'a>,
    pub(super) alignment: Alignment,
    pub(super) names: &'a Interner<NameId>,
    pub(super) pauses: Blocked,
    /// The median duration without the GC.
    pub(super) typical: Nanos,
    all_gc_work: Option<Blocked>,
    requests: Cow<'a, [LoggedRequest]>,
    /// One for each request, if they are the track's own.
    tasks: Vec<&'a Task>,
    in_range: Range<usize>,
}

impl<'a> Joined<'a> {
    /// `None` if there are no requests, or they cannot be placed on the track.
    pub fn of(selection: &Selection<'a>) -> Option<Self> {
        Self::try_of(selection)?.ok()
    }

    pub(super) fn try_of(selection: &Selection<'a>) -> Option<Result<Self, Unaligned>> {
        let (track, log) = (selection.track, selection.source.requests.as_deref());
        if log.is_none() && track.tasks.is_empty() {
            return None;
        }
        let mut joined = Self {
            selection: *selection,
            alignment: Alignment::same_clock(),
            names: &track.names,
            pauses: Blocked::by_pauses(track),
            typical: Nanos::ZERO,
            all_gc_work: Blocked::by_all_gc_work(selection, &[]),
            requests: Cow::Borrowed(&[]),
            tasks: Vec::new(),
            in_range: 0..0,
        };
        if let Some(log) = log {
            let mut requests = whole_seconds::gathered(log);
            joined.alignment = match Alignment::find(selection, log, &requests, joined.gc_work()) {
                Ok(alignment) => alignment,
                Err(unaligned) => return Some(Err(unaligned)),
            };
            whole_seconds::snap(log, &mut requests, joined.alignment.offset, joined.gc_work());
            let stalls = untimed_stalls::find(track, &requests, joined.alignment.offset);
            if !stalls.is_empty() {
                joined.all_gc_work = Blocked::by_all_gc_work(selection, &stalls);
            }
            (joined.requests, joined.names) = (requests, &log.names);
        } else {
            joined.tasks = track.tasks.iter().filter(|task| task.whole).collect();
            let request = |task: &&Task| LoggedRequest {
                start: task.start,
                duration: task.end - task.start,
                name: task.name,
            };
            joined.requests = joined.tasks.iter().map(request).collect();
        }
        let TimeRange { from, to } = selection.range;
        let to = if to == track.duration { covered(selection) } else { to };
        joined.in_range = joined.index_at(from)..joined.index_at(to);
        joined.typical = joined.median_without_gc();
        Some(Ok(joined))
    }

    /// The requests that start in the range.
    pub fn count(&self) -> usize {
        self.in_range.len()
    }

    /// Those that start before or after the time that the track covers.
    pub(super) fn outside_track(&self) -> usize {
        let inside = self.index_at(Nanos::ZERO)..self.index_at(covered(&self.selection));
        self.requests.len() - inside.len()
    }

    /// Whether GC work that a request overlaps may have been another request's.
    pub(super) fn is_work_shared(&self) -> bool {
        let track = self.selection.track;
        let is_exact = track.coverage.assist.fidelity == Fidelity::Measured;
        let blocks_all = track.application == Application::OneThread && is_exact;
        self.tasks.is_empty() && self.all_gc_work.is_some() && !blocks_all
    }

    pub(super) fn gc_work(&self) -> &Blocked {
        self.all_gc_work.as_ref().unwrap_or(&self.pauses)
    }

    /// The duration from which a request's delay counts. If the typical request misses the budget,
    /// all of a request's time needs explaining.
    pub(super) fn baseline(&self, budget: Nanos) -> Nanos {
        if self.typical < budget { self.typical } else { Nanos::ZERO }
    }

    /// The requests that start in the range, in order.
    pub fn causes(&self, budget: Nanos) -> impl Iterator<Item = Outcome<'a>> + use<'a, '_> {
        let first = self.index_at(self.selection.range.from - QUEUE_LOOKBACK);
        let other_stops = Blocked::by_other_stops(self.selection.track);
        let (baseline, mut queue) = (self.baseline(budget), Queue::default());
        let outcomes = (first..self.in_range.end).map(move |index| {
            checkpoint();
            let mut it = self.overlaps(index);
            let (end, direct) = (it.start + it.duration, it.gc_time());
            let delay = it.duration - self.typical;
            let ahead = queue.join(it.start, end, delay, self.gc_work().until(it.start));
            it.queue = ahead.min(delay - direct);
            let half = Nanos((it.duration - baseline).0.div_ceil(2));
            it.cause = (it.duration > budget).then(|| match it.gc_time() >= half {
                _ if direct >= half => Cause::Gc,
                _ if other_stops.between(it.start, end) >= half => Cause::OtherStop,
                true if direct >= it.queue => Cause::Gc,
                true => Cause::GcQueue,
                false => Cause::Other,
            });
            it
        });
        outcomes.skip(self.in_range.start - first)
    }

    /// A request with the GC work that it overlaps, before its queue and its cause are known.
    fn overlaps(&self, index: usize) -> Outcome<'a> {
        let LoggedRequest { start, duration, name } = self.requests[index];
        let start = Nanos(start.0.saturating_add_signed(self.alignment.offset));
        let pause = self.pauses.between(start, start + duration);
        let task = self.tasks.get(index).copied();
        let (assist, assist_wait) = match (task, &self.all_gc_work) {
            (Some(task), _) => (task.assist, task.assist_wait),
            // The work may be another request's, so it counts only as far as this one was late.
            (None, Some(all)) if duration > self.typical => {
                let late = duration - self.typical;
                (all.between(start, start + duration).min(late) - pause, Nanos::ZERO)
            }
            (None, _) => (Nanos::ZERO, Nanos::ZERO),
        };
        let (cause, queue) = (None, Nanos::ZERO);
        Outcome { start, duration, name, cause, pause, assist, assist_wait, queue, task }
    }

    /// The first request that starts at or after a time of the track.
    fn index_at(&self, time: Nanos) -> usize {
        let time = i128::from(time.0) - i128::from(self.alignment.offset);
        self.requests.partition_point(|request| i128::from(request.start.0) < time)
    }

    /// Over the whole track, so that a request has the same cause in every range.
    fn median_without_gc(&self) -> Nanos {
        let all = self.index_at(Nanos::ZERO)..self.index_at(covered(&self.selection));
        let sample = all.clone().step_by(all.len() / SAMPLE + 1).map(|index| self.overlaps(index));
        median(sample.map(|it| it.duration - it.gc_time()).collect())
    }
}

pub fn median(mut times: Vec<Nanos>) -> Nanos {
    match times.len() {
        0 => Nanos::ZERO,
        count => *times.select_nth_unstable(count / 2).1,
    }
}

/// The backlog that the GC has caused, as requests arrive.
#[derive(Default)]
struct Queue {
    backlog: Nanos,
    gc_time: Nanos,
    busy_until: Nanos,
    /// Of the latest requests, newest first.
    delays: [Nanos; RECENT],
}

impl Queue {
    /// The backlog that a request meets. `gc_time` is the GC's total until its start.
    fn join(&mut self, start: Nanos, end: Nanos, delay: Nanos, gc_time: Nanos) -> Nanos {
        let longest = self.delays.into_iter().max().unwrap_or_default();
        self.backlog = match start < self.busy_until {
            true => self.backlog.min(longest) + (gc_time - self.gc_time),
            false => Nanos::ZERO,
        };
        (self.gc_time, self.busy_until) = (gc_time, self.busy_until.max(end));
        self.delays.rotate_right(1);
        self.delays[0] = delay;
        self.backlog
    }
}
