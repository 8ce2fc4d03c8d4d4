//! The moment that a link or a pasted timestamp points to, and what to show around it.

use clap::Args;
use jiff::SignedDuration;

use super::address::Address;
use crate::analysis::{AnswerError, Scope, Selection, Source, TimePoint, TimeRange};
use crate::model::{Nanos, WallClock};
use crate::table::Cell;

/// The most that is shown on either side of a timestamp, unless it is less precise than that.
const AROUND_TIMESTAMP: Nanos = Nanos::from_secs(30);
const SMALLEST_MARGIN: Nanos = Nanos::from_micros(100);

#[derive(Args)]
pub struct MomentQuery {
    /// A date, a time of day or a time since the start to open the timeline at
    #[arg(long, value_name = "TIME")]
    at: Option<TimePoint>,
    /// The start and the end of a window to mark on the timeline
    #[arg(long, value_name = "TIMES", value_delimiter = ',')]
    mark: Vec<Nanos>,
    /// The start and the end of what the timeline shows [default: around the mark, or the range]
    #[arg(long, value_name = "TIMES", value_delimiter = ',')]
    zoom: Vec<Nanos>,
}

impl MomentQuery {
    /// What to show, and what to mark in it.
    pub fn resolve(
        &self,
        selection: &Selection<'_>,
    ) -> Result<(TimeRange, Option<TimeRange>), AnswerError> {
        let track = TimeRange { from: Nanos::ZERO, to: selection.track.duration };
        let focus = match (&self.mark[..], self.at) {
            (&[from, to], _) if from < to => Some(around_window(TimeRange { from, to })),
            (&[time, _], _) => Some(around_instant(selection, time.into())?),
            (_, Some(point)) => Some(around_instant(selection, point)?),
            _ => None,
        };
        let asked = match self.zoom[..] {
            [from, to] => Some(TimeRange { from, to }),
            _ => focus.map(|(_, shown)| shown),
        };
        let shown = asked.and_then(|asked| track.overlap(asked.from, asked.to));
        Ok((shown.unwrap_or(selection.range), focus.map(|(mark, _)| mark)))
    }
}

/// The window, and the same with as much again on either side.
fn around_window(window: TimeRange) -> (TimeRange, TimeRange) {
    let margin = window.length().max(SMALLEST_MARGIN);
    (window, TimeRange { from: window.from - margin, to: window.to + margin })
}

/// The time that an instant stands for, and that with its surroundings.
fn around_instant(
    selection: &Selection<'_>,
    point: TimePoint,
) -> Result<(TimeRange, TimeRange), AnswerError> {
    let time = place(selection, point)?;
    let spans = &selection.track.spans;
    let starts_here = spans[spans.partition_point(|span| span.start < time)..].first();
    if let Some(span) = starts_here.filter(|span| span.start == time && span.end > time) {
        return Ok(around_window(TimeRange { from: time, to: span.end }));
    }
    // `14:03` stands for a minute, and `14:03:20` for a second.
    let written = match point {
        TimePoint::Date(date, _) => Some(date.time()),
        TimePoint::TimeOfDay(time, _) => Some(time),
        TimePoint::SinceStart(_) | TimePoint::ClockLike(_) => None,
    };
    let margin = AROUND_TIMESTAMP.min(Nanos(selection.track.duration.0 / 20));
    let precision = match written.map(|time| (time.second(), time.subsec_nanosecond())) {
        Some((0, 0)) => Nanos::from_secs(60),
        Some((_, 0)) => Nanos::from_secs(1),
        _ => Nanos(margin.0 / 200),
    };
    let (mark, margin) = (TimeRange { from: time, to: time + precision }, margin.max(precision));
    Ok((mark, TimeRange { from: mark.from - margin, to: mark.to + margin }))
}

/// The time of a point, which must lie on the track.
fn place(selection: &Selection<'_>, point: TimePoint) -> Result<Nanos, AnswerError> {
    let (clock, duration) = (selection.clock, selection.track.duration);
    let refuse = |why: String| AnswerError::BadQuery(format!("That time {why}."));
    let time = point.on(clock, duration, selection.scope.tz).map_err(refuse)?;
    // An earlier date is placed at zero. One in the second that the track starts in is meant so.
    let second_earlier =
        clock.start.and_then(|it| it.checked_sub(SignedDuration::from_secs(1)).ok());
    let is_early = matches!(point, TimePoint::Date(..))
        && point.on(WallClock { start: second_earlier, ..clock }, duration, selection.scope.tz)
            == Ok(Nanos::ZERO);
    if is_early || time > duration {
        let [start, end] = [Nanos::ZERO, duration].map(|time| Cell::At(time, clock));
        return Err(refuse(format!("is outside this track, which runs from {start} to {end}")));
    }
    Ok(time)
}

/// Moves to the track that was running at the date to go to, where the chosen one was not.
pub fn on_track_of_date(source: &Source, address: Address) -> Result<Address, AnswerError> {
    let Some(point) = address.read::<MomentQuery>()?.at else { return Ok(address) };
    let whole = address.without(&["from", "to"]);
    let scope: Scope = whole.read()?;
    let holds_it = |selection: &&Selection<'_>| place(selection, point).is_ok();
    if holds_it(&&source.select(scope)?) {
        return Ok(address);
    }
    let tracks = source.select_each(Scope { track: None, ..scope })?;
    Ok(tracks.iter().find(holds_it).map_or(address, |found| whole.with("track", found.index)))
}
