//! Absolute limits, which every track of every run must meet.

use super::{CheckQuery, ROUNDING, Requirement, Status, Test};
use crate::analysis::verdict::{Judgement, Verdict};
use crate::analysis::{AnswerError, Selection, parameters};
use crate::model::{Fidelity, Nanos};

pub fn of(selection: &Selection<'_>, query: &CheckQuery) -> Vec<Requirement> {
    let metadata = query.metadata(selection);
    let (of_windows, of_pauses) =
        (query.missing_data_of_windows(selection), query.missing_data(selection));
    let requirement = |test: Test, is_broken, remark| {
        let missing_data = if test.window().is_some() { &of_windows } else { &of_pauses };
        let (status, remark) = match missing_data {
            _ if is_broken => (Status::Fail, remark),
            Some(why) => (Status::Undecided, Some(why.clone())),
            None => (Status::Pass, remark),
        };
        Requirement {
            status,
            subject: metadata.title(),
            track: Some(selection.index),
            test,
            remark,
        }
    };
    let min_mmu = |&(window_ns, limit): &(Nanos, f64)| {
        let found = query.utilization(selection, window_ns);
        let test = Test::MinMmu { window_ns, limit, utilization: found.clone().ok() };
        match found {
            Ok(found) => {
                requirement(test, found < limit - ROUNDING, remark_on(selection, window_ns))
            }
            Err(why) => Requirement {
                status: Status::Undecided,
                remark: Some(why.to_string()),
                ..requirement(test, false, None)
            },
        }
    };
    let max_pause = |limit_ns| {
        let longest = selection.pause_lengths().max().unwrap_or_default();
        let pause_ns =
            (selection.track.coverage.stw.fidelity != Fidelity::Absent).then_some(longest);
        requirement(Test::MaxPause { limit_ns, pause_ns }, longest > limit_ns, None)
    };
    query.min_mmu.iter().map(min_mmu).chain(query.max_pause.map(max_pause)).collect()
}

/// The verdict as a requirement.
pub fn budget(selection: &Selection<'_>, query: &CheckQuery) -> Result<Requirement, AnswerError> {
    let Judgement { verdict, explanation, budget_ns, work_ns, worst_ns, measured, .. } =
        Judgement::of(selection, &query.verdict)?;
    let slow_by_gc = measured.and_then(|measured| measured.slow_by_gc);
    let status = match verdict {
        Verdict::Gc => Status::Fail,
        Verdict::NotGc => Status::Pass,
        Verdict::CannotTell => Status::Undecided,
    };
    Ok(Requirement {
        status,
        subject: query.metadata(selection).title(),
        track: Some(selection.index),
        test: Test::Budget { budget_ns, work_ns, worst_ns, slow_by_gc },
        remark: (status != Status::Pass).then_some(explanation),
    })
}

/// Says so if the window is longer than the run.
pub fn remark_on(selection: &Selection<'_>, window: Nanos) -> Option<String> {
    let length = selection.range.length();
    (window > length)
        .then(|| format!("It lasts only {length}, so a window of {window} is all of it."))
}

/// Reads `10ms=0.5`.
pub fn floor(text: &str) -> Result<(Nanos, f64), String> {
    let (window, limit) =
        text.split_once('=').ok_or("expected a window and a share, as in 10ms=0.5")?;
    Ok((parameters::length(window)?, share(limit)?))
}

/// Reads a share from 0 to 1.
pub fn share(text: &str) -> Result<f64, String> {
    let share = text.trim().parse().ok().filter(|share| (0.0..=1.0).contains(share));
    share.ok_or_else(|| "expected a share from 0 to 1, such as 0.5 for 50%".to_owned())
}
