//! What a collector falls back on: full collections, degenerated cycles and failed evacuations.
//! Where they are a failure, one is worth knowing of, however short.

use super::requested::is_requested;
use super::rule::{RuleInput, Tally, counted};
use super::{Problem, Symptom};
use crate::model::{Collection, CollectionKind, EvacuationFailure, Span, Track, Trigger};

/// For collectors whose full collections are routine.
const NOTABLE_SHARE: f64 = 0.05;
/// Survivors take no more than was in use, so copying cannot fill a heap that is under half full.
/// This is a little less, for the unused ends of regions.
const ROOM_TO_COPY: f64 = 0.4;

/// Whether the heap itself needed room.
pub fn is_for_room(trigger: Trigger) -> bool {
    matches!(
        trigger,
        Trigger::Ordinary | Trigger::Humongous | Trigger::CriticalSection | Trigger::LastResort
    )
}

/// Those with one trigger, where `Ordinary` stands for every one that [`is_for_room`].
pub fn full_collections(input: &RuleInput<'_>, trigger: Trigger) -> Option<Symptom> {
    let has_trigger = |it: &Collection| match trigger {
        Trigger::Ordinary => is_for_room(it.trigger),
        _ => it.trigger == trigger,
    };
    let is_chosen = |it: &Collection| it.kind == CollectionKind::Full && has_trigger(it);
    let tally = input.tally(input.unusual_pauses(is_chosen))?;
    let is_failure = input.selection.words().full_collection_is_failure;
    input.weigh(&tally).at_least(if is_failure { 0.0 } else { NOTABLE_SHARE })?;
    Some(symptom(input, Problem::FullCollections { trigger }, "full collection", &tally))
}

pub fn degenerated_cycles(input: &RuleInput<'_>) -> Option<Symptom> {
    let is_chosen = |it: &Collection| it.kind == CollectionKind::Degenerated && !is_requested(it);
    let pauses: Vec<&Span> = input.unusual_pauses(is_chosen).collect();
    // The cycle's ordinary pauses, before it degenerated, are not the trouble.
    let cycles = pauses.chunk_by(|a, b| a.collection == b.collection);
    let tally = input.tally(cycles.filter_map(|pauses| pauses.last().copied()))?;
    Some(symptom(input, Problem::DegeneratedCycles, "degenerated cycle", &tally))
}

pub fn failed_evacuations(input: &RuleInput<'_>) -> Option<Symptom> {
    let tally = input.tally(input.unusual_pauses(|it| ran_out_of_room(it, input.track)))?;
    Some(symptom(input, Problem::EvacuationFailures, "failed evacuation", &tally))
}

/// Whether the collection's pauses belong to a symptom here.
pub fn is_fallback(collection: &Collection, track: &Track) -> bool {
    matches!(collection.kind, CollectionKind::Full | CollectionKind::Degenerated)
        || ran_out_of_room(collection, track)
}

/// One that went on to a full collection counts as that.
fn ran_out_of_room(collection: &Collection, track: &Track) -> bool {
    let had_room = || {
        let sizes = collection.heap.zip(track.settings.max_heap);
        sizes.is_some_and(|(heap, limit)| (heap.before as f64) < ROOM_TO_COPY * limit as f64)
    };
    let failed = match collection.evacuation_failure {
        Some(EvacuationFailure::OutOfSpace) => true,
        Some(EvacuationFailure::Unknown) => !had_room(),
        Some(EvacuationFailure::Pinned) | None => false,
    };
    failed && matches!(collection.kind, CollectionKind::Young | CollectionKind::Mixed)
}

fn symptom(input: &RuleInput<'_>, problem: Problem, noun: &str, tally: &Tally) -> Symptom {
    let subject = counted(tally.count, noun) + &input.logged_cause(&tally.longest);
    let evidence = input.paused(&subject, tally);
    Symptom { problem, evidence, window: tally.window(), weight: input.weigh(tally) }
}
