//! The growth percentage and the memory limit that a run's goals imply.
//!
//! Under the first, the goal follows the marked heap. Under the second, it stays where it is.

use std::ops::RangeInclusive;

use super::{Cycle, HEAP_SHARE, LEAST_HEAP, MIB, OTHER_MEMORY, growth_goal};
use crate::analysis::what_if::statistics::{largest, mean, median, quantile};
use crate::analysis::what_if::{Growth, Limits};

const DEFAULT_PERCENT: u32 = 100;
/// A goal nearer than this to the marked heap is the work of a limit that the heap has reached.
const LEAST_PERCENT: u32 = 10;
/// People choose round percentages: of those that fit, the roundest is taken.
const ROUND_STEPS: [u32; 6] = [100, 50, 25, 10, 5, 1];
/// The percentages of so many cycles with the smallest heaps are tried beside a limit.
const CANDIDATES: usize = 8;
/// A mean error below this tells two explanations apart no better than chance.
const NOISE: f64 = 0.004;
/// Goals with a mean error above this follow neither: fragmentation is using up a limit.
const IRREGULAR: f64 = 0.08;

pub fn limits(cycles: &[&Cycle], roots: f64) -> Limits {
    let is_rounded = cycles.iter().all(|cycle| cycle.goal % MIB == 0.0 && cycle.base % MIB == 0.0);
    let goals = Goals { roots, rounding: if is_rounded { MIB } else { 0.0 } };
    let Some(percent) = goals.percent(cycles) else { return Limits::default() };
    let by_growth = goals.error(cycles, Growth::Percent(percent), f64::INFINITY);
    let is_round = percent.is_multiple_of(10) || percent.is_multiple_of(25);
    let is_better = |error: f64| match is_round {
        true => error + NOISE < 0.6 * by_growth,
        false => error < by_growth + NOISE,
    };
    let steady = goals.with_ceiling(cycles).filter(|fit| is_better(fit.0) && fit.0 < IRREGULAR);
    let irregular =
        || (by_growth > IRREGULAR || percent < LEAST_PERCENT).then(|| goals.envelope(cycles));
    match steady.map(|(_, growth, ceiling)| (growth, ceiling)).or_else(irregular) {
        Some((growth, ceiling)) => {
            let limit = (ceiling + roots + OTHER_MEMORY) / HEAP_SHARE;
            let memory = Some(((limit / MIB).round() * MIB) as u64);
            Limits { growth: Some(growth), memory, ..Limits::default() }
        }
        None => Limits { growth: Some(Growth::Percent(percent)), ..Limits::default() },
    }
}

/// The stacks and globals that count toward a goal, where the file has no figure for them: what
/// the default percentage leaves unexplained, if that is little.
pub fn roots(cycles: &[&Cycle]) -> f64 {
    let rest = median(cycles.iter().map(|cycle| cycle.goal - 2.0 * cycle.base));
    let base = median(cycles.iter().map(|cycle| cycle.base)).unwrap_or(0.0);
    rest.filter(|rest| (0.0..0.2 * base).contains(rest)).unwrap_or(0.0)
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

    /// How far the goals are from what these limits would give, as a mean logarithm.
    fn error(&self, cycles: &[&Cycle], growth: Growth, ceiling: f64) -> f64 {
        let error = |cycle: &&Cycle| {
            let goal =
                |more: f64| growth_goal(growth, cycle.base + more, self.roots + more).min(ceiling);
            let nearest = cycle.goal.max(goal(0.0) - self.rounding).min(goal(self.rounding));
            (nearest / cycle.goal).ln().abs().min(1.0)
        };
        mean(cycles.iter().map(error)).unwrap_or(0.0)
    }

    /// The least growth and ceiling that no goal is above.
    fn envelope(&self, cycles: &[&Cycle]) -> (Growth, f64) {
        let ceiling = largest(cycles.iter().map(|cycle| cycle.goal));
        let least = |cycle: &Cycle| *self.percents(cycle).start();
        let freest = cycles.iter().max_by(|a, b| least(a).total_cmp(&least(b)));
        let percent =
            freest.filter(|it| it.goal < 0.85 * ceiling).and_then(|&it| self.percent(&[it]));
        let is_default = freest.is_some_and(|it| least(it) <= DEFAULT_PERCENT.into());
        let percent = if is_default { Some(DEFAULT_PERCENT) } else { percent };
        (percent.map_or(Growth::Unlimited, Growth::Percent), ceiling)
    }

    /// The error, growth and ceiling of the best explanation in which a ceiling holds most of the
    /// largest heaps back. Where that hides the percentage, it is taken to be the default.
    fn with_ceiling(&self, cycles: &[&Cycle]) -> Option<(f64, Growth, f64)> {
        let large = quantile(cycles.iter().map(|cycle| cycle.base), 0.75)?;
        let ceiling = median(cycles.iter().filter(|it| it.base >= large).map(|it| it.goal))?;
        let mut smallest = cycles.to_vec();
        smallest.sort_by(|a, b| a.base.total_cmp(&b.base));
        let below = smallest.iter().take(CANDIDATES).filter(|it| it.goal < 0.85 * ceiling);
        let shown = below.filter_map(|&cycle| self.percent(&[cycle])).map(Growth::Percent);
        let candidates =
            [Growth::Percent(DEFAULT_PERCENT), Growth::Unlimited].into_iter().chain(shown);
        let binding = candidates.filter(|&it| growth_goal(it, large, self.roots) > 1.05 * ceiling);
        let fits = binding.map(|growth| (self.error(cycles, growth, ceiling), growth, ceiling));
        fits.min_by(|a, b| a.0.total_cmp(&b.0))
    }
}
