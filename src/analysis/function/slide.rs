//! A window sliding over the steps, with a cursor at each of its edges.
//!
//! Its loss is linear until one of its edges crosses a step, so between such corners there is
//! nothing to find.

use super::worst::Found;
use super::{Loss, Step, Windows};

/// `near` and `far` begin with the steps in force at the first window's start and end.
#[derive(Clone, Copy)]
pub struct Slide<'a> {
    pub windows: Windows,
    pub near: &'a [Step],
    pub far: &'a [Step],
}

impl Slide<'_> {
    pub fn first_loss(&self) -> Loss {
        self.loss(&self.near[0], &self.far[0], self.windows.first)
    }

    #[inline]
    fn loss(&self, near: &Step, far: &Step, start: u64) -> Loss {
        far.lost_until(start + self.windows.length) - near.lost_until(start)
    }

    /// Calls `visit` for each line between two corners, with its length and its slope.
    #[inline]
    pub fn for_each_line(&self, mut visit: impl FnMut(f64, f64)) {
        let Windows { length, first: mut start, last } = self.windows;
        let (mut near, mut far) = (0, 0);
        while start < last {
            let (near_corner, far_corner) = (self.near[near + 1].at, self.far[far + 1].at - length);
            let corner = near_corner.min(far_corner).min(last);
            let slope = i64::from(self.far[far].level) - i64::from(self.near[near].level);
            visit((corner - start).cast_signed() as f64, slope as f64);
            near += usize::from(near_corner <= far_corner);
            far += usize::from(far_corner <= near_corner);
            start = corner;
        }
    }

    /// The earliest window that loses most. The loss stops growing only where the window's start
    /// meets a rise or its end a fall, so only those corners are tried, and the two ends.
    #[inline]
    pub fn worst(&self) -> Found {
        let Windows { length, first, last } = self.windows;
        let mut worst = Found { start: first, loss: self.first_loss() };
        let (mut near, mut far) = (0, 0);
        loop {
            let start = self.near[near + 1].at.min(last);
            while let Some(step) = self.far.get(far + 1).filter(|step| step.at <= start + length) {
                if step.level < self.far[far].level {
                    worst.keep_worse(
                        step.at - length,
                        self.loss(&self.near[near], step, step.at - length),
                    );
                }
                far += 1;
            }
            if start == last || self.near[near + 1].level > self.near[near].level {
                worst.keep_worse(start, self.loss(&self.near[near], &self.far[far], start));
            }
            if start == last {
                return worst;
            }
            near += 1;
        }
    }
}
