//! A problem with its evidence, and what it is ranked by.

use std::cmp::Ordering;

use super::Problem;
use crate::analysis::TimeRange;
use crate::model::Nanos;

/// A problem, as one recording shows it.
#[derive(Clone, Debug)]
pub struct Symptom {
    pub problem: Problem,
    /// Whole sentences.
    pub evidence: String,
    /// The window that shows it best: for a kind of delay, the longest.
    pub window: TimeRange,
    pub weight: Weight,
}

impl Symptom {
    pub fn breaks_budget(&self) -> bool {
        self.weight.breaks_budget
    }

    /// Whether treating this also treats `effect`.
    pub(super) fn causes(&self, effect: &Self) -> bool {
        let follows_a_full_heap = effect.problem.is_lack_of_room() || effect.problem.is_frequency();
        match self.problem {
            Problem::GrowingHeap => effect.problem.is_lack_of_room(),
            Problem::LargeAllocations { dominate } => dominate && follows_a_full_heap,
            _ => self.problem.is_lack_of_room() && effect.problem.is_frequency(),
        }
    }
}

/// What symptoms are ranked by.
#[derive(Clone, Copy, Debug)]
pub struct Weight {
    pub(super) breaks_budget: bool,
    /// The share of the application's time that it costs.
    pub(super) share: f64,
    /// The sum of [`harm`] over its delays.
    pub(super) harm: f64,
}

impl Weight {
    /// For something that costs time, but makes no request miss the budget by itself.
    pub(super) fn of_share(share: f64) -> Self {
        Self { breaks_budget: false, share, harm: 0.0 }
    }

    /// This weight, if it breaks the budget or costs at least `share` of the time.
    pub(super) fn at_least(self, share: f64) -> Option<Self> {
        (self.breaks_budget || self.share >= share).then_some(self)
    }

    /// Those that break the budget rank by their harm, above the rest, which rank by their share.
    pub(super) fn order(self, other: Self) -> Ordering {
        let size = |it: Self| if it.breaks_budget { it.harm } else { it.share };
        self.breaks_budget.cmp(&other.breaks_budget).then(size(self).total_cmp(&size(other)))
    }
}

/// The waiting that one delay causes to evenly arriving requests. One twice as long catches twice
/// as many, and holds them twice as long.
pub(super) fn harm(delay: Nanos) -> f64 {
    delay.as_f64().powi(2)
}
