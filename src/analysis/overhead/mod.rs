//! Concurrent overhead: the share of the CPUs that the collector takes while the program runs.
//!
//! Pauses are taken out of the time axis, the rest is cut into periods, and each thread's reading
//! is its CPU time over the period's length. The prediction adds up each thread's highest reading
//! since the last pause.

mod sweep;
#[cfg(test)]
mod tests;

use clap::Args;
use serde::Serialize;
use utoipa::ToSchema;

use super::running::RunningClock;
use super::{Answer, AnswerError, AnswerMetadata, Selection, parameters};
use crate::model::{Category, Fidelity, Nanos, Placement};
use sweep::Sweep;

const DEFAULT_PERIOD: Nanos = Nanos::from_millis(125);
const MAX_PERIODS_BY_DEFAULT: u64 = 1_000;
const MAX_PERIODS: u64 = 20_000;

#[derive(Clone, Copy, Debug, Default, Args)]
pub struct OverheadQuery {
    /// The running time in each period [default: 125ms, doubled until at most 1000 fit]
    #[arg(long, value_name = "TIME", value_parser = parameters::length)]
    pub period: Option<Nanos>,
}

/// The cost of background work. Shares are unknown where there is no CPU count.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Overhead {
    /// The share of the CPUs over all the running time.
    pub mean: Option<f64>,
    /// The same as a number of CPUs.
    pub mean_cpus_busy: Option<f64>,
    /// The latest of `predictions`.
    pub predicted: Option<f64>,
    pub predicted_cpus_busy: Option<f64>,
    /// Whether the file has only wall time, so that the true figures are lower.
    pub upper_bound: bool,
    pub period_ns: Nanos,
    /// The range without its pauses.
    pub running_ns: Nanos,
    pub periods: Vec<OverheadPeriod>,
    /// Most time first.
    pub groups: Vec<OverheadGroup>,
    /// One for each pause that is the first after the end of a period.
    pub predictions: Vec<OverheadPrediction>,
    /// Why there are no periods.
    pub message: Option<String>,
    #[serde(flatten)]
    pub metadata: AnswerMetadata,
}

/// A stretch that holds `period_ns` of running time; the last may hold less.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct OverheadPeriod {
    pub start_ns: Nanos,
    pub end_ns: Nanos,
    /// The mean number of CPUs.
    pub cpus: Option<f64>,
    pub overhead: Option<f64>,
    pub cpus_busy: f64,
    /// What would be predicted at its end, from the periods that ended since the last pause.
    pub predicted: Option<f64>,
    pub predicted_cpus_busy: f64,
    /// `cpus_busy` by group, in the order of `groups`.
    pub groups_cpus_busy: Vec<f64>,
}

/// One kind of background work, over all the running time.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct OverheadGroup {
    pub name: String,
    pub cpu_ns: Nanos,
    pub overhead: Option<f64>,
    pub cpus_busy: f64,
}

/// The overhead to expect after a pause.
#[derive(Clone, Copy, Debug, Serialize, ToSchema)]
pub struct OverheadPrediction {
    pub at_ns: Nanos,
    pub predicted: Option<f64>,
    pub predicted_cpus_busy: f64,
}

impl Answer for Overhead {
    const NAME: &str = "overhead";
    const ABOUT: &str = "The share of the CPUs that the collector takes while the program runs";
    type Query = OverheadQuery;

