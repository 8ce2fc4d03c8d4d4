//! How large eden is from one collection to the next, under each layout's own rules.

use super::young::{
    EDEN_SHARE, LEAST_REGIONS, Sizing, YOUNG_SHARE, YoungGeneration, free_regions, power_of_two,
};
use super::{Layout, PauseFit, Stretch};
use crate::analysis::what_if::Limits;

/// Eden during one replay.
pub struct Eden<'a> {
    young: &'a YoungGeneration,
    limits: &'a Limits,
    /// The young generation's size, unless the collector chooses it as it goes.
    fixed: Option<f64>,
    /// The young generation's size at the latest collection.
    latest: f64,
    /// What the latest collection left in it.
    survivors: f64,
    survivor_space: f64,
    /// What has survived since a semi-space last grew.
    survived: f64,
    history: PaddedAverage,
}

impl<'a> Eden<'a> {
    pub fn new(young: &'a YoungGeneration, limits: &'a Limits) -> Self {
        let (heap, initial) = (young.max_heap(limits), young.initial_heap(limits));
        let fixed = match (limits.young, young.sizing, young.layout) {
            (Some(size), _, Layout::SemiSpaces) => Some(power_of_two(size as f64)),
            (Some(size), ..) => Some(size as f64),
            (None, Sizing::Fixed, _) => Some(young.size),
            (None, Sizing::Heap, Layout::AdaptiveSurvivors) if young.grows => {
                Some(YOUNG_SHARE * heap)
            }
            (None, Sizing::Heap, Layout::AdaptiveSurvivors) => {
                Some(young.size.max(YOUNG_SHARE * initial).min(YOUNG_SHARE * heap))
            }
            _ => None,
        };
        let latest = match young.layout {
            Layout::SemiSpaces => {
                power_of_two(young.first.eden / 1.1).min(fixed.unwrap_or(f64::MAX))
            }
            Layout::Regions => fixed.unwrap_or(LEAST_REGIONS * heap),
            _ => fixed.unwrap_or(young.size.max(YOUNG_SHARE * initial).min(YOUNG_SHARE * heap)),
        };
        let history = PaddedAverage::default();
        Self {
            young,
            limits,
            fixed,
            latest,
            survivors: 0.0,
            survivor_space: latest / 8.0,
            survived: 0.0,
            history,
        }
    }

    pub fn young_size(&self) -> f64 {
        self.latest
    }

    /// What is allocated before the next collection.
    pub(super) fn size(&mut self, stretch: &Stretch, occupancy: f64, pauses: &PauseFit) -> f64 {
        let young = self.young;
        let (heap, initial) = (young.max_heap(self.limits), young.initial_heap(self.limits));
        let size = match (young.layout, self.fixed) {
            (Layout::Budget, fixed) => fixed.unwrap_or(stretch.eden),
            (Layout::FixedSurvivors, Some(size)) => EDEN_SHARE * size,
            (Layout::AdaptiveSurvivors, Some(size)) => size - 2.0 * self.survivor_space,
            (Layout::FixedSurvivors | Layout::AdaptiveSurvivors, None) => {
                let is_raised = initial > young.initial_heap;
                let least = if is_raised { EDEN_SHARE * YOUNG_SHARE * initial } else { 0.0 };
                let size = stretch.eden.max(least).min(EDEN_SHARE * YOUNG_SHARE * heap);
                self.latest = size / EDEN_SHARE;
                size
            }
            (Layout::Regions, Some(size)) => (size - self.survivors).min(0.95 * heap - occupancy),
            (Layout::Regions, None) => {
                let was = young.committed(stretch);
                let wants_more = young.grows && was >= 0.95 * young.max_heap;
                let committed = if wants_more { heap } else { was.max(initial).min(heap) };
                let room = free_regions(committed, occupancy);
                let size = match young.sizing {
                    Sizing::Heap if committed < was => stretch.eden.min(room - self.survivors),
                    Sizing::Heap => stretch.eden * room / free_regions(was, stretch.occupancy),
                    _ => stretch.eden.max(LEAST_REGIONS * (committed - was)),
                };
                let size = size.min(room).min(pauses.eden_for(young.pause_goal).max(stretch.eden));
                self.latest = size + self.survivors;
                size
            }
            (Layout::SemiSpaces, fixed) if young.sizing == Sizing::Fixed => {
                if self.survived > self.latest {
                    (self.latest, self.survived) =
                        ((2.0 * self.latest).min(fixed.unwrap_or(0.0)), 0.0);
                }
                self.latest - self.survivors
            }
            (Layout::SemiSpaces, fixed) => {
                self.latest = power_of_two(stretch.eden / 1.1).min(fixed.unwrap_or(f64::MAX));
                stretch.eden.min(self.latest - self.survivors)
            }
        };
        size.max(0.1 * self.latest).max(1.0)
    }

    pub fn survivor_space(&self) -> f64 {
        match self.young.layout {
            Layout::FixedSurvivors => self.latest * (1.0 - EDEN_SHARE) / 2.0,
            Layout::AdaptiveSurvivors if self.fixed.is_some() => self.survivor_space,
            Layout::AdaptiveSurvivors | Layout::Budget => self.latest,
            Layout::Regions => self.latest / 8.0,
            Layout::SemiSpaces => self.latest / 2.0,
        }
    }

    /// Notes `count` collections, and gives what each promotes for want of survivor space.
    pub fn collect(&mut self, survivors: f64, promoted: f64, count: f64) -> f64 {
        self.survivors = survivors.min(self.survivor_space());
        self.survived += count * (survivors + promoted);
        // Where little is promoted, it is by age; where much is, the survivor space overflowed.
        let demand = if promoted > self.survivors { survivors + promoted } else { survivors };
        self.survivor_space = self.history.add(demand, count).min(self.latest / 3.0);
        survivors - self.survivors
    }
}

/// A decaying average and three deviations more, by which survivor spaces are sized.
#[derive(Default)]
struct PaddedAverage {
    count: f64,
    average: f64,
    deviation: f64,
}

impl PaddedAverage {
    fn add(&mut self, sample: f64, times: f64) -> f64 {
        self.count += 1.0;
        let weight = (1.0 - 0.9_f64.powf(times)).max(1.0 / self.count);
        self.average += weight * (sample - self.average);
        self.deviation += weight * ((sample - self.average).abs() - self.deviation);
        self.average + 3.0 * self.deviation
    }
}
