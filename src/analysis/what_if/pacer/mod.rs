//! A replay of a pacer: each cycle starts early enough to finish marking at its goal.
//!
//! What is allocated during a cycle counts as marked, and so raises the next goal. Where the room
//! left for it is too small, the program assists until it fits.

mod inference;

use std::sync::Arc;

use super::allocation::{AllocationProfile, Interval, intervals};
use super::outcome::{Costs, Margins, ShortPauses, scaled};
use super::statistics::quantile;
use super::{Growth, HeapModel, Inapplicable, Limits, MIB, Replay};
use crate::analysis::Selection;
use crate::model::{Category, Span, Track, Trigger};

/// The least goal, at a growth of 100%.
const LEAST_HEAP: f64 = 4.0 * MIB;
/// A cycle starts between these shares of the way from the marked heap to the goal.
const EARLIEST_TRIGGER: f64 = 0.7;
const LATEST_TRIGGER: f64 = 0.95;
/// Under a memory limit, the heap gets this share of it, less a fixed amount.
const HEAP_SHARE: f64 = 0.93;
const OTHER_MEMORY: f64 = 7.0 * MIB;
/// The share of the room under a new limit that half-empty spans may well take.
const FRAGMENTATION: f64 = 0.55;
/// A goal must leave this much of the live size as room, or the collector never rests.
const LEAST_ROOM: f64 = 0.05;
/// How fast a program allocates during marking, as a share of its rate between cycles.
const MARKING_SLOWDOWN: f64 = 0.6;
/// The room that the pacer leaves for marking, as a multiple of what is then allocated.
const RUNWAY: f64 = 2.2;

/// A recorded cycle. Sizes are bytes, and times nanoseconds.
struct Cycle {
    /// What the cycle before marked.
    base: f64,
    goal: f64,
    /// Marked, less what was allocated during marking.
    live: f64,
    /// What the program would allocate during marking if it never had to assist.
    demand: f64,
    runway: f64,
    length: f64,
    /// For a cycle that began before the heap called for one, the allocation that led to it.
    forced_after: Option<f64>,
}

struct Pacer {
    cycles: AllocationProfile<Cycle>,
    roots: f64,
    present: Limits,
    recorded: Costs,
    assist_time: f64,
    longest_pause: ShortPauses,
}

/// The totals of a replay.
#[derive(Default)]
struct Totals {
    cycles: f64,
    /// Live bytes marked, which is what background work follows.
    marked: f64,
    assist_time: f64,
    peak: f64,
}

pub fn fit(selection: &Selection<'_>) -> Result<HeapModel, Inapplicable> {
    let track = selection.track;
    let intervals = intervals(selection, |_| true)?;
    let cycles = AllocationProfile::new(&intervals, |interval| Cycle::of(track, interval));
    let paced: Vec<&Cycle> = cycles.values().filter(|it| it.forced_after.is_none()).collect();
    if paced.len() * 4 < intervals.len() {
        return Err(Inapplicable::NotTriggeredByHeap);
    }
    let (settings, recorded) = (&track.settings, Costs::recorded(selection));
    let roots = settings.root_bytes.map_or_else(|| inference::roots(&paced), |bytes| bytes as f64);
    let implied = inference::limits(&paced, roots);
    let stated = Limits {
        growth: settings.growth_percent.map(Growth::Percent),
        memory: settings.soft_limit,
        ..Limits::default()
    };
    let present = stated.or(implied);
    let assists = selection.spans(Category::Assist).map(Span::processor_time);
    let assist_time = assists.map(|time| time.as_f64()).sum();
    let longest_pause = ShortPauses::of(selection.spans(Category::Stw));
    let pacer = Pacer { cycles, roots, present, recorded, assist_time, longest_pause };
    Ok(HeapModel {
        live: pacer.live() as u64,
        replay: Arc::new(pacer),
        recorded,
        margins: Margins { collections: 1.15, peak_heap: 1.2 },
        young_size: None,
        present,
        inferred: present.without(stated),
    })
}

impl Cycle {
    fn of(track: &Track, interval: &Interval<'_>) -> Self {
        let Interval { collection, heap, previous, allocated, .. } = *interval;
        let before = &track.heap[..track.heap.partition_point(|it| it.at <= collection.start)];
        let (peak, marked) = (heap.before as f64, heap.after as f64);
        let base = previous.and_then(|it| it.heap).map_or(0.0, |heap| heap.after as f64);
        let trigger = before.last().map_or(peak, |sample| sample.used as f64).min(peak);
        let goal = before.last().and_then(|sample| sample.goal()).map(|goal| goal as f64);
        let is_paced = collection.trigger == Trigger::Ordinary
            && goal.is_some_and(|goal| trigger + MIB >= base.midpoint(goal));
        let goal = goal.unwrap_or(peak);

        let (during, length) = (peak - trigger, (collection.end - collection.start).as_f64());
        let between =
            previous.map(|it| (collection.start - it.end).as_f64()).filter(|&it| it > 0.0);
        let unhindered = between.map_or(0.0, |time| (trigger - base) / time * length);
        // Back-to-back cycles leave too little time between them to take a rate from.
        let unhindered = (MARKING_SLOWDOWN * unhindered).min(4.0 * during);
        let room = (goal - trigger).max(0.0);
        let demand = if during > 0.75 * room { during.max(unhindered) } else { during };
        let began_earliest = room + MIB > (1.0 - EARLIEST_TRIGGER) * (goal - base) * 0.9;
        Self {
            base,
            goal,
            live: (marked - during).max(0.0),
            demand,
            runway: if began_earliest { room.max(RUNWAY * demand) } else { room.min(3.0 * demand) },
            length,
            forced_after: (!is_paced).then_some(allocated),
        }
    }
}

