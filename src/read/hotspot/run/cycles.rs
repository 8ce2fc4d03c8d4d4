//! The collections that are still being written. Their lines interleave, and `GC(n)` sorts them out.

use super::parts::Parts;
use super::placement::Interval;
use super::sizes::Sizes;
use crate::model::CollectionId;
use crate::read::hotspot::scan::Change;

/// More than ever run at once. Not every collector says when a cycle is over.
const MAX_OPEN: usize = 8;

#[derive(Default)]
pub struct Cycle {
    pub id: u64,
    /// Made by the first line that gives it a time.
    pub collection: Option<CollectionId>,
    /// The stamp of the start line of a pause that has not ended.
    pub pause: Option<Interval>,
    pub parts: Parts,
    pub sizes: Sizes,
    /// The heap's change in its pause, if it is one pause.
    pub heap: Option<Change>,
}

/// The most recently written last.
#[derive(Default)]
#[expect(clippy::vec_box, reason = "cycles are large, and change places at every other line")]
pub struct Cycles {
    open: Vec<Box<Cycle>>,
    /// Finished ones, whose buffers the next can use.
    spare: Vec<Box<Cycle>>,
    /// Of every cycle, in order of appearance.
    ids: Vec<u64>,
}

impl Cycles {
    /// Takes the cycle out, or makes it.
    pub fn take(&mut self, id: u64) -> Box<Cycle> {
        if let Some(index) = self.open.iter().rposition(|cycle| cycle.id == id) {
            return self.open.remove(index);
        }
        let mut cycle = self.spare.pop().unwrap_or_default();
        cycle.id = id;
        self.ids.push(id);
        cycle
    }

    pub fn put_back(&mut self, cycle: Box<Cycle>) {
        self.open.push(cycle);
    }

    /// Takes out the cycle that was written longest ago, if too many are open.
    pub fn excess(&mut self) -> Option<Box<Cycle>> {
        (self.open.len() > MAX_OPEN).then(|| self.open.remove(0))
    }

    pub fn oldest(&mut self) -> Option<Box<Cycle>> {
        (!self.open.is_empty()).then(|| self.open.remove(0))
    }

    /// How many ids are missing between those that appeared. A log without its head can open with
    /// the end of long cycles, and those that ran beside them came before the track.
    pub fn skipped(&mut self, has_head: bool) -> u64 {
        let opening = self.ids.iter().take(if has_head { 0 } else { 2 });
        let first = opening.copied().max().unwrap_or(0);
        self.ids.retain(|&id| id >= first);
        self.ids.sort_unstable();
        self.ids.array_windows().map(|[before, after]| (after - before).saturating_sub(1)).sum()
    }

    /// Takes a cycle whose parts and sizes were used up.
    pub fn recycle(&mut self, mut cycle: Box<Cycle>) {
        (cycle.collection, cycle.pause, cycle.heap) = (None, None, None);
        cycle.parts.forget_starts();
        self.spare.push(cycle);
    }
}
