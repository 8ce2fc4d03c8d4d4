//! Collections, and what they did to the heap. Sizes are bytes; what a file omits is `None`.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{NameId, Nanos};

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
    /// Whether it ran out of room to copy into.
    pub evacuation_failed: bool,
    /// Bytes in use in the whole heap.
    pub heap: Option<HeapChange>,
    /// Bytes found alive, where the runtime says so apart from `heap`.
    pub live: Option<u64>,
    /// Bytes allocated since the previous collection, where the runtime counts them itself.
    pub allocated: Option<u64>,
    pub copying: Option<Box<Copying>>,
    pub marking: Option<Box<IncrementalMarking>>,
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
            evacuation_failed: false,
            heap: None,
            live: None,
            allocated: None,
            copying: None,
            marking: None,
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
    /// The young generation, mostly beside the program.
    ConcurrentYoung,
    /// The old generation or the whole heap, marked beside the program or in increments.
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
    /// A tool asked for a heap dump or a histogram.
    Inspection,
}

/// Bytes in use on either side of a collection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct HeapChange {
    pub before: u64,
    pub after: u64,
}

/// What a collection that moves objects did: the inputs of the pause model and of the rates.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Copying {
    /// The size of a region, where the heap has regions.
    pub region_size: Option<u64>,
    /// Eden bytes collected.
    pub eden: Option<u64>,
    /// Bytes in the young generation beforehand, earlier survivors included.
    pub young_before: Option<u64>,
    /// Old regions collected along with eden.
    pub old_regions: Option<u64>,
    /// Eden regions promoted whole, without copying.
    pub regions_promoted: Option<u64>,
    pub copied: Option<u64>,
    /// Bytes that moved to the old generation.
    pub promoted: Option<u64>,
    pub live_objects: Option<u64>,
    pub marking_time: Option<Nanos>,
    pub evacuation_time: Option<Nanos>,
    /// Time scanning remembered sets.
    pub scan_time: Option<Nanos>,
    /// Time updating references. `None` where that is only known as the rest of the pause.
    pub update_time: Option<Nanos>,
    /// What the runtime itself expected of the pause.
    pub predicted_pause: Option<Nanos>,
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
    /// What the heap may grow to: Go's goal, elsewhere the committed size.
    pub goal: Option<u64>,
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
    Scavenge,
    MarkCompact,
    Marking,
    Compaction,
    YoungAllocation,
    Allocation,
}
