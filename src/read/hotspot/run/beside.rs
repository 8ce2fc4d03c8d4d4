//! The work that goes on beside the program or holds up one of its threads: `background` and `assist`.

use super::Run;
use super::cycles::Cycle;
use super::parts::Part;
use super::placement::{Interval, ROUNDING};
use crate::model::{Affects, Category, Collector, Nanos, PhaseRole, PhaseTotal, Span};
use crate::read::ReadError;
use crate::read::hotspot::event::{Clock, Entry, Generation, Table, Timed};
use crate::read::hotspot::vocabulary;

/// How far back a phase's subphases are looked for.
const RECENT_SPANS: usize = 64;

/// A team of GC threads, which runs one phase at a time. Only ZGC's old generation has its own.
#[derive(Clone, Copy, Default)]
pub struct Team {
    pub workers: Option<u32>,
    busy_until: Nanos,
}

impl Run {
    /// Adds a concurrent phase. Only one that encloses no other counts as work.
    pub(super) fn concurrent(
        &mut self,
        cycle: &mut Cycle,
        entry: &Entry,
        Timed { title: text, heap, duration }: Timed,
        busy: f32,
    ) -> Result<(), ReadError> {
        self.seen.concurrent_phases = true;
        let title = self.title(text, entry.generation);
        let mut start = self.end_of(entry, Nanos::ZERO).middle() - duration;
        let team = &mut self.teams[usize::from(entry.generation == Some(Generation::Old))];
        let first_part = cycle.parts.ended(Some(text)).unwrap_or_else(|| match cycle.pause {
            Some(_) => cycle.parts.len(),
            None => cycle.parts.loose(),
        });
        let has_phases = cycle.parts.has_concurrent_from(first_part);
        // Without a start line, it still shows by beginning before the last phase ended.
        let encloses = has_phases || start + ROUNDING < team.busy_until;
        // CMS says how many threads mark, and does the rest on one.
        let workers = match self.track.collector {
            Collector::Cms => team.workers.take(),
            _ => team.workers.or(self.default_workers),
        };
        let stamped = self.clock != Clock::None;
        if stamped && !encloses {
            start = start.max(team.busy_until);
        }
        let end = if stamped { start + duration } else { self.latest };
        team.busy_until = team.busy_until.max(end);
        let collection = self.extend_collection(cycle, &title, start, end);
        let mut span = Span {
            intensity: workers.unwrap_or(1) as f32 * busy,
            collection: Some(collection),
            ..Span::new(Category::Background, Affects::Machine, title.name, start, end)
        };
        if encloses {
            span.intensity *= self.share_beside_subphases(&span);
        }
        if stamped && span.intensity > 0.0 {
            self.track.spans.push(span);
        }
        if let Some(change) = heap {
            self.note_heap(collection, change, start, end);
        }
        let (name, role) = (title.name, PhaseRole::Concurrent);
        let part = Part { name, role, start: Some(start), duration, workers: None };
        cycle.parts.enclose(first_part, part);
        match cycle.pause {
            // It ended during a pause of its own cycle, and is no part of that.
            Some(_) => self.record_parts(cycle, first_part),
            None if cycle.parts.in_concurrent_phase() => Ok(()),
            None => self.record_parts(cycle, 0),
        }
    }

    /// The share of an enclosing phase that is not counted yet. G1's phases fill theirs. ZGC's
    /// subphases, which pass for phases where no level tells them apart, leave gaps.
    fn share_beside_subphases(&self, phase: &Span) -> f32 {
        if self.track.collector != Collector::Zgc {
            return 0.0;
        }
        let recent = self.track.spans.iter().rev().take(RECENT_SPANS);
        let inside = recent
            .filter(|span| (span.category, span.collection) == (phase.category, phase.collection));
        let counted: Nanos = inside.map(|span| span.end - span.start.max(phase.start)).sum();
        (phase.length() - counted).share_of(phase.length()).unwrap_or(0.0) as f32
    }

    /// Adds the time that ZGC made one thread wait.
    pub(super) fn stall(&mut self, entry: &Entry, name: &str, thread: &str, duration: Nanos) {
        self.suspect(Collector::Zgc);
        self.seen.stalls = true;
        if !vocabulary::is_collector_thread(thread) {
            let start = self.end_of(entry, duration).middle() - duration;
            let span = self.assist(name, thread, start, start + duration);
            self.track.spans.push(span);
        }
    }

    pub(super) fn table(&mut self, entry: &Entry, line: &Table) -> Result<(), ReadError> {
        let names = &mut self.track.names;
        match *line {
            Table::Began => {
                let cycle = self.last_collection;
                let start = cycle.map_or(self.latest, |id| self.track.collection(id).start);
                self.tables.begin(cycle, start);
                self.seen.cycle_tables = true;
                self.suspect(Collector::Shenandoah);
            }
            Table::Row(row) => {
                self.seen.pacing_row |= row.name == "Pacing";
                self.tables.row(&row, names)?;
            }
            Table::Total { indent, name, count, total, levels } => {
                let levels = levels.map(|all| all.map(|level| Nanos::from_micros(level.into())));
                let total = |phase| PhaseTotal { phase, count, total, levels };
                self.tables.total(indent, name, names, total)?;
            }
            Table::PacingBegan => self.seen.pacing_by_thread = true,
            // A delay includes the pauses that it met and can be reported late, so it may exceed
            // its period. No thread loses more than all of its time.
            Table::Paced { thread, delay, period } => {
                self.seen.pacing_by_thread = true;
                if self.clock != Clock::None && delay.min(period) > Nanos::ZERO {
                    let end = Interval::of(self.clock, entry.stamp.time).middle();
                    let span = self.assist("Allocation pacing", thread, end - period, end);
                    self.track.spans.push(span.holding(delay.min(span.length())));
                }
            }
        }
        Ok(())
    }

    fn assist(&mut self, name: &str, thread: &str, start: Nanos, end: Nanos) -> Span {
        let label = self.track.names.intern(name);
        Span {
            lane: Some(self.track.lanes.intern(thread)),
            collection: self.last_collection,
            ..Span::new(Category::Assist, Affects::Lane, label, start, end)
        }
    }
}
