//! How long a request that needs some work takes, for every instant at which it could start.
//!
//! A request is done when the integral of what is left to the program reaches its work. While its
//! start and its end each stay within one step, that end moves linearly with the start. So one pass
//! with two cursors puts all the latencies into a histogram, as lines.

use std::ops::Range;

use super::histogram::{Binned, Histogram};
use super::{FULL, Loss, Step, Steps, StepsBuilder};
use crate::analysis::cancel::checkpoint;

/// A delay's bin is its float's exponent and this much of the rest, which is true to 0.1%.
const MANTISSA_BITS: u32 = 10;
const DROPPED_BITS: u32 = f64::MANTISSA_DIGITS - 1 - MANTISSA_BITS;

/// The latencies of requests of one size, pooled over any number of functions.
#[derive(Debug)]
pub struct Latencies {
    work: u64,
    budget: f64,
    /// Of the delay beyond the work, plus 1 ns to keep it above zero.
    delays: Histogram,
    starts: f64,
    worst: Option<f64>,
    last_miss: u64,
}

impl Latencies {
    pub fn new(work: u64, budget: u64) -> Self {
        let delays = Histogram::new(0);
        Self { work, budget: budget as f64, delays, starts: 0.0, worst: None, last_miss: 0 }
    }

    /// The function whose integral is the work that must be done before a new request's turn, when
    /// requests arrive evenly and need `load` of the machine. Its slope is `load` while there is a
    /// backlog, and that of `steps` otherwise.
    pub fn queue(steps: &Steps, load: f64) -> Option<Steps> {
        let arriving = ((load * f64::from(FULL)) as u32).clamp(1, FULL);
        let mut queue = StepsBuilder::new(steps.start());
        // Kept exact, so that rounding the instants at which it empties does not add up.
        let mut backlog = 0_i128;
        for [step, next] in steps.all().array_windows() {
            let spare = i128::from(FULL - step.level) - i128::from(arriving);
            let length = next.at - step.at;
            let busy = match spare {
                ..=0 => length,
                _ if backlog <= 0 => 0,
                _ => ((backlog + spare - 1) / spare).min(length.into()) as u64,
            };
            backlog -= spare * i128::from(busy);
            queue.set(step.at, FULL - arriving);
            if busy < length {
                queue.set(step.at + busy, step.level);
            }
        }
        queue.finish(steps.end())
    }

    /// Adds the requests that start within `starts` and are done by the function's end. Each first
    /// waits for those ahead of it in the [`queue`](Self::queue), if there is one.
    pub fn add(&mut self, steps: &Steps, queue: Option<&Steps>, starts: Range<u64>) {
        let (Range { start: from, end: to }, queue) = (starts, queue.unwrap_or(steps));
        let (nears, fars) = (queue.all(), steps.all());
        let need = Loss::from(self.work) * Loss::from(FULL);
        let (mut near, mut far) = (queue.index_at(from), steps.index_at(from));
        // Both cursors move by the work got at the request's start, so no division is inexact.
        let mut got = got_until(&nears[near], from);
        let limit = got_at(&fars[fars.len() - 1]).checked_sub(need).filter(|&limit| limit >= got);
        let Some(limit) = limit.map(|limit| limit.min(got_until(&nears[queue.index_at(to)], to)))
        else {
            return;
        };
        loop {
            checkpoint();
            if nears[near].level == FULL && nears[near].at < to {
                // Whoever starts in a pause waits for its end, and all finish together.
                while got_at(&fars[far + 1]) < got + need {
                    far += 1;
                }
                let start = nears[near].at.max(from);
                let wait = (nears[near + 1].at.min(to) - start) as f64;
                let longest = latency(start, 0.0, &fars[far], got + need);
                self.add_line(start as f64, wait, longest, longest - wait);
                near += 1;
            }
            if got == limit {
                return;
            }
            while got_at(&fars[far + 1]) <= got + need {
                far += 1;
            }
            let near_end = got_at(&nears[near + 1]);
            let next = near_end.min(got_at(&fars[far + 1]) - need).min(limit);
            self.add_stretch(&nears[near], &fars[far], got..next, need);
            got = next;
            near += usize::from(next == near_end);
        }
    }

