//! The rules on made-up tracks, and the promise that analysis knows no runtime.

use std::fs;
use std::path::Path;

use super::*;
use crate::analysis::testing::{TestTrack, collect, ms, source, track};
use crate::analysis::verdict::VerdictQuery;
use crate::analysis::{Scope, Source};
use crate::model::{
    AssistKind, CollectionKind, Collector, EvacuationFailure, HeapChange, Safepoint, Span,
};

fn found_in(source: &Source, scope: Scope) -> Vec<Symptom> {
    let selection = source.select(scope).unwrap();
    let query = VerdictQuery { budget: Some(ms(10)), ..VerdictQuery::default() };
    symptoms(&selection, &Judgement::of(&selection, &query).unwrap())
}

/// In ten seconds, at a budget of 10 ms.
fn problems(track: TestTrack) -> Vec<Problem> {
    let found = found_in(&source(track, ms(10_000)), Scope::default());
    found.into_iter().map(|symptom| symptom.problem).collect()
}

#[test]
fn a_full_collection_is_put_down_to_what_set_it_off() {
    let full = |trigger| Problem::FullCollections { trigger };
    for (trigger, problem) in [
        (Trigger::Ordinary, full(Trigger::Ordinary)),
        (Trigger::LastResort, full(Trigger::Ordinary)),
        (Trigger::CodeCache, full(Trigger::CodeCache)),
        (Trigger::Metadata, full(Trigger::Metadata)),
        (Trigger::ExternalMemory, full(Trigger::ExternalMemory)),
        (Trigger::MemoryPressure, full(Trigger::MemoryPressure)),
        (Trigger::Periodic, full(Trigger::Periodic)),
        (Trigger::Explicit, Problem::ExplicitCollections { kind: CollectionKind::Full }),
        (Trigger::Tool, Problem::ToolCollections { trigger: Trigger::Tool }),
        (Trigger::Inspection, Problem::ToolCollections { trigger: Trigger::Inspection }),
    ] {
        let mut track = track(Collector::Parallel);
        collect(&mut track, CollectionKind::Full, ms(5000), ms(50)).trigger = trigger;
        assert_eq!(problems(track), [problem], "{trigger:?}");
    }
}

#[test]
fn only_a_lack_of_room_is_a_failed_evacuation() {
    for (failure, used, is_reported) in [
        (EvacuationFailure::OutOfSpace, 90, true),
        (EvacuationFailure::Pinned, 90, false),
        (EvacuationFailure::Unknown, 90, true),
        (EvacuationFailure::Unknown, 30, false),
    ] {
        let mut track = track(Collector::G1);
        track.settings.max_heap = Some(100);
        let young = collect(&mut track, CollectionKind::Young, ms(5000), ms(2));
        young.evacuation_failure = Some(failure);
        young.heap = Some(HeapChange { before: used, after: 10 });
        let expected = Vec::from_iter(is_reported.then_some(Problem::EvacuationFailures));
        assert_eq!(problems(track), expected, "{failure:?} at {used}%");
    }
}

#[test]
fn each_kind_of_stall_has_its_own_problem() {
    for (kind, problem) in [
        (AssistKind::AllocationStall, Problem::AllocationStalls),
        (AssistKind::RelocationStall, Problem::AllocationStalls),
        (AssistKind::CriticalSectionStall, Problem::CriticalSections),
    ] {
        let mut track = track(Collector::Zgc);
        let (label, lane) = (track.names.intern("stall"), Some(track.lanes.intern("worker")));
        track.spans.push(Span { lane, ..Span::assist(kind, label, ms(5000), ms(5050)) });
        assert_eq!(problems(track), [problem]);
    }
}

#[test]
fn a_cause_comes_before_its_costlier_effect() {
    let mut track = track(Collector::G1);
    for second in 1..=4 {
        let young = collect(&mut track, CollectionKind::Young, ms(1000 * second), ms(1));
        young.trigger = Trigger::Humongous;
    }
    collect(&mut track, CollectionKind::Full, ms(5000), ms(500));
    let full = Problem::FullCollections { trigger: Trigger::Ordinary };
    assert_eq!(problems(track), [Problem::LargeAllocations { dominate: true }, full]);
}

