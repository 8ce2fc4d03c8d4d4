//! Whether slow requests meet the GC more often than they would at any other time.
//!
//! They are all moved along their period together, wrapping at its end, so that bursts stay
//! bursts and count as one coincidence each.

use super::blocked::Blocked;
use crate::analysis::TimeRange;
use crate::model::{Collection, CollectionKind, Fidelity, Nanos, Track, Trigger};

const SHIFTS: u64 = 200;
/// As many shifts as this may do as well as the truth: a test at the 5% level.
const MAX_AS_GOOD: usize = 9;
const MAX_SAMPLE: usize = 2000;
/// A request that ends this soon after a collection may have waited for it.
pub const SOON: Nanos = Nanos::from_millis(20);

/// Every so many of the slow requests, in order.
#[derive(Clone, Debug, Default)]
pub struct Sample {
    requests: Vec<SlowRequest>,
    seen: usize,
    halvings: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct SlowRequest {
    pub start: Nanos,
    pub duration: Nanos,
    /// The time that a cause must account for.
    pub half_delay: Nanos,
}

impl Sample {
    pub fn add(&mut self, request: SlowRequest) {
        if self.seen.trailing_zeros() >= self.halvings {
            self.requests.push(request);
        }
        self.seen += 1;
        if self.requests.len() > MAX_SAMPLE {
            self.requests = self.requests.iter().copied().step_by(2).collect();
            self.halvings += 1;
        }
    }

    /// Whether GC work lies in them, or so soon before that they may have queued behind it, more
    /// often than by chance.
    pub fn meets_gc_work(&self, period: TimeRange, gc_work: &Blocked) -> bool {
        self.coincides(period, |it| {
            gc_work.between(it.start - it.duration, it.start + it.duration) >= it.half_delay
        })
    }

    /// Whether they coincide with collections that may have delayed them in unrecorded ways. Their
    /// times may be out by `precision`.
    pub fn meets_collections(&self, period: TimeRange, track: &Track, precision: Nanos) -> bool {
        let is_timed = |it: &&Collection| {
            it.kind == CollectionKind::Young
                && it.trigger != Trigger::CriticalSection
                && track.coverage.safepoint.fidelity != Fidelity::Absent
        };
        let cycles = track.collections.iter().filter(|it| !is_timed(it));
        let mut cycles: Vec<_> =
            cycles.map(|it| TimeRange { from: it.marking_start(), to: it.end }).collect();
        cycles.sort_by_key(|cycle| cycle.from);
        let (cycles, margin) = (Blocked::by_any(cycles.into_iter()), Nanos(precision.0 / 2));
        let meets = |it: SlowRequest| {
            let end = it.start + it.duration;
            cycles.between(it.start - margin, end + margin) >= it.half_delay
                || cycles.between(end - SOON, end) > Nanos::ZERO
        };
        // Where cycles never stop, no shift can tell.
        2 * self.requests.iter().filter(|&&it| meets(it)).count() > self.requests.len()
            || self.coincides(period, meets)
    }

    /// Whether more of them meet a condition where they are than at other times of the period.
    pub fn coincides(&self, period: TimeRange, meets: impl Fn(SlowRequest) -> bool) -> bool {
        let length = period.length().0.max(1);
        let count = |shift: u64| {
            let moved = |it: &SlowRequest| {
                let since = ((it.start - period.from).0 + length / SHIFTS * shift) % length;
                SlowRequest { start: period.from + Nanos(since), ..*it }
            };
            self.requests.iter().filter(|it| meets(moved(it))).count()
        };
        let found = count(0);
        let as_good = || (1..SHIFTS).filter(|&shift| count(shift) >= found).count();
        found > 0 && as_good() <= MAX_AS_GOOD
    }
}
