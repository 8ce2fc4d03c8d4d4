//! Turns pause lines into spans and collections, counting a pause inside another only once.
//!
//! Serial and CMS can finish a young pause with a full collection, and CMS can begin its remark
//! with a young one. The inner result line comes first, so a pause that could be an inner one is
//! held until the next line tells. Names and ids decide, since coarse stamps make neighbours overlap.

use super::Run;
use super::cycles::Cycle;
use super::parts::Part;
use super::placement::{Interval, Placed};
use super::title::Title;
use crate::model::{CollectionKind, Nanos, PhaseRole, Span};
use crate::read::ReadError;
use crate::read::hotspot::event::{Entry, Timed};
use crate::read::hotspot::scan::Change;

/// A pause whose result line was read.
pub struct Pause {
    cycle: Box<Cycle>,
    /// Where its parts begin among those of its cycle.
    first_part: usize,
    title: Title,
    end: Interval,
    duration: Nanos,
    heap: Option<Change>,
}

impl Pause {
    fn may_be_inner(&self) -> bool {
        self.title.kind == CollectionKind::Full || self.title.before_remark
    }

    fn holds(&self, inner: &Self) -> bool {
        let fits = match self.title.kind {
            CollectionKind::Young => inner.title.kind == CollectionKind::Full,
            CollectionKind::Concurrent => inner.title.before_remark,
            _ => false,
        };
        fits && self.cycle.id < inner.cycle.id && self.duration >= inner.duration
    }

    /// Makes `inner` a part of this pause, which is a full one if it holds one.
    fn take_in(&mut self, mut inner: Self) {
        let part = inner.as_part(inner.end.middle() - inner.duration);
        inner.cycle.parts.enclose(inner.first_part, part);
        self.cycle.parts.adopt(&mut inner.cycle.parts, inner.first_part);
        if inner.title.kind == CollectionKind::Full {
            (self.title.name, self.title.kind) = (inner.title.name, inner.title.kind);
        }
    }

    fn as_part(&self, start: Nanos) -> Part {
        let (name, duration) = (self.title.name, self.duration);
        Part { name, role: PhaseRole::Pause, start: Some(start), duration, workers: None }
    }
}

impl Run {
    pub(super) fn pause(
        &mut self,
        mut cycle: Box<Cycle>,
        entry: &Entry,
        Timed { title, heap, duration }: Timed,
    ) -> Result<(), ReadError> {
        let title = self.title(title, entry.generation);
        let stamp = self.end_of(entry, duration);
        let end = cycle.pause.take().map_or(stamp, |start| stamp.narrowed(start, duration));
        let first_part = cycle.parts.ended(None).unwrap_or_else(|| cycle.parts.loose());
        if title.stands_alone() {
            self.last_finished = Some(cycle.id);
        }
        let mut pause = Pause { cycle, first_part, title, end, duration, heap };
        match self.held.take() {
            Some(inner) if pause.holds(&inner) => pause.take_in(inner),
            Some(earlier) => self.add_pause(earlier)?,
            None => {}
        }
        if pause.may_be_inner() {
            self.held = Some(pause);
            return Ok(());
        }
        self.add_pause(pause)
    }

    /// Adds the held pause, now that no outer one can follow.
    pub(super) fn release_held(&mut self) -> Result<(), ReadError> {
        self.held.take().map_or(Ok(()), |pause| self.add_pause(pause))
    }

    fn add_pause(&mut self, pause: Pause) -> Result<(), ReadError> {
        let start = self.placer.start_of(pause.end, pause.duration);
        let (part, end) = (pause.as_part(start), start + pause.duration);
        let Pause { mut cycle, first_part, title, heap, .. } = pause;
        self.seen.pauses = true;
        self.seen.concurrent_cycles |=
            matches!(title.kind, CollectionKind::Concurrent | CollectionKind::ConcurrentYoung);
        let collection = self.extend_collection(&mut cycle, &title, start, end);

        let (first_timing, first_sample) = (self.track.phases.timings.len(), self.track.heap.len());
        cycle.parts.enclose(first_part, part);
        self.record_parts(&mut cycle, first_part)?;
        if let Some(change) = heap {
            self.note_heap(collection, change, start, end);
        }
        self.placer.add_pause(Placed {
            span: self.track.spans.len(),
            timings: first_timing..self.track.phases.timings.len(),
            heap_samples: first_sample..self.track.heap.len(),
            end: pause.end,
        });
        let span = Span::pause(title.name, start, end);
        self.track.spans.push(Span { collection: Some(collection), ..span });

        if title.stands_alone() {
            cycle.heap = heap;
            return self.retire(cycle);
        }
        self.cycles.put_back(cycle);
        Ok(())
    }
}
