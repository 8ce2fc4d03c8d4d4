//! Time that the world stands still outside the GC's own pauses.

use super::rule::{RuleInput, counted};
use super::symptom::{Weight, harm};
use super::{Problem, Symptom};
use crate::analysis::TimeRange;
use crate::model::{Category, Nanos, Safepoint};

/// Threads stop within this on any healthy machine.
const PROMPT: Nanos = Nanos::from_millis(1);
const NOTABLE_SHARE: f64 = 0.02;

pub fn slow_to_stop(input: &RuleInput<'_>) -> Option<Symptom> {
    let waits = stops(input).filter_map(|stop| Some((stop, stop.reaching?)));
    let slow: Vec<_> = waits.filter(|&(_, wait)| wait > PROMPT).collect();
    let &(slowest, longest) = slow.iter().max_by_key(|&&(_, wait)| wait)?;
    let (total, weight) = weigh(input, slow.iter().map(|&(_, wait)| wait))?;
    let is_in_pauses = input.selection.words().pauses_include_stopping;
    Some(Symptom {
        problem: Problem::SlowSafepoints,
        evidence: format!(
            "For {}, the threads that had stopped waited over {PROMPT} for the rest: {} in \
             all{}. The longest wait was {longest}{}.",
            counted(slow.len(), "safepoint"),
            input.time_and_share(total),
            if is_in_pauses { "" } else { ", which no pause time shows" },
            input.at(slowest.start),
        ),
        window: TimeRange { from: slowest.start, to: slowest.end },
        weight,
    })
}

pub fn other_stops(input: &RuleInput<'_>) -> Option<Symptom> {
    let length = |stop: &Safepoint| stop.end - stop.start;
    // A track's first stop may be the one that starts the recording, or in a rotated log hold a
    // pause that went into the file before.
    let is_other = |stop: &&Safepoint| !stop.for_gc && input.track.safepoints.first() != Some(stop);
    let others: Vec<&Safepoint> = stops(input).filter(is_other).collect();
    let longest = *others.iter().max_by_key(|stop| length(stop))?;
    let (total, weight) = weigh(input, others.iter().map(|stop| length(stop)))?;
    let has_pauses = input.track.spans_of(Category::Stw).next().is_some();
    Some(Symptom {
        problem: if has_pauses { Problem::OtherStops } else { Problem::UnexplainedStops },
        evidence: format!(
            "{} took {}. The longest took {} ({}){}.",
            counted(others.len(), "stop"),
            input.time_and_share(total),
            length(longest),
            input.track.names[longest.label],
            input.at(longest.start),
        ),
        window: TimeRange { from: longest.start, to: longest.end },
        weight,
    })
}

fn stops<'a>(input: &RuleInput<'a>) -> impl Iterator<Item = &'a Safepoint> {
    input.selection.within(&input.track.safepoints, |stop| stop.start).iter()
}

/// The total of some delays and their weight, if they are worth reporting.
fn weigh(
    input: &RuleInput<'_>,
    delays: impl Iterator<Item = Nanos> + Clone,
) -> Option<(Nanos, Weight)> {
    let total = delays.clone().sum();
    let weight = Weight {
        breaks_budget: delays.clone().any(|delay| delay > input.slack()),
        share: input.share(total).unwrap_or(0.0),
        harm: delays.map(harm).sum(),
    };
    Some((total, weight.at_least(NOTABLE_SHARE)?))
}
