//! Makes one collection of all the entries that share a `GC(n)`.

use super::background::Background;
use super::context::Context;
use super::cycle::{Cycle, OpenCycles};
use super::parts::Part;
use super::pauses::Pause;
use super::sizes::Heap;
use super::title::{Cause, Titles};
use crate::model::{Collector, LimitExceeded, Nanos, PhaseRole};
use crate::read::hotspot::event::{Entry, Event, Figure, Generation, Timed};
use crate::read::hotspot::log::{Format, Losses};

/// More parts than any collection has. It bounds the work for a cycle that never ends.
const MAX_PARTS: usize = 2_000;

#[derive(Clone, Default)]
pub struct Collections {
    cycles: OpenCycles,
    titles: Titles,
    background: Background,
    heap: Heap,
    /// A pause that may yet turn out to lie inside another.
    held: Option<Pause>,
    /// The number of the last collection that was a single pause.
    last_finished: Option<u64>,
    /// Shenandoah's reason for its next collection.
    next_cause: Option<Cause>,
    /// Pauses without a result line: at the log's end, and before it.
    cut_pauses: u64,
    lost_pauses: u64,
}

impl Collections {
    pub fn apply(
        &mut self,
        context: &mut Context,
        id: u64,
        entry: &Entry,
    ) -> Result<(), LimitExceeded> {
        if matches!(entry.event, Event::PauseBegan) {
            self.add_held_pause(context)?;
        } else if self.last_finished == Some(id) && !entry.takes_time() {
            // Remarks after its result line must not open the collection again.
            return Ok(());
        }
        let mut cycle = self.cycles.take(id);
        if self.next_cause.is_some() && cycle.collection.is_none() {
            cycle.cause = self.next_cause.take();
        }
        match entry.event {
            Event::Pause(pause) => self.pause(context, cycle, entry, pause)?,
            Event::CycleEnded { title, heap, duration, percent } => {
                heap.zip(percent)
                    .into_iter()
                    .for_each(|(it, share)| self.heap.bound(it.before, share));
                let end = context.clock.instant(entry.timestamp);
                let start = self.whole_cycle(context, &mut cycle, title, duration, end);
                heap.into_iter().for_each(|heap| cycle.add_heap_change(context, heap, start, end));
                self.finish_cycle(context, cycle)?;
            }
            _ => {
                self.continue_cycle(context, &mut cycle, entry)?;
                self.cycles.put_back(cycle);
            }
        }
        self.cycles.excess().map_or(Ok(()), |cycle| self.finish_cycle(context, cycle))
    }

    pub fn set_next_cause(&mut self, cause: Cause) {
        self.next_cause = Some(cause);
    }

    /// Adds a figure without a `GC(n)`, as Shenandoah writes them after a cycle.
    pub fn add_to_latest(&mut self, context: &mut Context, figure: Figure) {
        if let Some(cycle) = self.cycles.latest() {
            cycle.sizes.add(figure, None, &mut self.heap, &mut context.track.settings);
        }
    }

    /// Applies an entry that does not end its cycle.
    fn continue_cycle(
        &mut self,
        context: &mut Context,
        cycle: &mut Cycle,
        entry: &Entry,
    ) -> Result<(), LimitExceeded> {
        if cycle.parts.len() >= MAX_PARTS {
            cycle.record_parts(context, 0)?;
        }
        match entry.event {
            Event::PauseBegan => {
                let began = context.clock.end_of(entry.timestamp, Nanos::ZERO);
                cycle.parts.began(None);
                self.lost_pauses += u64::from(cycle.pause.replace(began).is_some());
            }
            Event::Began(name) => cycle.parts.began(Some(name)),
            Event::Concurrent { phase, busy } => {
                let title = self.titles.get(context, phase.title, entry.generation);
                self.background.add(context, cycle, (entry, title), phase, busy)?;
            }
            // Shenandoah 25, outside any pause: Coalescing and filling (Old) 18.464ms
            Event::Step { name, duration }
                if context.track.collector == Collector::Shenandoah && name.ends_with("(Old)") =>
            {
                let phase = Timed { title: name, heap: None, duration };
                let event = Event::Concurrent { phase, busy: 1.0 };
                self.continue_cycle(context, cycle, &Entry { event, ..*entry })?;
            }
            Event::Step { name: text, duration } => {
                let is_placed = context.clock.has_timestamps() && context.format == Format::Unified;
                let start = is_placed.then(|| context.clock.instant(entry.timestamp) - duration);
                let (name, role) = (context.track.names.intern(text), PhaseRole::Pause);
                let first = cycle.parts.ended(Some(text)).unwrap_or(cycle.parts.len());
                cycle.parts.enclose(first, Part { name, role, start, duration, workers: None });
            }
            Event::Row(row) => {
                cycle.sizes.add_row(&row);
                let name = context.track.names.intern(row.name);
                let (duration, workers) = (row.duration, row.workers);
                let role = if workers.is_some() { PhaseRole::WorkerSum } else { PhaseRole::Pause };
                let part = Part { name, role, start: None, duration, workers };
                cycle.parts.add_row(row.indent, part);
            }
            Event::CycleBegan(title) => {
                let now = context.clock.instant(entry.timestamp);
                self.whole_cycle(context, cycle, title, None, now);
            }
            Event::Figure(figure) => {
                match figure {
                    Figure::Generation { collector, .. } => context.infer_collector(collector),
                    Figure::Regions { .. } | Figure::Bytes { .. } => {
                        context.infer_collector(Collector::G1);
                    }
                    _ => {}
                }
                cycle.sizes.add(
                    figure,
                    entry.generation,
                    &mut self.heap,
                    &mut context.track.settings,
                );
            }
            Event::Workers { count, old } if cycle.pause.is_none() => {
                self.background
                    .set_workers(count, old || entry.generation == Some(Generation::Old));
            }
            _ => {}
        }
        Ok(())
    }

