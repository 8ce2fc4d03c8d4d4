//! The marking that the program did in steps, by cycle and in total.

use std::ops::Add;

use serde::Serialize;
use utoipa::ToSchema;

use crate::model::{Collection, IncrementalMarking, Nanos};

/// Incremental marking, over the cycles whose final pause starts in the range.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Marking {
    /// Each figure is over the cycles that give it.
    pub total: MarkingFigures,
    pub cycles: Vec<MarkingCycle>,
}

/// The marking that led up to one collection.
#[derive(Clone, Copy, Debug, Serialize, ToSchema)]
pub struct MarkingCycle {
    /// The runtime's number for the collection.
    pub collection: u64,
    pub at_ns: Nanos,
    #[serde(flatten)]
    pub figures: MarkingFigures,
}

/// The steps of one cycle, or of several.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct MarkingFigures {
    pub steps: Option<u64>,
    /// The steps' time added up.
    pub duration_ns: Nanos,
    pub longest_step_ns: Option<Nanos>,
    pub finalization_steps: Option<u64>,
    pub finalization_ns: Option<Nanos>,
    /// From the start of marking to the final pause.
    pub wall_time_ns: Option<Nanos>,
}

impl Marking {
    pub fn of(collections: &[Collection]) -> Option<Self> {
        let cycle = |collection: &Collection| {
            Some(MarkingCycle {
                collection: collection.number,
                at_ns: collection.start,
                figures: MarkingFigures::of(collection.marking.as_deref()?),
            })
        };
        let cycles: Vec<MarkingCycle> = collections.iter().filter_map(cycle).collect();
        let total = cycles.iter().map(|cycle| cycle.figures).reduce(MarkingFigures::and)?;
        Some(Self { total, cycles })
    }
}

impl MarkingFigures {
    fn of(marking: &IncrementalMarking) -> Self {
        Self {
            steps: marking.steps,
            duration_ns: marking.duration,
            longest_step_ns: marking.longest_step,
            finalization_steps: marking.finalization_steps,
            finalization_ns: marking.finalization_duration,
            wall_time_ns: marking.wall_time,
        }
    }

    fn and(self, other: Self) -> Self {
        let counts =
            |both: [Option<u64>; 2]| both.into_iter().flatten().reduce(u64::saturating_add);
        let times = |both: [Option<Nanos>; 2]| both.into_iter().flatten().reduce(Nanos::add);
        Self {
            steps: counts([self.steps, other.steps]),
            duration_ns: self.duration_ns + other.duration_ns,
            longest_step_ns: self.longest_step_ns.max(other.longest_step_ns),
            finalization_steps: counts([self.finalization_steps, other.finalization_steps]),
            finalization_ns: times([self.finalization_ns, other.finalization_ns]),
            wall_time_ns: times([self.wall_time_ns, other.wall_time_ns]),
        }
    }
}
