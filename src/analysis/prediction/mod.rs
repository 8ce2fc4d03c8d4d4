//! How long the next pause will be, how good such forecasts have been, and what eden meets a goal.
//!
//! The [`ensemble`], with its [`bound`], forecasts the next pause best. The runtime's own model
//! ([`components`]) says what it is made of. Both follow the latest pauses, so [`eden`] is sized
//! from the whole range instead.

mod backtest;
mod bound;
mod breakdown;
mod components;
mod eden;
mod ensemble;
mod features;
mod neighbours;
mod points;
mod regression;
mod replay;
#[cfg(test)]
mod tests;

use std::num::NonZeroUsize;

use bytesize::ByteSize;
use clap::Args;
use serde::Serialize;
use utoipa::ToSchema;

use super::{Answer, AnswerError, AnswerMetadata, Selection, parameters};
use crate::model::{Category, Count, Nanos, Size};
pub use backtest::{Accuracy, Backtest};
pub use breakdown::ComponentModel;
use eden::EdenSizing;
pub use eden::{EdenEstimate, GoalEstimate};
pub use points::{ForecastPoint, Points};
use replay::Forecasts;

/// With `last`, the forecasters start this many pauses earlier. They remember far fewer.
const LEAD_IN: usize = 2_000;

#[derive(Clone, Copy, Debug, Default, Args)]
pub struct PredictionQuery {
    /// Give the young pause, and how often it comes, with an eden of this size: 64MB, 48MiB
    #[arg(long, value_name = "SIZE", value_parser = size)]
    pub eden: Option<u64>,
    /// Give the largest eden whose mean young pause meets this goal
    #[arg(long, value_name = "TIME", value_parser = parameters::length)]
    pub goal: Option<Nanos>,
    /// Forecast and score only the range's last so many pauses, which is quicker [default: all]
    #[arg(long, value_name = "COUNT")]
    pub last: Option<NonZeroUsize>,
    /// Leave out so many of the first points; the back-test still counts them
    #[arg(long, value_name = "COUNT", default_value_t = 0)]
    pub skip: usize,
    /// Give at most so many points [default: all]
    #[arg(long, value_name = "COUNT")]
    pub n: Option<usize>,
}

/// Forecasts of the pauses in the range. They draw on the history before it too.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Prediction {
    /// Whether `points` are the young and mixed pauses, or else all pauses.
    pub young_only: bool,
    /// False where the file has no times, so that `at_ns` tells only the order.
    pub placed: bool,
    /// How often `upper_ns` is meant to hold.
    pub confidence: f64,
    /// At the end of the range, commonest kind first.
    pub next: Vec<NextPause>,
    pub backtest: Backtest,
    pub model: Option<ComponentModel>,
    /// The answer to `eden`.
    pub eden: Option<EdenEstimate>,
    /// The answer to `goal`.
    pub goal: Option<GoalEstimate>,
    /// What the file has too little for.
    pub message: Option<String>,
    /// How many points there are without `skip` and `n`.
    pub total: usize,
    /// The pauses of the range that `last` left out.
    pub left_out: usize,
    #[schema(value_type = Vec<ForecastPoint>)]
    pub points: Points,
    #[serde(flatten)]
    pub metadata: AnswerMetadata,
}

/// The next pause of one kind, if it begins as the latest of them did.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct NextPause {
    pub kind: String,
    /// How many there have been.
    pub seen: usize,
    pub predicted_ns: Nanos,
    pub upper_ns: Nanos,
}

impl Answer for Prediction {
    const NAME: &str = "prediction";
    const ABOUT: &str =
        "The next pause, the record of such forecasts, and the eden that meets a goal";
    type Query = PredictionQuery;

    fn compute(selection: &Selection<'_>, query: &PredictionQuery) -> Result<Self, AnswerError> {
        let track = selection.track;
        let young_only = selection.words().forecasts_young_pauses
            && track.collections.iter().any(replay::is_young);
        let from = track.spans.partition_point(|span| span.start < selection.range.from);
        let to = from + selection.within(&track.spans, |span| span.start).len();
        let is_forecast =
            |&index: &usize| replay::is_forecast(track, &track.spans[index], young_only);
        let back = |end: usize, count: usize| (0..end).rev().filter(is_forecast).nth(count - 1);
        let first =
            query.last.and_then(|last| back(to, last.get())).map_or(from, |it| it.max(from));
        let start = query.last.and_then(|_| back(first, LEAD_IN)).unwrap_or(0);

        let forecasts =
            selection.cached(start..to, || Ok(Forecasts::of(track, start..to, young_only)))?;
        let all = Points::new(selection, forecasts.clone());
        let before = forecasts.points.partition_point(|point| point.span < first);
        let scored = all.part(before.max(backtest::WARM_UP), None);
        let backtest = selection.cached((start, first, to), || Ok(Backtest::of(&scored)))?;
        let (history, total) = (forecasts.points.len(), forecasts.points.len() - before);

        let asked = query.eden.is_some() || query.goal.is_some();
        let sizing = asked.then(|| EdenSizing::of(selection, &forecasts.model)).flatten();
        let model = forecasts.model.model();
        let lacks_model = if asked { sizing.is_none() } else { young_only && model.is_none() };
        let messages = [too_few(history, total), lacks_model.then(|| no_model(selection))];
        Ok(Self {
            young_only,
            placed: track.is_placed(),
            confidence: bound::CONFIDENCE,
            next: forecasts.next.clone(),
            backtest: Backtest::clone(&backtest),
            model,
            eden: sizing.as_ref().zip(query.eden).map(|(sizing, bytes)| sizing.with_eden(bytes)),
            goal: sizing.as_ref().zip(query.goal).map(|(sizing, goal)| sizing.with_goal(goal)),
            message: messages.into_iter().flatten().reduce(|first, second| first + " " + &second),
            total,
            left_out: (from..first).filter(is_forecast).count(),
            points: all.part(before.saturating_add(query.skip), query.n),
            metadata: AnswerMetadata::of_totals(selection, [Category::Stw]),
        })
    }
}

