//! The young generation's present size, and what decided it.

use super::{Layout, Stretch, is_requested, is_young};
use crate::analysis::Selection;
use crate::analysis::what_if::allocation::{AllocationProfile, Interval, live_size};
use crate::analysis::what_if::statistics::{median, quantile};
use crate::analysis::what_if::{Inapplicable, Limits, MIB};
use crate::model::{Nanos, Track};

/// The default share of the heap for a young generation of one piece, and eden's share of that.
pub const YOUNG_SHARE: f64 = 1.0 / 3.0;
pub const EDEN_SHARE: f64 = 0.8;
/// In a heap of regions: the young generation's least and greatest shares, and what is kept free.
pub const LEAST_REGIONS: f64 = 0.05;
const MAX_REGIONS: f64 = 0.6;
const RESERVE: f64 = 0.1;
const DEFAULT_PAUSE_GOAL: Nanos = Nanos::from_millis(200);
/// The default initial heap, as a share of the machine's memory.
const INITIAL_SHARE: f64 = 1.0 / 64.0;
/// A collector that sizes its own heap grows it while pauses take more of the time than this.
const BUSY: f64 = 0.04;

/// The young generation, as the recording shows it. Sizes are bytes.
pub struct YoungGeneration {
    pub layout: Layout,
    /// Its usual size.
    pub size: f64,
    pub sizing: Sizing,
    /// Infinite where the file does not give it.
    pub max_heap: f64,
    pub initial_heap: f64,
    /// The most that the initial heap becomes when only the heap's limit is raised.
    most_initial: f64,
    /// Whether pauses take enough of the time for a collector to grow its heap.
    pub grows: bool,
    pub pause_goal: f64,
    from_start: bool,
    pub(super) first: Stretch,
}

/// What decided its size.
#[derive(Clone, Copy, PartialEq)]
pub enum Sizing {
    /// A limit of its own.
    Fixed,
    /// The heap's size.
    Heap,
    /// The collector, which kept it below both.
    Adaptive,
}

