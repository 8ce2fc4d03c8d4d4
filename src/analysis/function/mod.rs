//! A step function of lost processor time, and searches over the windows that slide along it.
//!
//! Levels and their prefix sums are integers, so results are exact and equal windows tie. Nothing
//! here knows what a collector is.

mod blocks;
mod delay;
mod distribution;
mod histogram;
mod isolated;
mod slide;
mod steps;
#[cfg(test)]
mod tests;
mod worst;

pub use delay::Latencies;
pub use distribution::Distribution;
pub use isolated::Stretch;
pub use steps::{FULL, Loss, Step, Steps, StepsBuilder};

use blocks::Blocks;

/// A step function with the index that lets searches skip most of it.
#[derive(Debug)]
pub struct Function {
    steps: Steps,
    blocks: Blocks,
}

/// The windows of one length whose starts run from `first` to `last`, both included.
#[derive(Clone, Copy, Debug)]
pub struct Windows {
    pub length: u64,
    pub first: u64,
    pub last: u64,
}

impl Function {
    pub fn new(steps: Steps) -> Self {
        Self { blocks: Blocks::new(&steps), steps }
    }

    pub fn steps(&self) -> &Steps {
        &self.steps
    }

    pub fn size_in_bytes(&self) -> usize {
        size_of_val(self.steps.all()) + self.blocks.size_in_bytes()
    }
}
