//! What all parts of a run write to.

use super::clock::RunClock;
use super::coverage::Seen;
use super::placement::Placer;
use crate::model::{Application, CollectionId, Collector, Track, TrackBuilder};
use crate::read::hotspot::event::Timestamp;
use crate::read::hotspot::log::Format;

#[derive(Clone)]
pub struct Context {
    pub format: Format,
    pub track: TrackBuilder,
    pub clock: RunClock,
    pub placer: Placer,
    pub seen: Seen,
    /// The collection that lines without a `GC(n)` belong to.
    pub last_collection: Option<CollectionId>,
}

impl Context {
    pub fn new(format: Format, first: Timestamp) -> Self {
        Self {
            format,
            track: Track::builder("", Collector::HotSpot, Application::Threads),
            clock: RunClock::new(first),
            placer: Placer::default(),
            seen: Seen::default(),
            last_collection: None,
        }
    }

    /// Takes a hint of the collector, for a log that does not name it.
    pub fn infer_collector(&mut self, collector: Collector) {
        // `DefNew` can stand in front of CMS, and `ParNew` in front of `Tenured`.
        let known = self.track.collector;
        if known == Collector::HotSpot || (known, collector) == (Collector::Serial, Collector::Cms)
        {
            self.track.collector = collector;
        }
    }
}
