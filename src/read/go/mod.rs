//! Go: execution traces, which time every kind of GC work, and `gctrace` logs, which sum it up.

mod gctrace;
mod phases;
mod trace;

#[cfg(test)]
mod tests;

use super::format::{FileFormat, LogFormat};
use crate::model::{Application, Collector, Track};

pub const TRACE: FileFormat = FileFormat { recognises: trace::recognises, read: trace::read };

pub const GCTRACE: LogFormat =
    LogFormat { recognises: gctrace::recognises, mark: gctrace::mark, reader: gctrace::reader };

// The runtime's own words, which name the same things in both formats.
const CYCLE: &str = "GC cycle";
const SWEEP_TERMINATION: &str = "GC sweep termination";
const MARK_TERMINATION: &str = "GC mark termination";
const MARK_ASSIST: &str = "GC mark assist";

fn new_track(name: impl Into<String>) -> Track {
    Track::new(name, Collector::Go, Application::Processors)
}

/// Names the first `count` processors, so that lane `n` is processor `n`.
fn add_lanes(track: &mut Track, count: usize) {
    for processor in track.lanes.values().len()..count {
        track.lanes.intern(format!("P{processor}").as_str());
    }
}
