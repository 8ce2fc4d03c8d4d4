//! Turns pause lines into spans and collections, counting a pause inside another only once.
//!
//! Serial and CMS can finish a young pause with a full collection, and CMS can begin its remark
//! with a young one. The inner result line comes first, so a pause that could be an inner one is
//! held until the next line tells. Names and ids decide, since coarse timestamps make neighbours
//! overlap.

use super::context::Context;
use super::cycle::Cycle;
use super::parts::Part;
use super::placement::{Interval, Placed};
use super::title::Title;
use crate::model::{CollectionKind, LimitExceeded, Nanos, PhaseRole, Span};
use crate::read::hotspot::event::Timed;
use crate::read::hotspot::measures::Change;

/// A pause whose result line was read.
#[derive(Clone)]
pub struct Pause {
    cycle: Box<Cycle>,
    /// Where its parts begin among those of its cycle.
    first_part: usize,
    pub title: Title,
    end: Interval,
    duration: Nanos,
    heap: Option<Change>,
}

impl Pause {
    pub fn new(mut cycle: Box<Cycle>, title: Title, end: Interval, timed: Timed) -> Self {
        let Timed { heap, duration, .. } = timed;
        let end = cycle.pause.take().map_or(end, |start| end.narrowed(start, duration));
        let first_part =
            cycle.parts.ended(None).unwrap_or_else(|| cycle.parts.after_last_concurrent());
        Self { cycle, first_part, title, end, duration, heap }
    }

    pub fn may_be_inner(&self) -> bool {
        self.title.kind == CollectionKind::Full || self.title.before_remark
    }

    pub fn holds(&self, inner: &Self) -> bool {
        let fits = match self.title.kind {
            CollectionKind::Young => inner.title.kind == CollectionKind::Full,
            CollectionKind::Concurrent => inner.title.before_remark,
            _ => false,
        };
        fits && self.cycle.id < inner.cycle.id && self.duration >= inner.duration
    }

    /// Makes `inner` a part of this pause, which is a full one if it holds one.
    pub fn absorb(&mut self, mut inner: Self) {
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

    /// Adds its span, its phases and its part of the collection, and gives its cycle back.
    pub fn add_to_track(self, context: &mut Context) -> Result<Box<Cycle>, LimitExceeded> {
        let start = context.placer.start_of(self.end, self.duration);
        let (part, end) = (self.as_part(start), start + self.duration);
        let Self { mut cycle, first_part, title, heap, .. } = self;
        context.seen.pauses = true;
        context.seen.concurrent_cycles |=
            matches!(title.kind, CollectionKind::Concurrent | CollectionKind::ConcurrentYoung);

        let (first_timing, first_sample) =
            (context.track.phases.timings.len(), context.track.heap.len());
        let collection = Some(cycle.extend(context, &title, heap, start, end));
        cycle.parts.enclose(first_part, part);
        cycle.record_parts(context, first_part)?;
        let track = &mut context.track;
        context.placer.add_pause(Placed {
            span: track.spans.len(),
            timings: first_timing..track.phases.timings.len(),
            heap_samples: first_sample..track.heap.len(),
            end: self.end,
        });
        track.spans.push(Span { collection, ..Span::pause(title.name, start, end) });
        Ok(cycle)
    }
}
