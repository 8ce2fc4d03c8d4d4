//! The recorded collections, by what a limit does to them.

use super::{Layout, is_requested, is_young};
use crate::analysis::Selection;
use crate::analysis::what_if::outcome::{gc_time, is_full};
use crate::analysis::what_if::statistics::largest;
use crate::model::{AssistKind, Category, Collection, Span};

pub struct Groups {
    pub young: Group,
    /// Marking cycles, during which young collections go on.
    pub cycles: Group,
    pub full: Group,
    /// The time spent waiting for native code to let a young collection begin.
    pub wait_time: f64,
}

/// The collections of one kind, as recorded.
#[derive(Clone, Copy)]
pub struct Group {
    pub count: f64,
    /// Those that the program, a tool or a timer asked for, which no limit changes.
    pub requested: f64,
    pub time: f64,
    pub longest_pause: f64,
}

fn is_wait(span: &Span) -> bool {
    span.assist == Some(AssistKind::CriticalSectionStall)
}

pub fn is_cycle(collection: &Collection, layout: Layout) -> bool {
    !is_young(collection) && !is_full(collection) && layout != Layout::SemiSpaces
}

impl Groups {
    pub fn of(selection: &Selection<'_>, layout: Layout) -> Self {
        // Work that belongs to no collection is marking.
        let in_cycle = |it: Option<&Collection>| {
            it.map_or(layout == Layout::Regions, |it| is_cycle(it, layout))
        };
        Self {
            young: Group::of(selection, |it| it.is_some_and(is_young)),
            cycles: Group::of(selection, in_cycle),
            full: Group::of(selection, |it| !it.is_some_and(is_young) && !in_cycle(it)),
            wait_time: gc_time(selection, is_wait),
        }
    }

    pub fn requested(&self) -> f64 {
        self.young.requested + self.cycles.requested + self.full.requested
    }
}

impl Group {
    fn of(selection: &Selection<'_>, is_member: impl Fn(Option<&Collection>) -> bool) -> Self {
        let members = || selection.collections().iter().filter(|it| is_member(Some(it)));
        let has = |span: &Span| is_member(span.collection.map(|id| selection.track.collection(id)));
        let pauses = selection.spans(Category::Stw).filter(|pause| has(pause));
        Self {
            count: members().count() as f64,
            requested: members().filter(|it| is_requested(it)).count() as f64,
            longest_pause: largest(pauses.map(|pause| pause.length().as_f64())),
            time: gc_time(selection, |span| has(span) && !is_wait(span)),
        }
    }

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
