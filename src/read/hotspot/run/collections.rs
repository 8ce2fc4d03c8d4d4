//! Makes one collection of all the lines that share a `GC(n)`.

use std::mem;

use super::Run;
use super::cycles::Cycle;
use super::title::Title;
use crate::model::{
    Collection, CollectionId, CollectionKind, Collector, HeapChange, HeapSample, Nanos,
};
use crate::read::ReadError;
use crate::read::hotspot::event::Generation;
use crate::read::hotspot::scan::Change;

impl Run {
    /// What `text` tells. A log has few titles and repeats them, so each is worked out once.
    pub(super) fn title(&mut self, text: &str, generation: Option<Generation>) -> Title {
        let known = &mut self.titles[generation.map_or(0, |generation| generation as usize + 1)];
        if let Some(&title) = known.get(text) {
            return title;
        }
        let names = &mut self.track.names;
        let mut title = Title::new(text, names);
        // ZGC's generations work at the same time, under the same names.
        if let Some(generation) = generation {
            let age = if generation == Generation::Old { "Old" } else { "Young" };
            title.name = names.intern(&format!("{age}: {}", names[title.name]));
            title.collector = Some(Collector::Zgc);
            if generation == Generation::YoungAlone {
                title.kind = CollectionKind::ConcurrentYoung;
            }
        }
        known.insert(text.into(), title);
        title.collector.into_iter().for_each(|collector| self.suspect(collector));
        title
    }

    /// The cycle's collection, grown to hold something of this title from `start` to `end`.
    pub(super) fn extend_collection(
        &mut self,
        cycle: &mut Cycle,
        title: &Title,
        start: Nanos,
        end: Nanos,
    ) -> CollectionId {
        let track = &mut self.track;
        let id = *cycle.collection.get_or_insert_with(|| {
            let name = match title.names_collection {
                true => title.name,
                false => track.names.intern("Concurrent Cycle"),
            };
            let mut collection = Collection::new(cycle.id, title.kind, name, start, end);
            if let Some(cause) = self.trigger.take() {
                (collection.cause, collection.trigger) = (Some(cause.name), cause.trigger);
            }
            track.add_collection(collection)
        });
        let collection = &mut track.collections[id.index()];
        (collection.start, collection.end) = (collection.start.min(start), collection.end.max(end));
        if title.names_collection {
            (collection.name, collection.kind) = (title.name, title.kind);
        } else if title.of_old_generation {
            collection.kind = collection.kind.max(CollectionKind::Concurrent);
        }
        if let Some(cause) = title.cause {
            (collection.cause, collection.trigger) = (Some(cause.name), cause.trigger);
        }
        collection.evacuation_failed |= title.evacuation_failed;
        self.last_collection = Some(id);
        id
    }

    /// Notes how the heap changed between `start` and `end`, in a part of a collection.
    pub(super) fn note_heap(&mut self, id: CollectionId, change: Change, start: Nanos, end: Nanos) {
        let Change { before, after, capacity } = change;
        let goal = capacity.or(self.heap.capacity);
        let samples =
            [(start, before), (end, after)].map(|(at, used)| HeapSample { at, used, goal });
        self.track.heap.extend(samples);
        // Young collections run in the middle of G1's and CMS's cycles, so those have no one change.
        let interrupted = !matches!(self.track.collector, Collector::Shenandoah | Collector::Zgc);
        let collection = &mut self.track.collections[id.index()];
        if !(interrupted && collection.kind == CollectionKind::Concurrent) {
            let before = collection.heap.map_or(before, |earlier| earlier.before);
            collection.heap = Some(HeapChange { before, after });
        }
    }

    /// Adds the cycle's parts from `first` on to the phase tree.
    pub(super) fn record_parts(
        &mut self,
        cycle: &mut Cycle,
        first: usize,
    ) -> Result<(), ReadError> {
        match cycle.collection.filter(|_| !self.tables.has_cycles()) {
            Some(id) => {
                let at = self.track.collection(id).start;
                cycle.parts.record(first, &mut self.track.phases, Some(id), at, &mut self.path)?;
            }
            None => cycle.parts.truncate(first),
        }
        Ok(())
    }

    /// Completes the collection of a cycle that gets no more lines.
    pub(super) fn retire(&mut self, mut cycle: Box<Cycle>) -> Result<(), ReadError> {
        match cycle.pause {
            Some(began) if self.placer.has_stop_after(began) => self.lost_pauses += 1,
            Some(_) => self.cut_pauses += 1,
            None => {}
        }
        // Parts whose pause never ended are left out with it.
        cycle.parts.truncate(cycle.parts.loose());
        self.record_parts(&mut cycle, 0)?;
        let sizes = mem::take(&mut cycle.sizes);
        if let Some(id) = cycle.collection {
            sizes.finish(&mut self.track.collections[id.index()], cycle.heap, &mut self.heap);
        }
        self.cycles.recycle(cycle);
        Ok(())
    }
}
