//! Real recordings: whole, in pieces, and spoiled.

use std::io::Read;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use super::*;
use crate::model::{Category, Nanos, Trace, Trigger};

/// One for each wire format.
const TRACES: [&str; 7] = [
    "go1.16-burst",
    "go1.19-procs",
    "go1.21-memstats",
    "go1.22-steady",
    "go1.23-burst",
    "go1.25-steady",
    "go1.26-forced",
];

fn path(name: &str) -> String {
    format!("{}/testdata/go/{name}", env!("CARGO_MANIFEST_DIR"))
}

fn unpacked(name: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    let file = std::fs::File::open(path(&format!("{name}.gz"))).unwrap();
    flate2::read::GzDecoder::new(file).read_to_end(&mut bytes).unwrap();
    bytes
}

fn read_trace(name: &str) -> Trace {
    (TRACE.read)(&mut unpacked(&format!("{name}.trace")).as_slice()).unwrap()
}

fn read_log(bytes: &[u8]) -> Option<Trace> {
    let mut log = (GCTRACE.reader)();
    log.feed(&String::from_utf8_lossy(bytes)).ok()?;
    log.finish().ok()
}

#[test]
fn pauses_are_those_of_gos_own_event_dump() {
    for name in TRACES {
        let expected = std::fs::read(path(&format!("{name}.expected.json"))).unwrap();
        let expected: serde_json::Value = serde_json::from_slice(&expected).unwrap();
        let checks = expected["checks"].as_array().unwrap();
        let expected = checks.iter().find(|check| check["what"] == "pauses").unwrap();

        let trace = read_trace(name);
        let pauses = || trace.tracks[0].spans_of(Category::Stw).map(|pause| pause.length());
        assert_eq!(trace.warnings, [], "{name}");
        assert_eq!(expected["count"], pauses().count(), "{name}");
        let error = pauses().sum::<Nanos>().0.abs_diff(expected["total_ns"].as_u64().unwrap());
        assert!(error <= pauses().count() as u64, "{name} is off by {error} ns");
    }
}

/// The two files are of one run, in which the runtime kept its own accounts.
#[test]
fn a_trace_agrees_with_the_log_of_the_same_run() {
    let traced = read_trace("go1.26-forced").tracks.remove(0);
    let logged = read_log(&unpacked("go1.26-forced.log")).unwrap().tracks.remove(0);
    assert!(traced.collections.iter().any(|cycle| cycle.trigger == Trigger::Explicit));
    assert!(traced.collections.iter().any(|cycle| cycle.trigger == Trigger::Ordinary));
    for (traced, logged) in traced.collections.iter().rev().zip(logged.collections.iter().rev()) {
        let (heap, in_whole_mib) = (traced.heap.unwrap(), logged.heap.unwrap());
        assert_eq!(traced.trigger, logged.trigger);
        assert_eq!(heap.before >> 20, in_whole_mib.before >> 20);
        assert_eq!(heap.after >> 20, in_whole_mib.after >> 20);
    }
}

#[test]
fn the_sample_shows_every_kind_of_work() {
    let track = read_trace("sample").tracks.remove(0);
    for category in Category::ALL {
        assert!(track.spans_of(category).next().is_some(), "{category}");
    }
    let stacks = track.tasks.iter().filter_map(|task| task.assist_stack);
    let mut functions = stacks.map(|stack| &track.names[track.stacks[stack][0].function]);
    assert!(functions.any(|function| function == "main.exportOrders"));
}

#[test]
fn thread_count_and_chunk_size_change_no_result() {
    for name in ["go1.21-memstats", "go1.22-steady", "sample"] {
        let bytes = unpacked(&format!("{name}.trace"));
        for bytes in [&bytes[..], &bytes[..bytes.len() - 9]] {
            let read = |threads, chunk_size| {
                let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
                let trace = pool.install(|| trace::read_in_chunks(&mut { bytes }, chunk_size));
                trace.map_err(|error| error.to_string())
            };
            let expected = read(1, 1 << 20);
            for (threads, chunk_size) in [(1, 101), (2, 4096), (7, 70_001)] {
                assert!(read(threads, chunk_size) == expected, "{name}, {threads}, {chunk_size}");
            }
        }
    }
}

/// `bytes` with some of them replaced, and perhaps cut short.
fn spoiled(mut bytes: Vec<u8>, edits: &[(Index, u8)], cut: Option<Index>) -> Vec<u8> {
    for (place, byte) in edits {
        *place.get_mut(&mut bytes) = *byte;
    }
    bytes.truncate(cut.map_or(bytes.len(), |cut| cut.index(bytes.len())));
    bytes
}

fn assert_sound(trace: &Trace) {
    for track in &trace.tracks {
        assert!(track.spans.is_sorted_by_key(|span| span.start));
        for span in &track.spans {
            assert!(span.start <= span.end && span.end <= track.duration);
            assert!(span.intensity.is_finite());
            assert!(span.lane.is_none_or(|lane| lane.index() < track.lanes.values().len()));
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(26),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_spoiled_trace_is_refused_or_sound(
        name in prop::sample::select(&TRACES[..]),
        edits in prop::collection::vec(any::<(Index, u8)>(), 0..4),
        cut in prop::option::weighted(0.2, any::<Index>()),
    ) {
        let bytes = spoiled(unpacked(&format!("{name}.trace")), &edits, cut);
        (TRACE.read)(&mut bytes.as_slice()).iter().for_each(assert_sound);
    }

    #[test]
    fn a_spoiled_log_is_refused_or_sound(
        edits in prop::collection::vec(any::<(Index, u8)>(), 0..200),
        cut in any::<Option<Index>>(),
    ) {
        let bytes = spoiled(unpacked("go1.26-gctrace-mixed.log"), &edits, cut);
        read_log(&bytes).iter().for_each(assert_sound);
    }
}
