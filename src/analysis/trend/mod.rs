//! Key figures over a series of traces, and the builds at which one changed for good.

mod changes;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::ops::Range;

use clap::Args;
use serde::Serialize;
use utoipa::ToSchema;

use super::compare::{FigureUnit, Outcome, Spread};
use super::mmu::{Mmu, MmuQuery};
use super::parameters::quantile_name;
use super::tracks::{KEY_WINDOW, KeyFigures};
use super::{Answer, AnswerError, Scope, Source};
use crate::model::{Count, Nanos, Warning};

/// Of more traces, a trend shows the latest.
pub const MAX_POINTS: usize = 500;
const MAX_CURVE_FIGURES: usize = 8;

#[derive(Clone, Debug, Default, Args)]
pub struct TrendQuery {
    #[command(flatten)]
    pub mmu: MmuQuery,
    #[command(flatten)]
    pub scope: Scope,
}

/// Traces in the order of their upload, and their lasting changes.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Trend {
    pub points: Vec<TrendPoint>,
    /// In order of `index`.
    pub changes: Vec<Change>,
    pub notes: Vec<String>,
    #[serde(skip)]
    pub series: Vec<TrendSeries>,
}

/// One trace.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct TrendPoint {
    pub id: String,
    pub name: String,
    pub labels: BTreeMap<String, String>,
    pub figures: PointFigures,
}

/// The key figures of a trace's busiest track.
#[derive(Clone, Debug, Default, Serialize, ToSchema)]
pub struct PointFigures {
    #[serde(flatten)]
    pub key: KeyFigures,
    /// With `windows` or `quantiles`: the MMU at each window, and then each quantile's.
    pub utilization: Vec<f64>,
    /// Whether a warning says that GC work may be missing. Such a trace decides no change.
    pub incomplete: bool,
}

/// One figure over the traces.
#[derive(Clone, Debug)]
pub struct TrendSeries {
    pub code: &'static str,
    pub label: String,
    pub unit: FigureUnit,
    higher_is_better: bool,
    pub values: Vec<Option<f64>>,
}

/// A figure that moved to another level and stayed there.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Change {
    /// The first point after it.
    pub index: usize,
    /// `gc-share`, `longest-pause` or `mmu`.
    pub code: &'static str,
    pub label: String,
    pub unit: FigureUnit,
    /// The medians of the points on either side, up to the figure's next change.
    pub before: f64,
    pub after: f64,
    pub outcome: Outcome,
    /// The indexes of those points.
    #[serde(skip)]
    pub sides: [Range<usize>; 2],
}

impl TrendQuery {
    pub fn admit(&self) -> Result<(), AnswerError> {
        let figures = self.windows().len().saturating_mul(self.mmu.quantiles.len() + 1);
        AnswerError::at_most(MAX_CURVE_FIGURES, "windows` times `quantiles", figures)
    }

    fn windows(&self) -> Vec<Nanos> {
        if self.mmu.windows.is_empty() { vec![KEY_WINDOW] } else { self.mmu.windows.clone() }
    }

    /// What [`PointFigures::utilization`] holds.
    fn curve_labels(&self) -> Vec<String> {
        if self.mmu.windows.is_empty() && self.mmu.quantiles.is_empty() {
            return Vec::new();
        }
        let quantiles = self.mmu.quantiles.iter().map(|&it| quantile_name(it) + " utilization");
        let at = |name: String| {
            self.windows().into_iter().map(move |window| format!("{name} at {window}"))
        };
        ["MMU".to_owned()].into_iter().chain(quantiles).flat_map(at).collect()
    }
}

impl PointFigures {
    /// A trace that lacks the track or the range has no figures.
    pub fn of(source: &Source, query: &TrendQuery) -> Self {
        let Ok(selection) = source.select(query.scope) else { return Self::default() };
        let mut figures = Self {
            key: KeyFigures::of(&selection, &query.mmu.flags),
            utilization: Vec::new(),
            incomplete: source.trace.warnings.iter().any(Warning::hides_work),
        };
        if !query.curve_labels().is_empty()
            && let Ok(curve) = Mmu::compute(
                &selection,
                &MmuQuery { windows: query.windows(), ..query.mmu.clone() },
            )
        {
            let quantiles = curve.quantiles.into_iter().flat_map(|at| at.utilization);
            figures.utilization = curve.mmu.into_iter().chain(quantiles).collect();
        }
        figures
    }
}

