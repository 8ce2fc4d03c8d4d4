//! How the losses of all windows of one length are distributed, for their quantiles.
//!
//! Between two corners the loss is linear in the window's start, so one pass fills a histogram.
//! Three shortcuts spare most corners: an isolated pause is added in one step, a group whose band
//! is narrow counts as one line, and whatever lies below every quantile asked for is skipped. The
//! band and a bin together stay under an error of 0.001.

use super::blocks::WindowGroup;
use super::histogram::{Binned, Histogram};
use super::isolated::IsolatedPauses;
use super::slide::Slide;
use super::{FULL, Loss, Stretch, Windows};
use crate::analysis::cancel::checkpoint;

const BINS: usize = 4000;
/// The widest spread, in bins, that may count as a line.
const NARROW: f64 = 2.8;
/// Bin k holds the losses over k − 1 and up to k. The margin keeps rounding from moving k itself up.
const ROUND_UP: f64 = 1.0 - 1e-6;
const BUNDLES_BETWEEN_FLOORS: u32 = 512;
/// After this many slides without a shortcut, blocks of up to [`COARSE_TIER`] are slid over whole.
const FUTILE_SLIDES: u32 = 32;
const COARSE_TIER: usize = 6;
const LINES_PER_BATCH: usize = 32;

/// A histogram of window starts by loss, complete only for the worst `tail` of them.
pub struct Distribution {
    histogram: Histogram,
    starts: f64,
    tail: f64,
    /// Losses in this bin and below are known to lie outside the tail.
    floor: usize,
    groups: u32,
    slides_in_a_row: u32,
    bins_per_loss: f64,
}

impl Distribution {
    /// Pools the windows of one `length` in several stretches. `tail` is the largest share that
    /// [`Self::loss_reached_by`] will be asked for.
    pub fn of(length: u64, stretches: &[Stretch<'_>], tail: f64) -> Self {
        let pool = stretches.iter().filter_map(|stretch| {
            let (first, last) = (stretch.time.start, stretch.time.end.checked_sub(length)?);
            (first < last).then_some((stretch, Windows { length, first, last }))
        });
        let mut distribution = Self {
            histogram: Histogram::new(BINS + 1),
            starts: pool.clone().map(|(_, windows)| (windows.last - windows.first) as f64).sum(),
            tail,
            floor: 0,
            groups: 0,
            slides_in_a_row: 0,
            bins_per_loss: BINS as f64 / (Loss::from(FULL) * Loss::from(length)) as f64,
        };
        for (stretch, windows) in pool {
            checkpoint();
            match stretch.isolated.as_ref().filter(|pauses| pauses.clearance >= length) {
                Some(pauses) => distribution.add_isolated(pauses, length),
                None => distribution.descend(WindowGroup::new(stretch.function, windows)),
            }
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

    /// Adds the isolated pauses a bin at a time, and slides over whatever lies between them.
    fn add_isolated(&mut self, pauses: &IsolatedPauses<'_>, length: u64) {
        let bins_per_ns = self.bins_per_loss * f64::from(FULL);
        let peak =
            |&duration: &u32| Self::bin(length.min(duration.into()) as f64 * bins_per_ns).bin;
        let mut rest = &pauses.durations[..];
        while let Some(top) = rest.first().map(peak) {
            let alike;
            (alike, rest) = rest.split_at(rest.partition_point(|duration| peak(duration) == top));
            let paused: u64 = alike.iter().copied().map(u64::from).sum();
            let count = alike.len() as f64;
            self.histogram.add_trapezoids(
                paused as f64 + count * length as f64,
                ROUND_UP,
                top,
                count / bins_per_ns,
            );
        }
        pauses.other_windows(length).for_each(|slide| self.slide(slide));
    }

    fn descend(&mut self, group: WindowGroup<'_>) {
        let band = group.band();
        let at_peak = f64::from(group.peak()) * group.windows.length as f64;
        if self.binned(band.highest().min(at_peak)).bin <= self.floor {
            self.slides_in_a_row = 0;
            return;
        }
        let is_futile = self.slides_in_a_row >= FUTILE_SLIDES && group.tier() <= COARSE_TIER;
        if band.spread * self.bins_per_loss <= NARROW {
            let starts = (group.windows.last - group.windows.first) as f64;
            self.histogram.add_line(starts, self.binned(band.first), self.binned(band.last));
            self.slides_in_a_row = 0;
        } else if let Some(halves) = Some(group).filter(|_| !is_futile).and_then(WindowGroup::halve)
        {
            return halves.into_iter().for_each(|half| self.descend(half));
        } else {
            self.slide(group.slide());
            // Now and then, halving is tried again.
            self.slides_in_a_row = (self.slides_in_a_row + 1) % (4 * FUTILE_SLIDES);
        }
        self.groups += 1;
        if self.groups.is_multiple_of(BUNDLES_BETWEEN_FLOORS) {
            checkpoint();
            // More windows can only raise the bin where the tail ends, and only higher bins can.
            self.floor = self.floor.max(self.bin_reached_by(self.tail));
        }
    }

    /// Whether a line is above the floor is unpredictable, so a first loop without a branch picks those.
    fn slide(&mut self, slide: Slide<'_>) {
        let floor = self.floor as f64 / self.bins_per_loss;
        let (mut lines, mut count) = ([[0.0; 3]; LINES_PER_BATCH], 0);
        let mut loss = slide.first_loss() as f64;
        slide.for_each_line(|starts, slope| {
            let next = loss + starts * slope;
            lines[count] = [starts, loss, next];
            count += usize::from((loss > floor) | (next > floor));
            loss = next;
            if count == LINES_PER_BATCH {
                self.add_lines(&lines);
                count = 0;
            }
        });
        self.add_lines(&lines[..count]);
    }

    fn add_lines(&mut self, lines: &[[f64; 3]]) {
        for &[starts, from, to] in lines {
            self.histogram.add_line(starts, self.binned(from), self.binned(to));
        }
    }

    #[inline]
    fn binned(&self, loss: f64) -> Binned {
        Self::bin(loss * self.bins_per_loss)
    }

    #[inline]
    fn bin(bins: f64) -> Binned {
        let value = bins + ROUND_UP;
        Binned { value, bin: (value as u32 as usize).min(BINS) }
    }
}
