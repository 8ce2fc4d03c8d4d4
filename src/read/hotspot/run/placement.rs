//! Places pauses and safepoints in time, more finely than their timestamps.
//!
//! 1. A result line is timestamped at its pause's end, but a millisecond timestamp is an interval.
//! 2. The start line's interval, moved on by the duration, narrows it. Pauses cannot overlap.
//! 3. From JDK 17, each safepoint line gives the nanoseconds since the last one and its own length.
//!    Their running sum is a clock, off from the timestamps by a constant which every timestamp narrows.
//!    A pause then starts once its safepoint is reached.

use std::ops::Range;

use crate::model::{NameId, Nanos, Placement, Safepoint, TrackBuilder};
use crate::read::hotspot::event::{Clock, SafepointLine};
use crate::read::hotspot::vocabulary;

const MILLISECOND: Nanos = Nanos::from_millis(1);
/// How late a line may be written. A greater disagreement means that lines were lost.
const MAX_WRITE_DELAY: i128 = 100_000;
/// More pauses than one safepoint holds.
const MAX_PENDING: usize = 8;
/// Safepoints that wait to be moved. By then their timestamps have narrowed the offset enough.
const MAX_STRETCH: usize = 20_000;

/// The times at which something can have happened.
#[derive(Clone, Copy, Debug)]
pub struct Interval {
    earliest: Nanos,
    latest: Nanos,
}

impl Interval {
    pub fn of(clock: Clock, time: Nanos) -> Self {
        let half = Nanos(MILLISECOND.0 / 2);
        let (earliest, latest) = match clock {
            Clock::None | Clock::Nanoseconds => (time, time),
            Clock::UptimeRounded => (time - half, time + half),
            Clock::Wall | Clock::UptimeTruncated => (time, time + MILLISECOND),
        };
        Self { earliest, latest }
    }

    pub fn middle(self) -> Nanos {
        self.earliest + Nanos((self.latest - self.earliest).0 / 2)
    }

    fn nearest(self, time: Nanos) -> Nanos {
        time.clamp(self.earliest, self.latest)
    }

    /// The end of something that began in `start` and lasted `duration`. Should the two disagree,
    /// this interval wins.
    pub fn narrowed(self, start: Self, duration: Nanos) -> Self {
        let after = |start: Nanos| self.nearest(start + duration);
        Self { earliest: after(start.earliest), latest: after(start.latest) }
    }
}

/// A pause, and all that has to move with it. Indexes are into the track.
#[derive(Clone)]
pub struct Placed {
    pub span: usize,
    pub timings: Range<usize>,
    pub heap_samples: Range<usize>,
    pub end: Interval,
}

/// A safepoint on the running clock.
#[derive(Clone)]
struct ClockedSafepoint {
    safepoint: usize,
    /// Its end by that clock.
    end: Nanos,
    /// From its start to where a pause can begin.
    lead: Nanos,
    pauses: Range<usize>,
}

#[derive(Clone, Default)]
pub struct Placer {
    /// The end of the last pause or safepoint, and of the last safepoint, by their timestamps.
    stopped_until: Nanos,
    last_safepoint_end: Nanos,
    pauses: usize,
    /// The pauses since the last safepoint line.
    pending: Vec<Placed>,
    /// The safepoints since the clock was last anchored, and their pauses.
    stretch: Vec<ClockedSafepoint>,
    stretch_pauses: Vec<Placed>,
    /// The least and the most that the timestamps can be ahead of the clock.
    offsets: (i128, i128),
    clocked_pauses: usize,
}

impl Placer {
    /// The start of the next pause, by its timestamps alone.
    pub fn start_of(&mut self, end: Interval, duration: Nanos) -> Nanos {
        let start = after_previous(end.middle() - duration, self.stopped_until);
        self.stopped_until = start + duration;
        start
    }

    pub fn has_stop_after(&self, time: Interval) -> bool {
        self.stopped_until > time.latest + Placement::ROUNDING
    }

    pub fn add_pause(&mut self, pause: Placed) {
        if self.pending.len() == MAX_PENDING {
            self.pending.remove(0);
        }
        self.pending.push(pause);
        self.pauses += 1;
    }

