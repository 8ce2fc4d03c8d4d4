//! Concurrent cycles that follow one another with hardly a break: the collector has no headroom.

use super::fallbacks::is_for_room;
use super::rule::{RuleInput, counted};
use super::symptom::Weight;
use super::{Problem, Symptom};
use crate::analysis::TimeRange;
use crate::model::{Collection, CollectionKind, Nanos};

/// A cycle follows on if the break before it is at most this share of the cycle before.
const LONGEST_BREAK: f64 = 0.25;
const LEAST_CYCLES: usize = 5;
/// Such runs must cover this share of the range, or one of them must last [`LONG_RUN`].
const NOTABLE_SHARE: f64 = 0.25;
const LONG_RUN: Nanos = Nanos::from_secs(10);
/// About what a collector's threads take of the machine while they run, for ranking alone.
const BACKGROUND_COST: f64 = 0.25;

pub fn back_to_back_cycles(input: &RuleInput<'_>) -> Option<Symptom> {
    // Generational collectors run both kinds at once, and a long old cycle is routine for them.
    let has_young = |it: &Collection| it.kind == CollectionKind::ConcurrentYoung;
    let kind = match input.selection.collections().iter().any(has_young) {
        true => CollectionKind::ConcurrentYoung,
        false => CollectionKind::Concurrent,
    };
    let cycles = input.selection.collections().iter().filter(|it| {
        (it.kind == kind || it.kind == CollectionKind::Degenerated) && is_for_room(it.trigger)
    });
    let cycles: Vec<TimeRange> =
        cycles.map(|it| TimeRange { from: it.marking_start(), to: it.end }).collect();
    let follows_on = |before: &TimeRange, after: &TimeRange| {
        (after.from - before.to).as_f64() <= LONGEST_BREAK * before.length().as_f64()
    };
    let runs: Vec<(usize, TimeRange)> = cycles
        .chunk_by(follows_on)
        .filter(|run| run.len() >= LEAST_CYCLES)
        .map(|run| (run.len(), TimeRange { from: run[0].from, to: run[run.len() - 1].to }))
        .collect();
    let &(count, longest) = runs.iter().max_by_key(|(_, run)| run.length())?;
    let total = runs.iter().map(|(_, run)| run.length()).sum();
    let share = input.share(total)?;
    (share >= NOTABLE_SHARE || longest.length() >= LONG_RUN).then(|| Symptom {
        problem: Problem::BackToBackCycles,
        evidence: format!(
            "For {} each cycle began almost as the last one ended. The longest such run was \
             {} in {}{}.",
            input.time_and_share(total),
            counted(count, "cycle"),
            longest.length(),
            input.at(longest.from)
        ),
        window: longest,
        weight: Weight::of_share(share * BACKGROUND_COST),
    })
}
