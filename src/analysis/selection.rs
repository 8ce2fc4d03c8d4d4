//! What a question is asked of: a trace, narrowed to a stretch of one track.

use jiff::Timestamp;

use super::{AnswerError, Scope, Source, TimePoint};
use crate::model::{Category, Collection, Fidelity, Nanos, Placement, Span, Track, WallClock};

/// `from` and `to`.
type Ends = [Option<TimePoint>; 2];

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
        self.select_track(index, scope, self.ends(scope)?)
    }

    /// The track asked for, or else every one that lasts into the range. There is at least one.
    pub fn select_each(&self, scope: Scope) -> Result<Vec<Selection<'_>>, AnswerError> {
        let ends = self.ends(scope)?;
        let indexes =
            scope.track.map_or(0..self.trace.tracks.len(), |index| index..index.saturating_add(1));
        let found: Vec<_> =
            indexes.flat_map(|index| self.select_track(index, scope, ends)).collect();
        if found.is_empty() {
            let index = scope.track.unwrap_or_else(|| self.busiest_track());
            return Ok(vec![self.select_track(index, scope, ends)?]);
        }
        Ok(found)
    }

    fn with_start(&self, scope: Scope) -> Scope {
        let given_with_log = self.requests.as_ref().and_then(|log| log.track_started);
        Scope { started: scope.started.or(given_with_log), ..scope }
    }

    /// Turns each time of day into the date on which the trace holds it, so that all tracks get the
    /// same range, also those that begin or end inside it.
    fn ends(&self, scope: Scope) -> Result<Ends, AnswerError> {
        let (tracks, scope) = (&self.trace.tracks, self.with_start(scope));
        let dated = |name: &str, point: Option<TimePoint>| {
            let Some(time @ TimePoint::TimeOfDay(..)) = point else { return Ok(point) };
            let on = |track: &Track| time.occurrences(scope.clock(track), track.duration);
            let chosen = scope.track.and_then(|index| tracks.get(index));
            if tracks.len() == 1 || chosen.is_some_and(|track| !on(track).is_empty()) {
                return Ok(point);
            }
            let mut instants: Vec<Timestamp> = tracks.iter().flat_map(on).collect();
            instants.sort_unstable();
            instants.dedup();
            match instants[..] {
                [once] => Ok(Some(once.into())),
                [first, ..] if chosen.is_none() => Err(AnswerError::BadQuery(format!(
                    "`{name}` is a time of day that comes more than once in this trace; add the \
                     day, as in {first}"
                ))),
                _ => Ok(point),
            }
        };
        Ok([dated("from", scope.from)?, dated("to", scope.to)?])
    }

    fn select_track(
        &self,
        index: usize,
        scope: Scope,
        [from, to]: Ends,
    ) -> Result<Selection<'_>, AnswerError> {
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
        let scope = self.with_start(scope);
        let clock = scope.clock(track);
        let place = |name: &str, point: Option<TimePoint>| {
            let time = point.map(|point| point.on(clock, track.duration, scope.tz)).transpose();
            time.map_err(|why| AnswerError::BadQuery(format!("`{name}` {why}")))
        };
        let from = place("from", from)?.unwrap_or(Nanos::ZERO);
        let to = place("to", to)?.unwrap_or(track.duration).min(track.duration);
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
        Ok(Selection { source: self, index, track, range: TimeRange { from, to }, clock, scope })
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

    /// The lengths of the pauses that start in the range.
    pub fn pause_lengths(&self) -> impl Iterator<Item = Nanos> + use<'a> {
        self.spans(Category::Stw).map(Span::length)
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
        self.scope.cpus.or_else(|| self.track.processors.iter().map(|change| change.count).max())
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::testing::{self, ask};
    use crate::analysis::tracks::Tracks;
    use crate::model::{Collector, Runtime, Trace};

    const HOUR: u64 = 3600;

    /// Tracks from and to so many hours after midnight; one from 0 has no dates.
    fn source(tracks: &[(u64, u64)]) -> Source {
        let track = |&(from, to): &(u64, u64)| {
            let length = Nanos::from_secs((to - from) * HOUR);
            let mut track = testing::track(Collector::G1).finish(Nanos::ZERO, length);
            track.wall_clock_start = (from > 0).then_some(Nanos::from_secs(from * HOUR));
            track
        };
        let (tracks, format) = (tracks.iter().map(track).collect(), String::new());
        Source::local("test", Trace { runtime: Runtime::Jvm, format, tracks, warnings: Vec::new() })
    }

    /// Each selected track, with the hours of it that are selected.
    fn hours(tracks: &[(u64, u64)], scope: &str) -> Result<Vec<(usize, u64)>, AnswerError> {
        let hours = |it: &Selection<'_>| (it.index, it.range.length().as_secs_f64() as u64 / HOUR);
        Ok(source(tracks).select_each(testing::parse(scope))?.iter().map(hours).collect())
    }

    #[test]
    fn a_time_of_day_that_the_trace_holds_twice_is_refused() {
        for tracks in [[(9, 12), (9, 40)], [(9, 12), (33, 36)]] {
            let refusal = hours(&tracks, "from=10:00Z").unwrap_err().to_string();
            assert!(refusal.contains("more than once") && refusal.contains("1970-01-01T10:00:00Z"));
            assert!(source(&tracks).select(testing::parse("to=10:00Z")).is_err());
            assert_eq!(hours(&tracks, "from=10:00Z&track=0"), Ok(vec![(0, 2)]));
        }
    }

    #[test]
    fn a_track_that_begins_or_ends_between_two_times_of_day_is_selected() {
        let (tracks, range) = ([(9, 20), (11, 12), (13, 18), (1, 5)], "from=10:00Z&to=15:00Z");
        assert_eq!(hours(&tracks, range), Ok(vec![(0, 5), (1, 1), (2, 2)]));
        assert_eq!(hours(&tracks, &format!("{range}&track=2")), Ok(vec![(2, 2)]));
        assert!(hours(&tracks, "from=22:00Z").unwrap_err().to_string().contains("lacks"));
    }

    #[test]
    fn the_list_of_tracks_counts_those_that_a_date_cannot_select_from() {
        let answer: Tracks = ask(&source(&[(9, 12), (0, 3)]), "from=10:00Z", "").unwrap();
        assert_eq!(answer.tracks.len(), 1);
        assert!(answer.metadata.caveats.concat().ends_with("are left out: 1."));
    }
}
