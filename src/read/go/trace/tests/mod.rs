//! Awkward traces, written out event by event. Every expected figure is read off the script.

mod broken;
mod cycles;
mod encode;
mod spans;
mod tasks;
mod waits;

use encode::encode;

use crate::model::{Nanos, StackId, Trace, Track};
use crate::read::ReadError;

/// Two processors, the first of them running goroutine 1 on thread 1.
const OPENING: &str = "generation 1
    thread 1
    0 ProcStatus 0 1
    0 GoStatus 1 1 2
    0 ProcsChange 2 0
";

fn read(bytes: &[u8]) -> Result<Trace, ReadError> {
    super::read(&mut { bytes })
}

/// The track of a trace that deserves no warning.
fn track_of(version: u32, script: &str) -> Track {
    let mut trace = read(&encode(version, script)).unwrap();
    assert_eq!(trace.warnings, []);
    trace.tracks.remove(0)
}

/// The track of the usual opening, and then `script`.
fn track_after_opening(script: &str) -> Track {
    track_of(26, &format!("{OPENING}{script}"))
}

fn ticks(time: Nanos) -> u64 {
    time.0 / 1000
}

/// Each span as `start..end category lane`.
fn spans(track: &Track) -> Vec<String> {
    let lines = track.spans.iter().map(|span| {
        let lane = span.lane.map_or("all", |lane| &track.lanes[lane]);
        format!("{}..{} {} {lane}", ticks(span.start), ticks(span.end), span.category)
    });
    lines.collect()
}

fn functions(track: &Track, stack: Option<StackId>) -> Vec<&str> {
    let frames = stack.iter().flat_map(|&stack| &track.stacks[stack]);
    frames.map(|frame| track.names[frame.function].as_str()).collect()
}
