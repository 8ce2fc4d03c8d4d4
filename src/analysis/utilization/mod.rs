//! Utilization over time: the share of processors that the included GC work leaves to the program.

mod edges;
mod in_parts;
mod lanes;
mod load;
mod worst;

use rayon::prelude::*;

pub use edges::{Change, edges};
pub use in_parts::mean_and_mmu;
pub use lanes::Series;
pub use load::{Load, SpanWeights};
pub use worst::Dip;

use super::cache::{Cache, Cacheable};
use super::cancel::checkpoint;
use super::function::{Distribution, FULL, Loss, Stretch, Windows};
use super::{AnswerError, TimeRange, View};
use crate::model::{CategorySet, Nanos, Track};

const LENGTHS_PER_JOB: usize = 16;

/// Everything that a track's utilization function depends on.
#[derive(Clone, Copy, Debug)]
pub struct FunctionKey {
    pub include: CategorySet,
    pub view: View,
    pub cpus: Option<u32>,
}

/// One step function for the `system` view, or one for each lane.
#[derive(Debug)]
pub struct Utilization {
    series: Vec<Series>,
}

impl Cacheable for Utilization {
    fn size_in_bytes(&self) -> usize {
        self.series.iter().map(|series| size_of::<Series>() + series.function.size_in_bytes()).sum()
    }
}

impl Utilization {
    pub fn build(track: &Track, key: FunctionKey, cache: &dyn Cache) -> Result<Self, AnswerError> {
        Ok(Self { series: lanes::build(track, key, cache)? })
    }

    /// Each series that lives in `range`, with that part of its life.
    pub fn series_in(&self, range: TimeRange) -> impl Iterator<Item = (&Series, TimeRange)> {
        self.series.iter().filter_map(move |series| {
            let steps = series.function.steps();
            Some((series, range.overlap(Nanos(steps.start()), Nanos(steps.end()))?))
        })
    }

    /// The mean over the range and the lanes.
    pub fn mean(&self, range: TimeRange) -> f64 {
        let (mut lost, mut length) = (0.0, 0.0);
        for (series, life) in self.series_in(range) {
            lost += series.function.steps().lost_between(life.from.0, life.to.0) as f64;
            length += life.length().as_f64();
        }
        if length > 0.0 { 1.0 - lost / (length * f64::from(FULL)) } else { 1.0 }
    }

    /// For each length, the lowest mean of any window in any lane.
    pub fn mmu(&self, range: TimeRange, lengths: &[Nanos]) -> Vec<f64> {
        lengths
            .par_chunks(LENGTHS_PER_JOB)
            .flat_map_iter(|lengths| self.lowest_means(range, lengths))
            .collect()
    }

    fn lowest_means(&self, range: TimeRange, lengths: &[Nanos]) -> Vec<f64> {
        let mut means = vec![1.0_f64; lengths.len()];
        for (series, life) in self.series_in(range) {
            // The worst window of one length is a good first guess for the next shorter.
            let mut guess = life.from.0;
            for (&length, lowest) in lengths.iter().zip(&mut means).rev() {
                checkpoint();
                let windows = windows_in(life, length);
                guess = guess.min(windows.last);
                let guessed = series.function.steps().lost_between(guess, guess + windows.length);
                // Just short of what another lane has lost, since that was rounded.
                let elsewhere = (1.0 - *lowest - 1e-9) * f64::from(FULL) * windows.length as f64;
                let found = series.function.worst(windows, guessed.max(elsewhere as Loss));
                guess = found.map_or(guess, |found| found.start);
                let loss = found.map_or(guessed, |found| found.loss);
                *lowest = lowest.min(mean_of_window(loss, windows.length));
            }
        }
        means
    }

    /// For each quantile and length, the mean that such a share of the windows reach. `mmu` holds
    /// the minimum for each length.
    pub fn quantiles<'a>(
        &'a self,
        range: TimeRange,
        lengths: &[Nanos],
        mmu: &[f64],
        quantiles: &[f64],
    ) -> Vec<Vec<f64>> {
        let Some(tail) = quantiles.iter().map(|quantile| 1.0 - quantile).reduce(f64::max) else {
            return Vec::new();
        };
        let stretch = |(series, life): (&'a Series, TimeRange)| {
            Stretch::new(&series.function, life.from.0..life.to.0)
        };
        let stretches: Vec<_> = self.series_in(range).map(stretch).collect();
        let of_length = |(&length, &lowest): (&Nanos, &f64)| -> Vec<f64> {
            let losses = Distribution::of(length.0, &stretches, tail);
            let reached = |quantile: &f64| {
                losses.loss_reached_by(1.0 - quantile).map_or(0.0, |loss| 1.0 - loss)
            };
            quantiles.iter().map(|quantile| reached(quantile).max(lowest)).collect()
        };
        let by_length: Vec<Vec<f64>> = lengths.par_iter().zip(mmu).map(of_length).collect();
        (0..quantiles.len()).map(|index| by_length.iter().map(|row| row[index]).collect()).collect()
    }
}

/// The windows of this length in `life`. One that is too long means all of it.
pub fn windows_in(life: TimeRange, length: Nanos) -> Windows {
    let length = length.min(life.length());
    Windows { length: length.0, first: life.from.0, last: (life.to - length).0 }
}

/// The mean utilization of a window that lost so much.
pub fn mean_of_window(loss: Loss, length: u64) -> f64 {
    let all = Loss::from(FULL) * Loss::from(length);
    (all - loss) as f64 / all as f64
}
