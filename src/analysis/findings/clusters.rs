//! Delays that each fit the budget, but that one request meets together.

use super::rule::RuleInput;
use super::symptom::Weight;
use super::{Problem, Symptom};
use crate::analysis::causes::Losses;
use crate::analysis::verdict::{Evidence, Judgement};
use crate::analysis::{IncludeFlags, Selection, TimeRange};
use crate::model::Category;

const CAUSES_NAMED: usize = 3;

pub fn clustered_delays(input: &RuleInput<'_>, judgement: &Judgement) -> Option<Symptom> {
    let (window, evidence) = in_a_real_request(input, &judgement.evidence)
        .or_else(|| in_the_worst_window(input, judgement))
        .or_else(|| in_one_stop(input, &judgement.evidence))?;
    let weight = Weight { breaks_budget: true, ..Weight::of_share(0.0) };
    Some(Symptom { problem: Problem::ClusteredDelays, evidence, window, weight })
}

fn in_a_real_request(input: &RuleInput<'_>, evidence: &Evidence) -> Option<(TimeRange, String)> {
    let request = evidence.worst_request.as_ref()?;
    let parts = [
        (request.lost.pause_ns, "in pauses"),
        (request.lost.assist_ns, "in assists and stalls"),
        (request.lost.assist_wait_ns, "waiting inside assists"),
        (request.lost.queue_ns, "queued behind requests that the GC had delayed"),
    ];
    let parts = parts.iter().filter(|part| part.0.0 > 0).map(|(time, how)| format!("{time} {how}"));
    let evidence = format!(
        "A request{} took {}{}. It spent {}.",
        if request.name.is_empty() {
            String::new()
        } else {
            format!(" named \"{}\"", request.name)
        },
        request.duration_ns,
        input.at(request.start_ns),
        parts.collect::<Vec<_>>().join(", ")
    );
    Some((TimeRange { from: request.start_ns, to: request.end_ns }, evidence))
}

fn in_the_worst_window(
    input: &RuleInput<'_>,
    judgement: &Judgement,
) -> Option<(TimeRange, String)> {
    let (selection, flags) = (&input.selection, &judgement.evidence.flags);
    let worst = judgement.evidence.modelled_worst.filter(|&it| it > judgement.budget_ns)?;
    let width = worst.min(selection.range.length());
    let window = selection.utilization(flags).ok()?.worst(selection.range, width, 1).pop()?;
    let losses = Losses::of(&Selection { range: window.range, ..*selection }, flags, window.lane);
    Some(described(input, window.range, &losses))
}

/// A pause together with the time to stop the threads for it.
fn in_one_stop(input: &RuleInput<'_>, evidence: &Evidence) -> Option<(TimeRange, String)> {
    let stop = evidence.longest.filter(|delay| delay.length() > input.slack())?;
    let flags = IncludeFlags::new([Category::Stw, Category::Safepoint], evidence.flags.view);
    let losses = Losses::of(&Selection { range: stop, ..input.selection }, &flags, None);
    Some(described(input, stop, &losses))
}

fn described(input: &RuleInput<'_>, window: TimeRange, losses: &Losses) -> (TimeRange, String) {
    let causes = losses.causes.iter().take(CAUSES_NAMED);
    let causes: Vec<_> =
        causes.map(|cause| format!("{} to {}", cause.lost_ns, cause.name)).collect();
    let (length, at) = (window.length(), input.at(window.from));
    (window, format!("The worst {length} lost {}{at}.", causes.join("; ")))
}
