use serde_json::Value;

use super::{TRACE_EVENTS, codes, fixture, pause_counts, phase_paths, read_events, spans};
use crate::model::{Category, CollectionKind, Fidelity, IncrementalMarking, Nanos, Trigger};
use crate::read::ReadError;

/// Events from lines of `tid type name start length`. All use half of their time on a CPU.
fn events(lines: &str) -> String {
    let event = |line: &str| {
        let [tid, ph, name, ts, dur] = line.split_whitespace().collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let tdur = dur.parse::<u64>().unwrap() / 2;
        format!(
            r#"{{"pid":1,"tid":{tid},"ts":{ts},"ph":"{ph}","name":"{name}","dur":{dur},"tdur":{tdur},"args":{{}}}}"#
        )
    };
    lines.lines().map(event).collect::<Vec<_>>().join(",")
}

fn document(lines: &str) -> String {
    format!(r#"{{"traceEvents":[{}]}}"#, events(lines))
}

const CYCLE: &str = "1 X V8.GCIncrementalMarkingStart 0 10
    1 X V8.GCIncrementalMarking 20 30
    1 X V8.GC_MC_INCREMENTAL 21 28
    1 X V8.GCIncrementalMarking 60 40
    1 X V8.GCScavenger 70 10
    1 B MajorGC 110 0
    1 X V8.GCIncrementalMarkingFinalize 111 8
    1 E MajorGC 120 0
    1 B MajorGC 200 0
    1 X V8.GCFinalizeMC 201 98
    1 X V8.GC_MC_SWEEP 250 10
    1 E MajorGC 300 0
    1 b ObservablePause 200 100
    1 X V8.GC_MC_COMPLETE_SWEEPING 400 5
    2 X V8.GC_MC_BACKGROUND_MARKING 10 210
    2 X V8.GC_MC_BACKGROUND_EVACUATE_COPY 230 20
    2 X V8.GC_BACKGROUND_UNPARK 310 20
    2 X V8.GC_MC_BACKGROUND_SWEEPING 340 40";

#[test]
fn each_microsecond_goes_to_one_category() {
    let track = read_events(document(CYCLE)).unwrap().tracks.remove(0);
    assert_eq!(spans(&track, Category::Stw), [(70, 80), (200, 300)]);
    assert_eq!(
        spans(&track, Category::Assist),
        [(0, 10), (20, 50), (60, 70), (80, 100), (110, 120)]
    );
    assert_eq!(spans(&track, Category::Sweep), [(400, 405)]);
    assert_eq!(spans(&track, Category::Background), [(10, 70), (80, 200), (340, 380)]);
    assert!(track.spans_of(Category::Background).all(|span| span.intensity == 0.5));
    let paths = phase_paths(&track);
    for path in ["V8.GCScavenger", "MajorGC/V8.GCFinalizeMC/V8.GC_MC_SWEEP"] {
        assert!(paths.contains(&path.to_owned()), "{path} in {paths:?}");
    }
}

#[test]
fn marking_is_counted_for_the_collection_that_ends_it() {
    let track = read_events(document(CYCLE)).unwrap().tracks.remove(0);
    let [duration, longest, finalization, wall_time] = [70, 40, 8, 300].map(Nanos::from_micros);
    let expected = IncrementalMarking {
        duration,
        steps: Some(2),
        longest_step: Some(longest),
        finalization_steps: Some(1),
        finalization_duration: Some(finalization),
        wall_time: Some(wall_time),
    };
    assert_eq!(track.collections[1].kind, CollectionKind::Concurrent);
    assert_eq!(track.collections[1].marking.as_deref(), Some(&expected));
}

#[test]
fn arguments_give_causes_and_sizes() {
    let track = read_events(fixture("node16-events.json")).unwrap().tracks.remove(0);
    let heap = track.collections[1].heap.unwrap();
    assert_eq!((heap.before, heap.after), (2_201_584, 1_648_592));
    assert_eq!(track.heap[3].goal(), Some(3_768_320));
    let explicit = track.collections.iter().filter(|it| it.trigger == Trigger::Explicit);
    assert_eq!(explicit.map(|it| it.kind).collect::<Vec<_>>(), [CollectionKind::Full]);
}

#[test]
fn a_name_value_record_in_an_event_gives_the_copying() {
    let record =
        r#"{"pause":1,"gc":"s","promoted":10,"new_space_survived":30,"promotion_ratio":50}"#;
    let event = serde_json::json!(
        {"pid": 1, "tid": 1, "ts": 5, "ph": "I", "name": "V8.GCTraceGCNVP", "args": {"value": record}}
    );
    let trace = read_events(format!("[{},{event}]", events("1 X MinorGC 0 10"))).unwrap();
    let track = &trace.tracks[0];
    assert_eq!(track.details(&track.collections[0]).copying.unwrap().copied, Some(40));
}

#[test]
fn categories_that_were_not_recorded_are_absent() {
    let track = read_events(document("1 X V8.GCScavenger 0 10")).unwrap().tracks.remove(0);
    let fidelities = [track.coverage.assist.fidelity, track.coverage.background.fidelity];
    assert_eq!(fidelities, [Fidelity::Measured, Fidelity::Absent]);
}

#[test]
fn isolates_share_the_helpers_spans_but_not_their_phases() {
    let trace = read_events(fixture("node20-events-workers.json")).unwrap();
    let marks = |track| phase_paths(track).contains(&"V8.GC_MC_BACKGROUND_MARKING".to_owned());
    assert_eq!(trace.tracks.iter().filter(|track| marks(track)).count(), 1);
    assert!(trace.tracks.iter().all(|track| !spans(track, Category::Background).is_empty()));
    assert_eq!(codes(&trace), ["shared-helper-threads"]);
}

#[test]
fn the_layout_of_the_json_changes_nothing() {
    let original = fixture("node16-events.json");
    let parsed: Value = serde_json::from_str(&original).unwrap();
    let events = parsed["traceEvents"].to_string();
    let long = "x".repeat(300_000);
    let utf16 = format!("\u{feff}{original}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let variants = [
        format!("{parsed:#}").replace('\n', "\r\n").into_bytes(),
        format!("\u{feff}{events}\n").into_bytes(),
        format!(r#"{{"version":2,"otherData":["]",{{}}],"traceEvents":{events}}}"#).into_bytes(),
        format!(r#"{{"metadata":{{"map":"{long}"}},"traceEvents":{events}}}"#).into_bytes(),
        utf16,
    ];
    let expected = read_events(&original).unwrap();
    for variant in variants {
        assert_eq!(crate::read::trace(&*variant, Default::default()).unwrap(), expected);
    }
}

#[test]
fn where_a_block_ends_changes_nothing() {
    let json = format!(
        r#"{{"count":125,"metadata":{{"cpu-num-cores":6}},"traceEvents":[{}]}}"#,
        events("1 X MinorGC 0.5 10")
    );
    let expected = read_events(&json).unwrap();
    assert_eq!(expected.tracks[0].processors[0].count, 6);
    for inside in (0..json.len()).step_by(3) {
        assert_eq!(read_events(" ".repeat((1 << 20) - inside) + &json).unwrap(), expected);
    }
}

#[test]
fn events_quoted_in_arguments_are_not_taken_for_real_ones() {
    let quoted = vec![events("1 X MinorGC 500 10"); 3000].join(",");
    let real = events("1 X MinorGC 0 10");
    let json = format!(r#"[{real},{{"ph":"i","args":{{"list":[{quoted}]}}}},{real}]"#);
    assert_eq!(spans(&read_events(json).unwrap().tracks[0], Category::Stw), [(0, 10)]);
}

#[test]
fn logs_of_json_lines_are_not_trace_events() {
    for head in [
        "{\"log\":\"{\\\"traceEvents\\\":[]}\"}\n",
        "{\"metadata\":{}}\n{\"traceEvents\":1}\n",
        "[1:0x5a] 9 ms: GC: {\"ph\":1}",
    ] {
        assert!(!(TRACE_EVENTS.recognises)(head.as_bytes()), "{head}");
    }
}

#[test]
fn a_cut_anywhere_keeps_the_whole_events() {
    let first = format!(r#"{{"traceEvents":[{}"#, events("1 X MinorGC 0 10"));
    let rest = format!(",{}", events("1 B MinorGC 20 0\n1 E MinorGC 30 0"));
    for length in 0..rest.len() {
        let trace = read_events(first.clone() + &rest[..length]).unwrap();
        assert_eq!((pause_counts(&trace), codes(&trace)), (vec![1], vec!["cut-off"]));
    }
}

#[test]
fn a_break_anywhere_costs_only_the_broken_event() {
    let broken = events("1 X MinorGC 20 10");
    let (before, after) =
        (events("1 X MinorGC 0 10"), events("1 X MinorGC 40 10\n1 X MinorGC 60 10"));
    for at in 1..broken.len() {
        // One process's file ends in the middle of another's, or begins there.
        let overwritten = format!(r#"{{"traceEvents":[{before}]}}{},{after}]}}"#, &broken[at..]);
        let interrupted = format!(r#"{{"traceEvents":[{before},{}{after}]}}"#, &broken[..at]);
        let restarted = format!(r#"[{before},{}{{"traceEvents":[{after}]}}"#, &broken[..at]);
        for json in [overwritten, interrupted, restarted] {
            let trace = read_events(&json).unwrap();
            assert_eq!((pause_counts(&trace), codes(&trace)), (vec![3], vec!["damaged"]), "{json}");
        }
    }
}

#[test]
fn a_pause_is_not_stretched_across_a_break() {
    let (before, after) =
        (events("1 X MinorGC 0 10\n1 B MinorGC 20 0"), events("1 E MinorGC 9000 0"));
    let trace = read_events(format!("[{before},\0\0\0{after}]")).unwrap();
    assert_eq!(spans(&trace.tracks[0], Category::Stw), [(0, 10)]);
}

#[test]
fn rotated_files_can_be_joined_end_to_end() {
    let trace = read_events(document("1 B MinorGC 0 0") + &document("1 E MinorGC 10 0")).unwrap();
    assert_eq!((pause_counts(&trace), trace.warnings.len()), (vec![1], 0));
}

#[test]
fn deep_nesting_is_refused() {
    let nested = |depth| {
        let args = "[".repeat(depth) + &"]".repeat(depth);
        read_events(format!(r#"[{},{{"ph":"i","args":{args}}}]"#, events("1 X MinorGC 0 10")))
    };
    assert!(nested(255).is_ok());
    assert!(
        matches!(nested(256), Err(ReadError::PastLimit(message)) if message.contains("256 deep"))
    );
}
