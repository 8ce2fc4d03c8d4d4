//! A replay of a generational heap: a young collection whenever eden is full, and an old one
//! whenever what those promote has filled the old generation.

mod old;
mod pauses;
mod young;

use std::sync::Arc;

use super::allocation::{AllocationProfile, Interval, LiveSize, intervals, live_size};
use super::outcome::{Costs, Margins, gc_time, is_full, scaled};
use super::statistics::{largest, mean, median};
use super::{HeapModel, Inapplicable, Limits, Replay};
use crate::analysis::Selection;
use crate::model::{Category, Collection, CollectionKind, Track, Trigger};
use old::OldGeneration;
pub use pauses::PauseFit;
pub use young::most_eden;
use young::{Eden, YoungGeneration};

/// How a collector divides its heap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// Eden is 80% of the young generation, which by default is a third of the heap.
    FixedSurvivors,
    /// The same, but the survivor spaces follow what survives, and eden gets the rest.
    AdaptiveSurvivors,
    /// Eden takes as many free regions as a pause goal allows. The old ones are marked concurrently.
    Regions,
    /// Two spaces, which double up to a limit as objects survive.
    SemiSpaces,
    /// The young size is all eden, and has no tie to the heap's.
    Budget,
}

/// With more of the allocation than this going straight to the old generation, eden is beside the point.
const MOST_DIRECT: f64 = 0.3;
/// What a full collection takes for each live byte, in nanoseconds, where the file has none.
const FULL_COLLECTION_SPEED: f64 = 0.8;

/// The allocation that led to one collection. Sizes are bytes.
#[derive(Clone, Copy)]
struct Stretch {
    /// What eden held; for a collection that did not wait for it to fill, what it last did.
    eden: f64,
    /// What stayed in the young generation afterwards.
    survivors: f64,
    /// What the old generation has received, from the start up to here.
    promoted: f64,
    /// In use afterwards.
    occupancy: f64,
    committed: Option<f64>,
}

/// The collections of one kind, as recorded.
#[derive(Clone, Copy)]
struct Group {
    count: f64,
    /// Those that the program, a tool or a timer asked for, which no limit changes.
    requested: f64,
    time: f64,
    longest_pause: f64,
}

struct Generational {
    layout: Layout,
    stretches: AllocationProfile<Stretch>,
    initial_occupancy: f64,
    young: YoungGeneration,
    old: OldGeneration,
    live: LiveSize,
    /// The share of the allocation that never was in eden.
    direct: f64,
    /// Whether the survivor space was usually full, so that what was promoted may have been young.
    overflows: bool,
    /// The share of the full collections that emptied a full eden, and so saved a young one.
    replacing: f64,
    pauses: PauseFit,
    /// Young collections, marking cycles and full collections.
    groups: [Group; 3],
    recorded: Costs,
}

/// The totals of a replay.
#[derive(Default)]
struct Totals {
    young: f64,
    young_time: f64,
    longest_young: f64,
    old: f64,
    /// What was promoted, in units of the old generation's room.
    fillings: f64,
    peak: f64,
}

fn is_young(collection: &Collection) -> bool {
    matches!(collection.kind, CollectionKind::Young | CollectionKind::Mixed)
}

fn is_requested(collection: &Collection) -> bool {
    use Trigger::{CriticalSection, Humongous, LastResort, Ordinary};
    !matches!(collection.trigger, Ordinary | Humongous | CriticalSection | LastResort)
}

