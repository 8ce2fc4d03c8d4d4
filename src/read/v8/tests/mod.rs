mod events;
mod logs;

use std::io::Read;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use super::{LOG, TRACE_EVENTS};
use crate::model::{Category, Trace, Track};
use crate::read::ReadError;

fn fixture(name: &str) -> String {
    let path = format!("{}/testdata/v8/{name}.gz", env!("CARGO_MANIFEST_DIR"));
    let mut text = String::new();
    flate2::read::GzDecoder::new(&*std::fs::read(path).unwrap()).read_to_string(&mut text).unwrap();
    text
}

fn read_log(text: &str) -> Result<Trace, ReadError> {
    let mut reader = (LOG.reader)();
    reader.feed(&format!("{text}\n"))?;
    reader.finish()
}

fn read_events(json: impl AsRef<[u8]>) -> Result<Trace, ReadError> {
    (TRACE_EVENTS.read)(&mut json.as_ref())
}

/// Starts and ends in microseconds.
fn spans(track: &Track, category: Category) -> Vec<(u64, u64)> {
    track.spans_of(category).map(|span| (span.start.0 / 1000, span.end.0 / 1000)).collect()
}

fn pause_counts(trace: &Trace) -> Vec<usize> {
    trace.tracks.iter().map(|track| track.spans_of(Category::Stw).count()).collect()
}

fn codes(trace: &Trace) -> Vec<&str> {
    trace.warnings.iter().map(|warning| warning.code.as_str()).collect()
}

/// Each phase's ancestry, joined by slashes.
fn phase_paths(track: &Track) -> Vec<String> {
    let mut paths: Vec<String> = Vec::new();
    for node in track.phases.nodes() {
        let parent = node.parent.map(|parent| format!("{}/", paths[parent.index()]));
        paths.push(parent.unwrap_or_default() + &track.names[node.name]);
    }
    paths
}

#[test]
fn every_fixture_has_the_pauses_that_its_expected_file_lists() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/testdata/v8");
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut checked = 0;
    for path in paths.filter(|path| path.extension().is_some_and(|it| it == "json")) {
        let expected: serde_json::Value =
            serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
        let name = expected["file"].as_str().unwrap().trim_end_matches(".gz");
        let text = fixture(name);
        let result = if name.ends_with(".json") { read_events(&text) } else { read_log(&text) };
        let check = &expected["checks"][0];
        assert_eq!(result.is_err(), check["what"] == "refused", "{name}");
        let Ok(trace) = result else { continue };
        let pauses = trace.tracks.iter().flat_map(|track| track.spans_of(Category::Stw));
        let lengths: Vec<u64> = pauses.map(|pause| pause.length().0).collect();
        assert_eq!(check["count"], lengths.len(), "{name}");
        assert_eq!(check["total_ns"], lengths.iter().sum::<u64>(), "{name}");
        assert_eq!(check["track_count"].as_u64().unwrap_or(1), trace.tracks.len() as u64, "{name}");
        checked += 1;
    }
    assert!(checked >= 10);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 100,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn cuts_and_corruptions_never_panic(
        name in prop::sample::select(vec![
            "node20-oom.log", "node6-nvp.log", "node26-nvp-json.log", "node16-events.json",
        ]),
        changes in prop::collection::vec((any::<Index>(), prop::sample::select(
            vec!["", "\"", "{", "]", "\n", "é", "=", "-", "e99", "99999999999999999", " ms: "],
        )), 0..40),
        cut in any::<Index>(),
    ) {
        let mut text = fixture(name);
        text.truncate(text.floor_char_boundary(1 + cut.index(text.len().min(100_000))));
        for (place, inserted) in changes {
            text.insert_str(text.floor_char_boundary(place.index(text.len())), inserted);
        }
        let result = if name.ends_with(".json") { read_events(&text) } else { read_log(&text) };
        for track in result.iter().flat_map(|trace| &trace.tracks) {
            let is_inside = |span: &crate::model::Span| span.end <= track.duration;
            prop_assert!(track.spans.iter().all(|it| is_inside(it) && it.intensity.is_finite()));
        }
    }
}
