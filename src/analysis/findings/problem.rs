//! What can be wrong with a collector, in terms that fit any.

use crate::model::{CollectionKind, Trigger};

/// A kind of trouble, with what its treatment depends on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Problem {
    /// Code that allocates is made to mark.
    MarkAssists {
        /// The program's function that loses most, if one stands out.
        function: Option<String>,
    },
    /// Threads wait until the collector frees memory.
    AllocationStalls,
    /// Threads are slowed so that a cycle ends in time.
    AllocationPacing,
    /// Native code holds off a collection, and threads that allocate wait for it.
    CriticalSections,
    /// One step of incremental marking is too long.
    LongMarkingSteps,
    /// The steps of incremental marking add up.
    IncrementalMarking,
    /// The whole heap is collected in one pause, though nobody asked. The trigger is `Ordinary`
    /// wherever the heap itself is full.
    FullCollections {
        trigger: Trigger,
    },
    DegeneratedCycles,
    /// A copying collection finds no room for the survivors.
    EvacuationFailures,
    /// The program asks for collections.
    ExplicitCollections {
        kind: CollectionKind,
    },
    /// A tool asks for collections: the trigger is `Tool` or `Inspection`.
    ToolCollections {
        trigger: Trigger,
    },
    LongPauses {
        kind: Option<CollectionKind>,
    },
    FrequentPauses,
    /// Delays that each fit the budget fall on one request.
    ClusteredDelays,
    /// Objects too large for the young generation set off collections.
    LargeAllocations {
        /// Whether they set off so many that they explain the collector's other troubles.
        dominate: bool,
    },
    SlowSafepoints,
    /// Stops of the world that are not the collector's.
    OtherStops,
    /// Stops of the world in a file that shows no pause, and so may not tell whose they are.
    UnexplainedStops,
    UnbalancedWorkers,
    BackToBackCycles,
    GrowingHeap,
}

impl Problem {
    /// Stable and in kebab case, for scripts.
    pub fn code(&self) -> &'static str {
        match self {
            Self::MarkAssists { .. } => "mark-assists",
            Self::AllocationStalls => "allocation-stalls",
            Self::AllocationPacing => "allocation-pacing",
            Self::CriticalSections => "critical-sections",
            Self::LongMarkingSteps => "long-marking-steps",
            Self::IncrementalMarking => "incremental-marking",
            Self::FullCollections { .. } => "full-collections",
            Self::DegeneratedCycles => "degenerated-cycles",
            Self::EvacuationFailures => "evacuation-failures",
            Self::ExplicitCollections { .. } => "explicit-gc",
            Self::ToolCollections { .. } => "tool-collections",
            Self::LongPauses { .. } => "long-pauses",
            Self::FrequentPauses => "frequent-pauses",
            Self::ClusteredDelays => "clustered-delays",
            Self::LargeAllocations { .. } => "humongous-allocations",
            Self::SlowSafepoints => "slow-safepoints",
            Self::OtherStops | Self::UnexplainedStops => "other-stops",
            Self::UnbalancedWorkers => "unbalanced-workers",
            Self::BackToBackCycles => "back-to-back-cycles",
            Self::GrowingHeap => "growing-heap",
        }
    }

    /// Whether the collector ran out of room, so that a larger heap is the treatment.
    pub fn is_lack_of_room(&self) -> bool {
        matches!(
            self,
            Self::AllocationStalls
                | Self::AllocationPacing
                | Self::FullCollections { trigger: Trigger::Ordinary }
                | Self::DegeneratedCycles
                | Self::EvacuationFailures
        )
    }

    /// Whether the trouble is how often the collector runs.
    pub fn is_frequency(&self) -> bool {
        matches!(self, Self::FrequentPauses | Self::ClusteredDelays | Self::BackToBackCycles)
    }

    /// Whether it has delays of its own, apart from the ordinary pauses.
    pub(super) fn is_a_kind_of_delay(&self) -> bool {
        self.is_lack_of_room()
            || matches!(
                self,
                Self::MarkAssists { .. }
                    | Self::CriticalSections
                    | Self::IncrementalMarking
                    | Self::FullCollections { .. }
                    | Self::ExplicitCollections { .. }
                    | Self::ToolCollections { .. }
            )
    }

    /// Whether one rule finds both.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        match self {
            Self::FullCollections { .. } | Self::ToolCollections { .. } => self == other,
            _ => self.code() == other.code(),
        }
    }

    pub(super) fn is_the_collectors(&self) -> bool {
        !matches!(self, Self::OtherStops | Self::UnexplainedStops | Self::SlowSafepoints)
    }
}
