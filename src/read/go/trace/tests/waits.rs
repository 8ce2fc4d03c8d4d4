//! Time that goroutines lose to the collector while they are on no processor.

use super::*;

fn waits(track: &Track) -> Vec<String> {
    let waits = track.waits.iter().map(|wait| {
        let (start, end, label) = (ticks(wait.start), ticks(wait.end), &track.names[wait.label]);
        format!("{start}..{end} {label} {:?}", functions(track, wait.stack))
    });
    waits.collect()
}

#[test]
fn an_assist_that_leaves_its_processor_is_a_wait_from_its_start_to_its_end() {
    let track = track_after_opening(
        r#"1 GCMarkAssistBegin [main.quick]
           5 GCMarkAssistEnd
           10 GCMarkAssistBegin [runtime.mallocgc main.handle]
           12 GoBlock "GC mark assist wait for work" 0
           20 GoStart 1 1
           21 GoStop "preempted" 0
           40 GoStart 1 2
           41 GCMarkAssistEnd
           50 GCMarkAssistBegin [main.unfinished]
           51 GoStop "preempted" 0
           60 HeapAlloc 1"#,
    );
    let expected = [
        r#"10..41 GC mark assist wait for work ["main.handle"]"#,
        r#"50..60 GC mark assist preempted ["main.unfinished"]"#,
    ];
    assert_eq!(waits(&track), expected);
    assert_eq!(spans(&track).len(), 5, "only the runs are in the curve");
}

#[test]
fn an_old_trace_parks_with_an_event_of_its_own() {
    let track = track_of(
        19,
        "processor 0
         0 Gomaxprocs 1 0
         1 GoStart 1 1
         10 GCMarkAssistStart [main.handle]
         12 GoBlockGC 0
         30 GoStart 1 2
         31 GCMarkAssistDone",
    );
    assert_eq!(waits(&track), [r#"10..31 GC mark assist wait for work ["main.handle"]"#]);
}

#[test]
fn the_runtimes_own_goroutines_are_never_blamed() {
    let track = track_after_opening(
        r#"10 GCMarkAssistBegin [runtime.mallocgc runtime.traceAdvance runtime/trace.Start.func1]
           12 GoBlock "GC mark assist wait for work" 0
           20 GoStart 1 1
           21 GCMarkAssistEnd"#,
    );
    assert_eq!((waits(&track), track.spans[0].stack), (vec![], None));
}

#[test]
fn a_weak_pointer_is_read_when_marking_has_ended() {
    let track = track_after_opening(
        r#"5 GCBegin 1 0
           10 GoBlock "GC weak to strong wait" [runtime.gopark main.lookup]
           25 GCEnd 2
           30 HeapAlloc 1"#,
    );
    assert_eq!(waits(&track), [r#"10..25 GC weak to strong wait ["main.lookup"]"#]);
}
