//! What a question is asked of: a trace, narrowed to a stretch of one track.

use super::{AnswerError, Scope, Source, TimePoint};
use crate::model::{Category, Collection, Fidelity, Nanos, Placement, Span, Track, WallClock};

impl Source {
    /// The track asked for, or else the busiest. A date passes over the tracks that lack it.
    pub fn select(&self, scope: Scope) -> Result<Selection<'_>, AnswerError> {
        let index = match scope.track {
            Some(index) => index,
            None if scope.has_dates() => {
                let candidates = self.select_each(scope)?;
                self.busiest_of(candidates.iter().map(|selection| selection.index).collect())
            }
            None => self.busiest_track(),
        };
        self.select_track(index, scope)
    }

    /// The track asked for, or else every one that lasts into the range. There is at least one.
    pub fn select_each(&self, scope: Scope) -> Result<Vec<Selection<'_>>, AnswerError> {
        let indexes =
            scope.track.map_or(0..self.trace.tracks.len(), |index| index..index.saturating_add(1));
        let found: Vec<_> = indexes.flat_map(|index| self.select_track(index, scope)).collect();
        if found.is_empty() {
            return Ok(vec![
                self.select_track(scope.track.unwrap_or_else(|| self.busiest_track()), scope)?,
            ]);
        }
        Ok(found)
    }

    fn select_track(&self, index: usize, scope: Scope) -> Result<Selection<'_>, AnswerError> {
        let tracks = &self.trace.tracks;
        let track = tracks.get(index).ok_or_else(|| {
            let last = tracks.len().saturating_sub(1);
            AnswerError::BadQuery(format!(
                "there is no `track` {index}; this trace's tracks are 0 to {last}"
            ))
        })?;
        let has_range = scope.from.is_some() || scope.to.is_some();
        if has_range && !track.is_placed() {
            let message = "this track has no times, so `from` and `to` cannot select from it";
            return Err(AnswerError::BadQuery(message.to_owned()));
        }
        let given_with_log = self.requests.as_ref().and_then(|log| log.track_started);
        let scope = Scope { started: scope.started.or(given_with_log), ..scope };
        let clock = scope.clock(track);
        let place = |name: &str, point: Option<TimePoint>| {
            let time = point.map(|point| point.on(clock, track.duration, scope.tz)).transpose();
            time.map_err(|why| AnswerError::BadQuery(format!("`{name}` {why}")))
        };
        let from = place("from", scope.from)?.unwrap_or(Nanos::ZERO);
        let to = place("to", scope.to)?.unwrap_or(track.duration).min(track.duration);
        if has_range && from >= to {
            let mut message = format!(
                "`from` and `to` leave nothing of the track, which runs from 0 to {}",
                track.duration
            );
            if clock.start.is_some() {
                let (first, last) = (clock.label(Nanos::ZERO), clock.label(track.duration));
                message += &format!(" ({first} to {last})");
            }
            message.extend(scope.caveats().map(|caveat| format!(". {caveat}")).take(1));
            return Err(AnswerError::BadQuery(message));
        }
        Ok(Selection {
            source: self,
            index,
            track,
            range: TimeRange { from, to },
            cpus: scope.cpus,
            clock,
            scope,
        })
    }

    /// The first of the tracks with most GC time.
    pub fn busiest_track(&self) -> usize {
        self.busiest_of((0..self.trace.tracks.len()).collect())
    }

    fn busiest_of(&self, indexes: Vec<usize>) -> usize {
        let gc_time = |&index: &usize| -> Nanos {
            let spans = self.trace.tracks[index].spans.iter();
            spans
                .filter(|span| span.category != Category::Safepoint)
                .map(Span::processor_time)
                .sum()
        };
        match indexes[..] {
            [only] => only,
            _ => indexes.into_iter().rev().max_by_key(gc_time).unwrap_or(0),
        }
    }
}

/// A stretch of a track.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TimeRange {
    pub from: Nanos,
    pub to: Nanos,
}

impl TimeRange {
    pub fn length(self) -> Nanos {
        self.to - self.from
    }

    /// What lies both in this range and between `start` and `end`, if anything.
    pub fn overlap(self, start: Nanos, end: Nanos) -> Option<Self> {
        let (from, to) = (self.from.max(start), self.to.min(end));
        (from < to).then_some(Self { from, to })
    }
}

/// A stretch of one track, ready to be asked about.
#[derive(Clone, Copy)]
pub struct Selection<'a> {
    pub source: &'a Source,
    pub index: usize,
    pub track: &'a Track,
    pub range: TimeRange,
    /// The CPU count that the user gave.
    pub cpus: Option<u32>,
    pub clock: WallClock,
    /// As the user wrote it.
    pub scope: Scope,
}

impl<'a> Selection<'a> {
    /// Whether something that starts at `start` belongs to the range.
    pub fn holds(&self, start: Nanos) -> bool {
        start >= self.range.from && (start < self.range.to || self.range.to == self.track.duration)
    }

    /// Those of `items`, which are in time order, that start in the range.
    pub fn within<T>(&self, items: &'a [T], start: impl Fn(&T) -> Nanos) -> &'a [T] {
        let rest = &items[items.partition_point(|item| start(item) < self.range.from)..];
        &rest[..rest.partition_point(|item| self.holds(start(item)))]
    }

    /// The spans of one category that start in the range.
    pub fn spans(&self, category: Category) -> impl Iterator<Item = &'a Span> + Clone + use<'a> {
        self.within(&self.track.spans, |span| span.start)
            .iter()
            .filter(move |span| span.category == category)
    }

    /// The spans that take any time inside the range, in the order of their starts.
    pub fn overlapping_spans(&self) -> impl Iterator<Item = &'a Span> + Clone + use<'a> {
        let (spans, range) = (&self.track.spans, self.range);
        let started = &spans[..spans.partition_point(|span| span.start < range.to)];
        started.iter().filter(move |span| span.end > range.from && span.end > span.start)
    }

    /// The collections that start in the range.
    pub fn collections(&self) -> &'a [Collection] {
        self.within(&self.track.collections, |collection| collection.start)
    }

    /// The user's CPU count, or else the file's highest. It is never guessed.
    pub fn cpu_count(&self) -> Option<u32> {
        self.cpus.or_else(|| self.track.processors.iter().map(|change| change.count).max())
    }

    /// Refuses a track whose pauses are missing or have no times: it would pass for a good one.
    pub fn require_placed_pauses(&self) -> Result<(), AnswerError> {
        let pauses = &self.track.coverage.stw;
        let (fault, advice) = match &self.track.placement {
            _ if pauses.fidelity == Fidelity::Absent => {
                ("does not record its pauses", pauses.advice.as_deref())
            }
            Placement::Unplaced { advice } => {
                ("does not say when its pauses happened", Some(advice.as_str()))
            }
            _ if self.track.duration == Nanos::ZERO => {
                ("covers no time", Some("Record for longer."))
            }
            _ => return Ok(()),
        };
        let advice = advice.unwrap_or_default();
        Err(AnswerError::CannotTell(format!("This track {fault}, so it has no curve. {advice}")))
    }
}
