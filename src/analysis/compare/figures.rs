//! The key figures of a comparison. All are shares, rates or extremes, so that runs of different
//! lengths can stand side by side.

use serde::Serialize;
use utoipa::ToSchema;

use super::{FigureValue, Outcome, Side, try_map};
use crate::analysis::mmu::MmuQuery;
use crate::analysis::significance::FALSE_ALARMS;
use crate::analysis::{AnswerError, IncludeFlags, Selection, View};
use crate::model::{Category, Fidelity, Nanos};

const KEY_WINDOWS: [Nanos; 4] =
    [Nanos::from_millis(1), Nanos::from_millis(10), Nanos::from_millis(100), Nanos::from_secs(1)];
/// Up to this many of the user's own windows each get a row.
const MAX_KEY_WINDOWS: usize = 8;
pub const MEAN_HEAP: &str = "mean-heap";

/// One row of the table of differences.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct KeyFigure {
    /// Stable and in kebab case, for scripts: `mmu`, `longest-pause`.
    pub code: &'static str,
    pub label: String,
    /// For `mmu`, the window's length.
    pub window_ns: Option<Nanos>,
    pub unit: FigureUnit,
    pub higher_is_better: bool,
    /// One for each side; `null` where a run's file does not say.
    pub values: Vec<Option<FigureValue>>,
}

/// What a key figure counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum FigureUnit {
    /// From 0 to 1.
    Share,
    Nanoseconds,
    Bytes,
    PerSecond,
}

/// What a row measures.
#[derive(Clone, Copy)]
enum Measure {
    Mmu(Nanos),
    MeanUtilization,
    LongestPause,
    Lost(Category),
    Collections,
    MeanHeap,
    PeakHeap,
}

pub fn of(
    selections: &[Vec<Selection<'_>>],
    sides: &[Side],
    query: &MmuQuery,
    shortest: Nanos,
) -> Result<Vec<KeyFigure>, AnswerError> {
    let windows = match query.windows.len() {
        1..=MAX_KEY_WINDOWS => query.windows.clone(),
        _ => KEY_WINDOWS.into_iter().filter(|&window| window <= shortest).collect(),
    };
    let rest = [
        Measure::MeanUtilization,
        Measure::LongestPause,
        Measure::Lost(Category::Stw),
        Measure::Lost(Category::Assist),
        Measure::Lost(Category::Background),
        Measure::Collections,
        Measure::MeanHeap,
        Measure::PeakHeap,
    ];
    let mut rows = Vec::new();
    for measure in windows.into_iter().map(Measure::Mmu).chain(rest) {
        let values: Values = try_map(selections, |runs| {
            Ok(try_map(runs, |run| measure.value(run, &query.flags))?.into_iter().collect())
        })?;
        // A row of nothing but unknowns and zeros, such as assists where there are none, says nothing.
        if measure.is_utilization() || values.iter().flatten().flatten().any(|&it| it > 0.0) {
            rows.push((measure, values));
        }
    }
    // Bonferroni's correction: every test gets an equal part of the false alarms.
    let alpha = FALSE_ALARMS / (rows.len() * (sides.len() - 1)) as f64;
    Ok(rows
        .iter()
        .map(|(measure, values)| measure.figure(values, sides, &query.flags, alpha))
        .collect())
}

/// For each side its runs' values, unless a file does not say.
type Values = Vec<Option<Vec<f64>>>;

impl Measure {
    fn is_utilization(self) -> bool {
        matches!(self, Self::Mmu(_) | Self::MeanUtilization)
    }

    fn figure(
        self,
        values: &Values,
        sides: &[Side],
        flags: &IncludeFlags,
        alpha: f64,
    ) -> KeyFigure {
        let is_utilization = self.is_utilization();
        let is_unfair = |winner: &Side, loser: &Side| {
            winner.hides_work() || is_utilization && lacks_what_is_in(winner, loser, flags)
        };
        let value = |(index, runs): (usize, &Option<Vec<f64>>)| {
            let Some(first) = values[0].as_deref().filter(|_| index > 0) else {
                return FigureValue::alone(runs.as_deref()?);
            };
            let mut value = FigureValue::against(runs.as_deref()?, first, is_utilization, alpha)?;
            if value.outcome == Some(Outcome::Better) && is_unfair(&sides[index], &sides[0])
                || value.outcome == Some(Outcome::Worse) && is_unfair(&sides[0], &sides[index])
            {
                value.outcome = Some(Outcome::NotComparable);
            }
            Some(value)
        };
        let (code, label, unit) = self.names();
        KeyFigure {
            code,
            label,
            window_ns: if let Self::Mmu(window) = self { Some(window) } else { None },
            unit,
            higher_is_better: is_utilization,
            values: values.iter().enumerate().map(value).collect(),
        }
    }

    fn names(self) -> (&'static str, String, FigureUnit) {
        let (code, label, unit) = match self {
            Self::Mmu(window) => return ("mmu", format!("MMU at {window}"), FigureUnit::Share),
            Self::MeanUtilization => ("mean-utilization", "Mean utilization", FigureUnit::Share),
            Self::LongestPause => ("longest-pause", "Longest pause", FigureUnit::Nanoseconds),
            Self::Lost(Category::Stw) => ("pause-share", "Time in pauses", FigureUnit::Share),
            Self::Lost(Category::Assist) => {
                ("assist-share", "Assists and stalls", FigureUnit::Share)
            }
            Self::Lost(_) => ("background-share", "Background work", FigureUnit::Share),
            Self::Collections => ("collection-rate", "Collections a second", FigureUnit::PerSecond),
            Self::MeanHeap => (MEAN_HEAP, "Mean heap", FigureUnit::Bytes),
            Self::PeakHeap => ("peak-heap", "Peak heap", FigureUnit::Bytes),
        };
        (code, label.to_owned(), unit)
    }

    fn value(self, run: &Selection<'_>, flags: &IncludeFlags) -> Result<Option<f64>, AnswerError> {
        let (range, heap) = (run.range, run.within(&run.track.heap, |sample| sample.at));
        Ok(match self {
            Self::Mmu(window) => run.utilization(flags)?.mmu(range, &[window]).pop(),
            Self::MeanUtilization => Some(run.utilization(flags)?.mean(range)),
            Self::LongestPause => Some(run.pause_lengths().max().unwrap_or_default().as_f64()),
            Self::Lost(category) => match run.coverage(category, View::System).fidelity {
                Fidelity::Absent => None,
                _ => Some(
                    1.0 - run
                        .utilization(&IncludeFlags::new([category], View::System))?
                        .mean(range),
                ),
            },
            Self::Collections => {
                Some(run.collections().len() as f64 / range.length().as_secs_f64())
            }
            Self::MeanHeap => {
                // The heap is taken to move in a straight line from sample to sample.
                let stretches = heap.windows(2).map(|pair| {
                    (pair[0].used as f64).midpoint(pair[1].used as f64)
                        * (pair[1].at - pair[0].at).as_f64()
                });
                let length = heap.first().zip(heap.last()).map(|(first, last)| last.at - first.at);
                length.filter(|&it| it > Nanos::ZERO).map(|it| stretches.sum::<f64>() / it.as_f64())
            }
            Self::PeakHeap => heap.iter().map(|sample| sample.used).max().map(|used| used as f64),
        })
    }
}

fn lacks_what_is_in(side: &Side, other: &Side, flags: &IncludeFlags) -> bool {
    flags.include().iter().any(|category| {
        side.fidelity[category] == Fidelity::Absent && other.fidelity[category] != Fidelity::Absent
    })
}
