//! Joins the events of each `gcId` into a collection.

use rustc_hash::FxHashMap;

use super::kind::Level;
use super::run::{Cycle, PhaseEvent, Sizes};
use crate::model::{
    Collection, CollectionId, CollectionKind, Collector, Copying, Details, EvacuationFailure,
    Generations, HeapChange, Interner, NameId, Nanos, TrackBuilder,
};
use crate::read::hotspot::vocabulary;

/// What Serial, Parallel and G1 call every pause that is a collection in itself.
pub const PLAIN_PAUSE: &str = "GC Pause";

/// The phases in which objects are copied: G1's workers', and Parallel's own.
const EVACUATION: [&str; 5] = ["ExtRootScan", "ScanHR", "ObjCopy", "Termination", "Scavenge"];
const MERGING_ROOTS: [&str; 4] = ["MergeER", "MergeRS", "MergeHCC", "MergeLB"];

/// Adds the collections, and gives plain pauses the names that they have in logs.
///
/// `phases` are in order of their cycles.
pub fn add(
    track: &mut TrackBuilder,
    cycles: impl IntoIterator<Item = (u32, Cycle)>,
    phases: &mut [PhaseEvent],
) -> FxHashMap<u32, CollectionId> {
    let mut ids = FxHashMap::default();
    for (number, cycle) in cycles {
        let from = phases.partition_point(|phase| phase.cycle < number);
        let to = phases.partition_point(|phase| phase.cycle <= number);
        let own = &mut phases[from..to];
        if let Some(collection) = collection(track, number, &cycle, own) {
            name_pauses(&mut track.names, collection.kind, &cycle, own);
            ids.insert(number, track.add_collection(collection));
        }
    }
    ids
}

fn collection(
    track: &mut TrackBuilder,
    number: u32,
    cycle: &Cycle,
    phases: &[PhaseEvent],
) -> Option<Collection> {
    let names = &track.names;
    // The collection's own event may have been disabled, or lost with a chunk.
    let first_phase = phases.iter().find(|it| it.level <= Level::Concurrent).map(|it| it.name);
    let name = cycle.name.or(first_phase.filter(|&name| names[name] != PLAIN_PAUSE))?;
    let (start, end) = cycle.time.or_else(|| extent(phases.iter()))?;
    let kind = kind(names, name, cycle, phases);
    let mut collection = Collection::new(number.into(), kind, name, start, end);
    collection.cause = cycle.cause;
    collection.evacuation_failure = cycle.copying_failed.then(|| evacuation_failure(track, cycle));
    let change = |size: fn(&Sizes) -> Option<u64>| {
        Some(HeapChange { before: size(&cycle.before)?, after: size(&cycle.after)? })
    };
    let mut details = Details::default();

    // G1's and CMS's cycles repeat the cause of the young collection before them, and their heap
    // figures include what the young collections in between have freed.
    let spans_others = kind == CollectionKind::Concurrent
        && matches!(track.collector, Collector::G1 | Collector::Cms);
    if !spans_others {
        if let Some(cause) = cycle.cause {
            collection.trigger = vocabulary::trigger(&names[cause]);
        }
        collection.heap = change(|sizes| sizes.used);
        details.generations = Generations {
            young: change(Sizes::young),
            old: change(|sizes| sizes.used?.checked_sub(sizes.young()?)),
            large_objects: None,
            metadata: change(|sizes| sizes.metaspace),
        };
    }
    if matches!(kind, CollectionKind::Young | CollectionKind::Mixed) {
        details.copying = copying(names, kind, cycle, phases);
        let region_size = details.copying.as_ref().and_then(|copying| copying.region_size);
        track.settings.region_size = track.settings.region_size.or(region_size);
    }
    if track.collector == Collector::Shenandoah && !phases.is_empty() {
        let is_generational = phases.iter().any(|it| names[it.name].ends_with("(Young)"));
        *track.settings.generational.get_or_insert_default() |= is_generational;
    }
    collection.details = track.details.add(&details);
    Some(collection)
}

