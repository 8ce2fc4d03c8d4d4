//! Sides of one or more runs each, on the same windows, with their differences from the first.
//!
//! A minimum varies a good deal between identical runs, so a side is the median and the range of
//! its runs, and a difference counts only where a significance test says so.

mod budget;
mod caveats;
mod conclusions;
mod figures;
mod outcome;
mod spread;

use clap::Args;
use serde::Serialize;
use utoipa::ToSchema;

pub use budget::SideBudget;
pub use figures::{FigureUnit, KeyFigure};
pub use outcome::{FigureValue, Outcome};
pub use spread::Spread;

use super::metadata::{poorest, what_is_included};
use super::mmu::{Mmu, MmuQuery, QuantileCurve, default_windows};
use super::verdict::VerdictQuery;
use super::{Answer, AnswerError, AnswerMetadata, Scope, Selection, Source, View};
use crate::model::{Category, Fidelity, Nanos, PerCategory, Warning, clean_name};

/// As many as a plot has colours that can be told apart.
pub const MAX_SIDES: usize = 6;
/// In all sides together. They are all in memory at once.
pub const MAX_RUNS: usize = 60;

#[derive(Clone, Debug, Default, Args)]
pub struct CompareQuery {
    #[command(flatten)]
    pub mmu: MmuQuery,
    #[command(flatten)]
    pub scope: Scope,
    #[command(flatten)]
    pub verdict: VerdictQuery,
    /// What to call the sides, such as Before,After [default: A,B and so on]
    #[arg(long, value_name = "TITLES", value_delimiter = ',')]
    pub titles: Vec<String>,
}

/// One run of a side.
#[derive(Clone)]
pub struct Run {
    pub source: Source,
    /// Takes the place of the query's track.
    pub track: Option<usize>,
}

/// Curves and key figures side by side.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Comparison {
    /// For each side after the first, a sentence on how it differs from the first.
    pub conclusions: Vec<String>,
    pub include: Vec<Category>,
    pub view: View,
    pub window_ns: Vec<Nanos>,
    pub sides: Vec<Side>,
    pub figures: Vec<KeyFigure>,
    /// What makes the comparison less than fair: too few runs, or different fidelity or lengths.
    pub caveats: Vec<String>,
}

/// The runs of one configuration.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Side {
    /// `A`, `B` and so on.
    pub letter: char,
    /// What the text calls it: its letter, unless `titles` says otherwise.
    pub title: String,
    pub name: String,
    /// For each window length, the median of the runs' MMU, and their lowest and highest.
    pub mmu: Vec<f64>,
    pub mmu_low: Vec<f64>,
    pub mmu_high: Vec<f64>,
    /// The runs' medians.
    pub quantiles: Vec<QuantileCurve>,
    /// The poorest among its runs.
    pub fidelity: PerCategory<Fidelity>,
    /// With `budget` or `work`.
    pub budget: Option<SideBudget>,
    pub runs: Vec<AnswerMetadata>,
}

impl Comparison {
    /// Refuses sides of these sizes if they are too few or too many, before any run is loaded.
    pub fn admit(sizes: &[usize]) -> Result<(), AnswerError> {
        let (sides, runs) = (sizes.len(), sizes.iter().sum::<usize>());
        let fault = match sides {
            ..2 => "a comparison needs at least two sides".to_owned(),
            _ if sizes.contains(&0) => "each side needs at least one run".to_owned(),
            _ if sides > MAX_SIDES => format!("there are {sides} sides; the limit is {MAX_SIDES}"),
            _ if runs > MAX_RUNS => format!("there are {runs} runs; the limit is {MAX_RUNS}"),
            _ => return Ok(()),
        };
        Err(AnswerError::BadQuery(fault))
    }

    pub fn compute(sides: &[Vec<Run>], query: &CompareQuery) -> Result<Self, AnswerError> {
        Self::admit(&sides.iter().map(Vec::len).collect::<Vec<_>>())?;
        let selections = try_map(sides, |runs| try_map(runs, |run| run.select(query.scope)))?;
        let lengths = selections.iter().flatten().map(|selection| selection.range.length());
        let shortest = lengths.min().unwrap_or_default();
        let mut curves = query.mmu.clone();
        if curves.windows.is_empty() {
            curves.windows = default_windows(shortest);
        }
        let lettered: Vec<_> = ('A'..).zip(&selections).collect();
        let sides = try_map(&lettered, |&(letter, runs)| Side::of(letter, runs, &curves, query))?;
        let figures = figures::of(&selections, &sides, &query.mmu, shortest)?;
        let include: Vec<Category> = curves.flags.include().iter().collect();
        Ok(Self {
            conclusions: conclusions::of(&figures, &sides),
            caveats: caveats::of(&selections, &sides, &figures, &include),
            include,
            view: curves.flags.view,
            window_ns: curves.windows,
            sides,
            figures,
        })
    }

