//! The recorded collections, by what a limit does to them.

use super::{Layout, is_requested, is_young};
use crate::analysis::Selection;
use crate::analysis::what_if::outcome::{gc_spans, is_full};
use crate::model::{AssistKind, Category, Collection};

#[derive(Default)]
pub struct Groups {
    pub young: Group,
    /// Marking cycles, during which young collections go on.
    pub cycles: Group,
    pub full: Group,
    /// The time spent waiting for native code to let a young collection begin.
    pub wait_time: f64,
}

/// The collections of one kind, as recorded.
#[derive(Clone, Copy, Default)]
pub struct Group {
    pub count: f64,
    /// Those that the program, a tool or a timer asked for, which no limit changes.
    pub requested: f64,
    pub time: f64,
    pub longest_pause: f64,
}

pub fn is_cycle(collection: &Collection, layout: Layout) -> bool {
    !is_young(collection) && !is_full(collection) && layout != Layout::SemiSpaces
}

impl Groups {
    pub fn of(selection: &Selection<'_>, layout: Layout) -> Self {
        let mut groups = Self::default();
        for collection in selection.collections() {
            let group = groups.group_of(Some(collection), layout);
            group.count += 1.0;
            group.requested += f64::from(is_requested(collection));
        }
        for span in gc_spans(selection) {
            let group =
                groups.group_of(span.collection.map(|id| selection.track.collection(id)), layout);
            if span.category == Category::Stw {
                group.longest_pause = group.longest_pause.max(span.length().as_f64());
            }
            match span.assist {
                Some(AssistKind::CriticalSectionStall) => {
                    groups.wait_time += span.processor_time().as_f64()
                }
                _ => group.time += span.processor_time().as_f64(),
            }
        }
        groups
    }

    fn group_of(&mut self, collection: Option<&Collection>, layout: Layout) -> &mut Group {
        match collection {
            Some(collection) if is_young(collection) => &mut self.young,
            Some(collection) if is_cycle(collection, layout) => &mut self.cycles,
            // Work that belongs to no collection is marking.
            None if layout == Layout::Regions => &mut self.cycles,
            _ => &mut self.full,
        }
    }

    pub fn requested(&self) -> f64 {
        self.young.requested + self.cycles.requested + self.full.requested
    }
}

impl Group {
    pub fn natural(&self) -> f64 {
        self.count - self.requested
    }

    /// This group with so many that are not requested. Where it had none, each takes `usual`.
    pub fn with(&self, natural: f64, usual: f64) -> Self {
        let count = self.requested + natural;
        let (each, longest) = if self.count > 0.0 {
            (self.time / self.count, self.longest_pause)
        } else {
            (usual, usual)
        };
        let longest_pause = if count >= 0.5 { longest } else { 0.0 };
        let time = count * each + if self.count > 0.0 { 0.0 } else { self.time };
        Self { count, requested: self.requested, time, longest_pause }
    }
}
