//! Applies the entries that have a `GC(n)` to their cycle.

use super::Run;
use super::cycles::Cycle;
use super::parts::Part;
use crate::model::{CollectionId, Collector, Nanos, PhaseRole};
use crate::read::ReadError;
use crate::read::hotspot::event::{Clock, Entry, Event, Figure, Generation, Timed};
use crate::read::hotspot::log::{Format, takes_time};

/// More parts than any collection has. It bounds the work for a cycle that never ends.
const MAX_PARTS: usize = 2_000;

impl Run {
    pub(super) fn in_collection(&mut self, id: u64, entry: &Entry) -> Result<(), ReadError> {
        self.has_worked = true;
        if matches!(entry.event, Event::PauseBegan) {
            self.release_held()?;
        } else if self.last_finished == Some(id) && !takes_time(entry) {
            // Remarks after its result line must not open the collection again.
            return Ok(());
        }
        let mut cycle = self.cycles.take(id);
        match entry.event {
            Event::Pause(pause) => self.pause(cycle, entry, pause)?,
            Event::CycleEnded { title, heap, duration } => {
                let end = self.end_of(entry, Nanos::ZERO).middle();
                let start = end - duration.unwrap_or_default();
                let collection = self.whole_cycle(&mut cycle, title, start, end);
                if let Some(change) = heap {
                    self.note_heap(
                        collection,
                        change,
                        self.track.collection(collection).start,
                        end,
                    );
                }
                self.retire(cycle)?;
            }
            _ => {
                self.in_cycle(&mut cycle, entry)?;
                self.cycles.put_back(cycle);
            }
        }
        self.cycles.excess().map_or(Ok(()), |cycle| self.retire(cycle))
    }

    /// Applies an entry that does not end its cycle.
    fn in_cycle(&mut self, cycle: &mut Cycle, entry: &Entry) -> Result<(), ReadError> {
        if cycle.parts.len() >= MAX_PARTS {
            self.record_parts(cycle, 0)?;
        }
        match entry.event {
            Event::PauseBegan => {
                let began = self.end_of(entry, Nanos::ZERO);
                cycle.parts.began(None);
                self.lost_pauses += u64::from(cycle.pause.replace(began).is_some());
            }
            Event::Began(name) => cycle.parts.began(Some(name)),
            Event::Concurrent { phase, busy } => self.concurrent(cycle, entry, phase, busy)?,
            Event::Step { name, duration } => self.step(cycle, entry, name, duration)?,
            Event::Row(row) => {
                cycle.sizes.add_row(&row);
                let (name, duration, workers) =
                    (self.track.names.intern(row.name), row.duration, row.workers);
                let role = if workers.is_some() { PhaseRole::WorkerSum } else { PhaseRole::Pause };
                cycle
                    .parts
                    .add_row(row.indent, Part { name, role, start: None, duration, workers });
            }
            Event::CycleBegan(title) => {
                let now = self.end_of(entry, Nanos::ZERO).middle();
                self.whole_cycle(cycle, title, now, now);
            }
            Event::Figure(figure) => {
                match figure {
                    Figure::Generation { collector, .. } => self.suspect(collector),
                    Figure::Regions { .. } | Figure::Bytes { .. } => self.suspect(Collector::G1),
                    _ => {}
                }
                cycle.sizes.add(figure, entry.generation, &mut self.heap);
            }
            Event::Workers { count, old } if cycle.pause.is_none() => {
                let old = old || entry.generation == Some(Generation::Old);
                self.teams[usize::from(old)].workers = Some(count);
            }
            _ => {}
        }
        Ok(())
    }

    fn step(
        &mut self,
        cycle: &mut Cycle,
        entry: &Entry,
        text: &str,
        duration: Nanos,
    ) -> Result<(), ReadError> {
        // Shenandoah 25, outside any pause: Coalescing and filling (Old) 18.464ms
        if self.track.collector == Collector::Shenandoah && text.ends_with("(Old)") {
            return self.concurrent(cycle, entry, Timed { title: text, heap: None, duration }, 1.0);
        }
        let stamped = self.clock != Clock::None && self.format == Format::Unified;
        let start = stamped.then(|| self.end_of(entry, Nanos::ZERO).middle() - duration);
        let (name, role) = (self.track.names.intern(text), PhaseRole::Pause);
        let first = cycle.parts.ended(Some(text)).unwrap_or(cycle.parts.len());
        cycle.parts.enclose(first, Part { name, role, start, duration, workers: None });
        Ok(())
    }

    /// Applies one of ZGC's lines for a whole cycle.
    fn whole_cycle(
        &mut self,
        cycle: &mut Cycle,
        text: &str,
        from: Nanos,
        to: Nanos,
    ) -> CollectionId {
        (self.seen.concurrent_cycles, self.seen.plain_gc_tag) = (true, true);
        let title = self.title(text, None);
        // A duration in whole milliseconds is no better than the start line.
        let from = if cycle.collection.is_some() { to } else { from };
        self.extend_collection(cycle, &title, from, to)
    }
}
