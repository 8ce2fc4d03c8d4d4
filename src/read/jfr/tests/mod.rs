mod chunks;
mod events;
mod writer;

use std::io::Read;

use super::RECORDING;
use crate::model::{Category, Trace, Track};
use crate::read::ReadError;

fn fixture(name: &str) -> Vec<u8> {
    let path = format!("{}/testdata/jfr/{name}.jfr.gz", env!("CARGO_MANIFEST_DIR"));
    let mut bytes = Vec::new();
    flate2::read::GzDecoder::new(&*std::fs::read(path).unwrap()).read_to_end(&mut bytes).unwrap();
    bytes
}

fn read(mut bytes: &[u8]) -> Result<Trace, ReadError> {
    (RECORDING.read)(&mut bytes)
}

/// Starts and ends in milliseconds.
fn spans(track: &Track, category: Category) -> Vec<(u64, u64)> {
    track
        .spans_of(category)
        .map(|span| (span.start.0 / 1_000_000, span.end.0 / 1_000_000))
        .collect()
}

fn codes(trace: &Trace) -> Vec<&str> {
    trace.warnings.iter().map(|warning| &*warning.code).collect()
}
