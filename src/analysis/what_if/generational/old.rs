//! How full the heap gets before the old generation is collected.

use super::groups::Group;
use super::young::YoungGeneration;
use super::{Layout, Stretch, is_requested, is_young};
use crate::analysis::Selection;
use crate::analysis::what_if::allocation::{AllocationProfile, Interval};
use crate::analysis::what_if::statistics::median;
use crate::analysis::what_if::{Limits, MIB};

/// The share of a heap of regions that is in use when marking has freed some.
const MARKING_OCCUPANCY: f64 = 0.55;
/// Marking cycles begin to fail when the live data takes this share of the heap, and all do at the second.
const FAILING: [f64; 2] = [0.6, 0.9];
/// Beside semi-spaces, the old generation grows by a factor that aims to leave the program this
/// share of the time, and that a small limit keeps low.
const TARGET_UTILIZATION: f64 = 0.97;
const LEAST_FACTOR: f64 = 1.1;
const SMALL_HEAP: (f64, f64) = (256.0 * MIB, 1.3);
const LARGE_HEAP: (f64, f64) = (2048.0 * MIB, 4.0);

/// The old generation, as the recording shows it. Sizes are bytes.
pub struct OldGeneration {
    layout: Layout,
    live: f64,
    max_heap: f64,
    /// The occupancy at which it was collected, if that was well below what the limits allow.
    early: Option<f64>,
    /// A limit of its own: stated, or inferred because it binds.
    limit: Option<f64>,
    /// The factor by which it would grow if no limit held it back.
    factor: f64,
    /// The capacity of a semi-space, which it is given on top.
    semi_space: f64,
}

impl OldGeneration {
    pub(super) fn fit(
        selection: &Selection<'_>,
        intervals: &[Interval<'_>],
        young: &YoungGeneration,
        live: f64,
        stretches: &AllocationProfile<Stretch>,
        full: &Group,
    ) -> Self {
        let (layout, max_heap) = (young.layout, young.max_heap(&Limits::default()));
        let old =
            intervals.iter().filter(|it| !is_young(it.collection) && !is_requested(it.collection));
        let reached = median(old.map(|it| it.heap.before as f64).filter(|&bytes| bytes > live));
        let limit = selection.track.settings.max_old.map(|bytes| bytes as f64);
        let mut old = Self {
            layout,
            live,
            max_heap,
            early: None,
            limit: None,
            factor: LARGE_HEAP.1,
            semi_space: 0.0,
        };
        match layout {
            Layout::SemiSpaces => {
                let promoted = stretches.values().next_back().map_or(0.0, |last| last.promoted);
                let speed = reached.map_or(MIB / 1e6, |bytes| bytes * full.count / full.time);
                let ratio = speed * selection.range.length().as_f64() / promoted
                    * (1.0 - TARGET_UTILIZATION);
                if ratio > TARGET_UTILIZATION {
                    old.factor =
                        (ratio / (ratio - TARGET_UTILIZATION)).clamp(LEAST_FACTOR, LARGE_HEAP.1);
                }
                // A heap near its limit is collected half way there, before it has grown as it would.
                let is_held_back =
                    |&bytes: &f64| old.factor > 1.5 && bytes < 1.25 * live && full.natural() >= 3.0;
                old.limit = limit.or(reached.filter(is_held_back).map(|bytes| 2.0 * bytes - live));
                // The first few come early, while the runtime's own limit is still growing.
                old.early = reached.filter(|_| full.natural() >= 3.0);
                old.semi_space = young.size;
            }
            Layout::Budget => old.early = reached,
            Layout::FixedSurvivors | Layout::AdaptiveSurvivors => {
                let reached = reached.map(|bytes| bytes - young.size / 2.0);
                old.early = reached.filter(|&bytes| bytes < 0.6 * (max_heap - young.size));
            }
            Layout::Regions => {}
        }
        old
    }

    pub fn limit(&self) -> Option<u64> {
        self.limit.map(|bytes| ((bytes / MIB).round() * MIB) as u64)
    }

    fn heap(&self, limits: &Limits) -> f64 {
        limits.heap.map_or(self.max_heap, |heap| heap as f64)
    }

    /// The most live data that it can hold beside a young generation of this size.
    pub fn capacity(&self, limits: &Limits, young: f64) -> f64 {
        match self.layout {
            Layout::SemiSpaces => {
                limits.old.map(|it| it as f64).or(self.limit).unwrap_or(f64::INFINITY)
            }
            // A young generation of regions gives way.
            Layout::Regions | Layout::Budget => 0.9 * self.heap(limits),
            Layout::FixedSurvivors | Layout::AdaptiveSurvivors => self.heap(limits) - young,
        }
    }

    /// The occupancy at which it is collected.
    pub fn threshold(&self, limits: &Limits, young: f64, live: f64) -> f64 {
        let (heap, capacity) = (self.heap(limits), self.capacity(limits, young));
        match (self.layout, self.early) {
            (Layout::Regions, _) => (MARKING_OCCUPANCY * heap).max(live + 0.25 * (capacity - live)),
            (Layout::SemiSpaces, Some(reached)) if limits.old.is_none() => reached,
            (Layout::SemiSpaces, _) => {
                let share = ((capacity - SMALL_HEAP.0) / (LARGE_HEAP.0 - SMALL_HEAP.0)).max(0.0);
                let most = if share < 1.0 {
                    SMALL_HEAP.1 + share * (2.0 - SMALL_HEAP.1)
                } else {
                    LARGE_HEAP.1
                };
                ((live * self.factor.min(most)).max(live + 8.0 * MIB)
                    + limits.young.map_or(self.semi_space, |_| young))
                .min(live.midpoint(capacity))
            }
            (_, Some(early)) => early.max(limits.initial.unwrap_or(0) as f64 - young).min(capacity),
            (_, None) => capacity,
        }
    }

    /// The full collections in a heap of regions, where `recorded` marking cycles failed.
    pub fn failed_cycles(&self, limits: &Limits, recorded: f64, cycles: f64, bias: f64) -> f64 {
        let (heap, [first, all]) = (self.heap(limits), FAILING);
        let failing =
            |heap: f64| ((self.live / heap - first + 0.2 * bias) / (all - first)).clamp(0.0, 1.0);
        if recorded == 0.0 {
            return cycles * (failing(heap) - failing(self.max_heap)).max(0.0);
        }
        let room = |heap: f64| (heap - self.live).max(0.05 * heap);
        let ratio = room(self.max_heap) / room(heap);
        recorded * ratio.powf(if ratio < 1.0 { 3.0 - bias } else { 1.5 + 0.5 * bias })
    }
}
