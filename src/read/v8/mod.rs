//! V8, as Node and Chromium record it: `--trace-gc`, `--trace-gc-nvp` and trace events.
//!
//! A pause stops only its own isolate's thread, so each isolate is a track.

mod events;
mod log;
mod nvp;
mod report;

use super::format::{FileFormat, LogFormat};
use crate::model::{
    Affects, Application, AssistKind, Category, Collector, Coverage, LaneId, Nanos, Span, Track,
    TrackBuilder,
};

pub const TRACE_EVENTS: FileFormat =
    FileFormat { recognises: events::recognises, read: events::read };

pub const LOG: LogFormat = LogFormat {
    recognises: log::recognises,
    mark: log::mark,
    reader: || Box::<log::Reader>::default(),
};

const RECORD_EVENTS: &str =
    "Record with node --trace-event-categories v8,disabled-by-default-v8.gc.";

/// The label of helper threads' marking, whichever form of file tells of it.
const CONCURRENT_MARKING: &str = "Concurrent marking";
/// The same for their sweeping.
const CONCURRENT_SWEEPING: &str = "Concurrent sweeping";

/// An isolate's track, with its own thread as the first lane.
fn isolate_track(name: String) -> TrackBuilder {
    let mut track = Track::builder(name, Collector::V8, Application::OneThread);
    track.lanes.intern("JavaScript thread");
    track.coverage.stw = Coverage::MEASURED;
    track.coverage.safepoint = Coverage::NOT_APPLICABLE;
    track
}

/// GC work that the isolate's own thread did between pauses.
fn own_work(
    track: &mut TrackBuilder,
    category: Category,
    label: &str,
    start: Nanos,
    end: Nanos,
) -> Span {
    let span = Span::new(category, Affects::Lane, track.names.intern(label), start, end);
    let assist = (category == Category::Assist).then_some(AssistKind::IncrementalStep);
    Span { lane: Some(LaneId::from(0)), assist, ..span }
}

#[cfg(test)]
mod tests;
