//! What can be wrong with a collector, in terms that fit any.

use crate::model::{CollectionKind, Trigger};

/// A kind of trouble, with what its treatment depends on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Problem {
    /// Code that allocates is made to mark, or to wait for marking. `function` pays most.
    MarkAssists {
        function: Option<String>,
    },
    /// Threads wait until the collector frees memory.
    AllocationStalls,
    /// Threads are slowed so that a cycle ends in time.
    AllocationPacing,
    /// Native code holds off a collection, and threads that allocate wait for it.
    BlockedCollections,
    /// One step of incremental marking is too long.
    LongMarkingSteps,
    /// The steps of incremental marking add up.
    IncrementalMarking,
    /// The whole heap is collected in one pause, though nobody asked.
    FullCollections {
        trigger: Trigger,
    },
    DegeneratedCycles,
    /// A copying collection finds no room for the survivors.
    EvacuationFailures,
    /// A copying collection cannot move what native code holds.
    PinnedRegions,
    /// The program asks for collections.
    ExplicitCollections {
        kind: CollectionKind,
    },
    /// A tool outside the program asks for collections.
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
    LargeAllocations,
    SlowSafepoints,
    /// Stops of the world that are not the collector's.
    OtherStops,
    UnbalancedWorkers,
    BackToBackCycles,
    GrowingHeap,
}
