//! The gate for CI: absolute limits, and regressions against baselines.
//!
//! A requirement is met, broken or undecided. What a file does show is enough to break one, but
//! meeting one takes a file that would have shown the breach.

mod baselines;
mod limits;

use clap::Args;
use serde::Serialize;

use super::compare::{SideBudget, Spread};
use super::metadata::{poorest, what_is_included};
use super::parameters::{self, quantile_name};
use super::significance::Interval;
use super::verdict::VerdictQuery;
use super::{AnswerError, AnswerMetadata, IncludeFlags, Scope, Selection, Source, View};
use crate::model::{Category, CategorySet, Fidelity, Nanos};

/// A shortfall this small is floating point's doing: 0.9 − 0.8 must not exceed 0.1.
const ROUNDING: f64 = 1e-9;

#[derive(Clone, Debug, Args)]
pub struct CheckQuery {
    /// Require this much utilization in every window of this length, as in 10ms=0.5; repeatable
    #[arg(long, value_name = "TIME=SHARE", value_delimiter = ',', value_parser = limits::floor)]
    pub min_mmu: Vec<(Nanos, f64)>,
    /// Judge by the utilization that this share of the windows reach, not by the minimum
    #[arg(long, value_name = "SHARE", value_parser = parameters::quantile)]
    pub quantile: Option<f64>,
    /// Allow no pause longer than this
    #[arg(long, value_name = "TIME")]
    pub max_pause: Option<Nanos>,
    #[command(flatten)]
    pub verdict: VerdictQuery,
    /// How far the median utilization may fall below the baselines'
    #[arg(long, value_name = "SHARE", default_value = "0.05", value_parser = limits::share)]
    pub tolerance: f64,
    /// Where to compare with the baselines [default: those of 10ms, 100ms and 1s that fit every run]
    #[arg(long, value_name = "TIMES", value_delimiter = ',', value_parser = parameters::length)]
    pub windows: Vec<Nanos>,
    /// The work that counts as lost; a file must record all that is named [default: stw,background,assist]
    #[arg(long, value_name = "CATEGORIES", value_parser = parameters::categories)]
    pub include: Vec<CategorySet>,
    /// The machine as a whole, or each processor or thread by itself
    #[arg(long, default_value = "system")]
    pub view: View,
    #[command(flatten)]
    pub scope: Scope,
}

/// Whether some runs meet their requirements.
#[derive(Clone, Debug, Serialize)]
pub struct Check {
    /// The worst of the requirements'.
    pub status: Status,
    pub include: Vec<Category>,
    pub view: View,
    pub quantile: Option<f64>,
    pub requirements: Vec<Requirement>,
    /// What is included, what the files lack or only estimate, and their warnings.
    pub notes: Vec<String>,
}

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Pass,
    Undecided,
    Fail,
}

/// One limit on one track, or one comparison with the baselines.
#[derive(Clone, Debug, Serialize)]
pub struct Requirement {
    pub status: Status,
    /// The file and track, or the runs together.
    pub subject: String,
    pub track: Option<usize>,
    #[serde(flatten)]
    pub test: Test,
    /// Why it is undecided, or what else to know of it.
    pub remark: Option<String>,
}

/// What was required, and what was found, if anything.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Test {
    MinMmu {
        window_ns: Nanos,
        limit: f64,
        utilization: Option<f64>,
    },
    MaxPause {
        limit_ns: Nanos,
        pause_ns: Option<Nanos>,
    },
    Budget {
        budget_ns: Nanos,
        work_ns: Nanos,
        worst_ns: Option<Nanos>,
        /// Of the measured requests, those over the budget because of the GC.
        slow_by_gc: Option<usize>,
    },
    Baseline {
        window_ns: Nanos,
        tolerance: f64,
        baseline: Option<Spread>,
        candidate: Option<Spread>,
        /// For the mean less the baselines', from three runs a side.
        interval: Option<Interval>,
    },
}

