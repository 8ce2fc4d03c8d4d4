//! The events that are read, of the hundreds that a recording can hold.

/// What an event tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum EventKind {
    Phase(Level),
    Collection,
    G1Collection,
    HeapSummary,
    G1HeapSummary,
    ParallelHeapSummary,
    Evacuation,
    CopyingFailed,
    Stall,
    SafepointBegin,
    SafepointEnd,
    Operation,
    Configuration,
    Cpus,
    Container,
    IntFlag,
    Jvm,
    Setting,
    DataLoss,
}

/// A phase's place in the tree. Among phases that start and end together, the first encloses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Level {
    Pause,
    Concurrent,
    /// One to four levels below either.
    Part(u8),
    /// ZGC's, of any of its threads.
    Thread,
    Worker,
}

impl EventKind {
    pub fn named(class: &str) -> Option<Self> {
        Some(match class.strip_prefix("jdk.")? {
            "GCPhasePause" => Self::Phase(Level::Pause),
            "GCPhaseConcurrent" => Self::Phase(Level::Concurrent),
            "GCPhaseParallel" => Self::Phase(Level::Worker),
            "ZThreadPhase" => Self::Phase(Level::Thread),
            "GarbageCollection" => Self::Collection,
            "G1GarbageCollection" => Self::G1Collection,
            "GCHeapSummary" => Self::HeapSummary,
            "G1HeapSummary" => Self::G1HeapSummary,
            "PSHeapSummary" => Self::ParallelHeapSummary,
            "EvacuationInformation" => Self::Evacuation,
            "EvacuationFailed" | "PromotionFailed" => Self::CopyingFailed,
            "ZAllocationStall" => Self::Stall,
            "SafepointBegin" => Self::SafepointBegin,
            "SafepointEnd" => Self::SafepointEnd,
            "ExecuteVMOperation" => Self::Operation,
            "GCConfiguration" => Self::Configuration,
            "CPUInformation" => Self::Cpus,
            "ContainerConfiguration" => Self::Container,
            "IntFlag" => Self::IntFlag,
            "JVMInformation" => Self::Jvm,
            "ActiveSetting" => Self::Setting,
            "DataLoss" => Self::DataLoss,
            other => {
                let (_, depth) = other.strip_prefix("GCPhase")?.split_once("Level")?;
                Self::Phase(Level::Part(depth.parse().ok()?))
            }
        })
    }
}
