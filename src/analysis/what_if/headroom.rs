//! A model of a concurrent collector in a heap of fixed size.
//!
//! Cycles come in proportion to the headroom above the live data. The program stalls when that
//! cannot hold two cycles' worth of allocation: what the last one could not yet free, and what
//! comes before this one frees anything.

use std::sync::Arc;

use super::allocation::{AllocationProfile, Interval, intervals, live_size};
use super::outcome::{Costs, Margins, ShortPauses, is_full, scaled};
use super::statistics::{largest, mean, median, quantile};
use super::{HeapModel, Inapplicable, Limits, Replay};
use crate::analysis::Selection;
use crate::model::{Affects, Category, Collection, CollectionKind, Nanos, Span, Trigger};

/// The rest of the heap is kept for moving objects.
const USABLE: f64 = 0.92;
/// Warm-up cycles begin when about this share of the heap is in use.
const WARM_UP_OCCUPANCY: f64 = 0.3;
/// The share of the headroom allocated between cycles, where no recorded cycle waited that long.
const USUALLY_USED: f64 = 0.7;
/// The headroom needed for each byte that is allocated during a cycle.
const USUAL_NEED: f64 = 2.0;
const LEAST_ROOM: f64 = 0.1;

/// A recorded cycle. Sizes are bytes.
struct Cycle {
    allocated: f64,
    /// What the program would allocate during the cycle if it never stalled.
    demand: f64,
    stalled: bool,
    /// Whether something other than the heap's filling set it off.
    early: bool,
}

struct Headroom {
    cycles: AllocationProfile<Cycle>,
    /// How many of the range's first cycles are the collector's warm-up.
    warm_up: usize,
    heap: f64,
    live: f64,
    /// The share of the headroom that is allocated from one cycle to the next.
    used: f64,
    /// The headroom needed for each byte of a cycle's demand.
    need: f64,
    recorded: Costs,
    /// Time that the program waited, in stalls or in cycles finished in a pause.
    stall_time: f64,
    /// Of the cycles that kept up.
    short_pauses: ShortPauses,
    /// Of those that did not.
    longest_late_pause: f64,
}

pub fn fit(selection: &Selection<'_>, warm_up_cycles: u32) -> Result<HeapModel, Inapplicable> {
    let track = selection.track;
    let intervals = intervals(selection, |_| true)?;
    let is_explicit =
        |it: &&Interval<'_>| matches!(it.collection.trigger, Trigger::Explicit | Trigger::Tool);
    if intervals.iter().filter(is_explicit).count() * 4 > intervals.len() * 3 {
        return Err(Inapplicable::NotTriggeredByHeap);
    }
    let present = Limits { heap: track.settings.max_heap, ..Limits::default() };
    let heap = present.heap.ok_or(Inapplicable::UnknownLimit)? as f64;
    let cycles = AllocationProfile::new(&intervals, |interval| Cycle::of(selection, interval));
    let live = if intervals.iter().any(|it| it.collection.live.get().is_some()) {
        live_size(selection).bytes
    } else {
        // What a cycle leaves includes what was allocated during it.
        let later = intervals.iter().zip(cycles.values()).skip(intervals.len() / 2);
        let left = later.map(|(it, cycle)| (it.heap.after as f64, cycle.demand));
        median(left.map(|(after, demand)| after - demand.min(after / 2.0))).unwrap_or(0.0)
    };
    let room = headroom(heap, live);

    let warm_up = intervals.iter().take_while(|it| it.collection.number < warm_up_cycles.into());
    let warm_up = warm_up.count();
    let paced = cycles.values().skip(warm_up).filter(|cycle| !cycle.early);
    let used = mean(paced.map(|cycle| cycle.allocated / room)).unwrap_or(USUALLY_USED);
    let stalled = mean(cycles.values().map(|cycle| f64::from(cycle.stalled))).unwrap_or(0.0);
    // The multiple is set so that as many cycles stall in the model as did.
    let fitting = quantile(cycles.values().map(|it| it.demand), 1.0 - stalled).unwrap_or(0.0);
    let need = match room / fitting.max(1.0) {
        need if stalled > 0.0 => (1.001 * need).min(1.5 * USUAL_NEED),
        need => (0.999 * need).min(USUAL_NEED),
    };

    let fell_behind =
        |pause: &Span| pause.collection.is_some_and(|id| is_late(track.collection(id)));
    let pauses = selection.spans(Category::Stw);
    let late =
        pauses.clone().filter(|pause| fell_behind(pause)).map(|pause| pause.length().as_f64());
    let stalls = selection.spans(Category::Assist).map(|stall| stall.processor_time().as_f64());
    let recorded = Costs::recorded(selection);
    let recorded = Costs { stalls: Some((stalled * recorded.collections).round()), ..recorded };
    let model = Headroom {
        cycles,
        warm_up,
        heap,
        live,
        used,
        need,
        recorded,
        stall_time: stalls.chain(late.clone()).sum(),
        short_pauses: ShortPauses::of(pauses.filter(|pause| !fell_behind(pause))),
        longest_late_pause: largest(late),
    };
    Ok(HeapModel {
        replay: Arc::new(model),
        recorded,
        margins: Margins { collections: 1.45, peak_heap: 1.4 },
        young_size: None,
        present,
        inferred: Limits::default(),
        live: live as u64,
    })
}

