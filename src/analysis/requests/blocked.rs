//! For how long a request that is in flight over some interval is blocked, and by what.
//!
//! A stop of the world blocks every request. So does any GC work on a program's only thread. A
//! wait or a long assist blocks one thread, and nothing says whose, so it counts in full for every
//! request that it overlaps. Shorter work counts by its share of the processors.

use std::cell::Cell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::analysis::{Selection, TimeRange};
use crate::model::{Affects, Application, Category, Fidelity, Nanos, Span, Track};

const LONG_ASSIST: Nanos = Nanos::from_millis(1);
/// The weight of an interval that blocks a request completely.
const WHOLLY: u64 = 1 << 20;

/// A share of each instant, with its running total.
pub struct Blocked {
    /// The first is at time 0, and the last has no weight.
    steps: Vec<Step>,
    /// The step found last. Requests come in time order, so it is usually right again.
    hint: Cell<usize>,
}

#[derive(Clone, Copy, Default)]
struct Step {
    at: Nanos,
    before: Nanos,
    weight: u64,
}

impl Step {
    fn until(self, time: Nanos) -> Nanos {
        let length = u128::from((time - self.at).0);
        self.before + Nanos((length * u128::from(self.weight) / u128::from(WHOLLY)) as u64)
    }
}

impl Blocked {
    /// By the GC's pauses, and the time to stop the threads for them.
    pub fn by_pauses(track: &Track) -> Self {
        Self::by_any(track.spans.iter().filter(|span| is_gc_stop(span)).map(interval))
    }

    /// By all that the GC makes requests do or wait for, with `stalls` that the track lacks. `None`
    /// if that is only its pauses.
    pub fn by_all_gc_work(selection: &Selection<'_>, stalls: &[TimeRange]) -> Option<Self> {
        let (track, cpus) = (selection.track, selection.cpu_count().unwrap_or(1) as f32);
        let is_work = |span: &Span| {
            matches!(span.category, Category::Assist | Category::Sweep)
                && span.affects != Affects::Machine
        };
        if track.waits.is_empty() && stalls.is_empty() && !track.spans.iter().any(is_work) {
            return None;
        }
        let share = |span: &Span| match track.application {
            _ if is_gc_stop(span) => 1.0,
            Application::OneThread => span.intensity,
            _ if is_one_delay(track, span) && span.length() >= LONG_ASSIST => 1.0,
            _ => span.intensity / cpus,
        };
        let spans = track.spans.iter().filter(|span| is_gc_stop(span) || is_work(span));
        let mut all: Vec<_> = spans.map(|span| (interval(span), share(span))).collect();
        all.extend(waits(track).chain(stalls.iter().copied()).map(|wait| (wait, 1.0)));
        all.sort_by_key(|(interval, _)| interval.from);
        Some(Self::by_shares(all.into_iter()))
    }

    /// By stops of the world that are not the GC's.
    pub fn by_other_stops(track: &Track) -> Self {
        let others = track.safepoints.iter().filter(|stop| !stop.for_gc);
        Self::by_any(others.map(|stop| TimeRange { from: stop.start, to: stop.end }))
    }

    /// The `intervals` come in the order of their starts, and may overlap.
    pub fn by_any(intervals: impl Iterator<Item = TimeRange>) -> Self {
        Self::by_shares(intervals.map(|interval| (interval, 1.0)))
    }

    fn by_shares(intervals: impl Iterator<Item = (TimeRange, f32)>) -> Self {
        let mut blocked = Self { steps: vec![Step::default()], hint: Cell::new(0) };
        let (mut open, mut total) = (BinaryHeap::new(), 0);
        let last = TimeRange { from: Nanos(u64::MAX), to: Nanos(u64::MAX) };
        for (interval, share) in intervals.chain([(last, 0.0)]) {
            while let Some(&Reverse((end, weight))) = open.peek()
                && end <= interval.from
            {
                open.pop();
                total -= weight;
                blocked.set(end, total);
            }
            let weight = (share.clamp(0.0, 1.0) * WHOLLY as f32) as u64;
            open.push(Reverse((interval.to, weight)));
            total += weight;
            blocked.set(interval.from, total);
        }
        blocked
    }

    fn set(&mut self, at: Nanos, total: u64) {
        let (last, weight) = (self.steps[self.steps.len() - 1], total.min(WHOLLY));
        if weight != last.weight {
            self.steps.push(Step { at: at.max(last.at), before: last.until(at), weight });
        }
    }

    /// The blocked time from the track's start until `time`.
    pub fn until(&self, time: Nanos) -> Nanos {
        let hint = self.hint.get();
        let is_past = self.steps.get(hint + 1).is_some_and(|next| next.at <= time);
        if is_past || self.steps[hint].at > time {
            self.hint.set(self.steps.partition_point(|step| step.at <= time) - 1);
        }
        self.steps[self.hint.get()].until(time)
    }

    pub fn between(&self, from: Nanos, to: Nanos) -> Nanos {
        let before = self.until(from);
        self.until(to) - before
    }

    /// The intervals that are mostly blocked, joined across gaps of up to `gap`.
    pub fn intervals(&self, gap: Nanos) -> Vec<TimeRange> {
        let mut found: Vec<TimeRange> = Vec::new();
        for [step, next] in self.steps.array_windows().filter(|[it, _]| it.weight > WHOLLY / 2) {
            match found.last_mut() {
                Some(last) if step.at <= last.to + gap => last.to = next.at,
                _ => found.push(TimeRange { from: step.at, to: next.at }),
            }
        }
        found
    }
}

/// When threads had to wait for the collector without using a processor, in the order of the starts.
pub fn waits(track: &Track) -> impl Iterator<Item = TimeRange> {
    track
        .waits
        .iter()
        .filter(|it| it.assist.is_some())
        .map(|wait| TimeRange { from: wait.start, to: wait.end })
}

/// Whether the span is one unbroken delay, and not a total spread over an interval.
pub fn is_one_delay(track: &Track, span: &Span) -> bool {
    span.category == Category::Stw || track.coverage[span.category].fidelity == Fidelity::Measured
}

fn is_gc_stop(span: &Span) -> bool {
    span.category == Category::Stw
        || (span.category == Category::Safepoint && span.collection.is_some())
}

fn interval(span: &Span) -> TimeRange {
    TimeRange { from: span.start, to: span.end }
}
