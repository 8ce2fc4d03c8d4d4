//! The sizes of HotSpot's heap and young generation, and the goal for their pauses.
//!
//! HotSpot takes the last value of a repeated flag, but refuses to start on two that conflict. So
//! `-Xmx` never comes without `-Xms`, and one collector is switched off before another is on.

use bytesize::{GIB, MIB};

use super::{XMN, is_from, size};
use crate::analysis::findings::Problem;
use crate::analysis::what_if::Limits;
use crate::model::{CollectionKind, Collector, Nanos, Size};
use crate::runtimes::case::round_up;
use crate::runtimes::{Case, Treatment};

/// The largest heap whose references take 32 bits. One a little larger holds less.
const COMPRESSED_HEAP: u64 = 31 * GIB;
/// The share of the machine's memory that the heap may take.
const MAX_MEMORY_SHARE: f64 = 0.8;
const LEAST_YOUNG: u64 = 2 * MIB;
const DEFAULT_GOAL: Nanos = Nanos::from_millis(200);
/// Below this, G1 keeps its young generation so small that it spends more time than it saves.
const LEAST_GOAL: Nanos = Nanos::from_millis(10);
const UNKNOWN_LIMIT: &str = "The file does not show the heap's limit: keep yours if it is higher.";

/// How many times the live data the heap should hold. Concurrent collectors also need room for
/// what is allocated during a cycle.
fn live_multiple(collector: Collector) -> u64 {
    if matches!(collector, Collector::Zgc | Collector::Shenandoah) { 4 } else { 3 }
}

pub fn heap_of(size: u64) -> Limits {
    Limits { heap: Some(size), initial: Some(size), ..Limits::default() }
}

/// The stated limit, or failing that the most that was committed.
pub fn present_heap(case: &Case<'_>) -> Option<u64> {
    let samples = case.selection.track.heap.iter();
    case.present().heap.or_else(|| samples.map(|it| it.goal().unwrap_or(it.used)).max())
}

/// Less than `wanted` where the machine, or the size of a reference, calls for that.
fn affordable(case: &Case<'_>, heap: u64, wanted: u64) -> u64 {
    let track = case.selection.track;
    let is_just_over = (COMPRESSED_HEAP..COMPRESSED_HEAP * 3 / 2).contains(&wanted);
    let stays_compressed =
        is_just_over && heap < COMPRESSED_HEAP * 2 / 3 && track.collector != Collector::Zgc;
    let most = track.settings.memory.map(|all| (all as f64 * MAX_MEMORY_SHARE) as u64 / MIB * MIB);
    most.unwrap_or(u64::MAX).min(if stays_compressed { COMPRESSED_HEAP } else { wanted })
}

pub fn larger_heap(case: &Case<'_>) -> Option<Treatment> {
    let multiple = live_multiple(case.selection.track.collector);
    let treatment = heap_up_to(case, case.larger_heap(present_heap(case)?, multiple, heap_of))?;
    Some(with_what_remains(case, with_pause_goal(case, treatment)))
}

/// A heap of the size `wanted`, or as near as the machine allows.
pub fn heap_up_to(case: &Case<'_>, wanted: u64) -> Option<Treatment> {
    let (track, heap, live) = (case.selection.track, present_heap(case)?, Size(case.live()?));
    let (new, memory) = (affordable(case, heap, wanted), track.settings.memory.map(Size));
    let lacking = memory.filter(|_| new < wanted.min(COMPRESSED_HEAP)).map(|memory| {
        format!("It needs {}, more than fits in this machine's {memory}.", Size(wanted))
    });
    let reason = match case.present().heap {
        Some(limit) => format!("The live data is {live}, in a heap of {}.", Size(limit)),
        None => format!("The live data is {live}, in a heap of {}. {UNKNOWN_LIMIT}", Size(heap)),
    };
    if new < heap + heap / 10 {
        let advice = Treatment::advice(reason).and(lacking.unwrap_or_default());
        return Some(advice.and("No setting helps: add memory, or keep less alive."));
    }
    let mut treatment = case.prescribe(&heap_of(new), reason).and(lacking.unwrap_or_default());
    if case.model.is_none() {
        let room = |heap: u64| Size(heap.saturating_sub(live.0));
        treatment =
            treatment.and(format!("The room above it grows from {} to {}.", room(heap), room(new)));
    }
    if track.settings.soft_limit.is_some_and(|soft| soft < heap) {
        treatment = treatment.also_set([format!("-XX:SoftMaxHeapSize={}", size(new / 4 * 3))]);
    }
    Some(treatment)
}

