//! The growth percentage and the memory limit that a run's goals imply.
//!
//! Under the first, the goal follows the marked heap. Under the second, it stays where it is.

use std::ops::RangeInclusive;

use super::{Cycle, HEAP_SHARE, LEAST_HEAP, MIB, OTHER_MEMORY, growth_goal};
use crate::analysis::what_if::statistics::{median, quantile};
use crate::analysis::what_if::{Growth, Limits};

const DEFAULT_PERCENT: u32 = 100;
/// People choose round percentages: of those that fit, the roundest is taken.
const ROUND_STEPS: [u32; 6] = [100, 50, 25, 10, 5, 1];
/// Under a limit, goals differ by this share as the runtime's other memory comes and goes.
const LIMIT_DRIFT: f64 = 0.05;

pub fn limits(cycles: &[&Cycle], roots: f64) -> Limits {
    let is_rounded = cycles.iter().all(|cycle| cycle.goal % MIB == 0.0 && cycle.base % MIB == 0.0);
    let goals = Goals { roots, rounding: if is_rounded { MIB } else { 0.0 } };
    let growth = goals.percent(cycles).map(Growth::Percent);
    goals.under_limit(cycles).unwrap_or(Limits { growth, ..Limits::default() })
}

struct Goals {
    roots: f64,
    /// How much the file may have cut from a size.
    rounding: f64,
}

impl Goals {
    /// The percentages that would give a cycle its goal.
    fn percents(&self, cycle: &Cycle) -> RangeInclusive<f64> {
        let percent = |goal: f64, base: f64, roots: f64| {
            100.0 * ((goal - base) / (base + roots)).min(goal / LEAST_HEAP)
        };
        // A file that has no figure for the roots still had some.
        let most_roots = self.roots + self.rounding + MIB / 2.0;
        percent(cycle.goal, cycle.base + self.rounding, most_roots) * 0.99
            ..=percent(cycle.goal + self.rounding, cycle.base, self.roots) * 1.01
    }

    fn percent(&self, cycles: &[&Cycle]) -> Option<u32> {
        let ranges = || cycles.iter().map(|cycle| self.percents(cycle));
        let (low, high) =
            (median(ranges().map(|it| *it.start()))?, median(ranges().map(|it| *it.end()))?);
        let nearest = |step: f64| ((low.midpoint(high) / step).round() * step).max(step);
        let mut candidates = ROUND_STEPS.into_iter().map(|step| nearest(step.into()));
        Some(candidates.find(|it| (low..=high).contains(it)).unwrap_or(nearest(1.0)) as u32)
    }

    /// The limits, if a limit on memory explains the highest goals better than growth does.
    fn under_limit(&self, cycles: &[&Cycle]) -> Option<Limits> {
        let large = quantile(cycles.iter().map(|cycle| cycle.base), 0.75)?;
        let ceiling = median(cycles.iter().filter(|it| it.base >= large).map(|it| it.goal))?;
        let (capped, free): (Vec<&Cycle>, Vec<&Cycle>) =
            cycles.iter().partition(|it| it.goal >= ceiling * (1.0 - LIMIT_DRIFT) - self.rounding);
        let own = self.percent(&capped)?;
        let follows = |percent: u32, cycles: &[&Cycle]| {
            let fits = cycles.iter().filter(|it| self.percents(it).contains(&percent.into()));
            fits.count() as f64 / cycles.len() as f64
        };
        let falls_short = |percent: u32| {
            let wanted = |it: &Cycle| growth_goal(Growth::Percent(percent), it.base, self.roots);
            let short = capped.iter().filter(|it| wanted(it) > 1.05 * it.goal + self.rounding);
            short.count() * 2 > capped.len()
        };
        let growth = match self.percent(&free).filter(|&percent| follows(percent, &free) > 0.5) {
            Some(percent) if falls_short(percent) => Growth::Percent(percent),
            Some(_) => return None,
            None => {
                // Every goal is at the ceiling, so the percentage is only known to be no less.
                let least = capped.iter().map(|it| *self.percents(it).start()).fold(0.0, f64::max);
                let is_round = own.is_multiple_of(10) || own.is_multiple_of(25);
                match least <= f64::from(DEFAULT_PERCENT) {
                    _ if is_round
                        && follows(own, &capped) > 0.9
                        && least < 1.5 * f64::from(own) =>
                    {
                        return None;
                    }
                    true => Growth::Percent(DEFAULT_PERCENT),
                    false => Growth::Unlimited,
                }
            }
        };
        let limit = (ceiling + self.roots + OTHER_MEMORY) / HEAP_SHARE;
        let memory = Some(((limit / MIB).round() * MIB) as u64);
        Some(Limits { growth: Some(growth), memory, ..Limits::default() })
    }
}
