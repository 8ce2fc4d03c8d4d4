//! Regressions: a median lower than the baselines' by more than the tolerance, with ranges that do
//! not overlap.
//!
//! Nothing says which track of one run matches which of another, so a run counts as its worst.

use super::limits::remark_on;
use super::{CheckQuery, ROUNDING, Requirement, Status, Test};
use crate::analysis::compare::Spread;
use crate::analysis::{AnswerError, Selection};
use crate::model::{Category, Fidelity, Nanos};

const DEFAULT_WINDOWS: [Nanos; 3] =
    [Nanos::from_millis(10), Nanos::from_millis(100), Nanos::from_secs(1)];

/// The tracks of each of some runs.
type Runs<'a> = [Vec<Selection<'a>>];

pub fn compare(
    runs: &Runs<'_>,
    baselines: &Runs<'_>,
    query: &CheckQuery,
) -> Result<Vec<Requirement>, AnswerError> {
    let tracks = || runs.iter().chain(baselines).flatten();
    let about =
        |selection: &Selection<'_>, why| format!("{}: {why}", query.metadata(selection).subject);
    let blind_spot = tracks().find_map(|it| Some(about(it, query.blind_spot_of_windows(it)?)));
    let (flatters_runs, flatters_baselines) =
        (unlike(runs, baselines, query), unlike(baselines, runs, query));
    let at = |window_ns| {
        let (baseline, candidate) =
            (spread(baselines, window_ns, query), spread(runs, window_ns, query));
        let regressed = baseline.zip(candidate).map(|(old, new)| {
            old.median - new.median > query.tolerance + ROUNDING && !old.overlaps(new)
        });
        // What one side hides can fake a regression or mask one.
        let (status, doubt) = match regressed {
            Some(true) => (Status::Fail, blind_spot.clone().or(flatters_baselines.clone())),
            Some(false) => (Status::Pass, blind_spot.clone().or(flatters_runs.clone())),
            None => (
                Status::Undecided,
                blind_spot.clone().or_else(|| {
                    tracks().find_map(|it| {
                        Some(about(it, query.utilization(it, window_ns).err()?.to_string()))
                    })
                }),
            ),
        };
        Requirement {
            status: if doubt.is_some() { Status::Undecided } else { status },
            subject: name(runs),
            track: query.scope.track,
            test: Test::Baseline { window_ns, tolerance: query.tolerance, baseline, candidate },
            remark: doubt
                .or_else(|| tracks().find_map(|it| Some(about(it, remark_on(it, window_ns)?)))),
        }
    };
    Ok(windows(runs, baselines, query)?.into_iter().map(at).collect())
}

pub fn caveat(runs: &Runs<'_>, baselines: &Runs<'_>) -> Option<String> {
    let single = "A single run is its own range, so noise can pass for a regression. Give three \
                  runs and three baselines, or more.";
    (runs.len() == 1 || baselines.len() == 1).then(|| single.to_owned())
}

fn windows(
    runs: &Runs<'_>,
    baselines: &Runs<'_>,
    query: &CheckQuery,
) -> Result<Vec<Nanos>, AnswerError> {
    if !query.windows.is_empty() {
        return Ok(query.windows.clone());
    }
    let length = |run: &Vec<Selection<'_>>| run.iter().map(|track| track.range.length()).max();
    let shortest = runs.iter().chain(baselines).filter_map(length).min().unwrap_or_default();
    let fitting: Vec<Nanos> = DEFAULT_WINDOWS.into_iter().filter(|&it| it <= shortest).collect();
    if fitting.is_empty() {
        return Err(AnswerError::CannotTell(format!(
            "the shortest run lasts {shortest}, which no default window fits; give --windows"
        )));
    }
    Ok(fitting)
}

/// `None` if any track has no curve.
fn spread(runs: &Runs<'_>, window: Nanos, query: &CheckQuery) -> Option<Spread> {
    let lowest = |run: &Vec<Selection<'_>>| {
        run.iter().try_fold(1.0_f64, |low, it| Some(low.min(query.utilization(it, window).ok()?)))
    };
    Spread::of(runs.iter().map(lowest).collect::<Option<Vec<f64>>>()?)
}

/// Says so if a run on one side lacks an included category that the other side records.
fn unlike(side: &Runs<'_>, other: &Runs<'_>, query: &CheckQuery) -> Option<String> {
    let fidelity =
        |track: &Selection<'_>, category: Category| track.coverage(category, query.view).fidelity;
    query.flags().include().iter().find_map(|category| {
        let lacking = side.iter().find(|run| run.iter().all(|it| fidelity(it, category) == Fidelity::Absent))?;
        let is_recorded = |it: &&Selection<'_>| matches!(fidelity(it, category), Fidelity::Measured | Fidelity::Estimated);
        Some(format!(
            "{} lacks {category}, which {} records. Record them alike, or leave it out with --include.",
            lacking.first()?.source.name,
            other.iter().flatten().find(is_recorded)?.source.name,
        ))
    })
}

fn name(runs: &Runs<'_>) -> String {
    match runs {
        [only] => only.first().map(|track| track.source.name.clone()).unwrap_or_default(),
        _ => format!("{} runs", runs.len()),
    }
}
