//! Who did what work, where and when.

use super::encode::UNIX_SECONDS;
use super::*;
use crate::model::{Affects, Fidelity};

#[test]
fn only_the_collectors_stops_are_pauses() {
    let track = track_after_opening(
        r#"10 STWBegin "read mem stats" 0
           12 STWEnd
           20 STWBegin "GC sweep termination" 0
           thread 1
           25 STWEnd
           30 STWBegin "GC mark termination" 0
           37 ProcStop"#,
    );
    assert_eq!(spans(&track), ["10..12 safepoint all", "20..25 stw all", "30..37 stw all"]);
    assert_eq!(track.names[track.safepoints[0].label], "read mem stats");
}

#[test]
fn a_worker_counts_by_its_label_and_only_until_it_stops() {
    let track = track_after_opening(
        r#"thread 2
           5 ProcStart 1 1
           10 GoStart 7 1
           10 GoLabel "GC (dedicated)"
           20 GoBlock "system goroutine wait" 0
           30 GoStart 7 2
           30 GoLabel "GC (idle)"
           40 GoBlock "system goroutine wait" 0
           50 GoStart 7 3
           50 GoLabel "GC (fractional)"
           60 GoStop "preempted" 0
           70 GoStart 8 1
           70 GoLabel "GC (fractional)"
           71 GoSyscallBegin 1 0
           90 GoSyscallEndBlocked"#,
    );
    assert_eq!(
        spans(&track),
        ["10..20 background P1", "50..60 background P1", "70..71 background P1"]
    );
    assert_eq!([track.spans[0].affects, track.spans[1].affects], [Affects::Machine, Affects::Lane]);
}

#[test]
fn an_assist_follows_its_goroutine_across_threads_and_generations() {
    let track = track_after_opening(
        r#"thread 2
           5 ProcStart 1 1
           30 GoStart 1 1
           40 GoBlock "GC mark assist wait for work" 0
           41 GoStart 2 1
           45 GoStop "preempted" 0
           thread 1
           10 GCMarkAssistBegin [runtime.mallocgc internal/runtime/maps.newarray main.grow main.main]
           20 GoStop "preempted" 0
           generation 2
           thread 1
           50 GoStatus 1 0 1
           50 GCMarkAssistActive 1
           50 GoStart 1 1
           55 GCMarkAssistEnd
           60 GoStop "preempted" 0
           70 GoStart 1 2
           80 GoStop "preempted" 0"#,
    );
    assert_eq!(spans(&track), ["10..20 assist P0", "30..40 assist P1", "50..55 assist P0"]);
    for span in &track.spans {
        assert_eq!(functions(&track, span.stack), ["main.grow", "main.main"]);
    }
}

#[test]
fn work_goes_on_unbroken_into_the_next_generation() {
    for version in [22, 23, 25, 26] {
        let script = r#"10 GCMarkAssistBegin [main.f]
            generation 2
            thread 1
            20 ProcStatus 0 1
            20 GoStatus 1 1 2
            20 GCMarkAssistActive 1
            20 ProcsChange 2 0
            30 GCMarkAssistEnd"#;
        let track = track_of(version, &format!("{OPENING}{script}"));
        assert_eq!(spans(&track), ["10..30 assist P0"]);
        assert_eq!(track.processors.len(), 1);
    }
}

#[test]
fn a_snapshot_starts_in_the_middle_of_things() {
    let track = track_of(
        25,
        r#"generation 40
           thread 1
           100 ProcStatus 0 1
           100 ProcsChange 3 0
           105 GoStatus 9 0 4
           105 GCMarkAssistActive 9
           130 GoStart 9 1
           135 GCMarkAssistEnd
           thread 2
           110 ProcStatus 1 1
           110 GoStatus 8 2 2
           110 GCMarkAssistActive 8
           112 GCMarkAssistEnd
           thread 3
           120 ProcStatus 2 1
           120 GCSweepActive 2
           121 GCSweepEnd 0 0"#,
    );
    assert_eq!(spans(&track), ["0..12 assist P1", "0..21 sweep P2", "30..35 assist P0"]);
    assert_eq!(track.wall_clock_start, Some(Nanos::from_secs(UNIX_SECONDS) + Nanos(100_000)));
}

