//! Collections, and what they did to the heap. Sizes are bytes; what a file omits is `None`.

use std::num::NonZeroU64;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{DetailsId, NameId, Nanos};

/// One collection: a single pause, or a whole concurrent cycle with its pauses.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Collection {
    /// The runtime's own number for it, as in `GC(12)`; failing that, its place in the track.
    pub number: u64,
    pub start: Nanos,
    pub end: Nanos,
    pub kind: CollectionKind,
    /// The runtime's own words: `Pause Young (Normal)`, `Scavenge`.
    pub name: NameId,
    /// The runtime's own words: `G1 Evacuation Pause`, `allocation failure`.
    pub cause: Option<NameId>,
    pub trigger: Trigger,
    pub evacuation_failure: Option<EvacuationFailure>,
    /// Bytes in use in the whole heap.
    pub heap: Option<HeapChange>,
    /// Bytes found alive, where the runtime says so apart from `heap`.
    pub live: OptionalSize,
    /// Bytes allocated since the previous collection, where the runtime counts them itself.
    pub allocated: OptionalSize,
    pub marking: Option<Box<IncrementalMarking>>,
    /// Read with [`Track::details`](super::Track::details).
    pub details: Option<DetailsId>,
}

impl Collection {
    pub fn new(number: u64, kind: CollectionKind, name: NameId, start: Nanos, end: Nanos) -> Self {
        Self {
            number,
            start,
            end,
            kind,
            name,
            cause: None,
            trigger: Trigger::Ordinary,
            evacuation_failure: None,
            heap: None,
            live: None.into(),
            allocated: None.into(),
            marking: None,
            details: None,
        }
    }

    /// Where its marking began, which for V8 is well before its own pause.
    pub fn marking_start(&self) -> Nanos {
        let wall_time = self.marking.as_ref().and_then(|marking| marking.wall_time);
        self.start.min(self.end - wall_time.unwrap_or_default())
    }
}

/// What a collection covers, and how.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum CollectionKind {
    /// The young generation, in one pause.
    Young,
    /// The young generation and some old regions, in one pause.
    Mixed,
    /// The young generation, mostly while the program runs.
    ConcurrentYoung,
    /// The old generation or the whole heap, marked concurrently or in increments.
    Concurrent,
    /// A concurrent cycle that had to be finished in a pause.
    Degenerated,
    /// The whole heap, in one pause.
    Full,
}

/// What set a collection off, as far as advice depends on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Trigger {
    Ordinary,
    /// The program asked: `System.gc()`, `runtime.GC()`, `gc()`.
    Explicit,
    /// An object too large for the young generation.
    Humongous,
    /// The space for classes filled up, not the heap.
    Metadata,
    /// The space for compiled code filled up, not the heap.
    CodeCache,
    /// A heap dump, a heap snapshot, a histogram or a debugger.
    Inspection,
    /// A tool outside the program asked for a collection: `jcmd GC.run`.
    Tool,
    /// It was held off until native code left its critical sections.
    CriticalSection,
    /// A timer, idle time or warming up, not a full heap.
    Periodic,
    /// Memory that the heap's objects hold outside it.
    ExternalMemory,
    /// The system or the embedder reported that memory is low.
    MemoryPressure,
    /// The last attempt before running out of memory.
    LastResort,
}

/// Why a collection left objects where they were.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum EvacuationFailure {
    /// There was no room to copy into, whether or not regions were pinned too.
    OutOfSpace,
    /// Native code had pinned their regions. A larger heap does not help.
    Pinned,
    /// The file does not say which.
    Unknown,
}

/// An `Option<u64>` in half the space, which counts in a million collections.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct OptionalSize(Option<NonZeroU64>); // the size plus one

impl OptionalSize {
    pub fn get(self) -> Option<u64> {
        self.0.map(|size| size.get() - 1)
    }
}

impl From<Option<u64>> for OptionalSize {
    fn from(size: Option<u64>) -> Self {
        Self(size.map(|size| NonZeroU64::MIN.saturating_add(size)))
    }
}

/// Bytes in use on either side of a collection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct HeapChange {
    pub before: u64,
    pub after: u64,
}

/// The marking that the program did in steps, ahead of a collection's final pause.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct IncrementalMarking {
    pub duration: Nanos,
    pub steps: Option<u64>,
    pub longest_step: Option<Nanos>,
    pub finalization_steps: Option<u64>,
    pub finalization_duration: Option<Nanos>,
    /// From the start of marking to the end of the final pause.
    pub wall_time: Option<Nanos>,
}

/// The heap at one instant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct HeapSample {
    pub at: Nanos,
    pub used: u64,
    goal: Option<NonZeroU64>,
}

impl HeapSample {
    pub fn new(at: Nanos, used: u64, goal: Option<u64>) -> Self {
        Self { at, used, goal: goal.and_then(NonZeroU64::new) }
    }

    /// What the heap may grow to: Go's goal, elsewhere the committed size.
    pub fn goal(&self) -> Option<u64> {
        self.goal.map(NonZeroU64::get)
    }
}

/// A speed as the runtime itself reported it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct OwnSpeed {
    pub at: Nanos,
    pub speed: Speed,
    pub bytes_per_ms: f64,
}

/// The things that a runtime does at some number of bytes a millisecond.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Speed {
    YoungCollection,
    /// Marking and the final pause together.
    FullCollection,
    Marking,
    Compaction,
    YoungAllocation,
    Allocation,
}