/// From JDK 22 on, G1 reports pinned regions as it does a lack of room. The sizes tell them apart.
fn evacuation_failure(
    track: &TrackBuilder,
    Cycle { before, copied, .. }: &Cycle,
) -> EvacuationFailure {
    let may_pin = track.settings.version.as_ref().is_none_or(|version| version.release >= 22);
    if track.collector != Collector::G1 || !may_pin {
        return EvacuationFailure::OutOfSpace;
    }
    let (Some(used), Some(limit)) = (before.used, track.settings.max_heap.or(before.reserved))
    else {
        return EvacuationFailure::Unknown;
    };
    let (young, copied) = (before.young().unwrap_or(0), copied.or(before.young()).unwrap_or(used));
    let peak = used.saturating_add(copied);
    // Humongous objects can take regions of twice their size, and all that is old may be such.
    let most_regions = peak.saturating_add(used.saturating_sub(young));
    match limit - limit / 10 {
        full if peak >= full => EvacuationFailure::OutOfSpace,
        full if most_regions < full => EvacuationFailure::Pinned,
        _ => EvacuationFailure::Unknown,
    }
}

fn kind(
    names: &Interner<NameId>,
    name: NameId,
    cycle: &Cycle,
    phases: &[PhaseEvent],
) -> CollectionKind {
    if cycle.g1_type.is_some_and(|g1_type| names[g1_type] == "Mixed") {
        return CollectionKind::Mixed;
    }
    // All of Shenandoah's collections have one name: only their pauses tell them apart.
    let pauses = phases.iter().filter(|phase| phase.level == Level::Pause);
    let kinds = pauses.map(|pause| vocabulary::kind(&names[pause.name]));
    let of_pauses = kinds.filter(|&kind| kind != CollectionKind::Concurrent).max();
    of_pauses.unwrap_or_else(|| vocabulary::kind(&names[name]))
}

fn copying(
    names: &Interner<NameId>,
    kind: CollectionKind,
    cycle: &Cycle,
    phases: &[PhaseEvent],
) -> Option<Copying> {
    let Cycle { before, after, .. } = cycle;
    let (eden, survivors) = (before.eden?, before.survivors?);
    let region_size = before.committed.zip(before.regions).and_then(|(all, n)| all.checked_div(n));
    let region_size = region_size.filter(|size| size.is_power_of_two());
    let promoted = match cycle.copied {
        // What a mixed collection copies to old regions was partly old already.
        Some(_) if kind == CollectionKind::Mixed => None,
        Some(copied) => after.survivors.map(|young| copied.saturating_sub(young)),
        None => after.old.zip(before.old).map(|(after, before)| after.saturating_sub(before)),
    };
    let old_regions = cycle.regions_collected.zip(region_size).map(|(all, size)| match kind {
        CollectionKind::Mixed => {
            all.saturating_sub(eden.div_ceil(size)).saturating_sub(survivors.div_ceil(size))
        }
        _ => 0,
    });
    let time_in = |wanted: &[&str]| {
        let parts = phases.iter().filter(|phase| wanted.contains(&&*names[phase.name]));
        extent(parts).map(|(start, end)| end - start)
    };
    let survived = promoted.zip(after.survivors).map(|(old, young)| old.saturating_add(young));
    Some(Copying {
        region_size,
        eden: Some(eden),
        young_before: Some(eden.saturating_add(survivors)),
        old_regions,
        copied: cycle.copied.or(survived),
        promoted,
        evacuation_time: time_in(&EVACUATION),
        scan_time: time_in(&MERGING_ROOTS),
        ..Copying::default()
    })
}

fn name_pauses(
    names: &mut Interner<NameId>,
    kind: CollectionKind,
    cycle: &Cycle,
    phases: &mut [PhaseEvent],
) {
    let name = match (kind, cycle.g1_type) {
        (_, Some(g1_type)) => format!("Pause Young ({})", names[g1_type]),
        (CollectionKind::Young, None) => "Pause Young".to_owned(),
        (CollectionKind::Full, None) => "Pause Full".to_owned(),
        _ => return,
    };
    for pause in phases.iter_mut().filter(|phase| phase.level == Level::Pause) {
        if names[pause.name] == PLAIN_PAUSE {
            pause.name = names.intern(&name);
        }
    }
}

/// From the first start to the last end.
fn extent<'a>(phases: impl Iterator<Item = &'a PhaseEvent>) -> Option<(Nanos, Nanos)> {
    phases.map(|phase| (phase.start, phase.end)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}
