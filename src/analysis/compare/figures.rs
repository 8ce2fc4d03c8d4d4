//! The key figures of a comparison. All are shares, rates or extremes, so that runs of different
//! lengths can stand side by side.

use serde::Serialize;
use utoipa::ToSchema;

use super::{Side, Spread, try_map};
use crate::analysis::mmu::MmuQuery;
use crate::analysis::{AnswerError, IncludeFlags, Selection, View};
use crate::model::{Category, Fidelity, Nanos, Size, Span};

const KEY_WINDOWS: [Nanos; 4] =
    [Nanos::from_millis(1), Nanos::from_millis(10), Nanos::from_millis(100), Nanos::from_secs(1)];
/// Up to this many of the user's own windows each get a row.
const MAX_KEY_WINDOWS: usize = 8;
const MEAN_HEAP: &str = "mean-heap";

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

/// A key figure on one side.
#[derive(Clone, Copy, Debug, Serialize, ToSchema)]
pub struct FigureValue {
    #[serde(flatten)]
    pub spread: Spread,
    /// This median less the first side's. `null`, like `outcome`, for the first side itself.
    pub difference: Option<f64>,
    pub outcome: Option<Outcome>,
}

/// How a side stands against the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Better,
    Worse,
    /// The ranges overlap.
    WithinNoise,
    /// The side that looks better has lost records, or lacks a category that the other has.
    NotComparable,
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
    let measures: Vec<Measure> = windows.into_iter().map(Measure::Mmu).chain(rest).collect();
    let mut figures =
        try_map(&measures, |measure| measure.figure(selections, sides, &query.flags))?;
    // A row of nothing but unknowns and zeros, such as G1's assists, says nothing.
    figures.retain(|figure| {
        figure.higher_is_better || figure.values.iter().flatten().any(|it| it.spread.high > 0.0)
    });
    Ok(figures)
}

impl Measure {
    fn figure(
        self,
        selections: &[Vec<Selection<'_>>],
        sides: &[Side],
        flags: &IncludeFlags,
    ) -> Result<KeyFigure, AnswerError> {
        let spreads = try_map(selections, |runs| {
            let values = try_map(runs, |run| self.value(run, flags))?;
            Ok(values.into_iter().collect::<Option<Vec<f64>>>().and_then(Spread::of))
        })?;
        let is_utilization = matches!(self, Self::Mmu(_) | Self::MeanUtilization);
        let outcome = |side: &Side, spread: Spread, first: Spread| {
            let is_better = (spread.median > first.median) == is_utilization;
            let (winner, loser) = if is_better { (side, &sides[0]) } else { (&sides[0], side) };
            match is_better {
                _ if spread.overlaps(first) => Outcome::WithinNoise,
                _ if winner.hides_work() => Outcome::NotComparable,
                _ if is_utilization && lacks_what_is_in(winner, loser, flags) => {
                    Outcome::NotComparable
                }
                true => Outcome::Better,
                false => Outcome::Worse,
            }
        };
        let value = |(index, spread): (usize, &Option<Spread>)| {
            let (spread, first) = ((*spread)?, spreads[0].filter(|_| index > 0));
            Some(FigureValue {
                spread,
                difference: first.map(|first| spread.median - first.median),
                outcome: first.map(|first| outcome(&sides[index], spread, first)),
            })
        };
        let (code, label, unit) = self.names();
        Ok(KeyFigure {
            code,
            label,
            window_ns: if let Self::Mmu(window) = self { Some(window) } else { None },
            unit,
            higher_is_better: is_utilization,
            values: spreads.iter().enumerate().map(value).collect(),
        })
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
            Self::LongestPause => {
                Some(run.spans(Category::Stw).map(Span::length).max().unwrap_or_default().as_f64())
            }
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

/// For each side after the first: what it gains, what it loses, and the heap that it pays.
pub fn conclusions(figures: &[KeyFigure], sides: &[Side]) -> Vec<String> {
    let conclude = |(index, side): (usize, &Side)| {
        let telling =
            figures.iter().filter(|it| it.higher_is_better || it.unit == FigureUnit::Nanoseconds);
        let with = |outcome| -> Vec<&KeyFigure> {
            let has = |figure: &&KeyFigure| {
                figure.values[index].is_some_and(|it| it.outcome == Some(outcome))
            };
            telling.clone().filter(has).collect()
        };
        let parts = [
            ("better", Outcome::Better),
            ("worse", Outcome::Worse),
            ("not comparable", Outcome::NotComparable),
        ];
        let parts =
            parts.map(|(word, outcome)| Some(format!("{word} in {}", listed(&with(outcome))?)));
        let parts: Vec<String> = parts.into_iter().flatten().collect();
        let standing =
            if parts.is_empty() { "within the noise".to_owned() } else { parts.join("; ") };
        let heap = heap_paid(figures, index).unwrap_or_default();
        let is_thin = !parts.is_empty() && (side.runs.len() == 1 || sides[0].runs.len() == 1);
        let doubt = if is_thin { ", on the word of a single run" } else { "" };
        format!("Against A, {} is {standing}{doubt}.{heap}", side.letter)
    };
    sides.iter().enumerate().skip(1).map(conclude).collect()
}

/// `MMU (10 ms, 1 s), longest pause`
fn listed(figures: &[&KeyFigure]) -> Option<String> {
    let windows: Vec<String> =
        figures.iter().filter_map(|it| Some(it.window_ns?.to_string())).collect();
    let mmu = (!windows.is_empty()).then(|| format!("MMU ({})", windows.join(", ")));
    let others =
        figures.iter().filter(|it| it.window_ns.is_none()).map(|it| it.label.to_lowercase());
    let mut names: Vec<String> = mmu.into_iter().chain(others).collect();
    let last = names.pop()?;
    Some(if names.is_empty() { last } else { format!("{} and {last}", names.join(", ")) })
}

fn heap_paid(figures: &[KeyFigure], side: usize) -> Option<String> {
    let heap = figures.iter().find(|figure| figure.code == MEAN_HEAP)?;
    let (first, this) = (heap.values[0]?, heap.values[side]?);
    let more = match this.outcome? {
        Outcome::Worse => "more",
        Outcome::Better => "less",
        _ => return Some(" It uses about as much heap.".to_owned()),
    };
    let [difference, this, first] =
        [this.difference?.abs(), this.spread.median, first.spread.median]
            .map(|bytes| Size(bytes.round() as u64));
    Some(format!(" It uses {difference} {more} heap on average: {this} against {first}."))
}
