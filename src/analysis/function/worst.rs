//! The window that loses most, by branch and bound.
//!
//! The more promising half of a bundle is searched first, and a bundle whose band cannot beat the
//! best so far is skipped. What remains is slid over step by step, so the result is exact.

use super::blocks::Bundle;
use super::{Function, Loss, Windows};

/// A window, by its start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Found {
    pub start: u64,
    pub loss: Loss,
}

impl Function {
    /// The earliest of the `windows` that lose most, if that is more than `floor`.
    pub fn worst(&self, windows: Windows, floor: Loss) -> Option<Found> {
        // No window starts before 0, so none can take the floor's place by a tie.
        let mut search = Search { best: Found { start: 0, loss: floor }, best_loss: floor as f64 };
        search.descend(Bundle::new(self, windows), f64::INFINITY);
        (search.best.loss > floor).then_some(search.best)
    }
}

struct Search {
    best: Found,
    /// `best.loss`, converted once.
    best_loss: f64,
}

impl Search {
    fn descend(&mut self, bundle: Bundle<'_>, bound: f64) {
        if bound < self.best_loss || !self.is_beaten_by(bundle.windows.first, bundle.loss_at_peak())
        {
            return;
        }
        let Some(halves) = bundle.halve() else {
            return self.slide(&bundle);
        };
        let bounds = halves.each_ref().map(upper_bound);
        let first = usize::from(bounds[1] > bounds[0]);
        self.descend(halves[first], bounds[first]);
        self.descend(halves[1 - first], bounds[1 - first]);
    }

    fn slide(&mut self, bundle: &Bundle<'_>) {
        let mut worst = Found { start: bundle.windows.first, loss: 0 };
        bundle.slide(|start, loss| {
            if loss > worst.loss {
                worst = Found { start, loss };
            }
        });
        if self.is_beaten_by(worst.start, worst.loss) {
            *self = Self { best: worst, best_loss: worst.loss as f64 };
        }
    }

    fn is_beaten_by(&self, start: u64, loss: Loss) -> bool {
        loss > self.best.loss || (loss == self.best.loss && start < self.best.start)
    }
}

fn upper_bound(bundle: &Bundle<'_>) -> f64 {
    let band = bundle.band();
    band.first.max(band.last) + band.spread
}
