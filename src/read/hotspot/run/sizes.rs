//! Works out a collection's generations, and what it copied and promoted, from the logged sizes.
//!
//! What survives a young pause is in the survivor space afterwards or made the old generation grow.

use crate::model::{
    CollectionId, CollectionKind, Copying, Details, EvacuationFailure, Generations, HeapChange,
    Nanos, Settings, TrackBuilder,
};
use crate::read::hotspot::event::{Figure, Generation, Row};

const MIB: u64 = 1 << 20;

/// The figures of one collection so far.
#[derive(Clone, Default)]
pub struct Sizes {
    copying: Copying,
    generations: Generations,
    /// G1's, by `Space`.
    spaces: [Option<HeapChange>; 4],
    in_regions: bool,
    evacuation_failed: bool,
    live: Option<u64>,
    allocated: Option<u64>,
    pub capacity: Option<u64>,
    /// The last `Used` row of ZGC's table: the whole heap's, and then that of a generation.
    used: Option<HeapChange>,
}

/// What carries over from one collection to the next.
#[derive(Clone, Default)]
pub struct Heap {
    /// For a log whose head, and with it the region size, is missing.
    inferred_region_size: Option<u64>,
    /// What the last collection left in the young generation, or in ZGC's only one.
    left_over: Option<u64>,
    /// The least and the most MiB that its maximum can be, by ZGC's percentages.
    bounds: Option<(u64, u64)>,
}

impl Heap {
    /// Takes `14M(11%)`, of which the size is truncated and the percentage rounded.
    pub fn bound(&mut self, used: u64, percent: u32) {
        let (used, halves) = (used / MIB, u64::from(percent) * 2);
        let (least, most) = self.bounds.unwrap_or((1, u64::MAX));
        if halves > 0 {
            self.bounds = Some((
                least.max(used * 200 / (halves + 1)),
                most.min((used + 1) * 200 / (halves - 1)),
            ));
        }
    }

    /// The roundest size within the bounds, once those are close.
    pub fn max_size(&self) -> Option<u64> {
        let (least, most) = self.bounds.filter(|&(least, most)| most <= least + least / 10)?;
        let mut sizes = (0..40).rev().map(|bits| most >> bits << bits);
        sizes.find(|&size| size >= least)?.checked_mul(MIB)
    }
}

impl Sizes {
    pub fn add(
        &mut self,
        figure: Figure,
        generation: Option<Generation>,
        heap: &mut Heap,
        settings: &mut Settings,
    ) {
        let add = |sum: &mut Option<u64>, more: u64| {
            *sum = Some(sum.unwrap_or(0).saturating_add(more));
        };
        let (copying, generations) = (&mut self.copying, &mut self.generations);
        match figure {
            Figure::Regions { space, before, after } | Figure::Bytes { space, before, after } => {
                self.in_regions = matches!(figure, Figure::Regions { .. });
                self.spaces[space as usize] = Some(HeapChange { before, after });
            }
            Figure::Generation { young: true, change, eden, .. } => {
                generations.young = Some(change.used());
                let left_over = heap.left_over.replace(change.after);
                copying.eden = eden.or(left_over.map(|left| change.before.saturating_sub(left)));
            }
            Figure::Generation { change, .. } => {
                generations.old = Some(change.used());
                // A heap that starts at its full size has the rest for the young generation.
                let whole =
                    settings.max_heap.filter(|_| settings.max_heap == settings.initial_heap);
                let rest = whole.zip(change.capacity).and_then(|(all, old)| all.checked_sub(old));
                settings.max_young = settings.max_young.or(rest);
            }
            Figure::Metadata(change) => extend(&mut generations.metadata, change.used()),
            Figure::RegionSize(size) => settings.region_size = Some(size),
            Figure::PauseGoal(goal) => settings.pause_goal = Some(goal),
            Figure::Copied(bytes) => add(&mut copying.copied, bytes),
            Figure::Evacuated { copied, promoted } => {
                (copying.copied, copying.promoted) = (Some(copied), Some(promoted));
            }
            Figure::Plan { predicted, old_regions, goal } => {
                *copying.predicted_pause.get_or_insert_default() += predicted;
                old_regions.into_iter().for_each(|more| add(&mut copying.old_regions, more));
                settings.pause_goal = goal.or(settings.pause_goal);
            }
            Figure::EvacuationFailed => self.evacuation_failed = true,
            Figure::Capacity(bytes) => (self.capacity, self.used) = (Some(bytes), None),
            Figure::Used { at_start, at_end } => {
                let own = HeapChange { before: at_start, after: at_end };
                if let Some((whole, generation)) = self.used.replace(own).zip(generation) {
                    let (other, is_old) = (less(whole, own), generation == Generation::Old);
                    extend(&mut generations.young, if is_old { other } else { own });
                    extend(&mut generations.old, if is_old { own } else { other });
                }
            }
            // A major collection may go over the young generation twice; the last time counts.
            Figure::Live(bytes) => match generation {
                Some(Generation::YoungAlone) => {}
                Some(Generation::Old) => add(&mut self.live, bytes),
                _ => self.live = Some(bytes),
            },
            _ if generation == Some(Generation::Old) => {}
            Figure::Allocated(during) => {
                let Some(HeapChange { before, after }) = self.used else { return };
                if let Some(left) = heap.left_over.replace(after) {
                    add(&mut self.allocated, before.saturating_sub(left).saturating_add(during));
                }
                copying.young_before = generation.and(Some(before));
            }
            Figure::Promoted(bytes) => {
                add(&mut copying.promoted, bytes);
                add(&mut copying.copied, bytes);
            }
            Figure::Compacted(bytes) => add(&mut copying.copied, bytes),
        }
    }

