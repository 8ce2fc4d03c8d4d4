//! Logs small enough to work out on paper, and real ones held to the JVM's own figures.

mod legacy;
mod recordings;
mod runs;
mod settings;
mod stalls;
mod unified;
mod writers;

use crate::model::{Category, Fidelity, Nanos, Trace, Track};
use crate::read::ReadError;
use crate::read::format::LogFormat;
use crate::read::testing::codes as warning_codes;

const MIB: u64 = 1 << 20;

/// Reads `log` without the text front end.
fn try_read(format: &LogFormat, log: &str) -> Result<Trace, ReadError> {
    let mut reader = (format.reader)();
    reader.feed(&format!("{}\n", log.trim_matches('\n')))?;
    reader.finish()
}

/// The track of a log that has one run and nothing to warn of.
fn only_track(format: &LogFormat, log: &str) -> Track {
    assert!(log.lines().any(format.recognises));
    let mut trace = try_read(format, log).unwrap();
    assert_eq!((trace.tracks.len(), trace.warnings), (1, vec![]));
    trace.tracks.remove(0)
}

/// Each span's label, start and end, in microseconds of the log's clock.
fn spans(track: &Track, category: Category) -> Vec<(&str, u64, u64)> {
    let micros = |time: Nanos| (track.origin + time).0 / 1_000;
    let spans = track.spans_of(category);
    spans.map(|span| (&*track.names[span.label], micros(span.start), micros(span.end))).collect()
}

fn intensities(track: &Track, category: Category) -> Vec<f32> {
    track.spans_of(category).map(|span| span.intensity).collect()
}

/// Each timing's path and microseconds.
fn timings(track: &Track) -> Vec<(String, u64)> {
    let nodes = track.phases.nodes();
    let mut paths: Vec<String> = Vec::new();
    for node in nodes {
        let above = node.parent.map(|parent| format!("{} > ", paths[parent.index()]));
        paths.push(above.unwrap_or_default() + &track.names[node.name]);
    }
    let timings = track.phases.timings.iter();
    timings.map(|timing| (paths[timing.phase.index()].clone(), timing.duration.0 / 1_000)).collect()
}

#[track_caller]
fn assert_timings(track: &Track, expected: &[(&str, u64)]) {
    let found = timings(track);
    assert_eq!(found.iter().map(|(path, time)| (&**path, *time)).collect::<Vec<_>>(), expected);
}

/// Those of `stw`, `background`, `assist` and `safepoint`.
fn fidelities(track: &Track) -> [Fidelity; 4] {
    [Category::Stw, Category::Background, Category::Assist, Category::Safepoint]
        .map(|category| track.coverage[category].fidelity)
}