/// The goal for G1's pauses, if a full heap breaks a budget that a goal can keep.
fn pause_goal(case: &Case<'_>) -> Option<Nanos> {
    let track = case.selection.track;
    let goal = Nanos(case.slack?.0 / 2);
    let applies = track.collector == Collector::G1
        && case.present().young.is_none()
        && case.symptoms.iter().any(|it| it.breaks_budget() && it.problem.is_lack_of_room());
    (applies && (LEAST_GOAL..track.settings.pause_goal.unwrap_or(DEFAULT_GOAL)).contains(&goal))
        .then_some(goal)
}

/// In a larger heap G1 would lengthen its young pauses up to the goal.
fn with_pause_goal(case: &Case<'_>, mut treatment: Treatment) -> Treatment {
    let Some(goal) = pause_goal(case).filter(|_| !treatment.settings.is_empty()) else {
        return treatment;
    };
    treatment.expected.iter_mut().for_each(|it| it.longest_pause_ns = None);
    treatment.also_set([goal_flag(goal)]).and("The pause goal aims young pauses below the budget.")
}

fn goal_flag(goal: Nanos) -> String {
    format!("-XX:MaxGCPauseMillis={}", (goal.as_millis_f64() as u64).max(1))
}

/// Says what still misses the budget in a larger heap.
fn with_what_remains(case: &Case<'_>, treatment: Treatment) -> Treatment {
    let is_routine = matches!(case.problem, Problem::FullCollections { .. })
        && !case.selection.words().full_collection_is_failure;
    match (is_routine, treatment.leaves_fallbacks()) {
        _ if treatment.settings.is_empty() => treatment,
        (true, _) => treatment.and(case.beyond_settings(
            "under this collector every long run has full collections, and each takes as long. \
             Keep less alive, or move to G1",
        )),
        (false, true) => {
            treatment.and(case.beyond_settings("allocate less, or give the collector more CPUs"))
        }
        (false, false) => case.with_pauses_checked(treatment),
    }
}

pub fn fewer_collections(case: &Case<'_>) -> Option<Treatment> {
    let is_tight = case.has(|it| it.is_lack_of_room() || *it == Problem::BackToBackCycles);
    let young = if is_tight { None } else { larger_young(case, "fills too often") };
    young.or_else(|| larger_heap(case))
}

/// `fault` is what the present one does, as the end of a sentence.
pub fn larger_young(case: &Case<'_>, fault: &str) -> Option<Treatment> {
    let (heap, live, young) = (present_heap(case)?, case.live()?, case.young_size()?);
    // The old generation keeps its room, unless it has plenty.
    let old = heap.saturating_sub(young).min(live.saturating_mul(3).max(heap / 2));
    let limits = |young: u64| {
        let needed = Some(old.saturating_add(young)).filter(|&needed| needed > heap);
        Limits { young: Some(young), ..needed.map(round_up).map(heap_of).unwrap_or_default() }
    };
    let new = limits(case.larger_young(limits)?);
    let reason = format!("The young generation of {} {fault}.", Size(young));
    if let Some(longest) = case.pause_over_budget(&new) {
        return Some(Treatment::keep_young_size_for_budget(&reason, longest));
    }
    if new.heap.is_some_and(|wanted| affordable(case, heap, wanted) < wanted) {
        return None;
    }
    let is_guessed = new.heap.is_some() && case.present().heap.is_none();
    let treatment = case.prescribe(&new, reason).and(if is_guessed { UNKNOWN_LIMIT } else { "" });
    Some(case.with_pauses_checked(treatment))
}

