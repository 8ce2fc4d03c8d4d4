//! Delays that each fit the budget, but that one request meets together.

use super::pauses::to_space_out;
use super::rule::{Draft, RuleInput, Weight};
use crate::analysis::causes::Losses;
use crate::analysis::verdict::delays::Delays;
use crate::analysis::{IncludeFlags, Selection, TimeRange};
use crate::model::Category;

const CAUSES_NAMED: usize = 3;

pub fn clustered_delays(input: &RuleInput<'_>, delays: &Delays<'_>) -> Option<Draft> {
    let (window, evidence) = in_a_real_request(input, delays)
        .or_else(|| in_the_worst_window(input, delays))
        .or_else(|| in_one_stop(input, delays))?;
    Some(Draft {
        code: "clustered-delays",
        title: "The GC's delays add up inside one request".to_owned(),
        evidence,
        advice: to_space_out(input.track.collector).to_owned(),
        window,
        opens: "section=timeline",
        weight: Weight { breaks_budget: true, ..Weight::of_share(0.0) },
    })
}

fn in_a_real_request(input: &RuleInput<'_>, delays: &Delays<'_>) -> Option<(TimeRange, String)> {
    let (task, lost) = delays.real.as_ref()?.victims.iter().max_by_key(|(_, lost)| lost.gc_ns)?;
    let parts = [
        (lost.pause_ns, "in pauses"),
        (lost.assist_ns, "running assists"),
        (lost.assist_wait_ns, "waiting inside assists"),
    ];
    let parts = parts.iter().filter(|part| part.0.0 > 0).map(|(time, how)| format!("{time} {how}"));
    let evidence = format!(
        "A request named \"{}\" took {}, and spent {}.",
        input.track.names[task.name],
        task.end - task.start,
        parts.collect::<Vec<_>>().join(", ")
    );
    Some((TimeRange { from: task.start, to: task.end }, evidence))
}

fn in_the_worst_window(input: &RuleInput<'_>, delays: &Delays<'_>) -> Option<(TimeRange, String)> {
    let worst = delays.model.as_ref().ok()?.worst_ns;
    if worst <= input.budget {
        return None;
    }
    let selection = &input.selection;
    let dip = selection.utilization(&delays.flags).ok()?.worst(selection.range, worst, 1).pop()?;
    let losses = Losses::of(&Selection { range: dip.range, ..*selection }, &delays.flags, dip.lane);
    Some((dip.range, evidence(dip.range, &losses)))
}

/// A pause together with the time to stop the threads for it.
fn in_one_stop(input: &RuleInput<'_>, delays: &Delays<'_>) -> Option<(TimeRange, String)> {
    let stop = delays.longest.filter(|delay| delay.length() > input.slack())?;
    let flags = IncludeFlags::new([Category::Stw, Category::Safepoint], delays.flags.view);
    Some((
        stop,
        evidence(stop, &Losses::of(&Selection { range: stop, ..input.selection }, &flags, None)),
    ))
}

fn evidence(window: TimeRange, losses: &Losses) -> String {
    let causes = losses.causes.iter().take(CAUSES_NAMED);
    let causes: Vec<_> =
        causes.map(|cause| format!("{} to {}", cause.lost_ns, cause.name)).collect();
    format!("The worst {} lost {}.", window.length(), causes.join("; "))
}