pub fn fit(selection: &Selection<'_>, layout: Layout) -> Result<HeapModel, Inapplicable> {
    // A marking cycle's sizes overlap those of the young collections that run during it.
    let is_cycle = |it: &Collection| !is_young(it) && !is_full(it) && layout != Layout::SemiSpaces;
    let intervals = intervals(selection, |it| !is_cycle(it))?;
    let groups = [0, 1, 2].map(|group| {
        Group::of(selection, |collection| match collection {
            Some(collection) if is_young(collection) => group == 0,
            Some(collection) if is_cycle(collection) => group == 1,
            None if layout == Layout::Regions => group == 1,
            _ => group == 2,
        })
    });
    let recorded = Costs {
        full_collections: Some(groups[2].count),
        young_pause: Some(groups[0].time / groups[0].count).filter(|time| time.is_finite()),
        ..Costs::recorded(selection)
    };
    if groups.iter().map(|group| group.requested).sum::<f64>() > 0.75 * recorded.collections {
        return Err(Inapplicable::NotTriggeredByHeap);
    }
    let pauses =
        PauseFit::of(selection).ok_or(Inapplicable::TooFewCollections(groups[0].count as usize))?;
    let (stretches, direct) = stretches(selection.track, &intervals, layout);
    let live = live_size(selection);
    let young = YoungGeneration::fit(selection, layout, &intervals, &stretches);
    let old = OldGeneration::fit(selection, &intervals, &young, live.bytes, &stretches, &groups[2]);

    let survivors = median(stretches.values().map(|it| it.survivors)).unwrap_or(0.0);
    let overflows = survivors >= 0.92 * Eden::new(&young, &Limits::default()).survivor_space();
    let full = intervals.iter().zip(stretches.values()).filter(|it| !is_young(it.0.collection));
    let filled = mean(full.map(|(interval, it)| (interval.allocated / it.eden).min(1.0)));
    let replacing = if direct > MOST_DIRECT { 0.0 } else { filled.unwrap_or(0.5) };

    let settings = &selection.track.settings;
    let stated = Limits {
        heap: settings.max_heap.filter(|_| layout != Layout::SemiSpaces),
        initial: settings.initial_heap,
        young: settings
            .max_young
            .filter(|_| settings.young_is_fixed || layout == Layout::SemiSpaces),
        old: settings.max_old.filter(|_| layout == Layout::SemiSpaces),
        ..Limits::default()
    };
    let present = stated.or(Limits { young: young.limit(), old: old.limit(), ..Limits::default() });
    let margins = Margins { collections: young.margin(), peak_heap: 1.25 };
    let initial_occupancy =
        intervals[0].previous.and_then(|it| it.heap).map_or(0, |it| it.after) as f64;
    let model = Generational {
        layout,
        stretches,
        initial_occupancy,
        young,
        old,
        live,
        direct,
        overflows,
        replacing,
        pauses,
        groups,
        recorded,
    };
    Ok(HeapModel {
        young_size: Some(model.young.size as u64),
        replay: Arc::new(model),
        recorded,
        margins,
        present,
        inferred: present.without(stated),
        live: live.bytes as u64,
    })
}

