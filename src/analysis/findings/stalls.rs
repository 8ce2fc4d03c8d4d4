//! Threads that a concurrent collector holds back because it cannot free memory fast enough.

use super::rule::{Draft, RuleInput, Tally, counted};
use crate::analysis::assists::by_payer;
use crate::model::Collector;

/// All threads' waiting, as a share of the time.
const NOTABLE_SHARE: f64 = 0.01;

pub fn allocation_stalls(input: &RuleInput<'_>) -> Option<Draft> {
    let tally = waits_under(input, Collector::Zgc)?;
    let weight = input.weigh(&tally).at_least(NOTABLE_SHARE)?;
    let longest = tally.longest;
    let thread = longest.lane.map(|lane| format!(" of {}", input.track.lanes[lane]));
    Some(Draft {
        code: "allocation-stalls",
        title: "Threads stall, waiting for the GC to free memory".to_owned(),
        evidence: format!(
            "{} held threads for {} in all, which no pause time shows. The longest was {} ({}{}).",
            counted(tally.count, "stall"),
            tally.total,
            longest.length(),
            input.track.names[longest.label],
            thread.unwrap_or_default(),
        ),
        advice: "Give ZGC headroom with a larger -Xmx, or more threads with -XX:ConcGCThreads. \
                 For bursts, start cycles earlier with -XX:SoftMaxHeapSize below -Xmx or a higher \
                 -XX:ZAllocationSpikeTolerance."
            .to_owned(),
        window: tally.window(),
        opens: "section=timeline",
        weight,
    })
}

pub fn pacing(input: &RuleInput<'_>) -> Option<Draft> {
    let tally = waits_under(input, Collector::Shenandoah)?;
    let mut weight = input.weigh(&tally);
    // Pacing is spread over its period, so a request keeps only the rest of its thread.
    let (period, left) = (tally.longest.length(), 1.0 - f64::from(tally.longest.intensity));
    weight.breaks_budget |=
        period > input.budget && input.budget.as_f64() * left < input.work.as_f64();
    let weight = weight.at_least(NOTABLE_SHARE)?;
    let top = by_payer(&input.selection).into_iter().next()?;
    Some(Draft {
        code: "allocation-pacing",
        title: "The pacer slows down threads that allocate".to_owned(),
        evidence: format!(
            "Pacing delayed threads by {} in all, which no pause time shows. {} lost most, {}.",
            tally.total, top.name, top.total_ns
        ),
        advice: "Give Shenandoah headroom with a larger -Xmx, or more threads with \
                 -XX:ConcGCThreads, or allocate less. Turning pacing off only trades these delays \
                 for degenerated pauses."
            .to_owned(),
        window: tally.window(),
        opens: "section=timeline",
        weight,
    })
}

fn waits_under<'a>(input: &RuleInput<'a>, collector: Collector) -> Option<Tally<'a>> {
    (input.track.collector == collector).then(|| Tally::of(input.assists.iter().copied()))?
}
