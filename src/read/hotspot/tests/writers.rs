//! Several JVMs, or several outputs of one, in one stream.

use super::{only_track, spans, try_read, warning_codes};
use crate::model::Category::Stw;
use crate::model::{Placement, Trace};
use crate::read::hotspot::UNIFIED;

const PAUSE: &str = "Pause Young (Allocation Failure) 9M->2M(64M) 4.000ms";

fn pause_counts(trace: &Trace) -> Vec<(&str, usize)> {
    trace.tracks.iter().map(|track| (&*track.name, track.spans_of(Stw).count())).collect()
}

#[test]
fn pids_and_host_names_tell_jvms_apart() {
    for (a, b, names) in [
        ("[41]", "[42]", ["Serial, pid 41", "Parallel, pid 42"]),
        ("[41][50]", "[42][50]", ["Serial, pid 41", "Parallel, pid 42"]),
        ("[gc-a][1]", "[app-b][1]", ["Serial, gc-a, pid 1", "Parallel, app-b, pid 1"]),
        ("[app-a]", "[app-b]", ["Serial, app-a", "Parallel, app-b"]),
    ] {
        let log = format!(
            "[0.004s]{a}[info][gc] Using Serial\n[0.004s]{b}[info][gc] Using Parallel\n\
             [0.200s]{a}[info][gc] GC(0) {PAUSE}\n[0.200s]{b}[info][gc] GC(0) {PAUSE}\n\
             [0.300s]{a}[info][gc] GC(1) {PAUSE}"
        );
        let trace = try_read(&UNIFIED, &log).unwrap();
        assert_eq!(pause_counts(&trace), [(names[0], 2), (names[1], 1)]);
        assert_eq!(trace.warnings, []);
    }
}

#[test]
fn jvms_are_told_apart_without_their_first_lines() {
    let log = format!(
        "[90.0s][41] GC(70) {PAUSE}\n[900.0s][42] GC(700) Eden regions: 4->0(3)\n\
         [900.0s][42] GC(700) {PAUSE}\n[91.0s][41] GC(71) {PAUSE}\n[91.1s][43] GC(71) {PAUSE}"
    );
    let trace = try_read(&UNIFIED, &log).unwrap();
    assert_eq!(pause_counts(&trace).iter().map(|it| it.1).collect::<Vec<_>>(), [2, 1, 1]);
    assert_eq!(trace.warnings, []);
}

#[test]
fn the_threads_of_one_jvm_are_one_track() {
    let run = |main: u32| {
        format!(
            "[0.004s][{main}] Using G1\n[0.2s][{vm}] GC(0) {PAUSE}\n\
             [0.3s][{marker}] GC(1) Concurrent Mark Cycle 50.000ms\n[0.4s][{vm}] GC(2) {PAUSE}\n",
            vm = main + 5,
            marker = main + 2,
        )
    };
    assert_eq!(only_track(&UNIFIED, &run(7)).collections.len(), 3);
    let restarted = try_read(&UNIFIED, &[7, 7, 70].map(run).concat()).unwrap();
    assert_eq!(pause_counts(&restarted), [("G1, run 1", 2), ("G1, run 2", 2), ("G1, run 3", 2)]);
}

#[test]
fn other_tags_are_no_host_names() {
    let log = format!(
        "[0.001s][pagesize] Memory: 5M\n[0.002s][os,container] Memory: 6M\n[0.004s][gc] Using G1\n\
         [0.2s][gc] GC(0) {PAUSE}\n[0.3s][metaspace] Heap\n[0.4s][gc] GC(1) {PAUSE}"
    );
    assert_eq!(only_track(&UNIFIED, &log).collections.len(), 2);
}

#[test]
fn a_line_that_two_outputs_wrote_counts_once() {
    type Decorators = fn(u64) -> String;
    let uptime: Decorators = |millis| format!("[0.{millis:03}s][info][gc] ");
    let nanos: Decorators = |millis| format!("[{millis}000000ns][info][gc     ] ");
    let date: Decorators = |millis| format!("[2026-03-01T00:00:07.{millis:03}+0000] ");
    let none: Decorators = |_| String::new();
    let all = [uptime, nanos, date, none];
    for (plain, detailed) in all.into_iter().flat_map(|a| all[..3].iter().map(move |&b| (a, b))) {
        for is_plain_first in [true, false] {
            let both = |at, message: &str| {
                let mut lines = [plain(at), detailed(at)].map(|it| format!("{it}{message}\n"));
                lines.rotate_left(usize::from(!is_plain_first));
                lines.concat()
            };
            let log = [
                both(4, "Using G1"),
                both(200, &format!("GC(0) {PAUSE}")),
                detailed(300) + "GC(1) Pause Remark 2.000ms\n",
                both(400, &format!("GC(2) {PAUSE}")),
            ];
            let trace = try_read(&UNIFIED, &log.concat()).unwrap();
            assert_eq!(pause_counts(&trace), [("G1", 3)], "{log:#?}");
            assert!(warning_codes(&trace).iter().all(|&it| it == "lines-repeated"), "{log:#?}");
            let pauses = spans(&trace.tracks[0], Stw);
            assert!((pauses[1].2 - pauses[0].2).abs_diff(100_000) <= 1000, "{log:#?}");
            let is_exact = trace.tracks[0].placement == Placement::Exact;
            assert!(!is_exact || detailed(0).contains("ns"), "{log:#?}");
        }
    }
}

#[test]
fn text_after_a_result_line_costs_nothing() {
    let log = format!(
        "[1.000s] GC(0) {PAUSE} pod=app-7\n[2.000s] GC(1) {PAUSE}served in 5ms\n\
         [3.000s] GC(2) {PAUSE}[4.000s] GC(3) {PAUSE}\n\
         [5.000s] GC(4) Concurrent marking (unload classes) 7.000ms done"
    );
    let track = only_track(&UNIFIED, &log);
    assert_eq!((spans(&track, Stw).len(), track.spans.len()), (4, 5));
}
