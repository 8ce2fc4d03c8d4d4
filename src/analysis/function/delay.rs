//! How long a request that needs some work takes, for every instant at which it could start.
//!
//! A request is done when the integral of what is left to the program reaches its work. While its
//! start and its end each stay within one step, that end moves linearly with the start. So one pass
//! with two cursors lists the latencies as lines, and their quantiles follow by bisection.

use super::{FULL, Loss, Step, Steps};

/// For `starts` nanoseconds of start times, the latency runs evenly from `low` to `high`.
#[derive(Clone, Copy, Debug)]
struct Line {
    starts: f64,
    low: f64,
    high: f64,
}

impl Line {
    fn starts_within(&self, latency: f64) -> f64 {
        if latency >= self.high {
            return self.starts;
        }
        if latency <= self.low {
            0.0
        } else {
            self.starts * (latency - self.low) / (self.high - self.low)
        }
    }
}

/// The latencies of requests of one size, pooled over any number of functions.
#[derive(Debug)]
pub struct Latencies {
    work: u64,
    /// Only the starts that are delayed.
    lines: Vec<Line>,
    undelayed: f64,
}

impl Latencies {
    pub fn new(work: u64) -> Self {
        Self { work, lines: Vec::new(), undelayed: 0.0 }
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
                self.add_line(wait, longest - wait, longest);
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
            self.add_stretch(&all[near], &all[far], got..next, need, near == far);
            got = next;
            near += usize::from(next == near_end);
        }
    }

    fn add_stretch(
        &mut self,
        near: &Step,
        far: &Step,
        got: std::ops::Range<Loss>,
        need: Loss,
        one_step: bool,
    ) {
        let starts = time_for(near, got.end - got.start);
        if one_step && near.level == 0 {
            self.undelayed += starts;
            return;
        }
        let first =
            latency(near.at, time_for(near, got.start - got_at(near)), far, got.start + need);
        let last = first + time_for(far, got.end - got.start) - starts;
        self.add_line(starts, first.min(last), first.max(last));
    }

    fn add_line(&mut self, starts: f64, low: f64, high: f64) {
        self.lines.push(Line { starts, low, high });
    }

    /// `None` if no request finishes.
    pub fn worst(&self) -> Option<f64> {
        let undelayed = (self.undelayed > 0.0).then_some(self.work as f64);
        self.lines.iter().map(|line| line.high).chain(undelayed).reduce(f64::max)
    }

    /// The least latency that each share of the requests stay within; `None` if none finishes.
    pub fn quantiles(&self, shares: &[f64]) -> Option<Vec<f64>> {
        let worst = self.worst()?;
        let total = self.undelayed + self.lines.iter().map(|line| line.starts).sum::<f64>();
        let quantile = |&share: &f64| match share * total - self.undelayed {
            _ if share >= 1.0 => worst,
            wanted if wanted <= 0.0 => self.work as f64,
            wanted => bisect(&self.lines, wanted, self.work as f64, worst),
        };
        Some(shares.iter().map(quantile).collect())
    }
}

/// The least latency between `low` and `high` that `wanted` starts stay within. Lines that fall
/// outside the bracket drop out as it narrows, so all the rounds together cost a few passes.
fn bisect(lines: &[Line], mut wanted: f64, mut low: f64, mut high: f64) -> f64 {
    let mut open = std::borrow::Cow::Borrowed(lines);
    while high - low > (high * 1e-5).max(0.25) {
        let middle = (low * high).sqrt();
        if open.iter().map(|line| line.starts_within(middle)).sum::<f64>() >= wanted {
            high = middle;
            open = open.iter().filter(|line| line.low <= high).copied().collect();
        } else {
            low = middle;
            wanted -=
                open.iter().filter(|line| line.high <= low).map(|line| line.starts).sum::<f64>();
            open = open.iter().filter(|line| line.high > low).copied().collect();
        }
    }
    high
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
