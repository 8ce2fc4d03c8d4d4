//! What JNI critical sections cost: the GCLocker's stalls, and pinned regions.

use super::{only_track, spans};
use crate::model::Category::Assist;
use crate::model::{AssistKind, EvacuationFailure, Fidelity};
use crate::read::hotspot::{LEGACY, UNIFIED};

#[test]
fn the_gclocker_stalls_each_thread_until_the_critical_section_ends() {
    for (format, log) in [
        (
            &LEGACY,
            r#"0.510: Setting _needs_gc. Thread "VM Thread" 1 locked.
0.521: Allocation failed. Thread "request-1" is stalled by JNI critical section, 1 locked.
1.274: Thread "main" is performing GC after exiting critical section, 0 locked
1.274: [GC pause (GCLocker Initiated GC) (young), 0.0041621 secs]"#,
        ),
        (
            &UNIFIED,
            r#"[0.510s][debug][gc,jni] Setting _needs_gc. Thread "VM Thread" 1 locked.
[0.521s][debug][gc,jni] Allocation failed. Thread stalled by JNI critical section. Thread "request-1" 1 locked.
[1.274s][debug][gc,jni] Performing GC after exiting critical section. Thread "main" 0 locked.
[1.279s][info ][gc    ] GC(0) Pause Young (Normal) (GCLocker Initiated GC) 67M->35M(256M) 4.162ms"#,
        ),
        (
            &UNIFIED,
            r#"[0.006s][info ][gc    ] Using Parallel
[1.274s][debug][gc,jni] Thread blocked to start GC. Resumed after 753ms. Thread "request-1".
[1.291s][info ][gc    ] GC(0) Pause Young (Allocation Failure) 41M->49M(252M) 16.582ms
[1.292s][debug][gc,jni] Thread blocked to start GC. Resumed after 0ms. Thread "request-0"."#,
        ),
    ] {
        let track = only_track(format, log);
        assert_eq!(spans(&track, Assist), [("GCLocker Stall", 521_000, 1_274_000)], "{log}");
        let stall = track.spans_of(Assist).next().unwrap();
        assert_eq!(stall.assist, Some(AssistKind::CriticalSectionStall));
        assert_eq!(track.lanes[stall.lane.unwrap()], "request-1");
        assert_eq!(track.coverage.assist.fidelity, Fidelity::Measured);
    }
}

#[test]
fn the_gclockers_cause_alone_means_stalls_that_were_not_recorded() {
    let log = "[1.279s] GC(0) Pause Young (Normal) (GCLocker Initiated GC) 67M->35M(256M) 4.162ms";
    let coverage = only_track(&UNIFIED, log).coverage.assist;
    assert_eq!(coverage.fidelity, Fidelity::Absent);
    assert!(coverage.advice.unwrap().contains("gc+jni=debug"));
}

#[test]
fn pinned_regions_are_no_lack_of_room() {
    for (why, expected) in [
        ("Pinned", EvacuationFailure::Pinned),
        ("Allocation", EvacuationFailure::OutOfSpace),
        ("Allocation / Pinned", EvacuationFailure::OutOfSpace),
    ] {
        let title =
            format!("Pause Young (Normal) (G1 Evacuation Pause) (Evacuation Failure: {why})");
        let track = only_track(&UNIFIED, &format!("[1.1s] GC(0) {title} 65M->5M(256M) 9.971ms"));
        assert_eq!(track.collections[0].evacuation_failure, Some(expected));
    }
}