pub fn shorter_pauses(case: &Case<'_>, kind: Option<CollectionKind>) -> Treatment {
    match (case.selection.track.collector, kind) {
        (Collector::Zgc | Collector::Shenandoah, _) => Treatment::advice(
            "This collector's pauses do little work, so no setting shortens them. Look for CPU \
             throttling or swapping. Before JDK 17, many threads or deep stacks also lengthen them.",
        ),
        (Collector::Cms, Some(CollectionKind::Concurrent)) => Treatment::set(
            ["-XX:+CMSScavengeBeforeRemark", "-XX:+ParallelRefProcEnabled"],
            "The remark then scans an empty young generation, and all workers process references. \
             It takes no more memory.",
        )
        .and(case.beyond_settings("hold fewer weak references and finalizers, or move to G1")),
        (_, Some(CollectionKind::Concurrent)) => move_to_zgc(
            case,
            "No size or goal bounds the pauses of marking.",
            "hold fewer weak references, finalizers and class loaders",
        ),
        _ => pause_goal(case)
            .and_then(|_| larger_heap(case))
            .or_else(|| smaller_young(case))
            .unwrap_or_else(|| {
                let reason = "No size of the young generation makes these pauses short enough.";
                move_to_zgc(
                    case,
                    reason,
                    "hold fewer new objects at a time, and check for CPU throttling",
                )
            }),
    }
}

fn smaller_young(case: &Case<'_>) -> Option<Treatment> {
    let track = case.selection.track;
    let least = track.settings.region_size.map_or(LEAST_YOUNG, |region| region.saturating_mul(4));
    let young = case.smaller_young(least.max(LEAST_YOUNG), |size| XMN.limit.at(size))?;
    let reason = format!(
        "A young pause grows with what survives, and the young generation holds {}.",
        Size(case.young_size()?)
    );
    let mut treatment = case.prescribe(&XMN.limit.at(young), reason);
    if track.collector == Collector::G1 {
        // A range, unlike -Xmn, leaves the pause goal in force. It also overrides an earlier -Xmn.
        let goal = track.settings.pause_goal.into_iter().fold(case.pause_target(), Ord::min);
        treatment.settings = vec![
            goal_flag(goal),
            format!("-XX:NewSize={}", size(young / 2)),
            format!("-XX:MaxNewSize={}", size(young)),
        ];
    }
    Some(case.with_pauses_checked(treatment))
}

/// ZGC is ready for production from JDK 15, and stops no thread to scan its stack from 16.
fn move_to_zgc(case: &Case<'_>, reason: &str, change: &str) -> Treatment {
    let track = case.selection.track;
    let sizes = present_heap(case).zip(case.live()).filter(|_| is_from(track, 16));
    let Some((heap, live)) = sizes else {
        return Treatment::advice(reason)
            .and(case.beyond_settings(change))
            .and("From JDK 17, ZGC pauses for under a millisecond.");
    };
    let present: &[&str] = match track.collector {
        Collector::G1 => &["G1"],
        Collector::Parallel => &["Parallel"],
        Collector::Serial => &["Serial"],
        _ => &["Serial", "Parallel", "G1"],
    };
    let has_two_modes = is_from(track, 21) && !is_from(track, 23);
    // Its references take 64 bits, so the same data is up to half as large again.
    let wanted = round_up(live.saturating_mul(live_multiple(Collector::Zgc) * 3) / 2);
    let larger = Some(affordable(case, heap, wanted)).filter(|&new| new > heap);
    Treatment::set(present.iter().map(|name| format!("-XX:-Use{name}GC")), reason)
        .also_set(["-XX:+UseZGC"])
        .also_set(has_two_modes.then_some("-XX:+ZGenerational"))
        .also_set(
            larger.into_iter().flat_map(|new| crate::runtimes::of(track).spell(&heap_of(new))),
        )
        .and("ZGC pauses for under a millisecond, and does its work on spare CPUs.")
        .expecting(None, Some(larger.map_or(0, |new| new - heap)))
        .and(format!("To keep this collector, {change}."))
}
