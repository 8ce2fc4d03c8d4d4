//! The kinds of GC work that a processor does while the world runs.

use crate::model::{Affects, Category};
use crate::read::go::MARK_ASSIST;
use crate::read::go::phases::Phase;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Work {
    Dedicated,
    Fractional,
    Idle,
    Assist,
    Sweep,
}

impl Work {
    pub const ALL: [Self; 5] =
        [Self::Dedicated, Self::Fractional, Self::Idle, Self::Assist, Self::Sweep];

    /// The work of a goroutine that the runtime gave this label.
    pub fn of_worker(label: &str) -> Option<Self> {
        [Self::Dedicated, Self::Fractional, Self::Idle].into_iter().find(|it| it.label() == label)
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Dedicated => "GC (dedicated)",
            Self::Fractional => "GC (fractional)",
            Self::Idle => "GC (idle)",
            Self::Assist => MARK_ASSIST,
            Self::Sweep => "GC incremental sweep",
        }
    }

    /// What it takes from the program, and from whom.
    pub fn cost(self) -> Option<(Category, Affects)> {
        match self {
            // The scheduler moves goroutines off this processor, so none waits for it.
            Self::Dedicated => Some((Category::Background, Affects::Machine)),
            Self::Fractional => Some((Category::Background, Affects::Lane)),
            // It uses only processors that the program has no work for.
            Self::Idle => None,
            Self::Assist => Some((Category::Assist, Affects::Lane)),
            Self::Sweep => Some((Category::Sweep, Affects::Lane)),
        }
    }

    pub fn phase(self) -> Phase {
        match self {
            Self::Dedicated => Phase::DedicatedWorkers,
            Self::Fractional => Phase::FractionalWorkers,
            Self::Idle => Phase::IdleWorkers,
            Self::Assist => Phase::Assists,
            Self::Sweep => Phase::Sweeping,
        }
    }
}