    /// Applies one of ZGC's lines for a whole cycle, and gives the cycle's start.
    fn whole_cycle(
        &mut self,
        context: &mut Context,
        cycle: &mut Cycle,
        text: &str,
        duration: Option<Nanos>,
        now: Nanos,
    ) -> Nanos {
        (context.seen.concurrent_cycles, context.seen.plain_gc_tag) = (true, true);
        let title = self.titles.get(context, text, None);
        // A duration in whole milliseconds is no better than the start line.
        let start = now - duration.filter(|_| cycle.collection.is_none()).unwrap_or_default();
        let id = cycle.extend(context, &title, None, start, now);
        context.track.collection(id).start
    }

    fn pause(
        &mut self,
        context: &mut Context,
        cycle: Box<Cycle>,
        entry: &Entry,
        timed: Timed,
    ) -> Result<(), LimitExceeded> {
        let title = self.titles.get(context, timed.title, entry.generation);
        if title.is_whole_collection() {
            self.last_finished = Some(cycle.id);
        }
        let end = context.clock.end_of(entry.timestamp, timed.duration);
        let mut pause = Pause::new(cycle, title, end, timed);
        match self.held.take_if(|inner| pause.holds(inner)) {
            Some(inner) => pause.absorb(inner),
            None => self.add_held_pause(context)?,
        }
        if pause.may_be_inner() {
            self.held = Some(pause);
            return Ok(());
        }
        self.add_pause(context, pause)
    }

    /// Adds the held pause, now that no outer one can follow.
    pub fn add_held_pause(&mut self, context: &mut Context) -> Result<(), LimitExceeded> {
        self.held.take().map_or(Ok(()), |pause| self.add_pause(context, pause))
    }

    fn add_pause(&mut self, context: &mut Context, pause: Pause) -> Result<(), LimitExceeded> {
        let is_whole_collection = pause.title.is_whole_collection();
        let cycle = pause.add_to_track(context)?;
        if is_whole_collection {
            return self.finish_cycle(context, cycle);
        }
        self.cycles.put_back(cycle);
        Ok(())
    }

    /// Completes the collection of a cycle that gets no more lines.
    fn finish_cycle(
        &mut self,
        context: &mut Context,
        mut cycle: Box<Cycle>,
    ) -> Result<(), LimitExceeded> {
        match cycle.pause {
            Some(began) if context.placer.has_stop_after(began) => self.lost_pauses += 1,
            Some(_) => self.cut_pauses += 1,
            None => {}
        }
        // Parts whose pause never ended are left out with it.
        cycle.parts.truncate(cycle.parts.after_last_concurrent());
        cycle.record_parts(context, 0)?;
        if let Some(id) = cycle.collection {
            cycle.sizes.finish(&mut context.track, id, &mut self.heap);
        }
        self.cycles.recycle(cycle);
        Ok(())
    }

    /// Completes all collections, and adds what they lack to `losses`.
    pub fn finish(
        mut self,
        context: &mut Context,
        losses: &mut Losses,
    ) -> Result<(), LimitExceeded> {
        self.add_held_pause(context)?;
        while let Some(cycle) = self.cycles.oldest() {
            self.finish_cycle(context, cycle)?;
        }
        let settings = &mut context.track.settings;
        settings.max_heap = settings.max_heap.or(self.heap.max_size());
        losses.cut_pauses += self.cut_pauses;
        losses.lost_pauses += self.lost_pauses;
        if context.format == Format::Unified {
            let skipped = self.cycles.skipped(context.seen.head);
            losses.skipped_collections = losses.skipped_collections.saturating_add(skipped);
        }
        Ok(())
    }
}