impl TrendPoint {
    /// Its `build` label, or else its name.
    pub fn title(&self) -> String {
        self.labels.get("build").map_or(self.name.clone(), |build| format!("build {build}"))
    }
}

impl Trend {
    /// `points` are oldest first; `left_out` counts the older ones past [`MAX_POINTS`].
    pub fn of(points: Vec<TrendPoint>, left_out: usize, query: &TrendQuery) -> Self {
        let series = all_series(&points, query);
        let known = |series: &TrendSeries| -> Vec<Option<f64>> {
            let values = series.values.iter().zip(&points);
            values.map(|(value, point)| value.filter(|_| !point.figures.incomplete)).collect()
        };
        let costs = |series: &TrendSeries| -> Vec<Option<f64>> {
            // Below a ten-thousandth, a share is noise around zero.
            let cost =
                |value: f64| if series.higher_is_better { 1.0 - value } else { value }.max(1e-4);
            known(series).into_iter().map(|value| value.map(cost)).collect()
        };
        let found = changes::of(&series.iter().map(costs).collect::<Vec<_>>());
        let mut changes = Vec::new();
        for (series, indexes) in series.iter().zip(found) {
            let (edges, values) = ([vec![0], indexes, vec![points.len()]].concat(), known(series));
            for &[from, index, to] in edges.array_windows() {
                changes.extend(series.change(&values, [from..index, index..to]));
            }
        }
        changes.sort_by_key(|change| change.index);
        Self { notes: notes(&points, left_out), points, changes, series }
    }
}

impl TrendSeries {
    fn change(&self, values: &[Option<f64>], sides: [Range<usize>; 2]) -> Option<Change> {
        let [before, after] =
            sides.clone().map(|side| Spread::of(values[side].iter().flatten().copied()));
        let (before, after) = (before?.median, after?.median);
        Some(Change {
            index: sides[1].start,
            code: self.code,
            label: self.label.clone(),
            unit: self.unit,
            before,
            after,
            outcome: if (after > before) == self.higher_is_better {
                Outcome::Better
            } else {
                Outcome::Worse
            },
            sides,
        })
    }
}

fn all_series(points: &[TrendPoint], query: &TrendQuery) -> Vec<TrendSeries> {
    let series =
        |code, label: &str, unit, value: &dyn Fn(&PointFigures) -> Option<f64>| TrendSeries {
            code,
            label: label.to_owned(),
            unit,
            higher_is_better: code == "mmu",
            values: points.iter().map(|point| value(&point.figures)).collect(),
        };
    let pause = |it: &PointFigures| it.key.longest_pause_ns.map(Nanos::as_f64);
    let mut all = vec![
        series("gc-share", "GC share", FigureUnit::Share, &|it| it.key.gc_share),
        series("longest-pause", "Longest pause", FigureUnit::Nanoseconds, &pause),
    ];
    let labels = query.curve_labels();
    for (index, label) in labels.iter().enumerate() {
        all.push(series("mmu", label, FigureUnit::Share, &|it| it.utilization.get(index).copied()));
    }
    if labels.is_empty() {
        all.push(series("mmu", &format!("MMU at {KEY_WINDOW}"), FigureUnit::Share, &|it| {
            it.key.mmu_100ms
        }));
    }
    all
}

fn notes(points: &[TrendPoint], left_out: usize) -> Vec<String> {
    let incomplete = points.iter().filter(|point| point.figures.incomplete).count();
    let mut notes = vec![format!(
        "A change is marked once {} traces or more keep the new level, and their order is unlikely \
         to be chance. That takes 8 traces or more in all.",
        changes::MIN_RUNS
    )];
    notes.extend((incomplete > 0).then(|| {
        format!("Traces that may lack GC work are shown, but decide no change: {incomplete}.")
    }));
    notes.extend(
        (left_out > 0).then(|| format!("Older traces are left out: {}.", Count::from(left_out))),
    );
    notes
}
