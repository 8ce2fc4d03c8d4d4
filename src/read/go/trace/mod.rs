//! Execution traces, as written by `runtime/trace`, `go test -trace` and the flight recorder.
//!
//! 1. [`stream`] (Go 1.22 and later) or [`old`] decodes the file, and keeps of each thread only
//!    the [events](event) that bear on the collector.
//! 2. They gather in a [generation], until its clock and tables are known.
//! 3. [`replay`] merges the threads by time and builds the track.
//!
//! Go's own reader orders every event by its sequence numbers, which is where its time and memory
//! go. Utilization needs only timestamps.

mod batch;
mod chunk;
mod event;
mod generation;
mod old;
mod replay;
mod stream;
mod wire;

#[cfg(test)]
mod tests;

use std::io::Read;

use replay::Replay;
use wire::Source;

use crate::model::{Coverage, PerCategory, Runtime, Trace, Version};
use crate::read::ReadError;

/// `go 1.26 trace`, padded with zeros.
const HEADER_LENGTH: usize = 16;

/// Enough batches to keep several cores busy, and few enough to stay in their caches.
const CHUNK_SIZE: usize = 1 << 20;

/// The number in each format's header, and the releases that write it.
const FORMATS: [(u32, &str); 7] = [
    (11, "1.11 to 1.18"),
    (19, "1.19 or 1.20"),
    (21, "1.21"),
    (22, "1.22"),
    (23, "1.23 or 1.24"),
    (25, "1.25"),
    (26, "1.26"),
];

const FIRST_WITH_GENERATIONS: u32 = 22;

pub fn recognises(head: &[u8]) -> bool {
    version(head).is_some()
}

pub fn read(input: &mut (dyn Read + Send)) -> Result<Trace, ReadError> {
    read_in_chunks(input, CHUNK_SIZE)
}

pub(super) fn read_in_chunks(input: &mut dyn Read, chunk_size: usize) -> Result<Trace, ReadError> {
    let mut header = Vec::new();
    input.take(HEADER_LENGTH as u64).read_to_end(&mut header)?;
    let version = version(&header).unwrap_or_default();
    let format = FORMATS.iter().find(|(number, _)| *number == version);
    let (_, releases) = format.ok_or_else(|| unknown_version(version))?;

    let mut replay = Replay::default();
    let decode = if version < FIRST_WITH_GENERATIONS { old::read } else { stream::read };
    let mut warnings = decode(Source { input, chunk_size }, version, &mut replay)?;
    warnings.extend(replay.warnings());
    let mut track = replay.finish()?;
    track.coverage = PerCategory::from_fn(|_| Coverage::MEASURED);
    if version < old::FIRST_WITH_ALL_STOPS {
        track.coverage.safepoint = Coverage::absent("Record with Go 1.21 or later.");
    }
    track.settings.version = Version::parse(releases);
    let format = format!("Go {releases} execution trace");
    Ok(Trace { runtime: Runtime::Go, format, tracks: vec![track], warnings })
}

fn version(head: &[u8]) -> Option<u32> {
    let header = str::from_utf8(head.get(..HEADER_LENGTH).unwrap_or(head)).ok()?;
    header.strip_prefix("go 1.")?.split_once(" trace\0")?.0.parse().ok()
}

/// Events state no length, so a format with even one unknown event cannot be read.
fn unknown_version(version: u32) -> ReadError {
    let [(oldest, _), .., (newest, _)] = FORMATS;
    let remedy = if version > newest { "upgrade mmuscope, or record" } else { "record" };
    ReadError::Unusable(format!(
        "this is an execution trace in the format of Go 1.{version}, which this release cannot \
         read; {remedy} with Go 1.{oldest} to 1.{newest} or with GODEBUG=gctrace=1"
    ))
}