impl Test {
    pub fn window(self) -> Option<Nanos> {
        match self {
            Self::MinMmu { window_ns, .. } | Self::Baseline { window_ns, .. } => Some(window_ns),
            Self::MaxPause { .. } | Self::Budget { .. } => None,
        }
    }
}

impl CheckQuery {
    /// Refuses a check that could not fail, or that has a flag with nothing to act on.
    pub fn admit(&self, has_baselines: bool) -> Result<(), AnswerError> {
        let has_windows = has_baselines || !self.min_mmu.is_empty();
        let fault = if !has_windows && self.max_pause.is_none() && !self.verdict.has_budget() {
            "there is nothing to check; give --budget 50ms, --min-mmu 10ms=0.5, --max-pause 5ms or \
             --baseline FILE"
        } else if self.verdict.rate.is_some() && !self.verdict.has_budget() {
            "--rate applies to --budget"
        } else if has_windows && self.flags().include() == CategorySet::default() {
            "--include is empty, so no window could fail"
        } else if !has_windows && self.quantile.is_some() {
            "--quantile applies to --min-mmu and --baseline, not to --max-pause or --budget"
        } else if !has_baselines && !self.windows.is_empty() {
            "--windows applies to --baseline; --min-mmu names its own, as in 10ms=0.5"
        } else {
            return self.verdict.budget().map(drop);
        };
        Err(AnswerError::BadQuery(fault.to_owned()))
    }

    fn named(&self) -> impl Iterator<Item = Category> {
        self.include.iter().flat_map(|set| set.iter())
    }

    fn flags(&self) -> IncludeFlags {
        match self.include.as_slice() {
            [] => IncludeFlags::new(IncludeFlags::default().include().iter(), self.view),
            _ => IncludeFlags::new(self.named(), self.view),
        }
    }

    /// The track asked for, or else every one that lasts into the range.
    fn tracks<'a>(&self, source: &'a Source) -> Result<Vec<Selection<'a>>, AnswerError> {
        let named = |error| AnswerError::BadQuery(format!("{}: {error}", source.name));
        let selections = source.select_each(self.scope).map_err(named)?;
        // A track that the range cannot be placed on would go unchecked.
        let tracks = source.trace.tracks.iter().enumerate().filter(|_| self.scope.track.is_none());
        for (index, track) in tracks {
            if !self.scope.can_select_from(track) {
                source.select(Scope { track: Some(index), ..self.scope }).map_err(named)?;
            }
        }
        Ok(selections)
    }

    /// The minimum at this window, or the quantile asked for.
    fn utilization(&self, selection: &Selection<'_>, window: Nanos) -> Result<f64, AnswerError> {
        let (function, range) = (selection.utilization(&self.flags())?, selection.range);
        let lowest = function.mmu(range, &[window]);
        let quantiles = function.quantiles(range, &[window], &lowest, self.quantile.as_slice());
        Ok(quantiles.first().unwrap_or(&lowest)[0])
    }

    /// What the track lacks, so that a good result would prove nothing.
    fn missing_data(&self, selection: &Selection<'_>) -> Option<String> {
        let lacking = |category| {
            let coverage = selection.coverage(category, self.view);
            let advice = coverage.advice.unwrap_or_default();
            (coverage.fidelity == Fidelity::Absent)
                .then(|| format!("--include names {category}, which is absent. {advice}"))
        };
        let mut warnings = selection.source.trace.warnings.iter();
        (selection.require_placed_pauses().err().map(|error| error.to_string()))
            .or_else(|| self.named().find_map(lacking))
            .or_else(|| Some(warnings.find(|it| it.hides_work())?.message.clone()))
    }

    /// [`Self::missing_data`] for windows, which also miss the stalls that cannot be weighed.
    fn missing_data_of_windows(&self, selection: &Selection<'_>) -> Option<String> {
        self.missing_data(selection).or_else(|| {
            let is_included = self.flags().include().contains(Category::Assist);
            let time = selection.unweighed(Category::Assist, self.view).filter(|_| is_included)?;
            Some(format!(
                "Its {time} of stalls cannot be weighed without a CPU count: give --cpus."
            ))
        })
    }

    fn metadata(&self, selection: &Selection<'_>) -> AnswerMetadata {
        AnswerMetadata::new(selection, self.flags().include().iter(), self.view)
    }
}

