//! Go: execution traces, which time every kind of GC work, and `gctrace` logs, which sum it up.

mod gctrace;
mod phases;
mod trace;

#[cfg(test)]
mod tests;

use super::format::{FileFormat, LogFormat};
use crate::model::{Application, Collector, Track, TrackBuilder};

pub const TRACE: FileFormat = FileFormat { recognises: trace::recognises, read: trace::read };

pub const GCTRACE: LogFormat =
    LogFormat { recognises: gctrace::recognises, mark: gctrace::mark, reader: gctrace::reader };

// The runtime's own words, which name the same things in both formats.
const CYCLE: &str = "GC cycle";
const SWEEP_TERMINATION: &str = "GC sweep termination";
const MARK_TERMINATION: &str = "GC mark termination";
const MARK_ASSIST: &str = "GC mark assist";
const ASSIST_WAIT: &str = "GC mark assist wait for work";

/// A cycle a second for three weeks.
const MAX_CYCLES: usize = 2_000_000;

fn new_track(name: impl Into<String>) -> TrackBuilder {
    Track::builder(name, Collector::Go, Application::Processors)
}
