//! The window that loses most, by branch and bound.
//!
//! The more promising half of a group is searched first, and a group whose band cannot beat the
//! best so far is skipped. What remains is slid over step by step, so the result is exact.

use super::blocks::WindowGroup;
use super::{Function, Loss, Windows};

/// Where windows are so alike that this many slides pass without a skip, halving costs more than
/// it saves, and blocks of up to [`COARSE_TIER`] are slid over whole.
const FUTILE_SLIDES: u32 = 16;
const COARSE_TIER: usize = 4;

/// A window, by its start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Found {
    pub start: u64,
    pub loss: Loss,
}

impl Found {
    /// Becomes the given window, which is a later one, if that loses more.
    #[inline]
    pub(super) fn keep_worse(&mut self, start: u64, loss: Loss) {
        if loss > self.loss {
            std::hint::cold_path();
            *self = Self { start, loss };
        }
    }

    fn is_beaten_by(&self, other: Self) -> bool {
        other.loss > self.loss || (other.loss == self.loss && other.start < self.start)
    }
}

impl Function {
    /// The earliest of the `windows` that lose most, if that is more than `floor`.
    pub fn worst(&self, windows: Windows, floor: Loss) -> Option<Found> {
        // No window starts before 0, so none can take the floor's place by a tie.
        let best = Found { start: 0, loss: floor };
        let mut search = Search { best, best_loss: floor as f64, slides_since_skip: 0 };
        search.descend(WindowGroup::new(self, windows), f64::INFINITY);
        (search.best.loss > floor).then_some(search.best)
    }
}

struct Search {
    best: Found,
    /// `best.loss`, converted once.
    best_loss: f64,
    slides_since_skip: u32,
}

impl Search {
    fn descend(&mut self, group: WindowGroup<'_>, bound: f64) {
        let Windows { length, first: start, .. } = group.windows;
        let at_peak = Found { start, loss: Loss::from(group.peak()) * Loss::from(length) };
        if bound < self.best_loss || !self.best.is_beaten_by(at_peak) {
            self.slides_since_skip = 0;
            return;
        }
        let is_futile = self.slides_since_skip >= FUTILE_SLIDES && group.tier() <= COARSE_TIER;
        let Some(halves) = Some(group).filter(|_| !is_futile).and_then(WindowGroup::halve) else {
            return self.slide(&group);
        };
        let bounds = halves.each_ref().map(|half| half.band().highest());
        let first = usize::from(bounds[1] > bounds[0]);
        self.descend(halves[first], bounds[first]);
        self.descend(halves[1 - first], bounds[1 - first]);
    }

    fn slide(&mut self, group: &WindowGroup<'_>) {
        let worst = group.slide().worst();
        self.slides_since_skip = self.slides_since_skip.saturating_add(1);
        if self.best.is_beaten_by(worst) {
            (self.best, self.best_loss) = (worst, worst.loss as f64);
        }
    }
}