impl Check {
    pub fn compute(
        runs: &[Source],
        baselines: &[Source],
        query: &CheckQuery,
    ) -> Result<Self, AnswerError> {
        query.admit(!baselines.is_empty())?;
        let runs: Vec<_> = runs.iter().map(|it| query.tracks(it)).collect::<Result<_, _>>()?;
        let baselines: Vec<_> =
            baselines.iter().map(|it| query.tracks(it)).collect::<Result<_, _>>()?;
        let mut requirements: Vec<_> =
            runs.iter().flatten().flat_map(|it| limits::of(it, query)).collect();
        for track in runs.iter().flatten().filter(|_| query.verdict.has_budget()) {
            requirements.push(limits::budget(track, query)?);
        }
        let include: Vec<Category> = query.flags().include().iter().collect();
        let fidelity = |category| {
            let tracks = runs.iter().chain(&baselines).flatten();
            poorest(tracks.map(|track| track.coverage(category, query.view).fidelity))
        };
        let has_windows = !baselines.is_empty() || !query.min_mmu.is_empty();
        let mut notes =
            Vec::from_iter(has_windows.then(|| what_is_included(&include, query.view, fidelity)));
        notes.extend(runs.iter().chain(&baselines).filter_map(|it| tracks_left_out(it, query)));
        if !baselines.is_empty() {
            requirements.extend(baselines::compare(&runs, &baselines, query)?);
            notes.extend(baselines::caveat(&runs, &baselines));
            let budget = SideBudget::of(&baselines.concat(), &query.verdict)?;
            notes.extend(budget.map(|budget| budget.sentence("The baseline")));
        }
        notes.extend(notes_on(runs.iter().chain(&baselines).flatten(), &requirements, query));
        Ok(Self {
            status: requirements.iter().map(|it| it.status).max().unwrap_or(Status::Undecided),
            include,
            view: query.view,
            quantile: query.quantile,
            requirements,
            notes,
        })
    }

    /// `MMU`, or `p99 utilization`.
    pub fn measure(&self) -> String {
        self.quantile.map_or("MMU".to_owned(), |it| format!("{} utilization", quantile_name(it)))
    }
}

fn tracks_left_out(checked: &[Selection<'_>], query: &CheckQuery) -> Option<String> {
    let source = checked.first().filter(|_| query.scope.track.is_none())?.source;
    let count = source.trace.tracks.len() - checked.len();
    (count > 0)
        .then(|| format!("{}: Tracks outside --from and --to are left out: {count}.", source.name))
}

/// Each note once, with the files that it is about.
fn notes_on<'a>(
    selections: impl Iterator<Item = &'a Selection<'a>>,
    requirements: &[Requirement],
    query: &CheckQuery,
) -> Vec<String> {
    let shortest = requirements.iter().filter_map(|it| it.test.window()).min();
    let mut notes: Vec<(String, Vec<&str>)> = Vec::new();
    for selection in selections {
        let name = selection.source.name.as_str();
        let metadata = query.metadata(selection);
        let below =
            metadata.approximate_below_ns.filter(|&below| shortest.is_some_and(|it| it < below));
        let coarse = below.map(|below| {
            format!("Its timestamps are coarse, so results under {below} are approximate.")
        });
        for note in coarse.into_iter().chain(metadata.notes()) {
            match notes.iter_mut().find(|known| known.0 == note) {
                Some((_, files)) if files.contains(&name) => {}
                Some((_, files)) => files.push(name),
                None => notes.push((note, vec![name])),
            }
        }
    }
    notes.into_iter().map(|(note, files)| format!("{}: {note}", files.join(", "))).collect()
}
