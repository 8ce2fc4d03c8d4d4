//! The young pause with another eden, and the eden that meets a goal, both from the whole range.
//!
//! They use the fit that the heap models use, so the two answers agree.

use serde::Serialize;
use utoipa::ToSchema;

use super::breakdown::{PauseBreakdown, PauseModel};
use crate::analysis::Selection;
use crate::analysis::what_if::{PauseFit, most_eden};
use crate::model::{Nanos, Size};

/// A size this many times beyond those seen is far outside them.
const FAR: f64 = 2.0;
/// Where the heap's limit is unknown, no eden is advised that is this many times the largest seen.
const FARTHEST: f64 = 16.0;

/// Young pauses with one size of eden.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct EdenEstimate {
    pub eden_bytes: u64,
    /// The mean.
    pub pause_ns: Nanos,
    /// The range that should hold the mean 8 times in 10. The next pause has none.
    pub pause_low_ns: Option<Nanos>,
    pub pause_high_ns: Option<Nanos>,
    /// One pause in ten is longer than this.
    pub p90_ns: Option<Nanos>,
    /// The time for which the program runs between two of them.
    pub interval_ns: Option<Nanos>,
    /// The share of all time spent in them.
    pub paused_share: Option<f64>,
    pub breakdown: PauseBreakdown,
    /// Set where the size is far outside what the file has seen, or does not fit the heap.
    pub warning: Option<String>,
}

/// The largest eden whose mean pause meets a goal.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct GoalEstimate {
    pub goal_ns: Nanos,
    pub largest: Option<EdenEstimate>,
    /// The range that should hold the true size 8 times in 10.
    pub low_bytes: Option<u64>,
    pub high_bytes: Option<u64>,
    /// False where eden has varied and the pauses have not followed it.
    pub depends_on_eden: bool,
    /// Why there is none, or what limits it other than the goal.
    pub message: Option<String>,
}

pub struct EdenSizing<'a> {
    model: &'a PauseModel,
    fit: PauseFit,
    /// What fits in the heap.
    most: Option<f64>,
    /// Running time for each byte of eden.
    fill_time: Option<f64>,
}

impl<'a> EdenSizing<'a> {
    pub fn of(selection: &Selection<'_>, model: &'a PauseModel) -> Option<Self> {
        let (track, fit) = (selection.track, PauseFit::of(selection)?);
        let edens = selection.collections().iter().filter_map(|it| track.details(it).copying?.eden);
        let paused: Nanos = selection.pause_lengths().sum();
        let running = (selection.range.length() - paused).as_f64();
        let fill_time = running / edens.map(|bytes| bytes as f64).sum::<f64>();
        let fill_time = Some(fill_time).filter(|time| track.is_placed() && time.is_normal());
        model.is_ready().then(|| Self { model, fit, most: most_eden(selection), fill_time })
    }

    pub fn with_eden(&self, eden_bytes: u64) -> EdenEstimate {
        let (eden, fit) = (eden_bytes as f64, &self.fit);
        let pause_ns = Nanos::from_f64(fit.mean(eden));
        let ends = fit.extremes().map(|fit| Nanos::from_f64(fit.mean(eden)));
        let interval_ns = self.fill_time.map(|time| Nanos::from_f64(time * eden));
        EdenEstimate {
            eden_bytes,
            pause_ns,
            pause_low_ns: ends.into_iter().min(),
            pause_high_ns: ends.into_iter().max(),
            p90_ns: Some(Nanos::from_f64(fit.mean(eden) * fit.tail)),
            interval_ns,
            paused_share: interval_ns.and_then(|interval| pause_ns.share_of(pause_ns + interval)),
            breakdown: self.model.divide(eden_bytes, pause_ns),
            warning: self.warning(eden),
        }
    }

    pub fn with_goal(&self, goal: Nanos) -> GoalEstimate {
        let (fit, unit) = (&self.fit, self.model.unit());
        let most =
            self.most.unwrap_or(fit.largest_eden * if fit.is_independent { 1.0 } else { FARTHEST });
        let eden = |fit: PauseFit| fit.eden_for(goal.as_f64()).min(most) as u64 / unit * unit;
        let usual = Nanos::from_f64(fit.mean(fit.usual_eden));
        let largest =
            Some(eden(*fit)).filter(|&it| it > 0 && !(fit.is_independent && usual > goal));
        let independent = fit.is_independent.then(|| {
            format!(
                "Pauses hardly depend on eden here: they took {usual} on average while it varied \
                 from {} to {}.",
                size(fit.smallest_eden),
                size(fit.largest_eden)
            )
        });
        let limit = match largest {
            None if fit.is_independent => Some(format!("No eden meets a goal of {goal}.")),
            None => Some(format!(
                "No eden meets a goal of {goal}: even with {} the pause would take {}.",
                Size(unit),
                Nanos::from_f64(fit.mean(unit as f64))
            )),
            Some(_) if fit.eden_for(goal.as_f64()) < most => None,
            Some(_) if self.most.is_some() => {
                Some("The heap has no room for a larger one.".to_owned())
            }
            Some(_) => {
                Some("A larger one may meet it too, but the file cannot show that.".to_owned())
            }
        };
        let ends = || fit.extremes().map(eden).into_iter().filter(|_| largest.is_some());
        GoalEstimate {
            goal_ns: goal,
            largest: largest.map(|bytes| self.with_eden(bytes)),
            low_bytes: ends().min().map(|bytes| bytes.max(unit)),
            high_bytes: ends().max(),
            depends_on_eden: !fit.is_independent,
            message: [limit, independent].into_iter().flatten().reduce(|a, b| a + " " + &b),
        }
    }

    fn warning(&self, eden: f64) -> Option<String> {
        let (smallest, largest) = (self.fit.smallest_eden, self.fit.largest_eden);
        if let Some(most) = self.most.filter(|&most| eden > most.max(largest)) {
            let (eden, most) = (size(eden), size(most));
            return Some(format!(
                "An eden of {eden} needs a larger heap: this one has room for {most}."
            ));
        }
        (!(smallest / FAR..=largest * FAR).contains(&eden)).then(|| {
            let [eden, smallest, largest] = [eden, smallest, largest].map(size);
            format!(
                "An eden of {eden} is far outside the {smallest} to {largest} that this file has \
                 seen. Record at that size to be sure."
            )
        })
    }
}

fn size(bytes: f64) -> Size {
    Size(bytes as u64)
}
