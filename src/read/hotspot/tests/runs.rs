//! Where runs begin and end, and what is said of lines that could not be used.

use super::{only_track, spans, try_read, warning_codes};
use crate::model::Category::Stw;
use crate::model::{MAX_TRACKS, Nanos};
use crate::read::ReadError;
use crate::read::format::Mark;
use crate::read::hotspot::{LEGACY, UNIFIED};

const PAUSE: &str = "Pause Young (Allocation Failure) 9M->2M(64M) 4.000ms";

#[test]
fn a_run_starts_with_its_jvm_or_else_with_what_the_log_shows() {
    let tail = format!("[9.000s] GC(5) {PAUSE}\n[9.500s][info][class,load] java.lang.Shutdown");
    let whole = only_track(&UNIFIED, &format!("[0.004s] Using Serial\n{tail}"));
    assert_eq!((whole.origin, whole.duration), (Nanos::ZERO, Nanos::from_millis(9_500)));
    let headless = only_track(&UNIFIED, &tail);
    assert_eq!((headless.origin.0, headless.duration.0), (8_996_000_000, 504_000_000));
}

#[test]
fn the_wall_clock_start_is_that_of_the_jvm() {
    let track = only_track(&UNIFIED, "[1970-01-01T01:00:10.250+0100][0.250s] Using G1");
    assert_eq!(track.wall_clock_start, Some(Nanos::from_secs(10)));
}

#[test]
fn each_start_of_the_jvm_is_a_track_with_its_own_settings() {
    let run = |cpus: u32| {
        format!(
            "[0.001s] Initializing The Z Garbage Collector\n[0.001s] CPUs: 8 total, {cpus} available\n\
             [0.002s] Using The Z Garbage Collector\n"
        )
    };
    let trace = try_read(&UNIFIED, &[1, 2, 3].map(run).concat()).unwrap();
    let cpus: Vec<_> = trace.tracks.iter().map(|track| track.processors[0].count).collect();
    assert_eq!((cpus, trace.warnings), (vec![1, 2, 3], vec![]));
}

#[test]
fn time_that_goes_back_ends_a_run_unless_threads_only_raced() {
    let log = |second| format!("[50.000s] GC(7) {PAUSE}\n[{second}s] GC(0) {PAUSE}");
    assert_eq!(try_read(&UNIFIED, &log("49.950")).unwrap().tracks.len(), 1);
    let trace = try_read(&UNIFIED, &log("0.300")).unwrap();
    assert_eq!((trace.tracks.len(), warning_codes(&trace)), (2, vec!["time-goes-back"]));
}

#[test]
fn runs_are_limited() {
    let runs = |count| {
        try_read(
            &UNIFIED,
            &"[0.004s] Using G1\n[0.005s] CPUs: 2 total, 2 available\n".repeat(count),
        )
    };
    assert_eq!(runs(MAX_TRACKS).unwrap().tracks.len(), MAX_TRACKS);
    assert!(matches!(runs(MAX_TRACKS + 1), Err(ReadError::PastLimit(_))));
}

#[test]
fn a_damaged_line_is_reported_and_costs_only_itself() {
    let whole = format!("[2.000s][info] GC(6) {PAUSE}");
    for (log, code) in [
        (format!("0s][info] GC(5) {PAUSE}\n{whole}"), "lines-not-understood"),
        (format!("[1.000s][info] GC(5) Pause Young (Alloc{whole}"), "lines-not-understood"),
        (
            format!("{whole}\n[3.000s] GC(7) Pause Young (System.gc()) 9M->2"),
            "lines-not-understood",
        ),
        (format!("{whole}\n[3.000s] GC(7) Concurrent Mark 12.3"), "lines-not-understood"),
        (format!("{whole}\n[3.000s] Allocation Stall (main) 82.8"), "lines-not-understood"),
        (format!("{whole}\n[3.000s] Safepoint \"Dump\", Total: 229"), "lines-not-understood"),
        (format!("{whole}\n[3.000s] GC(7) Pause Young (System.gc())"), "cut-off"),
    ] {
        let trace = try_read(&UNIFIED, &log).unwrap();
        assert_eq!(spans(&trace.tracks[0], Stw), [("Pause Young", 1_996_000, 2_000_000)], "{log}");
        assert_eq!((trace.tracks.len(), warning_codes(&trace)), (1, vec![code]), "{log}");
    }
}

#[test]
fn an_applications_words_are_not_a_gc_log() {
    for line in [
        "Using Parallel streams",
        "[2026-12-25 10:00:00] Pause requested after 12.500ms",
        "[GC tuning] enabled",
        "[0.5s] Version: 2",
        "[1:0x7f] 52 ms: Scavenge 4.2 (5.0) -> 3.1 (6.0) MB, 0.9 / 0.0 ms",
    ] {
        assert!(!(UNIFIED.recognises)(line) && !(LEGACY.recognises)(line), "{line}");
    }
}

#[test]
fn marks_tell_where_a_line_stands_in_its_run() {
    let (wall_clock, uptime) = (Some(Nanos::from_secs(60)), Some(Nanos::from_millis(2_500)));
    let mark = Mark { wall_clock, uptime, ..Mark::default() };
    let date = "1970-01-01T00:01:00.000+0000";
    let unified = |message| (UNIFIED.mark)(&format!("[{date}][2.500s][info][gc] {message}"));
    assert_eq!(unified("GC(9) User=0.00s"), Some(Mark { cycle: Some(9), ..mark }));
    assert_eq!(unified("Using G1"), Some(Mark { opens_run: true, ..mark }));
    assert_eq!((LEGACY.mark)(&format!("{date}: 2.500: [GC (Allocation Failure)")), Some(mark));
}

#[test]
fn lines_lost_from_the_middle_of_a_log_are_reported() {
    let around = |middle: &str, next: u32| {
        let log =
            format!("[0.1s] Using G1\n[1.000s] GC(0) {PAUSE}\n{middle}[3.000s] GC({next}) {PAUSE}");
        try_read(&UNIFIED, &log).unwrap()
    };
    assert_eq!(around("", 1).warnings, []);
    for (trace, code, count) in [
        (around("", 8), "cycles-missing", "skip 7"),
        (around("[2.000s] GC(1) Pause Young (System.gc())\n", 2), "pauses-missing", ": 1"),
        (
            around("[2.000s]    412 messages dropped due to async logging\n", 1),
            "events-dropped",
            "412",
        ),
    ] {
        assert_eq!(warning_codes(&trace), [code]);
        assert!(trace.warnings[0].message.contains(count) && trace.warnings[0].hides_work());
    }
}

#[test]
fn a_rotated_file_may_open_with_the_end_of_an_older_cycle() {
    let log = format!(
        "[9.000s] GC(2) Pause Remark 9M->2M(64M) 4.000ms\n[10.000s] GC(9) {PAUSE}\n[11.000s] GC(10) {PAUSE}"
    );
    assert_eq!(spans(&only_track(&UNIFIED, &log), Stw).len(), 3);
}
