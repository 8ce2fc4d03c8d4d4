//! A replay of a generational heap: a young collection whenever eden is full, and an old one
//! whenever what those promote has filled the old generation.

mod eden;
mod groups;
mod old;
mod pauses;
mod replay;
mod young;

use std::sync::Arc;

use super::allocation::{AllocationProfile, Interval, LiveSize, intervals, live_size};
use super::outcome::{Costs, Margins};
use super::statistics::{mean, median};
use super::{HeapModel, Inapplicable, Limits};
use crate::analysis::Selection;
use crate::analysis::findings::is_for_room;
use crate::model::{Collection, CollectionKind, Track};
use eden::Eden;
use groups::Groups;
use old::OldGeneration;
pub use pauses::PauseFit;
use young::YoungGeneration;
pub use young::most_eden;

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
const MAX_DIRECT: f64 = 0.3;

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
    groups: Groups,
    recorded: Costs,
}

fn is_young(collection: &Collection) -> bool {
    matches!(collection.kind, CollectionKind::Young | CollectionKind::Mixed)
}

fn is_requested(collection: &Collection) -> bool {
    !is_for_room(collection.trigger)
}

pub fn fit(selection: &Selection<'_>, layout: Layout) -> Result<HeapModel, Inapplicable> {
    // A marking cycle's sizes overlap those of the young collections that run during it.
    let intervals = intervals(selection, |it| !groups::is_cycle(it, layout))?;
    let groups = Groups::of(selection, layout);
    let recorded = Costs {
        full_collections: Some(groups.full.count),
        young_pause: Some(groups.young.time / groups.young.count).filter(|time| time.is_finite()),
        longest_young_pause: Some(groups.young.longest_pause),
        ..Costs::recorded(selection)
    };
    if groups.requested() > 0.75 * recorded.collections {
        return Err(Inapplicable::NotTriggeredByHeap);
    }
    let pauses = PauseFit::of(selection)
        .ok_or(Inapplicable::TooFewCollections(groups.young.count as usize))?;
    let (stretches, direct) = stretches(selection.track, &intervals, layout);
    let live = live_size(selection);
    let young = YoungGeneration::fit(selection, layout, &intervals, &stretches);
    let old =
        OldGeneration::fit(selection, &intervals, &young, live.bytes, &stretches, &groups.full);

    let survivors = median(stretches.values().map(|it| it.survivors)).unwrap_or(0.0);
    let overflows = survivors >= 0.92 * Eden::new(&young, &Limits::default()).survivor_space();
    let full = intervals.iter().zip(stretches.values()).filter(|it| !is_young(it.0.collection));
    let filled = mean(full.map(|(interval, it)| (interval.allocated / it.eden).min(1.0)));
    let replacing = if direct > MAX_DIRECT { 0.0 } else { filled.unwrap_or(0.5) };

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
    // Beside semi-spaces, the first limits of the old generation follow no rule that a file shows.
    let peak_heap = if layout == Layout::SemiSpaces { 1.5 } else { 1.25 };
    let margins = Margins { collections: young.margin(), peak_heap };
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
