//! The collections that are still being written. Their lines interleave, and `GC(n)` sorts them
//! out.

use super::context::Context;
use super::parts::Parts;
use super::placement::Interval;
use super::sizes::Sizes;
use super::title::{Cause, Title};
use crate::model::{
    Collection, CollectionId, CollectionKind, Collector, HeapChange, HeapSample, LimitExceeded,
    Nanos,
};
use crate::read::hotspot::measures::Change;

/// More than ever run at once. Not every collector says when a cycle is over.
const MAX_OPEN: usize = 8;

/// The lines that share a `GC(n)`.
#[derive(Clone, Default)]
pub struct Cycle {
    pub id: u64,
    /// Made by the first line that gives it a time.
    pub collection: Option<CollectionId>,
    /// A cause that was given ahead of its lines.
    pub cause: Option<Cause>,
    /// The timestamp of the start line of a pause that has not ended.
    pub pause: Option<Interval>,
    pub parts: Parts,
    pub sizes: Sizes,
}

impl Cycle {
    /// Grows the collection to hold something of this title, in which the heap may have changed.
    pub fn extend(
        &mut self,
        context: &mut Context,
        title: &Title,
        heap: Option<Change>,
        start: Nanos,
        end: Nanos,
    ) -> CollectionId {
        let track = &mut context.track;
        let id = *self.collection.get_or_insert_with(|| {
            let name = match title.names_collection {
                true => title.name,
                false => track.names.intern("Concurrent Cycle"),
            };
            track.add_collection(Collection::new(self.id, title.kind, name, start, end))
        });
        let collection = &mut track.collections[id.index()];
        (collection.start, collection.end) = (collection.start.min(start), collection.end.max(end));
        if title.names_collection {
            (collection.name, collection.kind) = (title.name, title.kind);
        } else if title.of_old_generation {
            collection.kind = collection.kind.max(CollectionKind::Concurrent);
        }
        if let Some(cause) = title.cause.or(self.cause.take()) {
            (collection.cause, collection.trigger) = (Some(cause.name), cause.trigger);
        }
        collection.evacuation_failure = title.evacuation_failure.or(collection.evacuation_failure);
        context.last_collection = Some(id);
        if let Some(change) = heap {
            self.add_heap_change(context, change, start, end);
        }
        id
    }

    pub fn add_heap_change(&self, context: &mut Context, change: Change, start: Nanos, end: Nanos) {
        let Change { before, after, capacity } = change;
        let (track, Some(id)) = (&mut context.track, self.collection) else { return };
        let collection = &mut track.collections[id.index()];
        // Shenandoah counts no allocation, but frees memory only between these sizes.
        if let (Collector::Shenandoah, Some(last)) = (track.collector, track.heap.last()) {
            let growth =
                before.saturating_sub(last.used).saturating_add(after.saturating_sub(before));
            collection.allocated =
                Some(collection.allocated.get().unwrap_or(0).saturating_add(growth)).into();
        }
        let goal = capacity.or(self.sizes.capacity);
        track
            .heap
            .extend([HeapSample::new(start, before, goal), HeapSample::new(end, after, goal)]);
        // Young collections run in the middle of G1's and CMS's cycles, so those have no one
        // change.
        let interrupted = !matches!(track.collector, Collector::Shenandoah | Collector::Zgc);
        if !(interrupted && collection.kind == CollectionKind::Concurrent) {
            let before = collection.heap.map_or(before, |earlier| earlier.before);
            collection.heap = Some(HeapChange { before, after });
        }
    }

    /// Adds its parts from `first` on to the phase tree.
    pub fn record_parts(
        &mut self,
        context: &mut Context,
        first: usize,
    ) -> Result<(), LimitExceeded> {
        match self.collection.filter(|_| !context.seen.table_rows) {
            Some(id) => {
                let at = context.track.collection(id).start;
                self.parts.record(first, &mut context.track.phases, Some(id), at)?;
            }
            None => self.parts.truncate(first),
        }
        Ok(())
    }
}

/// The most recently written last.
#[derive(Clone, Default)]
#[expect(clippy::vec_box, reason = "cycles are large, and change places at every other line")]
pub struct OpenCycles {
    open: Vec<Box<Cycle>>,
    /// Finished ones, whose buffers the next can use.
    spare: Vec<Box<Cycle>>,
    /// The first and last of each row of consecutive ids, in order of appearance.
    ids: Vec<(u64, u64)>,
}

impl OpenCycles {
    /// Takes the cycle out, or makes it.
    pub fn take(&mut self, id: u64) -> Box<Cycle> {
        if let Some(index) = self.open.iter().rposition(|cycle| cycle.id == id) {
            return self.open.remove(index);
        }
        let mut cycle = self.spare.pop().unwrap_or_default();
        cycle.id = id;
        match self.ids.last_mut() {
            Some((_, last)) if last.checked_add(1) == Some(id) => *last = id,
            _ => self.ids.push((id, id)),
        }
        cycle
    }

    pub fn put_back(&mut self, cycle: Box<Cycle>) {
        self.open.push(cycle);
    }

    pub fn latest(&mut self) -> Option<&mut Cycle> {
        self.open.last_mut().map(|cycle| &mut **cycle)
    }

    /// Takes out the cycle that was written longest ago, if too many are open.
    pub fn excess(&mut self) -> Option<Box<Cycle>> {
        (self.open.len() > MAX_OPEN).then(|| self.open.remove(0))
    }

    pub fn oldest(&mut self) -> Option<Box<Cycle>> {
        (!self.open.is_empty()).then(|| self.open.remove(0))
    }

    /// How many ids are missing between those that appeared. A log without its head can open with
    /// the end of long cycles, and those that ran at the same time came before the track.
    pub fn skipped(&mut self, has_head: bool) -> u64 {
        let opening = self.ids.iter().flat_map(|&(first, last)| first..=last);
        let mut seen_until = opening.take(if has_head { 1 } else { 2 }).max().unwrap_or(0);
        self.ids.sort_unstable();
        let gaps = self.ids.iter().map(|&(first, last)| {
            let gap = first.saturating_sub(seen_until).saturating_sub(1);
            seen_until = seen_until.max(last);
            gap
        });
        gaps.sum()
    }

    /// Takes a cycle whose parts were used up.
    pub fn recycle(&mut self, mut cycle: Box<Cycle>) {
        (cycle.collection, cycle.cause, cycle.pause) = (None, None, None);
        cycle.sizes = Sizes::default();
        cycle.parts.forget_starts();
        self.spare.push(cycle);
    }
}