#[test]
fn a_coroutine_takes_over_its_thread() {
    let track = track_after_opening(
        r#"5 GoSwitch 2 1
           10 GCMarkAssistBegin 0
           20 GoStop "preempted" 0
           30 GoStart 1 1
           35 GoStop "preempted" 0
           40 GoStart 2 2
           45 GCMarkAssistEnd"#,
    );
    assert_eq!(spans(&track), ["10..20 assist P0", "40..45 assist P0"]);
}

#[test]
fn skipped_events_still_move_the_clock_and_other_statuses_move_nothing() {
    let track = track_after_opening(
        r#"1 ProcStatus 1 2
           2 GoStatus 5 9 3
           3 128 1 2 3
           4 UserLog 0 "key" "value" 0
           10 GCSweepBegin 0
           15 GCSweepEnd 8192 0
           99 GoUnblock 5 1 0"#,
    );
    assert_eq!(spans(&track), ["10..15 sweep P0"]);
    assert_eq!(ticks(track.duration), 99);
}

#[test]
fn lane_n_is_processor_n() {
    let track = track_after_opening("10 ProcsChange 256 0\n20 ProcsChange 1 0");
    let counts: Vec<_> = track.processors.iter().map(|it| (ticks(it.at), it.count)).collect();
    assert_eq!(counts, [(0, 2), (10, 256), (20, 1)]);
    assert!(track.lanes.values().iter().cloned().eq((0..256).map(|n| format!("P{n}"))));
}

#[test]
fn old_formats_number_their_stops_differently() {
    let script =
        "processor 0\n0 Gomaxprocs 1 0\n10 STWStart 0\n15 STWDone\n20 STWStart 1\n22 STWDone";
    let (before, after) = (track_of(19, script), track_of(21, script));
    assert_eq!(spans(&before), ["10..15 stw all", "20..22 stw all"]);
    assert_eq!(spans(&after), ["10..15 safepoint all", "20..22 stw all"]);
    assert_eq!(before.names[before.spans[1].label], "GC sweep termination");
    assert_eq!(after.names[after.spans[1].label], "GC mark termination");
    assert_eq!(before.coverage.safepoint.fidelity, Fidelity::Absent);
    assert_eq!(after.coverage.safepoint.fidelity, Fidelity::Measured);
}

#[test]
fn an_old_trace_has_the_same_work() {
    let track = track_of(
        11,
        r#"processor 1
           25 GoStartLocal 1
           30 GoBlockGC 0
           31 GoStartLabel 7 1 "GC (dedicated)"
           39 GoBlock 0
           processor 0
           0 Gomaxprocs 2 0
           1 GoStart 1 1
           2 GCMarkAssistDone
           10 GCMarkAssistStart [runtime.newobject main.f]
           20 GoPreempt 0
           40 GoStart 1 2
           41 GCMarkAssistDone"#,
    );
    assert_eq!(
        spans(&track),
        ["10..20 assist P0", "25..30 assist P1", "31..39 background P1", "40..41 assist P0"]
    );
    assert_eq!(functions(&track, track.spans[1].stack), ["main.f"]);
}

#[test]
fn a_clock_that_runs_backward_costs_a_warning() {
    let script = "processor 0\n0 Gomaxprocs 1 0\n10 GCSweepStart 0\n8 GCSweepDone 0 0\n20 ProcStop";
    let trace = read(&encode(11, script)).unwrap();
    assert_eq!(spans(&trace.tracks[0]), ["10..10 sweep P0"]);
    assert_eq!(trace.warnings[0].code, "events-out-of-order");
}
