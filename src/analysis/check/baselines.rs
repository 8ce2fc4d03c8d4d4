//! Regressions: a median lower than the baselines' by more than the tolerance, and by more than
//! the noise. From three runs a side a significance test says what is noise; below, the ranges do.
//!
//! Nothing says which track of one run matches which of another, so a run counts as its worst.

use super::limits::remark_on;
use super::{CheckQuery, ROUNDING, Requirement, Status, Test};
use crate::analysis::compare::Spread;
use crate::analysis::significance::{Difference, FALSE_ALARMS};
use crate::analysis::{AnswerError, Selection};
use crate::model::{Category, Fidelity, Nanos};

const DEFAULT_WINDOWS: [Nanos; 3] =
    [Nanos::from_millis(10), Nanos::from_millis(100), Nanos::from_secs(1)];

const RUNS_FOR_TEST: usize = 3;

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
    let missing_data = tracks().find_map(|it| Some(about(it, query.missing_data_of_windows(it)?)));
    let (flatters_runs, flatters_baselines) =
        (unlike(runs, baselines, query), unlike(baselines, runs, query));
    let windows = windows(runs, baselines, query)?;
    // Only the interval's upper end can raise an alarm.
    let alpha = 2.0 * FALSE_ALARMS / windows.len() as f64;
    let at = |&window_ns: &Nanos| {
        let [old, new] = [baselines, runs].map(|side| utilizations(side, window_ns, query));
        let losses = |side: &Option<Vec<f64>>| -> Option<Vec<f64>> {
            let side = side.as_ref().filter(|side| side.len() >= RUNS_FOR_TEST)?;
            Some(side.iter().map(|utilization| 1.0 - utilization).collect())
        };
        let test = losses(&old).zip(losses(&new)).and_then(|(old, new)| Difference::of(&old, &new));
        let interval = test.map(|test| test.interval(alpha).negated());
        let [baseline, candidate] = [old, new].map(|side| side.and_then(Spread::of));
        let medians = baseline.zip(candidate);
        let is_lower =
            |(old, new): (Spread, Spread)| old.median - new.median > query.tolerance + ROUNDING;
        let regressed = medians.map(|(old, new)| {
            is_lower((old, new)) && interval.map_or(!old.overlaps(new), |it| it.high < 0.0)
        });
        let too_few = || {
            let test =
                test.filter(|_| regressed == Some(false) && medians.is_some_and(is_lower))?;
            let enough = test
                .runs_needed(alpha)
                .map(|it| format!(" If it is real, {it} runs a side would show it."));
            Some(format!(
                "At {window_ns} the median fell by more than the tolerance, but that could be noise.{}",
                enough.unwrap_or_default()
            ))
        };
        // What one side hides can fake a regression or mask one.
        let (status, doubt) = match regressed {
            Some(true) => (Status::Fail, missing_data.clone().or(flatters_baselines.clone())),
            Some(false) => (Status::Pass, missing_data.clone().or(flatters_runs.clone())),
            None => (
                Status::Undecided,
                missing_data.clone().or_else(|| {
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
            test: Test::Baseline {
                window_ns,
                tolerance: query.tolerance,
                baseline,
                candidate,
                interval,
            },
            remark: doubt
                .or_else(too_few)
                .or_else(|| tracks().find_map(|it| Some(about(it, remark_on(it, window_ns)?)))),
        }
    };
    Ok(windows.iter().map(at).collect())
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

/// Each run's; `None` if any track has no curve.
fn utilizations(runs: &Runs<'_>, window: Nanos, query: &CheckQuery) -> Option<Vec<f64>> {
    let lowest = |run: &Vec<Selection<'_>>| {
        run.iter().try_fold(1.0_f64, |low, it| Some(low.min(query.utilization(it, window).ok()?)))
    };
    runs.iter().map(lowest).collect()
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
