//! How the losses of all windows of one length are distributed, for their quantiles.
//!
//! Between two corners the loss is linear in the window's start, so that stretch of starts spreads
//! evenly over a range of a histogram's bins. Two shortcuts spare most corners: a bundle whose band
//! is narrow counts as one line, and whatever lies below every quantile asked for is passed over.
//! The band and a bin together stay under an error of 0.001.

use super::blocks::Bundle;
use super::{FULL, Function, Loss, Windows};

const BINS: usize = 4000;
/// The widest spread, in bins, that may count as a line.
const NARROW: f64 = 2.0;
/// Bin k holds the losses over k − 1 and up to k. The margin keeps rounding from moving k itself up.
const ROUND_UP: f64 = 1.0 - 1e-6;
const LINES_BETWEEN_FLOORS: u32 = 4096;

/// A histogram of window starts by loss, complete only for the worst `tail` of them.
pub struct Distribution {
    /// Starts in each bin, apart from what `ramps` adds.
    starts: Vec<f64>,
    /// Going down from the top, the change in the starts that every bin gets.
    ramps: Vec<f64>,
    total: f64,
    tail: f64,
    /// Losses up to this are known to lie outside the tail.
    floor: Loss,
    lines: u32,
    bins_per_loss: f64,
    /// Shifts a loss into an `i64`, which converts to a float much faster.
    shift: u32,
}

impl Distribution {
    /// Pools the windows of several functions, all of one `length`. `tail` is the largest share
    /// that [`Self::loss_reached_by`] will be asked for.
    pub fn of(length: u64, pool: &[(&Function, Windows)], tail: f64) -> Self {
        let most = Loss::from(FULL) * Loss::from(length);
        let mut distribution = Self {
            starts: vec![0.0; BINS + 1],
            ramps: vec![0.0; BINS + 1],
            total: pool.iter().map(|(_, windows)| (windows.last - windows.first) as f64).sum(),
            tail,
            floor: 0,
            lines: 0,
            bins_per_loss: BINS as f64 / most as f64,
            shift: most.max(1).ilog2().saturating_sub(61),
        };
        for &(function, windows) in pool {
            distribution.descend(Bundle::new(function, windows));
        }
        distribution
    }

    /// The largest loss, as a share of the window, that `share` of the windows reach; `None` if no
    /// window has room to slide.
    pub fn loss_reached_by(&self, share: f64) -> Option<f64> {
        (self.total > 0.0).then(|| self.bin_reached_by(share) as f64 / BINS as f64)
    }

    fn bin_reached_by(&self, share: f64) -> usize {
        let (mut ramp, mut starts) = (0.0, 0.0);
        let mut reaches = |bin: usize| {
            ramp += self.ramps[bin];
            starts += self.starts[bin] + ramp;
            starts >= share * self.total
        };
        (1..=BINS).rev().find(|&bin| reaches(bin)).unwrap_or(0)
    }

    fn descend(&mut self, bundle: Bundle<'_>) {
        let band = bundle.band();
        let highest = band.first.max(band.last) + band.spread;
        if bundle.loss_at_peak() <= self.floor
            || highest * self.bins_per_loss < self.bin_of(self.floor)
        {
            return;
        }
        if band.spread * self.bins_per_loss <= NARROW {
            let starts = bundle.windows.last - bundle.windows.first;
            return self.add_line(
                band.first * self.bins_per_loss,
                band.last * self.bins_per_loss,
                starts,
            );
        }
        match bundle.halve() {
            Some(halves) => halves.into_iter().for_each(|half| self.descend(half)),
            None => self.slide(&bundle),
        }
    }

    fn slide(&mut self, bundle: &Bundle<'_>) {
        let (mut last_start, mut last_loss) = (bundle.windows.first, 0);
        let floor = self.floor;
        bundle.slide(|start, loss| {
            if loss.max(last_loss) > floor {
                self.add_line(self.bin_of(last_loss), self.bin_of(loss), start - last_start);
            }
            (last_start, last_loss) = (start, loss);
        });
    }

    fn bin_of(&self, loss: Loss) -> f64 {
        (loss >> self.shift) as i64 as f64 * (1_i64 << self.shift) as f64 * self.bins_per_loss
    }

    /// Spreads `starts` evenly between two positions, given in bins.
    fn add_line(&mut self, one: f64, other: f64, starts: u64) {
        let [low, high] =
            [one.min(other), one.max(other)].map(|bin| bin.clamp(0.0, BINS as f64) + ROUND_UP);
        let (first, last, starts) =
            (low as u32 as usize, high as u32 as usize, starts.cast_signed() as f64);
        if first == last {
            self.starts[first] += starts;
        } else {
            let per_bin = starts / (high - low);
            self.starts[first] += per_bin * ((first + 1) as f64 - low);
            self.starts[last] += per_bin * (high - last as f64);
            if last > first + 1 {
                self.ramps[last - 1] += per_bin;
                self.ramps[first] -= per_bin;
            }
        }
        self.lines += 1;
        if self.lines == LINES_BETWEEN_FLOORS {
            // More windows can only raise the bin where the tail ends, and only higher bins can.
            self.floor =
                (self.bin_reached_by(self.tail) as f64 / self.bins_per_loss).ceil() as Loss;
            self.lines = 0;
        }
    }
}
