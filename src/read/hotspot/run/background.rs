//! Concurrent phases: `background` spans.

use std::collections::VecDeque;

use super::context::Context;
use super::cycle::Cycle;
use super::parts::Part;
use super::title::Title;
use crate::model::{
    Affects, Category, Collector, LimitExceeded, Nanos, PhaseRole, Placement, Span,
};
use crate::read::hotspot::event::{Entry, Generation, Timed};

/// How far back a phase's subphases are looked for.
const RECENT_SPANS: usize = 64;

#[derive(Clone, Default)]
pub struct Background {
    /// Only ZGC's old generation uses the second.
    pools: [WorkerPool; 2],
    recent: VecDeque<Span>,
}

/// GC threads that run one phase at a time.
#[derive(Clone, Default)]
struct WorkerPool {
    workers: Option<u32>,
    busy_until: Nanos,
}

impl Background {
    pub fn set_workers(&mut self, count: u32, of_old_generation: bool) {
        self.pools[usize::from(of_old_generation)].workers = Some(count);
    }

    /// Adds a concurrent phase. Only one that encloses no other counts as work.
    pub fn add(
        &mut self,
        context: &mut Context,
        cycle: &mut Cycle,
        (entry, title): (&Entry, Title),
        Timed { title: text, heap, duration }: Timed,
        busy: f32,
    ) -> Result<(), LimitExceeded> {
        context.seen.concurrent_phases = true;
        let mut start = context.clock.instant(entry.timestamp) - duration;
        let pool = &mut self.pools[usize::from(entry.generation == Some(Generation::Old))];
        let first_part = cycle.parts.ended(Some(text)).unwrap_or_else(|| match cycle.pause {
            Some(_) => cycle.parts.len(),
            None => cycle.parts.after_last_concurrent(),
        });
        let has_phases = cycle.parts.after_last_concurrent() > first_part;
        // Without a start line, it still shows by beginning before the last phase ended.
        let encloses = has_phases || start + Placement::ROUNDING < pool.busy_until;
        // CMS says how many threads mark, and does the rest on one.
        let workers = match context.track.collector {
            Collector::Cms => pool.workers.take(),
            _ => pool.workers.or(context.track.settings.concurrent_workers),
        };
        let is_placed = context.clock.has_timestamps();
        if is_placed && !encloses {
            start = start.max(pool.busy_until);
        }
        let end = if is_placed { start + duration } else { context.clock.latest() };
        pool.busy_until = pool.busy_until.max(end);
        let mut span = Span {
            intensity: workers.unwrap_or(1) as f32 * busy,
            collection: Some(cycle.extend(context, &title, heap, start, end)),
            ..Span::new(Category::Background, Affects::Machine, title.name, start, end)
        };
        // G1's phases fill the one around them. ZGC's subphases, which pass for phases where no
        // level tells them apart, leave gaps.
        if encloses {
            let has_gaps = context.track.collector == Collector::Zgc;
            span.intensity *= if has_gaps { self.share_not_counted(&span) } else { 0.0 };
        }
        if is_placed && span.intensity > 0.0 {
            context.track.add_outside_pauses(span);
            self.recent.truncate(RECENT_SPANS - 1);
            self.recent.push_front(span);
        }
        let (name, role) = (title.name, PhaseRole::Concurrent);
        let part = Part { name, role, start: Some(start), duration, workers: None };
        cycle.parts.enclose(first_part, part);
        match cycle.pause {
            // It ended during a pause of its own cycle, and is no part of that.
            Some(_) => cycle.record_parts(context, first_part),
            None if cycle.parts.in_concurrent_phase() => Ok(()),
            None => cycle.record_parts(context, 0),
        }
    }

    fn share_not_counted(&self, phase: &Span) -> f32 {
        let inside = self.recent.iter().filter(|span| span.collection == phase.collection);
        let counted: Nanos = inside.map(|span| span.end - span.start.max(phase.start)).sum();
        (phase.length() - counted).share_of(phase.length()).unwrap_or(0.0) as f32
    }
}
