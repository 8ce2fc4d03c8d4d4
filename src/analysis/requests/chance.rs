//! Whether slow requests meet the GC more often than they would at any other time.
//!
//! They are all moved along their period together, wrapping at its end, so that bursts stay
//! bursts and count as one coincidence each.

use super::blocked::Blocked;
use crate::analysis::TimeRange;
use crate::model::{Nanos, Track};

const SHIFTS: u64 = 200;
/// As many shifts as this may do as well as the truth: a test at the 5% level.
const MAX_AS_GOOD: usize = 9;
const MAX_SAMPLE: usize = 2000;
/// A request that ends this soon after a collection may have waited for it.
const SOON: Nanos = Nanos::from_millis(20);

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

    /// The same for whole collections, in which the GC may delay requests in unrecorded ways.
    pub fn meets_collections(&self, period: TimeRange, track: &Track) -> bool {
        let cycles =
            track.collections.iter().map(|it| TimeRange { from: it.marking_start(), to: it.end });
        let mut cycles: Vec<_> = cycles.collect();
        cycles.sort_by_key(|cycle| cycle.from);
        let cycles = Blocked::by_any(cycles.into_iter());
        let meets = |it: SlowRequest| {
            let end = it.start + it.duration;
            cycles.between(it.start, end) >= it.half_delay || cycles.between(end - SOON, end).0 > 0
        };
        // Where cycles never stop, no shift can tell.
        2 * self.requests.iter().filter(|&&it| meets(it)).count() > self.requests.len()
            || self.coincides(period, meets)
    }

    fn coincides(&self, period: TimeRange, meets: impl Fn(SlowRequest) -> bool) -> bool {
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
