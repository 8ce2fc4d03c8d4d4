//! How long the next pause will be, how good such forecasts have been, and what eden meets a goal.
//!
//! Two methods share the work. The forecast ([`blend`], with its [`bound`]) is the more accurate.
//! The component model ([`components`]) knows what a pause is made of, so it answers the what-ifs.

mod backtest;
mod blend;
mod bound;
mod clues;
mod components;
mod neighbours;
mod regression;
mod replay;
mod sizing;
#[cfg(test)]
mod tests;

use bytesize::ByteSize;
use clap::Args;
use serde::Serialize;
use utoipa::ToSchema;

use super::{Answer, AnswerError, AnswerMetadata, Selection, parameters};
use crate::model::{Category, Nanos, Size};
pub use backtest::{Accuracy, Backtest};
use replay::Replay;
pub use sizing::{ComponentModel, EdenEstimate, GoalEstimate};

#[derive(Clone, Copy, Debug, Default, Args)]
pub struct PredictionQuery {
    /// Give the young pause, and how often it comes, with an eden of this size: 64MB, 48MiB
    #[arg(long, value_name = "SIZE", value_parser = size)]
    pub eden: Option<u64>,
    /// Give the largest eden whose young pauses meet this goal
    #[arg(long, value_name = "TIME", value_parser = parameters::length)]
    pub goal: Option<Nanos>,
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
    pub points: Vec<ForecastPoint>,
    #[serde(flatten)]
    pub metadata: AnswerMetadata,
}

/// A pause, and what was expected of it when it began.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct ForecastPoint {
    pub at_ns: Nanos,
    pub kind: String,
    /// The runtime's number for its collection.
    pub collection: Option<u64>,
    pub actual_ns: Nanos,
    pub predicted_ns: Option<Nanos>,
    pub upper_ns: Option<Nanos>,
    pub decaying_average_ns: Option<Nanos>,
    pub component_model_ns: Option<Nanos>,
    pub runtime_predicted_ns: Option<Nanos>,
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
        let (track, from) = (selection.track, selection.range.from);
        let replay = Replay::of(track, |start| start < from || selection.holds(start));
        let next = replay.next_pauses();
        let Replay { young_only, mut points, sizing, .. } = replay;
        let (history, before) = (points.len(), points.partition_point(|point| point.at_ns < from));
        let backtest =
            Backtest::of(points.get(before.max(backtest::WARM_UP)..).unwrap_or_default());
        points.drain(..before);

        let model = sizing.model();
        let asked = query.eden.is_some() || query.goal.is_some();
        let lacks_model = model.is_none() && (asked || young_only);
        let messages = [too_few(history, points.len()), lacks_model.then(|| no_model(selection))];
        Ok(Self {
            young_only,
            placed: track.is_placed(),
            confidence: bound::CONFIDENCE,
            next,
            backtest,
            model,
            eden: query.eden.and_then(|bytes| sizing.with_eden(bytes)),
            goal: query.goal.and_then(|goal| sizing.with_goal(goal)),
            message: messages.into_iter().flatten().reduce(|first, second| first + " " + &second),
            points,
            metadata: AnswerMetadata::of_totals(selection, [Category::Stw]),
        })
    }
}

impl ForecastPoint {
    pub fn broke_bound(&self) -> bool {
        self.upper_ns.is_some_and(|upper| self.actual_ns > upper)
    }
}

impl Prediction {
    /// The answer in a few sentences: to the what-ifs if any were asked, and else the next pause.
    pub fn lead(&self) -> String {
        let how_often = |estimate: &EdenEstimate| {
            let interval = estimate.interval_ns.map(|interval| format!(", {interval} apart"));
            format!("{}{}", estimate.pause_ns, interval.unwrap_or_default())
        };
        let eden = self.eden.iter().map(|estimate| {
            let size = Size(estimate.eden_bytes);
            format!("With an eden of {size}, young pauses would take {}.", how_often(estimate))
        });
        let goal = self.goal.iter().filter_map(|goal| match &goal.largest {
            Some(largest) => Some(format!(
                "The largest eden that meets {} is {}: pauses of {}.",
                goal.goal_ns,
                Size(largest.eden_bytes),
                how_often(largest)
            )),
            None => goal.message.clone(),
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

    /// The component model's estimates, as people call them.
    pub fn estimates(&self) -> impl Iterator<Item = (&'static str, &EdenEstimate)> {
        let estimates = [
            ("Present eden", self.model.as_ref().map(|model| &model.present)),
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
        if self.estimates().count() > 1 {
            let assumes = "The what-ifs give a typical pause, not a bound. They assume that the same \
                           share of eden survives at any size; in a larger one, less usually does.";
            notes.push(assumes.to_owned());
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
        return "The model behind `eden` and `goal` does not describe this collector.".to_owned();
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