    /// Adds the requests that start within `starts`, each of which first waits until all the
    /// `waits` under way at its start have ended. Those come in the order of their starts.
    pub fn add_waits(&mut self, waits: impl Iterator<Item = Range<u64>>, starts: Range<u64>) {
        let (mut now, mut release, work) = (starts.start, 0, self.work as f64);
        let waits = waits.take_while(|wait| wait.start < starts.end);
        for wait in waits.chain(std::iter::once(starts.end..0)) {
            let held_until = release.min(wait.start);
            if held_until > now {
                let (length, first) = ((held_until - now) as f64, (release - now) as f64 + work);
                self.add_line(now as f64, length, first, first - length);
                now = held_until;
            }
            if wait.start > now {
                self.add_line(now as f64, (wait.start - now) as f64, work, work);
                now = wait.start;
            }
            release = release.max(wait.end);
        }
    }

    fn add_stretch(&mut self, near: &Step, far: &Step, got: Range<Loss>, need: Loss) {
        let starts = time_for(near, got.end - got.start);
        let offset = time_for(near, got.start - got_at(near));
        let first = latency(near.at, offset, far, got.start + need);
        let last = first + time_for(far, got.end - got.start) - starts;
        self.add_line(near.at as f64 + offset, starts, first, last);
    }

    /// Adds `starts` nanoseconds of starts from `at` on, whose latency goes from `first` to `last`.
    fn add_line(&mut self, at: f64, starts: f64, first: f64, last: f64) {
        let [from, to] = [first, last].map(|latency| {
            let value = (latency - self.work as f64).max(0.0) + 1.0;
            Binned { value, bin: ((value.to_bits() - 1_f64.to_bits()) >> DROPPED_BITS) as usize }
        });
        self.delays.grow_to_hold(from.bin.max(to.bin));
        self.delays.add_line(starts, from, to);
        self.starts += starts;
        self.worst = Some(self.worst.unwrap_or(0.0).max(first).max(last));
        if first.max(last) > self.budget {
            self.last_miss = self.last_miss.max((at + starts).ceil() as u64);
        }
    }

    /// No request that starts after this misses the budget.
    pub fn last_miss(&self) -> u64 {
        self.last_miss
    }

    /// `None` if no request finishes.
    pub fn worst(&self) -> Option<f64> {
        self.worst
    }

    /// The latency that each share of the requests stay within; `None` if none finishes.
    pub fn quantiles(&self, shares: &[f64]) -> Option<Vec<f64>> {
        let edge = |bin: usize| f64::from_bits(((bin as u64) << DROPPED_BITS) + 1_f64.to_bits());
        let worst = self.worst?;
        let quantile = |share: &f64| {
            let bin = self.delays.bin_reached_for((1.0 - share) * self.starts, edge);
            if *share < 1.0 { (self.work as f64 + edge(bin + 1) - 1.0).min(worst) } else { worst }
        };
        Some(shares.iter().map(quantile).collect())
    }
}

/// What the program has got by a step's start, counted from time 0.
fn got_at(step: &Step) -> Loss {
    Loss::from(step.at) * Loss::from(FULL) - step.lost_before
}

fn got_until(step: &Step, time: u64) -> Loss {
    got_at(step) + Loss::from(time - step.at) * Loss::from(FULL - step.level)
}

/// How long the program needs to get `work` during a step that is no pause.
fn time_for(step: &Step, work: Loss) -> f64 {
    // The conversion from 64 bits is many times faster, and nearly always enough.
    i64::try_from(work).map_or_else(|_| work as f64, |work| work as f64)
        / f64::from(FULL - step.level)
}

/// From `offset` after `start` until the program has got `goal`, which happens during `far`.
fn latency(start: u64, offset: f64, far: &Step, goal: Loss) -> f64 {
    (far.at.cast_signed() - start.cast_signed()) as f64 + time_for(far, goal - got_at(far)) - offset
}
