//! How long a request that needs some work takes, for every instant at which it could start.
//!
//! A request is done when the integral of what is left to the program reaches its work. While its
//! start and its end each stay within one step, that end moves linearly with the start. So one pass
//! with two cursors puts all the latencies into a histogram, as lines.

use std::ops::Range;

use super::histogram::{Binned, Histogram};
use super::{FULL, Loss, Step, Steps};

/// A delay's bin is its float's exponent and this much of the rest, which is true to 0.1%.
const MANTISSA_BITS: u32 = 10;
const DROPPED_BITS: u32 = f64::MANTISSA_DIGITS - 1 - MANTISSA_BITS;

/// The latencies of requests of one size, pooled over any number of functions.
#[derive(Debug)]
pub struct Latencies {
    work: u64,
    /// Of the delay beyond the work, plus 1 ns to keep it above zero.
    delays: Histogram,
    starts: f64,
    worst: Option<f64>,
}

impl Latencies {
    pub fn new(work: u64) -> Self {
        Self { work, delays: Histogram::new(0), starts: 0.0, worst: None }
    }

    /// Adds the requests that start from `from` on and are done by `to`.
    pub fn add(&mut self, steps: &Steps, from: u64, to: u64) {
        let all = steps.all();
        let need = Loss::from(self.work) * Loss::from(FULL);
        let (mut near, last) = (steps.index_at(from), steps.index_at(to));
        let mut far = near;
        // Both cursors move by the work got at the request's start, so no division is inexact.
        let mut got = got_until(&all[near], from);
        let Some(limit) = got_until(&all[last], to).checked_sub(need).filter(|&limit| limit >= got)
        else {
            return;
        };
        loop {
            if all[near].level == FULL {
                // Whoever starts in a pause waits for its end, and all finish together.
                while got_at(&all[far + 1]) < got + need {
                    far += 1;
                }
                let start = all[near].at.max(from);
                let (wait, longest) =
                    ((all[near + 1].at - start) as f64, latency(start, 0.0, &all[far], got + need));
                self.add_line(wait, longest, longest - wait);
                near += 1;
            }
            if got == limit {
                return;
            }
            while got_at(&all[far + 1]) <= got + need {
                far += 1;
            }
            let near_end = got_at(&all[near + 1]);
            let next = near_end.min(got_at(&all[far + 1]) - need).min(limit);
            self.add_stretch(&all[near], &all[far], got..next, need);
            got = next;
            near += usize::from(next == near_end);
        }
    }

    fn add_stretch(&mut self, near: &Step, far: &Step, got: Range<Loss>, need: Loss) {
        let starts = time_for(near, got.end - got.start);
        let first =
            latency(near.at, time_for(near, got.start - got_at(near)), far, got.start + need);
        self.add_line(starts, first, first + time_for(far, got.end - got.start) - starts);
    }

    fn add_line(&mut self, starts: f64, first: f64, last: f64) {
        let [from, to] = [first, last].map(|latency| {
            let value = (latency - self.work as f64).max(0.0) + 1.0;
            Binned { value, bin: ((value.to_bits() - 1_f64.to_bits()) >> DROPPED_BITS) as usize }
        });
        self.delays.grow_to_hold(from.bin.max(to.bin));
        self.delays.add_line(starts, from, to);
        self.starts += starts;
        self.worst = Some(self.worst.unwrap_or(0.0).max(first).max(last));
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