    /// Adds the safepoint whose line was timestamped in `end`, around the pauses since the last
    /// one.
    pub fn add_safepoint(
        &mut self,
        track: &mut TrackBuilder,
        stop: &SafepointLine,
        label: NameId,
        clock: Clock,
        end: Interval,
    ) -> Nanos {
        // After lost lines, pauses may be waiting that belong to an earlier safepoint.
        let earliest_start = end.earliest - stop.total - Placement::ROUNDING;
        self.pending.retain(|pause| track.spans[pause.span].end >= earliest_start);
        let lead = stop.reaching.unwrap_or_default() + stop.cleanup;
        let span = |pause: Option<&Placed>| pause.map(|pause| track.spans[pause.span]);
        let start = match (span(self.pending.first()), span(self.pending.last()), clock) {
            (Some(first), _, Clock::None) => first.start,
            (None, _, Clock::None) => end.latest,
            (Some(first), Some(last), _) => {
                let start = end.nearest(first.start - lead + stop.total) - stop.total;
                after_previous(start, self.last_safepoint_end)
                    .max(last.end - stop.total)
                    .min(first.start)
            }
            _ => after_previous(end.middle() - stop.total, self.stopped_until),
        };
        let for_gc = !self.pending.is_empty() || vocabulary::is_gc_operation(&track.names[label]);
        let reaching = stop.reaching;
        let safepoint = Safepoint { start, end: start + stop.total, reaching, label, for_gc };
        track.safepoints.push(safepoint);
        self.last_safepoint_end = safepoint.end;
        self.stopped_until = self.stopped_until.max(safepoint.end);
        match stop.since_last.filter(|_| !matches!(clock, Clock::None | Clock::Nanoseconds)) {
            Some(since_last) => self.advance_clock(track, since_last + stop.total, lead, end),
            None => self.pending.clear(),
        }
        safepoint.end
    }

    /// Moves the running clock on to the end of the track's last safepoint.
    fn advance_clock(
        &mut self,
        track: &mut TrackBuilder,
        elapsed: Nanos,
        lead: Nanos,
        timestamp: Interval,
    ) {
        let end = self.stretch.last().map_or(Nanos::ZERO, |last| last.end + elapsed);
        let ahead = |time: Nanos| i128::from(time.0) - i128::from(end.0);
        let (least, most) = (ahead(timestamp.earliest), ahead(timestamp.latest));
        let narrowed = (self.offsets.0.max(least), self.offsets.1.min(most));
        if self.stretch.len().is_multiple_of(MAX_STRETCH)
            || narrowed.0 > narrowed.1 + MAX_WRITE_DELAY
        {
            self.anchor(track);
            self.offsets = (least, most);
        } else {
            self.offsets = narrowed;
        }
        let first = self.stretch_pauses.len();
        self.stretch_pauses.append(&mut self.pending);
        let pauses = first..self.stretch_pauses.len();
        self.stretch.push(ClockedSafepoint {
            safepoint: track.safepoints.len() - 1,
            end,
            lead,
            pauses,
        });
    }

    /// Moves the stretch's safepoints and pauses to where the clock puts them.
    fn anchor(&mut self, track: &mut TrackBuilder) {
        let offset = (self.offsets.0 + self.offsets.1) / 2;
        for ClockedSafepoint { safepoint, end, lead, pauses } in self.stretch.drain(..) {
            let stop = &mut track.safepoints[safepoint];
            let total = stop.end - stop.start;
            let end = Nanos((i128::from(end.0) + offset).try_into().unwrap_or(0)).max(total);
            (stop.start, stop.end) = (end - total, end);
            let pauses = &self.stretch_pauses[pauses];
            let mut to_come: Nanos = pauses.iter().map(|p| track.spans[p.span].length()).sum();
            let mut free_from = end - total + lead;
            for pause in pauses {
                let duration = track.spans[pause.span].length();
                let start = free_from.max(pause.end.earliest - duration).min(end - to_come);
                pause.move_to(track, start);
                (free_from, to_come) = (start + duration, to_come - duration);
            }
        }
        self.clocked_pauses += self.stretch_pauses.len();
        self.stretch_pauses.clear();
    }

    /// Whether the safepoint clock placed every pause, but for any after its last line.
    pub fn finish(&mut self, track: &mut TrackBuilder) -> bool {
        self.anchor(track);
        self.clocked_pauses > 0 && self.clocked_pauses + self.pending.len().min(2) >= self.pauses
    }
}

/// Moves `start` to the end of what went before, if rounding can be why they overlap. A greater
/// overlap is the file's own, and is left to the track's builder.
fn after_previous(start: Nanos, previous_end: Nanos) -> Nanos {
    if previous_end - start <= Placement::ROUNDING { start.max(previous_end) } else { start }
}

impl Placed {
    fn move_to(&self, track: &mut TrackBuilder, start: Nanos) {
        let span = &mut track.spans[self.span];
        let old = *span;
        let moved = |time: Nanos| time + start - old.start;
        (span.start, span.end) = (start, moved(old.end));
        for timing in &mut track.phases.timings[self.timings.clone()] {
            timing.at = moved(timing.at);
        }
        for sample in &mut track.heap[self.heap_samples.clone()] {
            sample.at = moved(sample.at);
        }
        if let Some(collection) = old.collection.map(|id| &mut track.collections[id.index()]) {
            if collection.start == old.start || start < collection.start {
                collection.start = start;
            }
            if collection.end == old.end || span.end > collection.end {
                collection.end = span.end;
            }
        }
    }
}