    fn compute(selection: &Selection<'_>, query: &OverheadQuery) -> Result<Self, AnswerError> {
        let clock = RunningClock::of(selection.track);
        let running = clock.at(selection.range.to) - clock.at(selection.range.from);
        let period = choose_period(query.period, running)?;
        let message = why_unknown(selection, running);
        let sweep = message.is_none().then(|| Sweep::new(selection, &clock).run(period));
        let found = sweep.unwrap_or_default();
        let predictions = predictions(selection, &clock, &found.periods);
        Ok(Self {
            mean: found.mean,
            mean_cpus_busy: found.mean_cpus_busy,
            predicted: predictions.last().and_then(|latest| latest.predicted),
            predicted_cpus_busy: predictions.last().map(|latest| latest.predicted_cpus_busy),
            upper_bound: selection.track.background_is_wall_time && !found.groups.is_empty(),
            period_ns: period,
            running_ns: running,
            periods: found.periods,
            groups: found.groups,
            predictions,
            metadata: AnswerMetadata::of_totals(
                selection,
                message.is_none().then_some(Category::Background),
            ),
            message,
        })
    }
}

impl Overhead {
    /// The answer in a sentence.
    pub fn lead(&self) -> String {
        let bound = if self.upper_bound { "at most " } else { "" };
        match (self.mean, self.mean_cpus_busy) {
            (_, None) => self.message.clone().unwrap_or_default(),
            _ if self.metadata.fidelity.background == Fidelity::NotApplicable => {
                "This collector does no background work.".to_owned()
            }
            _ if self.groups.is_empty() => "No background work ran in this time.".to_owned(),
            (Some(share), _) => format!(
                "While the program ran, the collector took {bound}{:.2}% of the CPUs.",
                share * 100.0
            ),
            (None, Some(busy)) => {
                format!("While the program ran, the collector kept {bound}{busy:.3} CPUs busy.")
            }
        }
    }

    pub fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if !self.groups.is_empty() {
            notes.push(format!(
                "A period is {} of running time: pauses are left out. The prediction adds up each \
                 thread's busiest period since the last pause.",
                self.period_ns
            ));
            if self.mean.is_none() {
                notes.push("The file has no CPU count: give one as `cpus` for a share.".to_owned());
            }
        }
        if self.upper_bound {
            notes.push("An upper bound: the file gives wall time, not CPU time.".to_owned());
        }
        notes.extend(self.metadata.notes());
        notes
    }
}

fn choose_period(asked: Option<Nanos>, running: Nanos) -> Result<Nanos, AnswerError> {
    let Some(period) = asked else {
        let times = running.0.div_ceil(DEFAULT_PERIOD.0 * MAX_PERIODS_BY_DEFAULT);
        return Ok(Nanos(DEFAULT_PERIOD.0 * times.next_power_of_two()));
    };
    match running.0.div_ceil(period.0.max(1)) {
        ..=MAX_PERIODS => Ok(period.max(Nanos(1))),
        count => Err(AnswerError::BadQuery(format!(
            "a `period` of {period} cuts these {running} into {count} periods, and the limit is \
             {MAX_PERIODS}; give a longer one, or narrow `from` and `to`"
        ))),
    }
}

fn why_unknown(selection: &Selection<'_>, running: Nanos) -> Option<String> {
    let background = &selection.track.coverage.background;
    let (fault, advice) = match &selection.track.placement {
        Placement::Unplaced { advice } => ("This file has no times.", Some(advice.as_str())),
        _ if background.fidelity == Fidelity::Absent => {
            ("This file does not record background work.", background.advice.as_deref())
        }
        _ if running == Nanos::ZERO => ("The program never ran in this time.", None),
        _ => return None,
    };
    Some(format!("{fault} {}", advice.unwrap_or_default()).trim_end().to_owned())
}

fn predictions(
    selection: &Selection<'_>,
    clock: &RunningClock,
    periods: &[OverheadPeriod],
) -> Vec<OverheadPrediction> {
    let next_pause = |period: &OverheadPeriod| clock.next_pause(period.end_ns);
    let at_pause = |history: &[OverheadPeriod]| {
        let last = history.last()?;
        Some(OverheadPrediction {
            at_ns: next_pause(last).filter(|&at| selection.holds(at))?,
            predicted: last.predicted,
            predicted_cpus_busy: last.predicted_cpus_busy,
        })
    };
    periods.chunk_by(|a, b| next_pause(a) == next_pause(b)).filter_map(at_pause).collect()
}
