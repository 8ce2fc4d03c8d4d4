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
    MetaspaceSummary,
    AllocationStall,
    Locker,
    SafepointBegin,
    SafepointEnd,
    Operation,
    Jvm(JvmEvent),
    Setting,
    DataLoss,
}

/// An event about the JVM itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum JvmEvent {
    Information,
    Configuration,
    HeapConfiguration,
    YoungConfiguration,
    Flag { is_boolean: bool },
    Cpus,
    Memory,
    Container,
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
            "MetaspaceSummary" => Self::MetaspaceSummary,
            "ZAllocationStall" => Self::AllocationStall,
            "GCLocker" => Self::Locker,
            "SafepointBegin" => Self::SafepointBegin,
            "SafepointEnd" => Self::SafepointEnd,
            "ExecuteVMOperation" => Self::Operation,
            "JVMInformation" => Self::Jvm(JvmEvent::Information),
            "GCConfiguration" => Self::Jvm(JvmEvent::Configuration),
            "GCHeapConfiguration" => Self::Jvm(JvmEvent::HeapConfiguration),
            "YoungGenerationConfiguration" => Self::Jvm(JvmEvent::YoungConfiguration),
            "BooleanFlag" => Self::Jvm(JvmEvent::Flag { is_boolean: true }),
            "IntFlag" | "UnsignedIntFlag" | "LongFlag" | "UnsignedLongFlag" => {
                Self::Jvm(JvmEvent::Flag { is_boolean: false })
            }
            "CPUInformation" => Self::Jvm(JvmEvent::Cpus),
            "PhysicalMemory" => Self::Jvm(JvmEvent::Memory),
            "ContainerConfiguration" => Self::Jvm(JvmEvent::Container),
            "ActiveSetting" => Self::Setting,
            "DataLoss" => Self::DataLoss,
            other => {
                let (_, depth) = other.strip_prefix("GCPhase")?.split_once("Level")?;
                Self::Phase(Level::Part(depth.parse().ok()?))
            }
        })
    }
}
