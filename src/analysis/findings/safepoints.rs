//! Time that the world stands still outside the GC's own pauses.

use super::rule::{Draft, RuleInput, Weight, counted, harm};
use crate::analysis::TimeRange;
use crate::model::{Nanos, Runtime, Safepoint};

/// Threads stop within this on any healthy machine.
const PROMPT: Nanos = Nanos::from_millis(1);
const NOTABLE_SHARE: f64 = 0.02;
const TIMELINE_WITH_STOPS: &str = "section=timeline&include=stw,background,assist,safepoint";

pub fn slow_to_stop(input: &RuleInput<'_>) -> Option<Draft> {
    let waits = stops(input).filter_map(|stop| Some((stop, stop.reaching?)));
    let slow: Vec<_> = waits.filter(|&(_, wait)| wait > PROMPT).collect();
    let &(slowest, longest) = slow.iter().max_by_key(|&&(_, wait)| wait)?;
    let (total, weight) = weigh(input, slow.iter().map(|&(_, wait)| wait))?;
    Some(Draft {
        code: "slow-safepoints",
        title: "Threads are slow to reach a safepoint".to_owned(),
        evidence: format!(
            "For {}, the threads that had stopped waited over {PROMPT} for the rest: {} in all, \
             which no pause time shows. The longest wait was {longest}.",
            counted(slow.len(), "safepoint"),
            input.time_and_share(total),
        ),
        advice: "Look for CPU throttling, swapping or more busy threads than CPUs. Otherwise a \
                 thread is in a long loop or array copy: -XX:+SafepointTimeout with \
                 -XX:SafepointTimeoutDelay (in ms) names it."
            .to_owned(),
        window: TimeRange { from: slowest.start, to: slowest.end },
        opens: TIMELINE_WITH_STOPS,
        weight,
    })
}

pub fn other_stops(input: &RuleInput<'_>) -> Option<Draft> {
    let length = |stop: &Safepoint| stop.end - stop.start;
    let label = |stop: &Safepoint| &*input.track.names[stop.label];
    // The first stop of a Go trace starts the recording, and that of a rotated log may hold a
    // pause that went into the file before.
    let is_other = |stop: &&Safepoint| !stop.for_gc && input.track.safepoints.first() != Some(stop);
    let others: Vec<&Safepoint> = stops(input).filter(is_other).collect();
    let longest = *others.iter().max_by_key(|stop| length(stop))?;
    let (total, weight) = weigh(input, others.iter().map(|stop| length(stop)))?;
    let advice = match input.track.collector.runtime() {
        Runtime::Go => {
            "No GC setting helps. Call it less often; runtime/metrics gives the figures of \
             runtime.ReadMemStats without a stop."
        }
        Runtime::Jvm | Runtime::V8 | Runtime::Ark => {
            "No GC setting helps. Find what asks for the operation, often a profiler or a \
             monitoring agent, and have it ask less often."
        }
    };
    Some(Draft {
        code: "other-stops",
        title: "Something other than the GC stops the world".to_owned(),
        evidence: format!(
            "{} took {}. The longest took {} ({}).",
            counted(others.len(), "stop"),
            input.time_and_share(total),
            length(longest),
            label(longest),
        ),
        advice: advice.to_owned(),
        window: TimeRange { from: longest.start, to: longest.end },
        opens: TIMELINE_WITH_STOPS,
        weight,
    })
}

fn stops<'a>(input: &RuleInput<'a>) -> impl Iterator<Item = &'a Safepoint> {
    input.selection.within(&input.track.safepoints, |stop| stop.start).iter()
}

/// The total of some delays and their weight, if they are worth a finding.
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
