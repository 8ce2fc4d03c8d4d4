//! The time of one run, as its entries tell it.

use super::placement::Interval;
use crate::model::Nanos;
use crate::read::hotspot::event::{Clock, Timestamp};

/// A JVM describes itself within this long. A nanosecond timestamp above it is not an uptime.
const MAX_STARTUP_TIME: Nanos = Nanos::from_secs(10);

#[derive(Clone)]
pub struct RunClock {
    pub kind: Clock,
    first: Nanos,
    latest: Nanos,
    /// The first timestamp that came with a date, and that date.
    dated: Option<(Nanos, Nanos)>,
}

impl RunClock {
    pub fn new(first: Timestamp) -> Self {
        Self { kind: first.clock, first: first.time, latest: first.time, dated: None }
    }

    pub fn has_timestamps(&self) -> bool {
        self.kind != Clock::None
    }

    pub fn latest(&self) -> Nanos {
        self.latest
    }

    #[inline]
    pub fn advance(&mut self, timestamp: Timestamp) {
        self.latest = self.latest.max(timestamp.time);
        if self.dated.is_none() && !timestamp.wall.is_empty() {
            self.dated = timestamp.wall_clock().map(|date| (timestamp.time, date));
        }
    }

    /// When a line was written. Without timestamps, what takes `duration` is laid end to end.
    pub fn end_of(&mut self, timestamp: Timestamp, duration: Nanos) -> Interval {
        if !self.has_timestamps() {
            self.latest += duration;
            return Interval::of(self.kind, self.latest);
        }
        Interval::of(self.kind, timestamp.time)
    }

    /// The best guess at when a line was written.
    pub fn instant(&mut self, timestamp: Timestamp) -> Nanos {
        self.end_of(timestamp, Nanos::ZERO).middle()
    }

    /// The JVM's start, or the first timestamp if the head is missing: nothing is known before
    /// that.
    pub fn start(&self, has_head: bool) -> Nanos {
        let is_uptime = match self.kind {
            Clock::Wall => false,
            Clock::Nanoseconds => self.first < MAX_STARTUP_TIME,
            _ => true,
        };
        if has_head && is_uptime { Nanos::ZERO } else { self.first }
    }

    pub fn date_of(&self, time: Nanos) -> Option<Nanos> {
        self.dated.map(|(dated, date)| date + time - dated)
    }
}
