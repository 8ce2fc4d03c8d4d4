//! How fast the program allocates and promotes, and how fast the collector works.

mod intervals;
mod marking;
mod speeds;
#[cfg(test)]
mod tests;

use clap::Args;
use serde::Serialize;
use utoipa::ToSchema;

use super::findings::Words;
use super::running::RunningClock;
use super::{Answer, AnswerError, AnswerMetadata, Selection};
use crate::model::{CollectionKind, Nanos, Placement, Size};
use intervals::Interval;
pub(super) use intervals::allocated_between;
pub use marking::{Marking, MarkingCycle, MarkingFigures};
pub use speeds::SpeedFigures;

/// Short intervals are joined, so that about this many periods cover them all.
const MAX_PERIODS: u64 = 200;

#[derive(Clone, Copy, Debug, Default, Args)]
pub struct RatesQuery {}

/// The rates of the collections that start in the range.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Rates {
    #[serde(flatten)]
    pub total: Flow,
    /// Whether the file hides some allocation, such as that during concurrent cycles.
    pub allocation_is_lower_bound: bool,
    /// Whether it gives the promotion of only some collections.
    pub promotion_is_lower_bound: bool,
    pub periods: Vec<RatePeriod>,
    pub speeds: Vec<SpeedFigures>,
    pub incremental_marking: Option<Marking>,
    /// Why there is no allocation rate.
    pub message: Option<String>,
    #[serde(flatten)]
    pub metadata: AnswerMetadata,
    /// What is missing or only a lower bound, and what to record.
    #[serde(skip)]
    gaps: Vec<String>,
    #[serde(skip)]
    words: Words,
}

/// From the end of one collection to the end of a later one.
#[derive(Clone, Copy, Debug, Serialize, ToSchema)]
pub struct RatePeriod {
    pub start_ns: Nanos,
    pub end_ns: Nanos,
    #[serde(flatten)]
    pub flow: Flow,
}

/// Bytes, and their rate over wall time.
#[derive(Clone, Copy, Debug, Serialize, ToSchema)]
pub struct Flow {
    pub allocated_bytes: Option<u64>,
    pub allocation_bytes_per_ms: Option<f64>,
    pub promoted_bytes: Option<u64>,
    pub promotion_bytes_per_ms: Option<f64>,
}

impl Answer for Rates {
    const NAME: &str = "rates";
    const ABOUT: &str = "Allocation and promotion over time, and how fast the collector works";
    type Query = RatesQuery;

    fn compute(selection: &Selection<'_>, _: &RatesQuery) -> Result<Self, AnswerError> {
        let clock = RunningClock::of(selection.track);
        let intervals = intervals::intervals(selection, &clock);
        let total = Flow::of(&intervals);
        let allocation_is_lower_bound = total.allocated_bytes.is_some()
            && intervals.iter().any(|at| at.undercounted || at.allocated.is_none());
        let promotion_is_lower_bound =
            total.promoted_bytes.is_some() && intervals.iter().any(|at| at.promoted.is_none());
        let has_young = selection.collections().iter().any(|it| it.kind == CollectionKind::Young);
        let words = selection.words();
        let gaps = [
            allocation_is_lower_bound.then(|| {
                format!(
                    "Allocation is a lower bound: the heap's sizes hide what was allocated while a \
                     concurrent cycle freed memory. {}",
                    words.record_heap_sizes
                )
            }),
            promotion_is_lower_bound.then(|| {
                "Promotion is a lower bound: a collection that takes in old objects too does not \
                 show it."
                    .to_owned()
            }),
            (has_young && total.allocated_bytes.is_some() && total.promoted_bytes.is_none()).then(
                || format!("Promotion needs each generation's size. {}", words.record_generations),
            ),
        ];
        Ok(Self {
            total,
            allocation_is_lower_bound,
            promotion_is_lower_bound,
            gaps: gaps.into_iter().flatten().collect(),
            words,
            periods: periods(&intervals),
            speeds: speeds::speeds(selection, &clock, &intervals),
            incremental_marking: Marking::of(selection.collections()),
            message: total.allocation_bytes_per_ms.is_none().then(|| why_unknown(selection)),
            metadata: AnswerMetadata::of_totals(selection, []),
        })
    }
}

