//! Collections, their phases and the heap.

use std::fmt::Write;

use super::*;
use crate::model::{HeapChange, Trigger, Workers};

const TWO_CYCLES: &str = r#"1 HeapAlloc 4000000
    10 GCBegin 1 [runtime.mallocgc main.f]
    11 STWBegin "GC sweep termination" 0
    15 STWEnd
    20 GCMarkAssistBegin 0
    30 HeapAlloc 4100000
    40 STWBegin "GC mark termination" 0
    41 HeapAlloc 1000000
    42 GCEnd 2
    43 HeapGoal 2000000
    46 STWEnd
    47 GCMarkAssistEnd
    50 GCSweepBegin 0
    53 GCSweepEnd 0 0
    55 HeapAlloc 1700000
    60 GCBegin 3 [runtime.GC main.main]
    61 STWBegin "GC sweep termination" 0
    62 STWEnd
    70 STWBegin "GC mark termination" 0
    71 HeapAlloc 900000
    72 GCEnd 4
    73 STWEnd
    thread 2
    15 ProcStart 1 1
    16 GoStart 7 1
    16 GoLabel "GC (dedicated)"
    26 GoBlock "system goroutine wait" 0
    27 GoStart 2 1
    28 GCMarkAssistBegin 0
    32 GCMarkAssistEnd"#;

#[test]
fn a_collection_has_its_pauses_its_cause_and_its_heap() {
    let track = track_after_opening(TWO_CYCLES);
    let [first, second] = &track.collections[..] else { panic!("{:?}", track.collections) };
    assert_eq!((ticks(first.start), ticks(first.end)), (10, 46));
    assert_eq!((first.trigger, second.trigger), (Trigger::Ordinary, Trigger::Explicit));
    assert_eq!(first.heap, Some(HeapChange { before: 4_100_000, after: 1_000_000 }));
    assert_eq!((first.allocated.get(), second.allocated.get()), (None, Some(700_000)));
    assert_eq!(second.live.get(), Some(900_000));
    for span in &track.spans {
        assert_eq!(span.collection.unwrap().index(), usize::from(ticks(span.start) >= 60));
    }
}

#[test]
fn phases_sum_the_work_outside_pauses() {
    let track = track_after_opening(TWO_CYCLES);
    let phases = &track.phases;
    let of_first = phases.timings.iter().filter(|timing| timing.collection == Some(0.into()));
    let timings = of_first.map(|timing| {
        let node = phases.nodes()[timing.phase.index()];
        (node.depth, track.names[node.name].as_str(), ticks(timing.duration))
    });
    let expected = [
        (0, "Sweep termination", 4),
        (0, "Mark termination", 6),
        (0, "Concurrent mark", 25),
        (1, "Dedicated workers", 10),
        (1, "Mark assists", (27 - 6) + 4),
        (0, "Sweeping while allocating", 3),
    ];
    assert_eq!(timings.collect::<Vec<_>>(), expected);
    let [shortest, longest, busy] = [4, 21, 25].map(Nanos::from_micros);
    assert!(phases.workers.contains(&(2, Workers::Together { busy: Nanos::from_micros(35) })));
    assert!(phases.workers.contains(&(4, Workers::Each { count: 2, busy, shortest, longest })));
}

#[test]
fn marking_that_the_trace_holds_only_part_of_is_not_timed() {
    let script = r#"1 GCActive 1
        10 STWBegin "GC mark termination" 0
        11 GCEnd 2
        12 STWEnd
        20 GCBegin 3 0
        21 STWBegin "GC sweep termination" 0
        22 STWEnd
        30 ProcStop"#;
    let trace = read(&encode(26, &format!("{OPENING}{script}"))).unwrap();
    assert!(trace.warnings[0].message.contains("begins inside a cycle"));
    let track = &trace.tracks[0];
    let cycles: Vec<_> =
        track.collections.iter().map(|it| (ticks(it.start), ticks(it.end))).collect();
    assert_eq!(cycles, [(0, 12), (20, 30)]);
    assert_eq!(
        track.phases.timings.iter().map(|it| ticks(it.duration)).collect::<Vec<_>>(),
        [2, 1]
    );
}

#[test]
fn thinning_keeps_the_peak_the_trough_and_the_goal() {
    let mut script = "0 HeapGoal 20000000\n".to_owned();
    for tick in 1..=1000 {
        writeln!(script, "{tick} HeapAlloc {}", 10_000_000 + tick * 8192).unwrap();
    }
    script += "1001 HeapAlloc 18000000\n1002 GCEnd 2\n1003 HeapGoal 0\n1004 HeapAlloc 18008192";
    let track = track_after_opening(&script);
    let samples: Vec<_> = track.heap.iter().map(|it| (ticks(it.at), it.used, it.goal())).collect();
    assert!((15..30).contains(&samples.len()), "{samples:?}");
    let last = [
        (1000, 18_192_000, Some(20_000_000)),
        (1001, 18_000_000, Some(20_000_000)),
        (1003, 18_000_000, None),
        (1004, 18_008_192, None),
    ];
    assert!(samples.ends_with(&last), "{samples:?}");
}
