//! Collections set off by objects too large for the young generation.

use super::rule::{RuleInput, counted};
use super::{Problem, Symptom};
use crate::model::{Collection, CollectionKind, Count, Span, Trigger};

const LEAST_COUNT: usize = 3;
/// Of the collections that pause the program.
const NOTABLE_SHARE: f64 = 0.05;
const DOMINANT_SHARE: f64 = 0.25;

pub fn large_allocations(input: &RuleInput<'_>) -> Option<Symptom> {
    // The marking cycle that such a pause starts may repeat its cause.
    let counts = |collection: &Collection| collection.kind != CollectionKind::Concurrent;
    let is_set_off = |it: &Collection| counts(it) && it.trigger == Trigger::Humongous;
    let is_chosen = |pause: &&Span| input.collection_of(pause).is_some_and(is_set_off);
    let tally = input.tally(input.pauses().filter(is_chosen))?;
    let all = input.selection.collections().iter().filter(|it| counts(it)).count().max(tally.count);
    let share = tally.count as f64 / all as f64;
    (tally.count >= LEAST_COUNT && share >= NOTABLE_SHARE).then(|| Symptom {
        problem: Problem::LargeAllocations { dominate: share >= DOMINANT_SHARE },
        evidence: format!(
            "Large objects set off {} of {}, which paused the program for {}.",
            Count::from(tally.count),
            counted(all, "collection"),
            input.time_and_share(tally.total)
        ),
        window: tally.window(),
        weight: input.weigh(&tally),
    })
}