impl Rates {
    /// The answer in a sentence.
    pub fn lead(&self) -> String {
        let rate = |per_ms: Option<f64>, is_lower_bound: bool| {
            let bound = if is_lower_bound { "at least " } else { "" };
            per_ms.map(|per_ms| format!("{bound}{}/s", Size((per_ms * 1e3) as u64)))
        };
        let allocation = rate(self.total.allocation_bytes_per_ms, self.allocation_is_lower_bound);
        match (allocation, rate(self.total.promotion_bytes_per_ms, self.promotion_is_lower_bound)) {
            (Some(allocation), Some(promotion)) if self.total.promoted_bytes != Some(0) => {
                format!("The program allocated {allocation}, and {promotion} was promoted.")
            }
            (Some(allocation), _) => format!("The program allocated {allocation}."),
            (None, _) => self.message.clone().unwrap_or_default(),
        }
    }

    /// The speeds of work that was done at all, each with its name.
    pub fn labelled_speeds(&self) -> impl Iterator<Item = (String, SpeedFigures)> {
        let above_zero = |speed: Option<f64>| speed.filter(|&speed| speed > 0.0);
        self.speeds.iter().filter_map(move |&speed| {
            let speed = SpeedFigures {
                recent_bytes_per_ms: above_zero(speed.recent_bytes_per_ms),
                overall_bytes_per_ms: above_zero(speed.overall_bytes_per_ms),
                ..speed
            };
            speed
                .recent_bytes_per_ms
                .or(speed.overall_bytes_per_ms)
                .or(speed.runtime_bytes_per_ms)?;
            Some((speed.speed.label(&self.words), speed))
        })
    }

    pub fn notes(&self) -> Vec<String> {
        let mut notes = self.gaps.clone();
        if !self.speeds.is_empty() {
            let speeds = "A recent speed is over the last ten samples. Allocation speeds leave out \
                          the pauses, so they are above the rate over all the time.";
            notes.push(speeds.to_owned());
        }
        notes.extend(self.metadata.notes());
        notes
    }
}

impl Flow {
    fn of(intervals: &[Interval]) -> Self {
        let time: Nanos = intervals.iter().map(|interval| interval.end - interval.start).sum();
        let flow = |bytes: fn(&Interval) -> Option<u64>| {
            let total = intervals.iter().filter_map(bytes).reduce(u64::saturating_add);
            (total, total.and_then(|total| speeds::per_ms(total as f64, time)))
        };
        let (allocated_bytes, allocation_bytes_per_ms) = flow(|interval| interval.allocated);
        let (promoted_bytes, promotion_bytes_per_ms) = flow(|interval| interval.promoted);
        Self { allocated_bytes, allocation_bytes_per_ms, promoted_bytes, promotion_bytes_per_ms }
    }
}

/// A rate over one very short interval is mostly the rounding of its sizes and timestamps.
fn periods(mut intervals: &[Interval]) -> Vec<RatePeriod> {
    let Some((first, last)) = intervals.first().zip(intervals.last()) else { return Vec::new() };
    let least = Nanos(((last.end - first.start).0 / MAX_PERIODS).max(1));
    let mut periods = Vec::new();
    while let Some(first) = intervals.first() {
        // What would be left too short to stand alone is taken along.
        let is_enough = |at: &Interval| at.end - first.start >= least && last.end - at.end >= least;
        let count = intervals.iter().position(is_enough).map_or(intervals.len(), |index| index + 1);
        let (joined, rest) = intervals.split_at(count);
        let (start_ns, end_ns) = (first.start, joined[count - 1].end);
        periods.push(RatePeriod { start_ns, end_ns, flow: Flow::of(joined) });
        intervals = rest;
    }
    periods
}

fn why_unknown(selection: &Selection<'_>) -> String {
    if let Placement::Unplaced { advice } = &selection.track.placement {
        return format!("This file lacks the times that an allocation rate needs. {advice}");
    }
    let advice = match selection.collections().len() {
        ..2 => "Record for longer, or widen the range.",
        _ => selection.words().record_heap_sizes,
    };
    format!("An allocation rate needs two collections with the heap's sizes. {advice}")
}
