mod causes;
mod chunks;
mod events;
mod writer;

use super::RECORDING;
use crate::model::{Category, Trace, Track};
use crate::read::ReadError;
use crate::read::testing::{self, codes};

fn fixture(name: &str) -> Vec<u8> {
    testing::fixture(&format!("jfr/{name}.jfr.gz"))
}

fn written(lines: &str) -> Track {
    read(&writer::chunk(0, 0, lines)).unwrap().tracks.remove(0)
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
