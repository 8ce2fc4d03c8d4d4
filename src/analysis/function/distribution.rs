//! How the losses of all windows of one length are distributed, for their quantiles.
//!
//! Between two corners the loss is linear in the window's start, so one pass fills a histogram. Two
//! shortcuts spare most corners: a bundle whose band is narrow counts as one line, and whatever
//! lies below every quantile asked for is passed over. The band and a bin together stay under an
//! error of 0.001.

use super::blocks::Bundle;
use super::histogram::{Binned, Course, Histogram};
use super::{FULL, Function, Loss, Windows};
use crate::analysis::cancel::checkpoint;

const BINS: usize = 4000;
/// The widest spread, in bins, that may count as a line.
const NARROW: f64 = 2.8;
/// Bin k holds the losses over k − 1 and up to k. The margin keeps rounding from moving k itself up.
const ROUND_UP: f64 = 1.0 - 1e-6;
const BUNDLES_BETWEEN_FLOORS: u32 = 512;

/// A histogram of window starts by loss, complete only for the worst `tail` of them.
pub struct Distribution {
    histogram: Histogram,
    starts: f64,
    tail: f64,
    /// Losses in this bin and below are known to lie outside the tail.
    floor: usize,
    bundles: u32,
    bins_per_loss: f64,
}

impl Distribution {
    /// Pools the windows of several functions, all of one `length`. `tail` is the largest share
    /// that [`Self::loss_reached_by`] will be asked for.
    pub fn of(length: u64, pool: &[(&Function, Windows)], tail: f64) -> Self {
        let mut distribution = Self {
            histogram: Histogram::new(BINS + 1),
            starts: pool.iter().map(|(_, windows)| (windows.last - windows.first) as f64).sum(),
            tail,
            floor: 0,
            bundles: 0,
            bins_per_loss: BINS as f64 / (Loss::from(FULL) * Loss::from(length)) as f64,
        };
        for &(function, windows) in pool {
            distribution.descend(Bundle::new(function, windows));
        }
        distribution
    }

    /// The largest loss, as a share of the window, that `share` of the windows reach; `None` if no
    /// window has room to slide.
    pub fn loss_reached_by(&self, share: f64) -> Option<f64> {
        (self.starts > 0.0).then(|| self.bin_reached_by(share) as f64 / BINS as f64)
    }

    fn bin_reached_by(&self, share: f64) -> usize {
        self.histogram.bin_reached_for(share * self.starts, |bin| bin as f64)
    }

    fn descend(&mut self, bundle: Bundle<'_>) {
        let band = bundle.band();
        let at_peak = f64::from(bundle.peak()) * bundle.windows.length as f64;
        if self.binned(band.highest().min(at_peak)).bin <= self.floor {
            return;
        }
        if band.spread * self.bins_per_loss <= NARROW {
            let starts = (bundle.windows.last - bundle.windows.first) as f64;
            self.histogram.add_line(starts, self.binned(band.first), self.binned(band.last));
        } else if let Some(halves) = bundle.halve() {
            return halves.into_iter().for_each(|half| self.descend(half));
        } else {
            self.slide(&bundle);
        }
        self.bundles += 1;
        if self.bundles.is_multiple_of(BUNDLES_BETWEEN_FLOORS) {
            checkpoint();
            // More windows can only raise the bin where the tail ends, and only higher bins can.
            self.floor = self.floor.max(self.bin_reached_by(self.tail));
        }
    }

    fn slide(&mut self, bundle: &Bundle<'_>) {
        let slide = bundle.slide();
        let mut loss = slide.first_loss() as f64;
        let (mut corner, mut before) = (self.binned(loss), Course::default());
        slide.for_each_line(|starts, slope| {
            loss += starts * slope;
            let next = self.binned(loss);
            let course = Course::new(starts, corner.value, next.value);
            self.histogram.add_corner(corner, before, course);
            (corner, before) = (next, course);
        });
        self.histogram.add_corner(corner, before, Course::default());
    }

    #[inline]
    fn binned(&self, loss: f64) -> Binned {
        let value = loss * self.bins_per_loss + ROUND_UP;
        Binned { value, bin: (value as u32 as usize).min(BINS) }
    }
}