/// The capacity of a semi-space: the power of two that holds what a collection found in one.
pub fn semi_space(track: &Track, intervals: &[Interval<'_>]) -> f64 {
    let held = intervals.iter().filter(|it| is_young(it.collection)).map(|it| {
        let freed = it.heap.before.saturating_sub(it.heap.after);
        track.details(it.collection).copying.and_then(|it| it.young_before).unwrap_or(freed) as f64
    });
    // Large objects count as young, and can take it past the space's size.
    power_of_two(quantile(held, 0.98).unwrap_or(0.0) / 1.1)
}

pub fn power_of_two(bytes: f64) -> f64 {
    bytes.max(MIB).log2().ceil().exp2()
}

/// The largest eden in a heap of regions.
pub fn free_regions(heap: f64, occupancy: f64) -> f64 {
    (MAX_REGIONS * heap).min((1.0 - RESERVE) * heap - occupancy).max(LEAST_REGIONS * heap)
}

/// The largest eden that fits beside the live data, where the file gives the heap's limit.
pub fn most_eden(selection: &Selection<'_>) -> Option<f64> {
    let heap = selection.track.settings.max_heap? as f64;
    Some(free_regions(heap, live_size(selection).bytes))
}

impl YoungGeneration {
    pub(super) fn fit(
        selection: &Selection<'_>,
        layout: Layout,
        intervals: &[Interval<'_>],
        stretches: &AllocationProfile<Stretch>,
    ) -> Self {
        let settings = &selection.track.settings;
        let committed = || stretches.values().filter_map(|it| it.committed);
        let bytes = |size: Option<u64>| size.map(|size| size as f64);
        let max_heap = match layout {
            Layout::SemiSpaces => f64::INFINITY,
            _ => bytes(settings.max_heap).or(committed().reduce(f64::max)).unwrap_or(f64::INFINITY),
        };
        let initial_heap = bytes(settings.initial_heap).or(committed().next()).unwrap_or(max_heap);
        let by_default = settings.min_heap.is_some_and(|least| Some(least) < settings.initial_heap);
        let most_initial = match settings.memory {
            _ if initial_heap < 0.9 * max_heap => initial_heap,
            Some(memory) if by_default => initial_heap.max(INITIAL_SHARE * memory as f64),
            _ => f64::INFINITY,
        };
        let paused: Nanos = selection.pause_lengths().sum();
        let mut young = Self {
            layout,
            size: 0.0,
            sizing: Sizing::Adaptive,
            max_heap,
            initial_heap,
            most_initial,
            grows: paused.as_f64() > BUSY * selection.range.length().as_f64(),
            pause_goal: settings.pause_goal.unwrap_or(DEFAULT_PAUSE_GOAL).as_f64(),
            from_start: intervals[0].previous.is_none(),
            first: *stretches.at(0.0),
        };
        let stated = bytes(settings.max_young);
        (young.size, young.sizing) = match layout {
            _ if settings.young_is_fixed && stated.is_some() => {
                (stated.unwrap_or(0.0), Sizing::Fixed)
            }
            Layout::FixedSurvivors | Layout::AdaptiveSurvivors => {
                young.infer_generation(stretches, stated)
            }
            Layout::Regions => young.infer_regions(intervals, stretches),
            Layout::SemiSpaces => {
                infer_semi_space(semi_space(selection.track, intervals), stretches)
            }
            Layout::Budget => {
                (median(stretches.values().map(|it| it.eden)).unwrap_or(0.0), Sizing::Fixed)
            }
        };
        young
    }

    fn infer_generation(
        &self,
        stretches: &AllocationProfile<Stretch>,
        stated: Option<f64>,
    ) -> (f64, Sizing) {
        let all = stretches.values();
        let size = if let Some(size) = stated.filter(|_| self.initial_heap >= self.max_heap) {
            size
        } else if self.layout == Layout::FixedSurvivors {
            median(all.map(|it| it.eden / EDEN_SHARE)).unwrap_or(0.0)
        } else {
            let at_start = if self.from_start { self.first.eden / 0.75 } else { 0.0 };
            let later = quantile(all.map(|it| it.eden + 2.0 * it.survivors), 0.9).unwrap_or(0.0);
            if later > 1.05 * at_start { later } else { at_start }
        };
        match size / (YOUNG_SHARE * self.max_heap) {
            0.88..1.08 => (YOUNG_SHARE * self.max_heap, Sizing::Heap),
            share if share > 1.0 || self.initial_heap >= 0.9 * self.max_heap => {
                (size, Sizing::Fixed)
            }
            _ => (size, Sizing::Adaptive),
        }
    }

    fn infer_regions(
        &self,
        intervals: &[Interval<'_>],
        stretches: &AllocationProfile<Stretch>,
    ) -> (f64, Sizing) {
        // Each eden with the survivors and the occupancy that the collection before it left.
        let pairs = || {
            let pairs = stretches.values().zip(stretches.values().skip(1)).zip(&intervals[1..]);
            pairs
                .filter(|(_, it)| is_young(it.collection) && !is_requested(it.collection))
                .map(|it| it.0)
        };
        let sizes = || pairs().map(|(before, it)| it.eden + before.survivors);
        let [low, size, high] =
            [0.15, 0.5, 0.9].map(|share| quantile(sizes(), share).unwrap_or(0.0));
        let room = |before: &Stretch| free_regions(self.committed(before), before.occupancy);
        let filled =
            quantile(pairs().map(|(before, it)| it.eden / room(before)), 0.75).unwrap_or(0.0);
        let share = size / median(pairs().map(|it| self.committed(it.0))).unwrap_or(self.max_heap);
        let is_default =
            [LEAST_REGIONS, MAX_REGIONS].iter().any(|it| (share / it - 1.0).abs() < 0.04);
        // A size without its survivors varies as they do.
        let is_steady = high - low <= (0.1 * size).max(MIB);
        match filled {
            _ if is_steady && !is_default && !(0.85..1.1).contains(&filled) => {
                (size, Sizing::Fixed)
            }
            0.75.. => (size, Sizing::Heap),
            _ => (size, Sizing::Adaptive),
        }
    }

    pub(super) fn committed(&self, stretch: &Stretch) -> f64 {
        stretch.committed.unwrap_or(self.max_heap).min(f64::MAX)
    }

    /// Its own limit, where one binds.
    pub fn limit(&self) -> Option<u64> {
        (self.sizing == Sizing::Fixed).then(|| ((self.size / MIB).round().max(1.0) * MIB) as u64)
    }

    /// The factor by which a second run's count of collections differs from a replay's.
    pub fn margin(&self) -> f64 {
        match (self.layout, self.sizing) {
            (Layout::FixedSurvivors, _) | (Layout::Regions | Layout::SemiSpaces, Sizing::Fixed) => {
                1.08
            }
            (_, Sizing::Adaptive) => 1.4,
            _ => 1.25,
        }
    }

    pub fn max_heap(&self, limits: &Limits) -> f64 {
        limits.heap.map_or(self.max_heap, |heap| heap as f64)
    }

    /// The heap that the collector has from the start.
    pub fn initial_heap(&self, limits: &Limits) -> f64 {
        limits.initial.map_or(self.most_initial, |size| size as f64).min(self.max_heap(limits))
    }

    pub fn check(&self, limits: &Limits) -> Result<(), Inapplicable> {
        if limits.heap.is_some() && self.max_heap.is_infinite() {
            return Err(Inapplicable::UnknownLimit);
        }
        match limits.young.or(self.limit().filter(|_| limits.heap.is_some())) {
            Some(size) if size < 1 << 18 || size as f64 >= self.max_heap(limits) => {
                Err(Inapplicable::BadYoungSize)
            }
            _ => Ok(()),
        }
    }
}

/// A space that is still below its limit doubles once as much as it holds has survived in it.
fn infer_semi_space(capacity: f64, stretches: &AllocationProfile<Stretch>) -> (f64, Sizing) {
    let is_full_size = |it: &&Stretch| it.eden + it.survivors > 0.55 * capacity;
    let pairs = stretches.values().zip(stretches.values().skip(1));
    let survived = pairs.filter(|pair| is_full_size(&pair.1));
    let survived: f64 =
        survived.map(|(before, it)| it.survivors + it.promoted - before.promoted).sum();
    let shrank =
        stretches.values().rev().take(stretches.values().len() / 2).filter(|it| !is_full_size(it));
    let shrank = shrank.count() * 4 > stretches.values().len();
    (capacity, if survived > capacity && !shrank { Sizing::Fixed } else { Sizing::Adaptive })
}