    /// Results for shorter windows are approximate in at least one run.
    pub fn approximate_below(&self) -> Option<Nanos> {
        self.sides
            .iter()
            .flat_map(|side| &side.runs)
            .filter_map(|run| run.approximate_below_ns)
            .max()
    }

    /// What is included, the caveats, and each side's own notes.
    pub fn notes(&self) -> Vec<String> {
        let fidelity = |category| poorest(self.sides.iter().map(|side| side.fidelity[category]));
        let mut notes = vec![what_is_included(&self.include, self.view, fidelity)];
        notes.extend(self.approximate_below().map(|below| {
            format!("Some timestamps are coarse, so results under {below} are approximate.")
        }));
        notes.extend(self.caveats.iter().cloned());
        for side in &self.sides {
            for note in side.runs.iter().flat_map(AnswerMetadata::notes) {
                let note = format!("{}: {note}", side.title);
                if !notes.contains(&note) {
                    notes.push(note);
                }
            }
        }
        notes
    }
}

impl CompareQuery {
    fn title(&self, letter: char) -> String {
        let given =
            ('A'..).zip(&self.titles).find(|(own, title)| *own == letter && !title.is_empty());
        given.map_or(letter.to_string(), |(_, title)| clean_name(title))
    }
}

impl Run {
    fn select(&self, scope: Scope) -> Result<Selection<'_>, AnswerError> {
        let named = |error| match error {
            AnswerError::BadQuery(why) => {
                AnswerError::BadQuery(format!("{}: {why}", self.source.name))
            }
            AnswerError::CannotTell(why) => {
                AnswerError::CannotTell(format!("{}: {why}", self.source.name))
            }
        };
        let scope = Scope { track: self.track.or(scope.track), ..scope };
        let selection = self.source.select(scope).map_err(named)?;
        selection.require_placed_pauses().map_err(named)?;
        Ok(selection)
    }
}

impl Side {
    /// There is at least one run.
    fn of(
        letter: char,
        runs: &[Selection<'_>],
        query: &MmuQuery,
        asked: &CompareQuery,
    ) -> Result<Self, AnswerError> {
        let curves = try_map(runs, |run| Mmu::compute(run, query))?;
        let across = |values: &dyn Fn(&Mmu) -> &[f64]| -> Vec<Spread> {
            let at = |window| Spread::of(curves.iter().map(|curve| values(curve)[window]));
            (0..query.windows.len()).filter_map(at).collect()
        };
        let quantile = |(index, &quantile): (usize, &f64)| {
            let spreads = across(&|curve| &curve.quantiles[index].utilization);
            QuantileCurve { quantile, utilization: spreads.iter().map(|it| it.median).collect() }
        };
        let fidelity = |category| poorest(curves.iter().map(|it| it.metadata.fidelity[category]));
        let mmu = across(&|curve| &curve.mmu);
        Ok(Self {
            letter,
            title: asked.title(letter),
            budget: SideBudget::of(runs, &asked.verdict)?,
            name: match runs.len() - 1 {
                0 => curves[0].metadata.title(),
                more => format!("{} and {more} more", curves[0].metadata.title()),
            },
            mmu: mmu.iter().map(|spread| spread.median).collect(),
            mmu_low: mmu.iter().map(|spread| spread.low).collect(),
            mmu_high: mmu.iter().map(|spread| spread.high).collect(),
            quantiles: query.quantiles.iter().enumerate().map(quantile).collect(),
            fidelity: PerCategory::from_fn(fidelity),
            runs: curves.iter().map(|curve| curve.metadata.clone()).collect(),
        })
    }

    /// Whether a run's file says that GC work may be missing from it.
    fn hides_work(&self) -> bool {
        self.runs.iter().flat_map(|run| &run.warnings).any(Warning::hides_work)
    }

    /// `A: before.trace`
    pub fn label(&self) -> String {
        format!("{}: {}", self.title, self.name)
    }
}

fn try_map<'a, T, U>(
    items: &'a [T],
    map: impl FnMut(&'a T) -> Result<U, AnswerError>,
) -> Result<Vec<U>, AnswerError> {
    items.iter().map(map).collect()
}
