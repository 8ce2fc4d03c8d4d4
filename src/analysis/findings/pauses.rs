//! Ordinary pauses that are too long or too many. Those with a symptom of their own are left out.

use super::rule::{RuleInput, Tally, counted};
use super::symptom::Weight;
use super::{Problem, Symptom};
use crate::model::{Count, EvacuationFailure};

const NOTABLE_SHARE: f64 = 0.10;
/// Fewer pauses than this are not frequent, whatever share of a short range they take.
const MANY: usize = 10;

pub fn long_pauses(input: &RuleInput<'_>) -> Option<Symptom> {
    let long = ordinary(input, true)?;
    let longest = input.collection_of(&long.longest);
    let mut evidence = format!(
        "{} of {} took more than {}{}. The longest took {} ({}){}.",
        Count::from(long.count),
        counted(input.ordinary_pauses.len(), "ordinary pause"),
        input.slack(),
        if input.budget.is_some() { ", which is all that a request has to spare" } else { "" },
        long.longest.length(),
        input.track.names[long.longest.label],
        input.at(long.longest.start),
    );
    if longest.is_some_and(|it| it.evacuation_failure == Some(EvacuationFailure::Pinned)) {
        evidence += " Its evacuation failed only because native code had pinned regions, and not \
                     for lack of room.";
    }
    let problem = Problem::LongPauses { kind: longest.map(|collection| collection.kind) };
    Some(Symptom { problem, evidence, window: long.window(), weight: input.weigh(&long) })
}

pub fn frequent_pauses(input: &RuleInput<'_>) -> Option<Symptom> {
    let short = ordinary(input, false).filter(|tally| tally.count >= MANY)?;
    let range = input.selection.range;
    Some(Symptom {
        problem: Problem::FrequentPauses,
        evidence: format!(
            "{}{}, {:.1} a second, took {}.",
            counted(short.count, "pause"),
            if input.budget.is_some() { " that each fit the budget" } else { "" },
            short.count as f64 / range.length().as_secs_f64(),
            input.time_and_share(short.total)
        ),
        window: range,
        weight: Weight::of_share(input.share(short.total)?).at_least(NOTABLE_SHARE)?,
    })
}

fn ordinary(input: &RuleInput<'_>, too_long: bool) -> Option<Tally> {
    let (pauses, slack) = (input.ordinary_pauses.iter(), input.slack());
    let clipped = pauses.map(|pause| input.clipped(pause));
    Tally::of(clipped.filter(|pause| (pause.length() > slack) == too_long))
}