/// The stretches, and the share of their allocation that went straight to the old generation.
fn stretches(
    track: &Track,
    intervals: &[Interval<'_>],
    layout: Layout,
) -> (AllocationProfile<Stretch>, f64) {
    let fills_eden = |it: &&Interval<'_>| is_young(it.collection) && !is_requested(it.collection);
    let capacity = match layout {
        Layout::SemiSpaces => young::semi_space(track, intervals),
        _ => f64::INFINITY,
    };
    let mut eden = intervals.iter().find(fills_eden).unwrap_or(&intervals[0]).allocated;
    let (mut survivors, mut share, mut promoted, mut direct) = (0.0, 0.0, 0.0, 0.0);
    let stretches = AllocationProfile::new(intervals, |interval| {
        let Interval { collection, heap, allocated, weight, .. } = *interval;
        let copying = track.details(collection).copying.unwrap_or_default();
        let in_eden = allocated.min(capacity).min(copying.eden.map_or(f64::MAX, |it| it as f64));
        if fills_eden(&interval) && in_eden > 0.0 {
            eden = in_eden;
        }
        if collection.kind == CollectionKind::Young && in_eden > 0.0 {
            let growth = (in_eden - heap.before.saturating_sub(heap.after) as f64).max(0.0);
            let moved = copying.promoted.map_or(growth, |bytes| bytes as f64);
            share = (moved / in_eden).min(1.0);
            survivors = copying.copied.map_or(0.0, |copied| (copied as f64 - moved).max(0.0));
        }
        direct += (allocated - in_eden) * weight;
        promoted += (share * in_eden + allocated - in_eden) * weight;
        let samples = &track.heap[..track.heap.partition_point(|it| it.at <= collection.end)];
        let committed = samples.last().and_then(|sample| sample.goal()).map(|bytes| bytes as f64);
        Stretch { eden, survivors, promoted, occupancy: heap.after as f64, committed }
    });
    let direct = if layout == Layout::SemiSpaces { direct / stretches.total() } else { 0.0 };
    (stretches, direct)
}

impl Group {
    fn of(selection: &Selection<'_>, is_member: impl Fn(Option<&Collection>) -> bool) -> Self {
        let members = || selection.collections().iter().filter(|it| is_member(Some(it)));
        let pauses = selection
            .spans(Category::Stw)
            .filter(|pause| is_member(pause.collection.map(|id| selection.track.collection(id))));
        Self {
            count: members().count() as f64,
            requested: members().filter(|it| is_requested(it)).count() as f64,
            longest_pause: largest(pauses.map(|pause| pause.length().as_f64())),
            time: gc_time(selection, &is_member),
        }
    }

    fn natural(&self) -> f64 {
        self.count - self.requested
    }

    /// This group with so many that are not requested. Where it had none, each takes `usual`.
    fn with(&self, natural: f64, usual: f64) -> Self {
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

impl Generational {
    fn replay(&self, limits: &Limits, bias: f64) -> Totals {
        let (mut totals, mut steps) = (Totals::default(), self.stretches.steps());
        let doubt = if self.overflows && bias < 0.0 { 2.0 * bias } else { bias };
        let (mut eden, pauses) = (Eden::new(&self.young, limits), self.pauses.biased(doubt));
        let live = self.live.bytes
            * if self.live.is_upper_bound { 1.0 + 0.35 * doubt.min(0.0) } else { 1.0 };
        let promotion_power = if doubt < -1.0 { 2.0 } else { 0.5 } * (1.0 - self.direct);
        let (mut occupancy, mut promoted_before) = (self.initial_occupancy, 0.0);
        while steps.remain() {
            let (from, stretch) = (steps.position, self.stretches.at(steps.position));
            let size = eden.size(stretch, occupancy, &pauses);
            let count = steps.advance(size);
            let promoted_now = self.stretches.level(steps.position, 0.0, |it| it.promoted);
            let recorded = promoted_now - std::mem::replace(&mut promoted_before, promoted_now);
            // In a larger eden, more objects have died by the time it is collected.
            let survival = (size / stretch.eden).powf(pauses.exponent - 1.0).min(4.0);
            let survivors = (stretch.survivors * survival * size / stretch.eden).min(size);
            let promoted = (recorded * survival.powf(promotion_power)).min(steps.position - from);
            let promoted = promoted + count * eden.collect(survivors, promoted / count, count);

            let threshold = self.old.threshold(limits, eden.young_size(), live);
            let room = (threshold - live).max(0.02 * live).max(1.0);
            totals.peak = totals.peak.max(occupancy + size.min(steps.position - from));
            // What is alive at the end was promoted at any size.
            let kept =
                self.stretches.level(steps.position, self.initial_occupancy, |it| it.occupancy);
            occupancy = (occupancy + promoted).max(kept.min(live));
            if occupancy > live + room {
                totals.peak = totals.peak.max(live + room + size * (1.0 - self.direct));
                totals.old += ((occupancy - live) / room).floor();
                occupancy = live + (occupancy - live) % room * f64::from(count > 1.5);
            }
            totals.fillings += promoted / room;
            totals.young += count;
            totals.young_time += count * pauses.mean(size);
            totals.longest_young = totals.longest_young.max(pauses.mean(size));
        }
        totals
    }

    fn check(&self, limits: &Limits) -> Result<(), Inapplicable> {
        if limits.young.is_some() && self.direct > MOST_DIRECT {
            return Err(Inapplicable::AllocatesOld((self.direct * 100.0).round() as u32));
        }
        self.young.check(limits)?;
        let room = |limits| self.old.capacity(limits, Eden::new(&self.young, limits).young_size());
        let (new, live) = (room(limits), self.live.bytes);
        match self.live.is_upper_bound {
            _ if new >= 1.05 * live || new >= room(&Limits::default()) => Ok(()),
            true => Err(Inapplicable::BelowRetainedSize(live as u64)),
            false => Err(Inapplicable::BelowLiveSize(live as u64)),
        }
    }
}

impl Replay for Generational {
    fn predict(&self, limits: &Limits, bias: f64) -> Result<Costs, Inapplicable> {
        self.check(limits)?;
        let (now, new) = (self.replay(&Limits::default(), bias), self.replay(limits, bias));
        let [young, cycles, full] = &self.groups;
        let old = |group: &Group| match group.natural() {
            _ if new.old == 0.0 && now.old > 0.0 => 0.0,
            many @ 3.0.. => scaled(many, now.fillings, new.fillings),
            few => (few + new.old - now.old).max(0.0),
        };
        let full_time = FULL_COLLECTION_SPEED * self.live.bytes * 2_f64.powf(bias);
        let (cycles, full) = if self.layout == Layout::Regions {
            let cycles = cycles.with(old(cycles), full_time);
            let failures = self.old.failed_cycles(limits, full.natural(), cycles.natural(), bias);
            // Marking runs beside the program.
            let longest_pause = cycles.longest_pause.min(self.groups[1].longest_pause);
            (Group { longest_pause, ..cycles }, full.with(failures, full_time))
        } else {
            let cycles_now = cycles.natural();
            let full_count =
                if cycles_now > 0.0 && full.natural() == 0.0 { 0.0 } else { old(full) };
            let cycle_count = if cycles_now > 0.0 { old(cycles) } else { 0.0 };
            (cycles.with(cycle_count, 0.0), full.with(full_count, full_time))
        };
        let emptied = young.natural() + self.replacing * self.groups[2].natural();
        let emptied = scaled(emptied, now.young, new.young);
        let young_count = young.requested + (emptied - self.replacing * full.natural()).max(0.0);
        let young_pause = scaled(
            young.time / young.count,
            now.young_time / now.young,
            new.young_time / new.young,
        );
        let longest_young = scaled(young.longest_pause, now.longest_young, new.longest_young);
        let peak = scaled(self.recorded.peak_heap, now.peak, new.peak);
        Ok(Costs {
            collections: young_count + cycles.count + full.count,
            full_collections: Some(full.count),
            stalls: None,
            gc_time: young_count * young_pause + cycles.time + full.time,
            longest_pause: largest([longest_young, cycles.longest_pause, full.longest_pause]),
            young_pause: Some(young_pause),
            peak_heap: peak.min(self.young.max_heap(limits)),
        })
    }
}