    /// Notes the rows that the pause model needs.
    pub fn add_row(&mut self, row: &Row) {
        let time = match row.name {
            "Evacuate Collection Set" | "Evacuate Optional Collection Set" | "Parallel Time" => {
                &mut self.copying.evacuation_time
            }
            "Merge Heap Roots" | "Merge Optional Heap Roots" => &mut self.copying.scan_time,
            _ => return,
        };
        *time.get_or_insert(Nanos::ZERO) += row.duration;
    }

    /// Gives the figures to their collection.
    pub fn finish(&mut self, track: &mut TrackBuilder, id: CollectionId, heap: &mut Heap) {
        let collection = &mut track.collections[id.index()];
        if self.evacuation_failed {
            collection.evacuation_failure = Some(EvacuationFailure::OutOfSpace);
        }
        (collection.live, collection.allocated) =
            (self.live.into(), self.allocated.or(collection.allocated.get()).into());
        let (kind, whole) = (collection.kind, collection.heap);
        let mut region_size = track.settings.region_size;
        if self.in_regions && region_size.is_none() {
            region_size = self.infer_region_size(whole, heap);
        }
        if let Some(unit) = if self.in_regions { region_size } else { Some(1) } {
            self.sum_spaces(unit, region_size, kind);
        }
        whole.into_iter().for_each(|whole| self.complete_generations(whole));
        if matches!(kind, CollectionKind::Young | CollectionKind::Mixed) {
            self.derive_copying(kind == CollectionKind::Mixed);
        }
        let copying = (kind != CollectionKind::Full).then(|| std::mem::take(&mut self.copying));
        collection.details = track.details.add(&Details { copying, generations: self.generations });
    }

    /// Makes generations of G1's spaces, which are counted in `unit`s of bytes.
    fn sum_spaces(&mut self, unit: u64, region_size: Option<u64>, kind: CollectionKind) {
        let [eden, survivors, old, large_objects] = self.spaces.map(|space| {
            let HeapChange { before, after } = space?;
            Some(HeapChange {
                before: before.saturating_mul(unit),
                after: after.saturating_mul(unit),
            })
        });
        let Some(eden) = eden else { return };
        let HeapChange { before, after } = survivors.unwrap_or(HeapChange { before: 0, after: 0 });
        let (before, after) =
            (eden.before.saturating_add(before), eden.after.saturating_add(after));
        let young = Some(HeapChange { before, after });
        self.generations = Generations { young, old, large_objects, ..self.generations };
        let copying = &mut self.copying;
        (copying.eden, copying.region_size) = (Some(eden.before), region_size);
        copying.old_regions = copying.old_regions.or((kind == CollectionKind::Young).then_some(0));
    }

    /// A generation without a line is the heap less the other.
    fn complete_generations(&mut self, whole: HeapChange) {
        let Generations { young, old, .. } = &mut self.generations;
        match (&mut *young, &mut *old) {
            (Some(young), None) => *old = Some(less(whole, *young)),
            (None, Some(old)) => *young = Some(less(whole, *old)),
            // After a failed promotion, the young generation's line predates the full collection.
            (Some(young), Some(old))
                if !self.in_regions
                    && young.after > less(whole, *old).after.saturating_add(MIB) =>
            {
                (young.after, old.before) = (less(whole, *old).after, less(whole, *young).before);
            }
            _ => {}
        }
    }

    fn derive_copying(&mut self, is_mixed: bool) {
        let (copying, Some(young)) = (&mut self.copying, self.generations.young) else { return };
        copying.young_before = Some(young.before);
        let old_collected = match copying.old_regions {
            Some(count) if count > 0 => copying.region_size.map(|size| size.saturating_mul(count)),
            _ => (!is_mixed).then_some(0),
        };
        let old_growth = (self.generations.old.zip(old_collected))
            .map(|(old, collected)| old.after.saturating_sub(old.before.saturating_sub(collected)));
        copying.copied = copying.copied.or(old_growth.map(|old| old.saturating_add(young.after)));
        // In a mixed pause, old objects that moved cannot be told from promoted ones.
        copying.promoted = old_growth.filter(|_| !is_mixed);
    }

    /// Regions are a power of two in size and on average over half full, which settles their size.
    fn infer_region_size(&self, whole: Option<HeapChange>, heap: &mut Heap) -> Option<u64> {
        let counts = self.spaces.iter().flatten().map(|space| space.before);
        let regions = counts.fold(0, u64::saturating_add);
        // The mean is lowered a little, since archive regions are in the heap but not counted.
        let mean = whole.and_then(|whole| whole.before.checked_div(regions));
        let size = mean.and_then(|mean| (mean - mean / 5).checked_next_power_of_two());
        heap.inferred_region_size = heap.inferred_region_size.max(size.map(|size| size.max(MIB)));
        heap.inferred_region_size
    }
}

fn less(whole: HeapChange, part: HeapChange) -> HeapChange {
    let (before, after) =
        (whole.before.saturating_sub(part.before), whole.after.saturating_sub(part.after));
    HeapChange { before, after }
}

/// Adds a later change to those so far.
fn extend(so_far: &mut Option<HeapChange>, later: HeapChange) {
    so_far.get_or_insert(later).after = later.after;
}