/// The heap's goal after a cycle that marked `marked`, by growth alone.
fn growth_goal(growth: Growth, marked: f64, roots: f64) -> f64 {
    let Growth::Percent(percent) = growth else { return f64::INFINITY };
    let share = f64::from(percent) / 100.0;
    (marked + (marked + roots) * share).max(LEAST_HEAP * share)
}

impl Pacer {
    /// The level that nine in ten cycles keep under, or that of the last few if it is still rising.
    fn live(&self) -> f64 {
        let levels = || self.cycles.values().map(|cycle| cycle.live);
        let (usual, last) = (quantile(levels(), 0.9), quantile(levels().rev().take(3), 0.5));
        usual.unwrap_or(0.0).max(last.unwrap_or(0.0))
    }

    /// What a memory limit leaves for a heap without fragmentation.
    fn ceiling(&self, limits: &Limits) -> f64 {
        let limit = limits.memory.filter(|&limit| limit != Limits::NO_MEMORY_LIMIT);
        limit.map_or(f64::INFINITY, |limit| HEAP_SHARE * limit as f64 - OTHER_MEMORY - self.roots)
    }

    fn goal(&self, limits: &Limits, cycle: &Cycle, marked: f64, bias: f64) -> f64 {
        let by_growth = |limits: &Limits, marked| {
            growth_goal(limits.growth.unwrap_or(Growth::Unlimited), marked, self.roots)
        };
        let (was, ceiling) = (self.ceiling(&self.present), self.ceiling(limits));
        // The share of the room under a limit that fragmentation leaves. Only a limit shows it.
        let usable = if was.is_infinite() {
            1.0 - FRAGMENTATION * bias.max(0.0)
        } else if cycle.forced_after.is_none()
            && cycle.goal < 0.95 * by_growth(&self.present, cycle.base)
        {
            ((cycle.goal - cycle.base) / (was - cycle.base).max(MIB)).clamp(0.1, 1.0)
        } else {
            1.0
        };
        by_growth(limits, marked).min(marked + usable * (ceiling - marked))
    }

    fn replay(&self, limits: &Limits, bias: f64) -> Totals {
        let (mut totals, mut steps) = (Totals::default(), self.cycles.steps());
        let initial = self.cycles.at(0.0).base;
        let (mut marked, doubt) = (initial, 1.5_f64.powf(bias));
        while steps.remain() {
            let cycle = self.cycles.at(steps.position);
            let room = (self.goal(limits, cycle, marked, bias) - marked)
                .max(0.01 * marked)
                .max(MIB / 16.0);
            let least_runway = ((1.0 - LATEST_TRIGGER) * room).min(LEAST_HEAP);
            let runway = (cycle.runway * doubt).max(least_runway);
            let runway = runway.min((1.0 - EARLIEST_TRIGGER) * room);
            let demand = cycle.demand * doubt;
            let during = demand.min(runway);
            let allocated = (room - runway + during).min(cycle.forced_after.unwrap_or(f64::MAX));
            let from = steps.position;
            let count = steps.advance(allocated);
            let live = self.cycles.level(steps.position, initial, |cycle| cycle.live);
            // A program builds its data up faster than a cycle or two can show.
            let live = if cycle.base < cycle.live / 2.0 {
                live.max(cycle.live.min(steps.position))
            } else {
                live
            };
            totals.peak = totals.peak.max(marked + allocated.min(steps.position - from));
            totals.cycles += count;
            totals.marked += count * (live + self.roots + MIB);
            totals.assist_time += count * cycle.length * (1.0 - runway / demand).max(0.0);
            marked = live + during;
        }
        totals
    }
}

impl Replay for Pacer {
    fn predict(&self, limits: &Limits, bias: f64) -> Result<Costs, Inapplicable> {
        let (limits, live) = (limits.or(self.present), self.live());
        let by_memory = self.ceiling(&limits);
        if by_memory.is_infinite() && limits.growth.is_none_or(|it| it == Growth::Unlimited) {
            return Err(Inapplicable::NeverCollects);
        } else if by_memory < live * (1.0 + LEAST_ROOM) && limits.memory != self.present.memory {
            return Err(Inapplicable::BelowLiveSize(live as u64));
        }
        let (now, new) = (self.replay(&self.present, bias), self.replay(&limits, bias));
        let recorded = &self.recorded;
        let other_work = scaled(recorded.gc_time - self.assist_time, now.marked, new.marked);
        // The replay's assists are those for want of room. Others come with every cycle.
        let for_room = self.assist_time.min(now.assist_time);
        let assists = scaled(self.assist_time - for_room, now.marked, new.marked)
            + (new.assist_time - scaled(now.assist_time - for_room, now.cycles, new.cycles))
                .max(0.0);
        Ok(Costs {
            collections: scaled(recorded.collections, now.cycles, new.cycles),
            gc_time: other_work + assists,
            peak_heap: scaled(recorded.peak_heap, now.peak, new.peak),
            longest_pause: self.longest_pause.at(bias),
            ..*recorded
        })
    }
}
