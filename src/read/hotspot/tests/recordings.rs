//! Real logs: held to their expected figures, divided at any line, cut and corrupted.

use std::io::Read;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use serde_json::Value;

use super::{only_track, timings, try_read};
use crate::model::{Category, Nanos, Placement, Span, Track};
use crate::read::format::LogFormat;
use crate::read::hotspot::{LEGACY, UNIFIED};

struct Recording {
    name: &'static str,
    format: &'static LogFormat,
    packed: &'static [u8],
    expected: &'static str,
}

macro_rules! recordings {
    ($($format:ident $name:literal),* $(,)?) => {&[$(Recording {
        name: $name,
        format: &$format,
        packed: include_bytes!(concat!("../../../../testdata/jvm/", $name, ".log.gz")),
        expected: include_str!(concat!("../../../../testdata/jvm/", $name, ".expected.json")),
    }),*]};
}

const RECORDINGS: &[Recording] = recordings![
    LEGACY "cms-8-failures",
    LEGACY "g1-8-dates",
    LEGACY "parallel-8-untimed",
    UNIFIED "g1-17-ergo-burst",
    UNIFIED "g1-17-healthy",
    UNIFIED "g1-17-none",
    UNIFIED "g1-17-restart",
    UNIFIED "g1-17-safepoint",
    UNIFIED "g1-25-troubled",
    UNIFIED "parallel-25",
    UNIFIED "serial-11-nested",
    UNIFIED "shenandoah-17-tight",
    UNIFIED "zgc-17-stalls",
    UNIFIED "zgc-25-generational",
    UNIFIED "zgc-25-plain",
];

impl Recording {
    fn named(name: &str) -> &'static Self {
        RECORDINGS.iter().find(|recording| recording.name == name).unwrap()
    }

    /// At most `limit` bytes of it.
    fn text(&self, limit: u64) -> String {
        std::io::read_to_string(flate2::read::GzDecoder::new(self.packed).take(limit)).unwrap()
    }

    fn track(&self) -> Track {
        only_track(self.format, &self.text(u64::MAX))
    }
}

#[test]
fn pauses_and_phases_match_the_expected_figures() {
    for recording in RECORDINGS {
        let trace = try_read(recording.format, &recording.text(u64::MAX)).unwrap();
        assert_eq!(trace.warnings, [], "{}", recording.name);
        let expected: Value = serde_json::from_str(recording.expected).unwrap();
        for check in expected["checks"].as_array().unwrap() {
            let lengths: Vec<u64> = if check["what"] == "pauses" {
                let pauses = trace.tracks.iter().flat_map(|track| track.spans_of(Category::Stw));
                pauses.map(|pause| pause.length().0).collect()
            } else if let Some(path) = check["path"].as_array() {
                let tail = path.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(" > ");
                let all = timings(&trace.tracks[0]).into_iter();
                let named =
                    all.filter(|(path, _)| format!("> {path}").ends_with(&format!("> {tail}")));
                named.map(|(_, micros)| micros * 1_000).collect()
            } else {
                continue;
            };
            let (total, wanted) =
                (lengths.iter().sum::<u64>(), check["total_ns"].as_f64().unwrap());
            let tolerance = wanted * check["relative_tolerance"].as_f64().unwrap();
            assert_eq!(check["count"], lengths.len(), "{} {check}", recording.name);
            assert!((total as f64 - wanted).abs() <= tolerance, "{} {check}", recording.name);
        }
    }
}

#[test]
fn stalls_dwarf_the_pauses_of_a_tight_zgc_heap() {
    // By awk, 4,386.3 ms of allocation stalls and 406.5 ms of relocation stalls.
    let track = Recording::named("zgc-17-stalls").track();
    let stalled: Nanos = track.spans_of(Category::Assist).map(Span::length).sum();
    assert_eq!(stalled.as_millis_f64().round(), 4_793.0);
}

#[test]
fn g1_predicts_every_young_and_mixed_pause() {
    let track = Recording::named("g1-17-ergo-burst").track();
    let copying =
        track.collections.iter().filter_map(|collection| track.details(collection).copying);
    let complete = copying.filter(|pause| {
        let times = [pause.predicted_pause, pause.evacuation_time, pause.scan_time];
        times.iter().all(Option::is_some) && pause.eden.and(pause.copied).is_some()
    });
    // `grep -c 'Added young regions'`
    assert_eq!(complete.count(), 165);
}

#[test]
fn the_safepoint_clock_recovers_nanosecond_timestamps_from_rounded_ones() {
    let recording = Recording::named("zgc-25-generational");
    let round = |line: &str| {
        let (nanos, rest) = line[1..].split_once("ns]").unwrap();
        format!("[{:.3}s]{rest}\n", nanos.parse::<f64>().unwrap() / 1e9)
    };
    let rounded: String = recording.text(u64::MAX).lines().map(round).collect();
    let (truth, placed) = (recording.track(), only_track(&UNIFIED, &rounded));
    assert_eq!(placed.placement, Placement::Exact);
    let pairs = truth.spans_of(Category::Stw).zip(placed.spans_of(Category::Stw));
    let mut errors: Vec<u64> = pairs.map(|(a, b)| a.start.0.abs_diff(b.start.0)).collect();
    errors.sort_unstable();
    // Rounding alone errs by up to 500 µs, and by 250 µs at the median.
    assert!(errors[errors.len() * 95 / 100] < 50_000, "{errors:?}");
}

#[test]
fn where_the_text_is_divided_changes_nothing() {
    for recording in RECORDINGS {
        let text = recording.text(300_000);
        let mut reader = (recording.format.reader)();
        let lines: Vec<_> = text.lines().collect();
        for few in lines.chunks(7) {
            reader.feed(&(few.join("\n") + "\n")).unwrap();
        }
        let whole = try_read(recording.format, &text).unwrap();
        assert!(reader.finish().unwrap() == whole, "{}", recording.name);
    }
}

/// What a damaged file might hold in place of some bytes.
const DAMAGE: [&str; 14] = [
    "",
    "\n",
    "[",
    "]",
    "] ",
    "(",
    ")",
    "é",
    " ",
    "0",
    "GC(1) ",
    "18446744073709551615",
    "9999999999",
    "->",
];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn damage_leaves_a_sound_trace_or_an_error(
        which: Index,
        edits in prop::collection::vec((any::<Index>(), 0..200_usize, any::<Index>()), 1..60),
    ) {
        let recording = which.get(RECORDINGS);
        let mut text = recording.text(30_000);
        for (at, length, damage) in edits {
            let start = text.floor_char_boundary(at.index(text.len() + 1));
            let end = text.floor_char_boundary(start + length.pow(3) / 40_000);
            text.replace_range(start..end, DAMAGE[damage.index(DAMAGE.len())]);
        }
        for format in [&UNIFIED, &LEGACY] {
            text.lines().for_each(|line| _ = ((format.recognises)(line), (format.mark)(line)));
            for track in try_read(format, &text).iter().flat_map(|trace| &trace.tracks) {
                for span in &track.spans {
                    prop_assert!(span.start <= span.end && span.end <= track.duration);
                    prop_assert!(span.intensity.is_finite());
                    prop_assert!(span.collection.is_none_or(|id| id.index() < track.collections.len()));
                }
            }
        }
    }
}
