//! Works out what a collection copied and promoted from the sizes that a log gives.
//!
//! What survives a young pause is in the survivor space afterwards or made the old generation grow.

use crate::model::{Collection, CollectionKind, Copying, Nanos};
use crate::read::hotspot::event::{Figure, Generation, Row, Space};
use crate::read::hotspot::scan::Change;

/// The figures of one collection so far.
#[derive(Default)]
pub struct Sizes {
    copying: Copying,
    /// Before and after, by [`Space`].
    spaces: [Option<(u64, u64)>; 4],
    in_regions: bool,
    /// Eden and survivors together, before and after.
    young: Option<(u64, u64)>,
    evacuation_failed: bool,
    live: Option<u64>,
    allocated: Option<u64>,
    /// The last `Used` row of ZGC's tables, which is the young generation's if there is one.
    used: Option<(u64, u64)>,
}

/// What carries over from one collection to the next.
#[derive(Default)]
pub struct Heap {
    pub region_size: Option<u64>,
    /// For a log whose head, and with it the region size, is missing.
    inferred_region_size: Option<u64>,
    pub capacity: Option<u64>,
    /// What the last collection left in the young generation, or in ZGC's only one.
    left_over: Option<u64>,
}

impl Sizes {
    pub fn add(&mut self, figure: Figure, generation: Option<Generation>, heap: &mut Heap) {
        let add = |sum: &mut Option<u64>, more: u64| {
            *sum = Some(sum.unwrap_or(0).saturating_add(more));
        };
        let copying = &mut self.copying;
        match figure {
            Figure::Regions { space, before, after } | Figure::Bytes { space, before, after } => {
                self.in_regions = matches!(figure, Figure::Regions { .. });
                self.spaces[space as usize] = Some((before, after));
            }
            Figure::Generation { young: true, before, after, eden, .. } => {
                self.young = Some((before, after));
                copying.eden = eden.or(heap.left_over.map(|left| before.saturating_sub(left)));
                heap.left_over = Some(after);
            }
            Figure::Generation { before, after, .. } => {
                self.spaces[Space::Old as usize] = Some((before, after));
            }
            Figure::RegionSize(size) => heap.region_size = Some(size),
            Figure::Copied(bytes) => add(&mut copying.copied, bytes),
            Figure::Evacuated { copied, promoted } => {
                (copying.copied, copying.promoted) = (Some(copied), Some(promoted));
            }
            Figure::Plan { predicted, old_regions } => {
                *copying.predicted_pause.get_or_insert_default() += predicted;
                old_regions.into_iter().for_each(|more| add(&mut copying.old_regions, more));
            }
            Figure::EvacuationFailed => self.evacuation_failed = true,
            Figure::Capacity(bytes) => heap.capacity = Some(bytes),
            Figure::Used { at_start, at_end } => self.used = Some((at_start, at_end)),
            // A major collection may go over the young generation twice; the last time counts.
            Figure::Live(bytes) => match generation {
                Some(Generation::YoungAlone) => {}
                Some(Generation::Old) => add(&mut self.live, bytes),
                _ => self.live = Some(bytes),
            },
            _ if generation == Some(Generation::Old) => {}
            Figure::Allocated(during) => {
                let Some((at_start, at_end)) = self.used else { return };
                if let Some(left) = heap.left_over.replace(at_end) {
                    add(&mut self.allocated, at_start.saturating_sub(left).saturating_add(during));
                }
                copying.young_before = generation.and(Some(at_start));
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

    /// Gives the figures to their collection. `change` is that of the whole heap in its pause.
    pub fn finish(mut self, collection: &mut Collection, change: Option<Change>, heap: &mut Heap) {
        collection.evacuation_failed |= self.evacuation_failed;
        (collection.live, collection.allocated) = (self.live, self.allocated);
        match collection.kind {
            CollectionKind::Young | CollectionKind::Mixed => {
                self.settle(collection.kind == CollectionKind::Mixed, change, heap);
            }
            CollectionKind::Full => return,
            _ => {}
        }
        if self.copying != Copying::default() {
            collection.copying = Some(Box::new(self.copying));
        }
    }

    fn settle(&mut self, mixed: bool, change: Option<Change>, heap: &mut Heap) {
        let unit = if self.in_regions { self.region_size(change, heap) } else { Some(1) };
        let Some(unit) = unit else { return };
        let bytes = |count: u64| count.saturating_mul(unit);
        let [eden, survivor, old, _] =
            self.spaces.map(|space| space.map(|(a, b)| (bytes(a), bytes(b))));
        let copying = &mut self.copying;
        if let Some(((eden, _), (before, after))) = eden.zip(survivor) {
            self.young = Some((eden.saturating_add(before), after));
            copying.eden = Some(eden);
            copying.region_size = if self.in_regions { Some(unit) } else { heap.region_size };
            copying.old_regions = copying.old_regions.or((!mixed).then_some(0));
        }
        let Some((young_before, young_after)) = self.young else { return };
        copying.young_before = Some(young_before);
        // Without a line for the old generation, it is the heap less the young one.
        let rest = |heap: Change| {
            (heap.before.saturating_sub(young_before), heap.after.saturating_sub(young_after))
        };
        let old_collected = match copying.old_regions {
            Some(count) if count > 0 => copying.region_size.map(|size| size.saturating_mul(count)),
            _ => (!mixed).then_some(0),
        };
        let old_growth =
            old.or(change.map(rest)).zip(old_collected).map(|((before, after), collected)| {
                after.saturating_sub(before.saturating_sub(collected))
            });
        copying.copied = copying.copied.or(old_growth.map(|old| old.saturating_add(young_after)));
        // In a mixed pause, old objects that moved cannot be told from promoted ones.
        copying.promoted = old_growth.filter(|_| !mixed);
    }

    /// Regions are a power of two in size and on average over half full, which settles their size.
    fn region_size(&self, change: Option<Change>, heap: &mut Heap) -> Option<u64> {
        if heap.region_size.is_none() {
            let counts = self.spaces.iter().flatten().map(|&(before, _)| before);
            let regions = counts.fold(0, u64::saturating_add);
            // The mean is lowered a little, since archive regions are in the heap but not counted.
            let mean = change.and_then(|change| change.before.checked_div(regions));
            let size = mean.and_then(|mean| (mean - mean / 5).checked_next_power_of_two());
            let size = size.map(|size| size.max(1 << 20));
            heap.inferred_region_size = heap.inferred_region_size.max(size);
        }
        heap.region_size.or(heap.inferred_region_size)
    }
}