#[test]
fn short_pauses_in_a_row_are_found_with_their_window() {
    let mut track = track(Collector::G1);
    for start in [5000, 5006] {
        collect(&mut track, CollectionKind::Young, ms(start), ms(6));
    }
    let found = found_in(&source(track, ms(10_000)), Scope::default());
    let [Symptom { problem: Problem::ClusteredDelays, window, .. }] = found.as_slice() else {
        unreachable!("{found:?}");
    };
    assert!(window.from <= ms(5000) && window.to >= ms(5012) && window.length() < ms(20));
}

#[test]
fn a_cluster_of_a_tools_pauses_is_the_tools() {
    let mut track = track(Collector::V8);
    for start in [5000, 5006] {
        collect(&mut track, CollectionKind::Full, ms(start), ms(6)).trigger = Trigger::Inspection;
    }
    let found = found_in(&source(track, ms(10_000)), Scope::default());
    let found: Vec<_> = found.iter().map(|it| (it.problem.code(), it.breaks_budget())).collect();
    assert_eq!(found, [("tool-collections", true)]);
}

#[test]
fn a_range_that_starts_inside_a_pause_is_charged_the_rest_of_it() {
    let mut track = track(Collector::G1);
    collect(&mut track, CollectionKind::Full, ms(5000), ms(300));
    let scope = Scope { from: Some(ms(5264).into()), ..Scope::default() };
    let found = found_in(&source(track, ms(10_000)), scope);
    assert!(found[0].evidence.contains("for 36 ms"), "{}", found[0].evidence);
}

#[test]
fn stops_are_only_called_others_where_the_file_shows_the_pauses() {
    for (has_pause, problem) in [(true, Problem::OtherStops), (false, Problem::UnexplainedStops)] {
        let mut track = track(Collector::G1);
        let label = track.names.intern("operation");
        for (start, end) in [(ms(1), ms(2)), (ms(5000), ms(5100))] {
            track.safepoints.push(Safepoint { start, end, reaching: None, label, for_gc: false });
        }
        if has_pause {
            collect(&mut track, CollectionKind::Young, ms(7000), ms(1));
        }
        assert_eq!(problems(track), [problem]);
    }
}

/// The lines under `folder` that name a runtime, a collector or a flag. Tests are left out.
fn runtime_mentions(folder: &Path) -> Vec<String> {
    const WORDS: &str = "Go goroutine goroutines gctrace GOGC GOMEMLIMIT GOMAXPROCS Java JVM \
        Jvm JDK JFR HotSpot G1 ZGC Zgc CMS Cms Shenandoah GCLocker V8 Ark ArkTS ArkTs Panda \
        Dotnet GraalVM Xmx Xms Xmn Xlog XX";
    const TEXTS: [&str; 6] =
        ["Node.js", "Runtime::", "Collector::", ".NET", "--trace-gc", "-space-size"];
    let is_a_mention = |line: &str| {
        let mut words = line.split(|it: char| !it.is_alphanumeric());
        words.any(|word| WORDS.split(' ').any(|it| it == word))
            || TEXTS.iter().any(|text| line.contains(text))
    };
    let mut mentions = Vec::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap();
        if name.contains("test") || name == "brute_force" {
            continue;
        } else if path.is_dir() {
            mentions.extend(runtime_mentions(&path));
            continue;
        }
        let text = fs::read_to_string(&path).unwrap();
        let lines = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
        let lines = lines.filter(|line| is_a_mention(line));
        mentions.extend(lines.map(|line| format!("{}: {}", path.display(), line.trim())));
    }
    mentions
}

#[test]
fn analysis_names_no_runtime_collector_or_flag() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    assert_eq!(runtime_mentions(&source.join("analysis")).join("\n"), "");
    assert!(!runtime_mentions(&source.join("runtimes")).is_empty());
}