fn headroom(heap: f64, live: f64) -> f64 {
    (USABLE * heap - live).max(LEAST_ROOM * live).max(1.0)
}

/// Whether the program's allocation overtook the cycle, which then stopped the world.
fn is_late(collection: &Collection) -> bool {
    collection.kind == CollectionKind::Degenerated
        || is_full(collection) && collection.trigger == Trigger::Ordinary
}

impl Cycle {
    fn of(selection: &Selection<'_>, interval: &Interval<'_>) -> Self {
        let Interval { collection, previous, allocated, .. } = *interval;
        let since = previous.map_or(Nanos::ZERO, |previous| previous.end.min(collection.start));
        let spans = &selection.track.spans;
        let spans = &spans[spans.partition_point(|span| span.start < since)..];
        let (mut waited, mut until, mut blocked) = (Nanos::ZERO, since, is_late(collection));
        let waits = spans.iter().take_while(|span| span.start < collection.end);
        for wait in waits.filter(|span| span.category == Category::Assist) {
            let time = wait.end.min(collection.end) - wait.start.max(until);
            waited += Nanos::from_f64(time.as_f64() * f64::from(wait.intensity.min(1.0)));
            until = until.max(wait.end);
            // A total for all threads is pacing, which is a stall only when there is much of it.
            blocked |= wait.affects != Affects::Spread;
        }
        let (time, length) = (collection.end - since, collection.end - collection.start);
        let running = (time - waited).as_f64().max(time.as_f64() / 4.0).max(1.0);
        Self {
            allocated,
            demand: allocated * length.as_f64() / running,
            stalled: blocked || waited.0 > length.0 / 4,
            early: !matches!(collection.trigger, Trigger::Ordinary | Trigger::Humongous),
        }
    }
}

impl Headroom {
    /// The cycles in a heap of this size.
    fn replay(&self, heap: f64, bias: f64) -> f64 {
        let room = headroom(heap, self.live);
        let paced = self.used * room * (heap / self.heap).powf(-0.15 * bias);
        let warm_up: f64 = self.cycles.values().take(self.warm_up).map(|it| it.allocated).sum();
        let (mut steps, mut count) = (self.cycles.steps(), 0.0);
        while steps.remain() {
            let cycle = self.cycles.at(steps.position);
            let during = cycle.demand.min(room / 2.0);
            let allocated = if count < self.warm_up as f64 {
                (WARM_UP_OCCUPANCY * heap - self.live).max(0.0) + during
            } else if cycle.early && steps.position > warm_up {
                cycle.allocated
            } else {
                paced
            };
            count += steps.advance(allocated.min(paced).max(during));
        }
        count
    }

    /// The share of them that stall.
    fn stalling(&self, heap: f64, bias: f64) -> f64 {
        // Another heap than the recording's is in more doubt than the same one.
        let need = self.need * (1.0 + (heap / self.heap).ln().abs().min(0.5)).powf(bias);
        let stalls = |cycle: &Cycle| f64::from(need * cycle.demand > headroom(heap, self.live));
        mean(self.cycles.values().map(stalls)).unwrap_or(0.0)
    }
}

impl Replay for Headroom {
    fn predict(&self, limits: &Limits, bias: f64) -> Result<Costs, Inapplicable> {
        let heap = limits.heap.map_or(self.heap, |heap| heap as f64);
        if heap < self.heap && USABLE * heap < self.live * (1.0 + LEAST_ROOM) {
            return Err(Inapplicable::BelowLiveSize(self.live as u64));
        }
        let recorded = &self.recorded;
        let collections =
            scaled(recorded.collections, self.replay(self.heap, bias), self.replay(heap, bias));
        let share = recorded.stalls.unwrap_or(0.0) / recorded.collections;
        let share = scaled(share, self.stalling(self.heap, bias), self.stalling(heap, bias));
        let stalls = collections * share.min(1.0);
        let cycle_time = (recorded.gc_time - self.stall_time) / recorded.collections;
        let stall_time = match recorded.stalls.filter(|&stalls| stalls > 0.0) {
            Some(stalls) => self.stall_time / stalls,
            None => cycle_time / 2.0,
        };
        let (usual, late) = (self.short_pauses.at(bias), self.longest_late_pause);
        Ok(Costs {
            collections,
            stalls: Some(stalls),
            gc_time: collections * cycle_time + stalls * stall_time,
            longest_pause: if stalls >= 0.5 && bias >= 0.0 { usual.max(late) } else { usual },
            peak_heap: scaled(recorded.peak_heap, self.heap, heap)
                .min(self.live + self.cycles.total()),
            ..*recorded
        })
    }
}
