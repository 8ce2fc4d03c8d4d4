//! Where a series moves to another level and stays there.
//!
//! The candidate is the split that explains most of the series' variance. If only noise is at work,
//! any order of the runs is as likely as the real one. So a split counts only if few shuffles give
//! as good a one, in any of the series. That holds for noise of any shape, and allows for the
//! number of series and of splits tried. Each side is then searched again.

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
    let changes = |own: &Vec<Option<f64>>| {
        let (mut found, mut parts) = (Vec::new(), vec![(0..own.len(), FALSE_ALARMS)]);
        while let Some((runs, alpha)) = parts.pop() {
            if let Some(index) = change(own, &logs, runs.clone(), alpha) {
                found.push(index);
                parts.extend([(runs.start..index, alpha / 2.0), (index..runs.end, alpha / 2.0)]);
            }
        }
        found.sort_unstable();
        found
    };
    logs.iter().map(changes).collect()
}

fn change(
    own: &[Option<f64>],
    all: &[Vec<Option<f64>>],
    runs: Range<usize>,
    alpha: f64,
) -> Option<usize> {
    let mut order: Vec<usize> = runs.clone().collect();
    let (index, explained) = best_split(own, &order)?;
    let [before, after] = [runs.start..index, index..runs.end]
        .map(|part| Spread::of(own[part].iter().flatten().copied()));
    if (before?.median - after?.median).abs() < MIN_RATIO.ln() {
        return None;
    }
    let mut random = fastrand::Rng::with_seed(0);
    let mut as_good = (0..SHUFFLES).filter(|_| {
        checkpoint();
        random.shuffle(&mut order);
        all.iter()
            .filter_map(|series| best_split(series, &order))
            .any(|it| it.1 >= explained - 1e-9)
    });
    as_good.nth((alpha * SHUFFLES as f64) as usize).is_none().then_some(index)
}

/// The first run after the best split, and the share of the variance that it explains. `None` if
/// that split only cuts off a spike at one end.
fn best_split(series: &[Option<f64>], order: &[usize]) -> Option<(usize, f64)> {
    let known = || order.iter().filter_map(|&run| Some((run, series[run]?)));
    let count = known().count();
    let mean = known().map(|(_, value)| value).sum::<f64>() / count as f64;
    let (mut sum, mut squares, mut best) = (0.0_f64, 0.0, (0, 0, 0.0));
    for (before, (run, value)) in known().enumerate() {
        let between = sum.powi(2) * count as f64 / (before * (count - before)).max(1) as f64;
        if between > best.2 {
            best = (before, run, between);
        }
        sum += value - mean;
        squares += (value - mean).powi(2);
    }
    let (before, run, between) = best;
    (before >= MIN_RUNS && count - before >= MIN_RUNS).then(|| (run, between / squares))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Levels times noise with a long tail: one run in ten costs up to five times as much.
    fn noisy(levels: &[f64], random: &mut fastrand::Rng) -> Vec<Option<f64>> {
        let mut noise = || (1.0 + 0.3 * random.f64()) * (1.0 + 4.0 * random.f64().powi(12));
        levels.iter().map(|level| Some(level * noise())).collect()
    }

    #[test]
    fn noise_alone_marks_at_most_one_series_in_twenty() {
        let mut random = fastrand::Rng::with_seed(1);
        let is_marked = |trial: &usize| {
            let series = [(); 3].map(|()| noisy(&vec![1.0; 8 + trial % 16], &mut random));
            !of(&series).concat().is_empty()
        };
        let marked = (0..300).filter(is_marked).count();
        assert!(marked <= 15, "{marked} of 300");
    }

    #[test]
    fn each_lasting_change_is_marked_and_no_spike_is() {
        let found = |levels: &[&[f64]]| {
            let costs = levels.concat().into_iter().zip([1.0, 1.1, 0.9, 1.05].into_iter().cycle());
            of(&[costs.map(|(level, noise)| (level > 0.0).then_some(level * noise)).collect()])
                .concat()
        };
        assert_eq!(found(&[&[1.0; 8], &[2.0; 4]]), [8]);
        assert_eq!(found(&[&[1.0; 8], &[0.0; 2], &[2.0; 7], &[9.0; 7]]), [10, 17]);
        assert_eq!(found(&[&[1.0; 10], &[9.0], &[1.0; 10]]), [0; 0]);
        assert_eq!(found(&[&[1.0; 30], &[9.0; 2]]), [0; 0]);
        assert_eq!((of(&[vec![Some(0.3); 9]]), of(&[Vec::new()])), (vec![vec![]], vec![vec![]]));
    }
}
