//! Threads that are held back until the collector has freed memory.

use super::rule::{RuleInput, Tally, counted};
use super::symptom::Weight;
use super::{Problem, Symptom};
use crate::analysis::TimeRange;
use crate::analysis::assists::by_payer;
use crate::model::{AssistKind, Count, Fidelity, Trigger};

/// All threads' waiting, as a share of the time.
const NOTABLE_SHARE: f64 = 0.01;
/// Of all collections, where the file does not time the stalls.
const NOTABLE_SHARE_HELD_OFF: f64 = 0.01;

pub fn allocation_stalls(input: &RuleInput<'_>) -> Option<Symptom> {
    let tally = input.assists_of(&[AssistKind::AllocationStall, AssistKind::RelocationStall])?;
    stalls(input, Problem::AllocationStalls, &tally)
}

pub fn critical_sections(input: &RuleInput<'_>) -> Option<Symptom> {
    match input.assists_of(&[AssistKind::CriticalSectionStall]) {
        Some(tally) => stalls(input, Problem::CriticalSections, &tally),
        None => untimed_critical_sections(input),
    }
}

fn stalls(input: &RuleInput<'_>, problem: Problem, tally: &Tally) -> Option<Symptom> {
    let weight = input.weigh(tally).at_least(NOTABLE_SHARE)?;
    let longest = tally.longest;
    let thread = longest.lane.map(|lane| format!(" of {}", input.track.lanes[lane]));
    let evidence = format!(
        "{} held threads for {} in all, which no pause time shows. The longest was {} ({}{}){}.",
        counted(tally.count, "stall"),
        tally.total,
        longest.length(),
        input.track.names[longest.label],
        thread.unwrap_or_default(),
        input.at(longest.start),
    );
    Some(Symptom { problem, evidence, window: tally.window(), weight })
}

/// The only sign may be the cause of the collection that follows the stall.
fn untimed_critical_sections(input: &RuleInput<'_>) -> Option<Symptom> {
    let (all, coverage) = (input.selection.collections(), &input.track.coverage.assist);
    let mut held_off = all.iter().filter(|it| it.trigger == Trigger::CriticalSection);
    let (count, first) = (held_off.clone().count(), held_off.next()?);
    let is_notable = count as f64 >= NOTABLE_SHARE_HELD_OFF * all.len() as f64;
    (is_notable && coverage.fidelity != Fidelity::Measured).then(|| Symptom {
        problem: Problem::CriticalSections,
        evidence: format!(
            "{} of {} had to wait for native code. Threads that allocated meanwhile \
             stalled, and this file does not say for how long.",
            Count::from(count),
            counted(all.len(), "collection"),
        ),
        window: TimeRange { from: first.start, to: first.end },
        weight: Weight::of_share(NOTABLE_SHARE),
    })
}

pub fn pacing(input: &RuleInput<'_>) -> Option<Symptom> {
    let tally = input.assists_of(&[AssistKind::Pacing])?;
    let mut weight = input.weigh(&tally);
    // Pacing is spread over its period, so a request keeps only the rest of its thread.
    let (period, left) = (tally.longest.length(), 1.0 - f64::from(tally.longest.intensity));
    weight.breaks_budget |= (input.budget)
        .is_some_and(|(budget, work)| period > budget && budget.as_f64() * left < work.as_f64());
    let weight = weight.at_least(NOTABLE_SHARE)?;
    let top = by_payer(&input.selection).into_iter().next()?;
    Some(Symptom {
        problem: Problem::AllocationPacing,
        evidence: format!(
            "Pacing delayed threads by {} in all, which no pause time shows. {} lost most, {}.",
            tally.total, top.name, top.total_ns
        ),
        window: tally.window(),
        weight,
    })
}
