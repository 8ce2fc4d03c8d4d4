//! The heap's size over time, thinned.
//!
//! The runtime reports it whenever a processor takes a new span of memory: thousands of times a
//! cycle. A sample is kept once the heap has moved by a few percent, on both sides of a jump, and
//! wherever a cycle begins or ends. So every peak and trough is exact.

use crate::model::{HeapSample, Nanos};

/// A move counts from this share of the heap on, and from this many bytes.
const STEPS: u64 = 32;
const SMALLEST_STEP: u64 = 64 << 10;

#[derive(Default)]
pub struct Heap {
    samples: Vec<HeapSample>,
    latest: Option<HeapSample>,
    before_latest: Option<HeapSample>,
    goal: Option<u64>,
}

impl Heap {
    pub fn observe(&mut self, at: Nanos, used: u64) {
        let is_far =
            |from: &HeapSample| used.abs_diff(from.used) >= (from.used / STEPS).max(SMALLEST_STEP);
        if self.latest.as_ref().is_some_and(is_far) {
            self.keep_latest();
        }
        self.before_latest = self.latest.replace(HeapSample::new(at, used, self.goal));
        if self.samples.last().is_none_or(is_far) {
            self.keep_latest();
        }
    }

    pub fn set_goal(&mut self, at: Nanos, goal: u64) {
        // With the collector off, the goal is 0 or all ones, depending on the release.
        let goal = Some(goal).filter(|goal| (1..1 << 60).contains(goal));
        let has_changed = self.goal != goal;
        self.goal = goal;
        if let Some(latest) = self.latest.filter(|_| has_changed) {
            self.latest = Some(HeapSample::new(at, latest.used, goal));
            self.keep_latest();
        }
    }

    /// The peak and the live heap of the cycle that is ending: the runtime has just reported the
    /// bytes that it marked, in place of those in use.
    pub fn end_cycle(&mut self) -> (Option<u64>, Option<u64>) {
        self.keep(self.before_latest);
        self.keep_latest();
        (self.before_latest.map(|peak| peak.used), self.latest.map(|live| live.used))
    }

    pub fn keep_latest(&mut self) {
        self.keep(self.latest);
    }

    fn keep(&mut self, sample: Option<HeapSample>) {
        let last = self.samples.last().copied();
        let is_new = |new: &HeapSample| last.is_none_or(|last| last.at <= new.at && last != *new);
        self.samples.extend(sample.filter(is_new));
    }

    pub fn len(&self) -> usize {
        self.samples.len()
    }

    pub fn finish(mut self) -> Vec<HeapSample> {
        self.keep_latest();
        self.samples
    }
}
