//! Where a series moves to another level and stays there.
//!
//! The candidate is the split that explains most of the series' variance. If only noise is at work,
//! any order of the runs is as likely as the real one. So a split counts only if few shuffles give
//! as good a one, in any of the series. That holds for noise of any shape, and allows for the
//! number of series and of splits tried. Each side is then searched again.
//!
//! A spike would take most of the variance and hide a change. So each series is tried in two forms:
//! capped, which keeps the size of a change that few runs show yet, and as ranks, which bear any
//! number of spikes. Neither depends on the order, so the shuffles remain a fair test.

use std::ops::Range;

use crate::analysis::cancel::checkpoint;
use crate::analysis::compare::Spread;

/// A level that fewer runs keep is a spike.
pub const MIN_RUNS: usize = 3;
/// The share of shuffles that may do as well. It halves with each change found.
const FALSE_ALARMS: f64 = 0.04;
const SHUFFLES: usize = 2000;
/// A smaller change of cost is not worth a mark, however certain.
const MIN_RATIO: f64 = 1.05;

/// For each series of costs, the index of the first run after each change, in order.
///
/// The series are of one length. A cost is above zero, or `None` where it is unknown.
pub fn of(series: &[Vec<Option<f64>>]) -> Vec<Vec<usize>> {
    // Noise grows with a cost, and on this scale one long pause does not outweigh the rest.
    let logs: Vec<Vec<_>> =
        series.iter().map(|costs| costs.iter().map(|cost| cost.map(f64::ln)).collect()).collect();
    let changes = |own: usize| {
        let (mut found, mut parts) = (Vec::new(), vec![(0..logs[own].len(), FALSE_ALARMS)]);
        while let Some((runs, alpha)) = parts.pop() {
            if let Some(index) = change(&logs, own, runs.clone(), alpha) {
                found.push(index);
                parts.extend([(runs.start..index, alpha / 2.0), (index..runs.end, alpha / 2.0)]);
            }
        }
        found.sort_unstable();
        found
    };
    (0..logs.len()).map(changes).collect()
}

/// The first run after a change in the series `own`, among `runs`.
fn change(all: &[Vec<Option<f64>>], own: usize, runs: Range<usize>, alpha: f64) -> Option<usize> {
    let forms: Vec<_> = all.iter().map(|series| Scores::of(&series[runs.clone()])).collect();
    let mut order: Vec<usize> = (0..runs.len()).collect();
    let splits = forms[own].iter().filter_map(|scores| scores.best_split(&order));
    let (split, explained) = splits.max_by(|a, b| a.1.total_cmp(&b.1))?;
    let index = runs.start + split;
    let [before, after] = [runs.start..index, index..runs.end]
        .map(|part| Spread::of(all[own][part].iter().flatten().copied()));
    if (before?.median - after?.median).abs() < MIN_RATIO.ln() {
        return None;
    }
    let mut random = fastrand::Rng::with_seed(0);
    let mut as_good = (0..SHUFFLES).filter(|_| {
        checkpoint();
        random.shuffle(&mut order);
        let mut splits = forms.iter().flatten().filter_map(|scores| scores.best_split(&order));
        splits.any(|split| split.1 >= explained - 1e-9)
    });
    as_good.nth((alpha * SHUFFLES as f64) as usize).is_none().then_some(index)
}

/// One form of a series.
struct Scores {
    /// From their mean.
    deviations: Vec<Option<f64>>,
    known: usize,
    squares: f64,
}

impl Scores {
    /// Both forms, or none if the runs are too few for two levels.
    fn of(series: &[Option<f64>]) -> Vec<Self> {
        let mut sorted: Vec<f64> = series.iter().flatten().copied().collect();
        if sorted.len() < 2 * MIN_RUNS {
            return Vec::new();
        }
        sorted.sort_by(f64::total_cmp);
        let highest_level = sorted[sorted.len() - MIN_RUNS];
        // Ties share the middle of their ranks.
        let rank = |value: f64| {
            let below = sorted.partition_point(|&other| other < value);
            (below as f64).midpoint(sorted.partition_point(|&other| other <= value) as f64)
        };
        vec![Self::new(series, |value| value.min(highest_level)), Self::new(series, rank)]
    }

    fn new(series: &[Option<f64>], score: impl Fn(f64) -> f64) -> Self {
        let known = series.iter().flatten().count();
        let mean = series.iter().flatten().map(|&it| score(it)).sum::<f64>() / known as f64;
        let deviations: Vec<_> = series.iter().map(|&it| Some(score(it?) - mean)).collect();
        let squares = deviations.iter().flatten().map(|deviation| deviation.powi(2)).sum();
        Self { deviations, known, squares }
    }

    /// The first run after the best split, and the share of the variance that it explains. `None`
    /// if that split only cuts off a spike at one end.
    fn best_split(&self, order: &[usize]) -> Option<(usize, f64)> {
        let (mut before, mut sum, mut best) = (0, 0.0, (0, 0, 0.0));
        for &run in order {
            let Some(deviation) = self.deviations[run] else { continue };
            let between = sum * sum * self.known as f64 / (before * (self.known - before)) as f64;
            if before > 0 && between > best.2 {
                best = (before, run, between);
            }
            (before, sum) = (before + 1, sum + deviation);
        }
        let (before, run, between) = best;
        (before.min(self.known - before) >= MIN_RUNS).then(|| (run, between / self.squares))
    }
}
