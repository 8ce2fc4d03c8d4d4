//! Heap models: what the same allocation would cost under other limits.

mod limits;

use super::Selection;
pub use limits::{Growth, Limits};

/// A predicted figure, and the range that should hold the real one 8 times in 10.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Estimate {
    pub predicted: f64,
    pub low: f64,
    pub high: f64,
}

/// What a run costs. Times are nanoseconds and sizes are bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Outcome {
    pub collections: Estimate,
    /// Of the whole heap, in one pause. `None` for a collector that has none.
    pub full_collections: Option<Estimate>,
    /// Cycles in which the program waits for memory. `None` for a collector that never stalls it.
    pub stalls: Option<Estimate>,
    pub gc_time: Estimate,
    pub longest_pause: Estimate,
    pub peak_heap: Estimate,
}

/// Why a model gives no number.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Inapplicable {
    #[error("There is no model of this collector's heap.")]
    NoModel,
}

/// A collector's heap, fitted to a stretch of a track.
pub struct HeapModel {
    present: Limits,
    inferred: Limits,
    live: u64,
    now: Outcome,
}

impl HeapModel {
    pub fn fit(_: &Selection<'_>) -> Result<Self, Inapplicable> {
        Err(Inapplicable::NoModel)
    }

    /// The limits in force, read from the file or inferred. `memory` is set only where it binds.
    pub fn present(&self) -> Limits {
        self.present
    }

    /// Those of the present limits that the file does not state.
    pub fn inferred(&self) -> Limits {
        self.inferred
    }

    /// The bytes that stay alive.
    pub fn live(&self) -> u64 {
        self.live
    }

    /// What the recording itself cost.
    pub fn now(&self) -> Outcome {
        self.now
    }

    pub fn predict(&self, _: &Limits) -> Result<Outcome, Inapplicable> {
        Err(Inapplicable::NoModel)
    }
}
