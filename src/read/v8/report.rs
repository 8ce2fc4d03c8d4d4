//! What V8 says of one collection, whichever form it says it in.

use crate::model::{
    Collection, CollectionKind, Details, HeapChange, HeapSample, IncrementalMarking, Nanos,
    OwnSpeed, PhaseRole, Speed, TrackBuilder, Trigger,
};

/// One plain line or one name-value record.
#[derive(Debug, Default)]
pub struct Report<'a> {
    pub name: &'a str,
    pub cause: Option<&'a str>,
    pub pause: Nanos,
    /// The steps so far. Only a full collection's are final.
    pub marking: Option<IncrementalMarking>,
    /// Parents come before their children.
    pub scopes: Vec<Scope<'a>>,
    pub figures: Figures,
}

/// A timed part of the collector's work.
#[derive(Clone, Copy, Debug)]
pub struct Scope<'a> {
    pub name: &'a str,
    pub role: PhaseRole,
    pub duration: Nanos,
}

/// A collection's sizes and speeds.
#[derive(Clone, Debug, Default)]
pub struct Figures {
    pub heap: Option<HeapChange>,
    pub committed: Option<HeapChange>,
    pub allocated: Option<u64>,
    pub details: Details,
    pub speeds: Vec<(Speed, f64)>,
}

impl Report<'_> {
    pub fn is_young(&self) -> bool {
        self.name.contains("Scavenge") || self.name.contains("Minor")
    }

    pub fn kind(&self) -> CollectionKind {
        if self.is_young() {
            CollectionKind::Young
        } else if self.marking.is_some() || self.name.starts_with("Incremental") {
            CollectionKind::Concurrent
        } else {
            CollectionKind::Full
        }
    }

    pub fn scope(&self, name: &str) -> Option<Nanos> {
        self.scopes.iter().find(|scope| scope.name == name).map(|scope| scope.duration)
    }
}

impl Figures {
    /// Fills in `collection`, and gives `track` the heap samples and speeds.
    pub fn describe(self, collection: &mut Collection, track: &mut TrackBuilder) {
        let (start, end) = (collection.start, collection.end);
        if let Some(HeapChange { before, after }) = self.heap {
            track.heap.extend([
                HeapSample::new(start, before, self.committed.map(|it| it.before)),
                HeapSample::new(end, after, self.committed.map(|it| it.after)),
            ]);
        }
        let speeds = self.speeds.into_iter();
        track.own_speeds.extend(speeds.map(|(speed, bytes_per_ms)| OwnSpeed {
            at: end,
            speed,
            bytes_per_ms,
        }));
        collection.heap = self.heap;
        // A scavenge that follows the start of marking reports the whole heap as newly allocated.
        let previous = track.collections.last().and_then(|previous| previous.heap);
        collection.allocated = match self.heap.zip(previous) {
            Some((heap, previous)) if self.allocated == Some(heap.before) => {
                Some(heap.before.saturating_sub(previous.after))
            }
            _ => self.allocated,
        }
        .into();
        collection.details = track.details.add(&self.details);
    }
}

/// From the words of V8's `GarbageCollectionReason`, and of the versions that had free text.
pub fn trigger(cause: Option<&str>) -> Trigger {
    match cause.unwrap_or_default() {
        // `gc()` goes through V8's interface for tests.
        "testing" | "Isolate::RequestGarbageCollection" => Trigger::Explicit,
        "heap profiler"
        | "sampling profiler"
        | "debugger"
        | "make heap iterable"
        | "measure memory"
        | "snapshot creator"
        | "HeapSnapshotGenerator::GenerateSnapshot"
        | "HeapObjectsMap::UpdateHeapObjectsMap"
        | "Heap::MakeHeapIterable" => Trigger::Inspection,
        "memory reducer" | "idle task" => Trigger::Periodic,
        "low memory notification" | "memory pressure" => Trigger::MemoryPressure,
        cause if cause.starts_with("external memory") => Trigger::ExternalMemory,
        cause if cause.starts_with("last resort") => Trigger::LastResort,
        _ => Trigger::Ordinary,
    }
}

/// Marking as V8 prints it, or `None` if there was none.
///
/// Node 22 prints the right duration beside `0 steps` and a longest step of zero.
pub fn printed_marking(marking: IncrementalMarking) -> Option<IncrementalMarking> {
    let counted = marking.steps.is_some_and(|steps| steps > 0);
    (counted || marking.duration > Nanos::ZERO).then(|| IncrementalMarking {
        steps: marking.steps.filter(|_| counted),
        longest_step: marking.longest_step.filter(|_| counted),
        ..marking
    })
}