impl Prediction {
    /// The answer in a few sentences: to `eden` and `goal` if they were asked, and else the next pause.
    pub fn lead(&self) -> String {
        let pauses = |estimate: &EdenEstimate| {
            let interval = estimate.interval_ns.map(|interval| format!(", {interval} apart"));
            let tail = estimate.p90_ns.map(|p90| format!(", and one in ten over {p90}"));
            let [interval, tail] = [interval, tail].map(Option::unwrap_or_default);
            format!("{} on average{interval}{tail}", estimate.pause_ns)
        };
        let eden = self.eden.iter().map(|estimate| {
            let size = Size(estimate.eden_bytes);
            format!("With an eden of {size}, young pauses would take {}.", pauses(estimate))
        });
        let goal = self.goal.iter().flat_map(|goal| {
            let range = goal.low_bytes.zip(goal.high_bytes).filter(|(low, high)| low < high);
            let range = range.map(|(low, high)| format!(" ({} to {})", Size(low), Size(high)));
            let largest = goal.largest.as_ref().map(|largest| {
                format!(
                    "The largest eden that meets {} is about {}{}: pauses of {}.",
                    goal.goal_ns,
                    Size(largest.eden_bytes),
                    range.unwrap_or_default(),
                    pauses(largest)
                )
            });
            largest.into_iter().chain(goal.message.clone())
        });
        let mut sentences: Vec<String> = eden.chain(goal).collect();
        if sentences.is_empty() {
            sentences.extend(self.next.first().map(|next| {
                let NextPause { kind, predicted_ns, upper_ns, .. } = next;
                format!("The next “{kind}” should take about {predicted_ns}, and 19 times in 20 at most {upper_ns}.")
            }));
        }
        sentences.extend(self.estimates().filter_map(|(_, estimate)| estimate.warning.clone()));
        sentences.extend(self.message.clone());
        sentences.join(" ")
    }

    /// The estimates for each size of eden, as people call them.
    pub fn estimates(&self) -> impl Iterator<Item = (&'static str, &EdenEstimate)> {
        let estimates = [
            ("Next pause", self.model.as_ref().map(|model| &model.present)),
            ("Asked eden", self.eden.as_ref()),
            ("For the goal", self.goal.as_ref().and_then(|goal| goal.largest.as_ref())),
        ];
        estimates.into_iter().filter_map(|(name, estimate)| Some((name, estimate?)))
    }

    pub fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if self.backtest.count > 0 {
            let which = if self.young_only { "young or mixed pause" } else { "pause" };
            notes.push(format!(
                "Each {which} is forecast from what was known when it began. The track's first {} \
                 are not scored.",
                backtest::WARM_UP
            ));
        }
        if self.left_out > 0 {
            let (total, all) = (Count::from(self.total), Count::from(self.total + self.left_out));
            notes.push(format!(
                "Only the last {total} of the {all} pauses are forecast and scored."
            ));
        }
        if self.estimates().count() > 1 {
            let basis = "The next pause follows the latest few. Other sizes of eden are worked out \
                         from all young pauses in the range.";
            notes.push(basis.to_owned());
        }
        notes.extend(self.metadata.notes());
        notes
    }
}

fn too_few(history: usize, in_range: usize) -> Option<String> {
    let (purpose, needed) = match history {
        _ if in_range == 0 => {
            return Some("There is no pause to forecast in this time.".to_owned());
        }
        ..replay::LEAST_HISTORY => ("forecast", replay::LEAST_HISTORY),
        replay::LEAST_HISTORY..=backtest::WARM_UP => ("back-test", backtest::WARM_UP + 1),
        _ => return None,
    };
    Some(format!("Too little history for a {purpose}: {history} of the {needed} pauses it needs."))
}

fn no_model(selection: &Selection<'_>) -> String {
    let Some(advice) = selection.words().record_pause_model else {
        return "The model behind `eden` and `goal` does not describe this collector. Try `what-if`.".to_owned();
    };
    format!(
        "The breakdown, `eden` and `goal` need young pauses with their eden, bytes copied and \
         copying time, and here there are none. {advice}"
    )
}

fn size(text: &str) -> Result<u64, String> {
    let bytes = text.trim().parse().ok().map(|size: ByteSize| size.0).filter(|&bytes| bytes > 0);
    bytes.ok_or_else(|| "expected a size above zero, such as 64MB or 48MiB".to_owned())
}
