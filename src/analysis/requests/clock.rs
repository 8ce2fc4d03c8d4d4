//! Where a request log lies on a track: by both files' dates, or by a [fit](super::fit).

use serde::Serialize;
use utoipa::ToSchema;

use super::blocked::Blocked;
use super::fit::Fit;
use crate::analysis::Selection;
use crate::model::requests::{LoggedRequest, RequestLog};
use crate::model::{Application, Nanos, Track};

const SECOND: i64 = 1_000_000_000;
/// Time zones differ by multiples of this, and by no more than [`MAX_ZONE_ERROR`].
const ZONE_STEP: i64 = 15 * 60 * SECOND;
const MAX_ZONE_ERROR: i64 = 26 * 3600 * SECOND;
const MAX_SKEW: i64 = 5 * 60 * SECOND;
/// A fit that is this near to the timestamps confirms them.
const NO_SKEW: i64 = SECOND / 40;
/// A process starts up to this long before its runtime's clock does.
const LAUNCH: i64 = SECOND / 2;

/// A fit must be this unlikely by chance: to stand in for dates, to overrule them, and to overrule
/// dates by which the log is of the run before or after.
const CHANCE_UNDATED: f64 = 2e-2;
const CHANCE_DATED: f64 = 1e-3;
const CHANCE_ANOTHER_RUN: f64 = 1e-6;

/// How the request log was placed on the track.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Clock {
    /// By both files' own timestamps.
    Stamps,
    /// By `started`.
    Given,
    /// By matching slow requests to GC work.
    Fitted,
    #[default]
    Unknown,
}

pub struct Alignment {
    pub clock: Clock,
    /// What to add to a request's start to get its time on the track.
    pub offset: i64,
    /// How far the fit moved the log from where its dates put it.
    pub skew: Option<i64>,
    /// How it was found, in a sentence or two.
    pub note: Option<String>,
}

/// Why the log has no place on the track.
#[derive(Clone, Debug)]
pub struct Unaligned {
    pub reason: String,
    /// Whether the dates say that the two files are of different times.
    pub is_other_period: bool,
}

impl Alignment {
    pub fn same_clock() -> Self {
        Self { clock: Clock::Stamps, offset: 0, skew: None, note: None }
    }

    pub fn find(
        selection: &Selection<'_>,
        log: &RequestLog,
        requests: &[LoggedRequest],
        gc_work: &Blocked,
    ) -> Result<Self, Unaligned> {
        let unaligned = |reason| Unaligned { reason, is_other_period: false };
        selection.require_placed_pauses().map_err(|error| unaligned(error.to_string()))?;
        let periods = Periods::new(selection.track, requests);
        let fit = Fit::new(requests, gc_work, selection.track.duration);
        let Some((origin, start)) = log.origin.zip(selection.clock.start) else {
            let found = fit.best(|offset| periods.mostly_overlap(offset), CHANCE_UNDATED);
            let found = found.ok_or_else(|| unaligned(undated(selection, log)))?;
            let note = Some(format!("The request log was placed by a fit: {found}."));
            return Ok(Self { clock: Clock::Fitted, offset: found.offset, skew: None, note });
        };
        let longest = i128::from(Nanos::LONGEST.0);
        let offset = origin.duration_since(start).as_nanos().clamp(-longest, longest) as i64;
        let (clock, by) = match selection.scope.started.or(log.track_started) {
            Some(_) => (Clock::Given, "`started`"),
            None => (Clock::Stamps, "both files' timestamps"),
        };
        let tolerance = if log.whole_seconds.is_some() { SECOND / 2 } else { NO_SKEW };
        let found =
            fit.best(|other| is_clock_error(other - offset), CHANCE_DATED).filter(|found| {
                let skew = (found.offset - offset).abs();
                let could_be_another_run = periods.overlap(offset) < 0 && skew <= MAX_SKEW;
                skew > tolerance
                    && fit.is_clearly_better(found.offset, offset)
                    && (found.chance < CHANCE_ANOTHER_RUN || !could_be_another_run)
            });
        if let Some(found) = found {
            let skew = found.offset - offset;
            let (clock, why) = match skew.abs() {
                ..=LAUNCH if clock == Clock::Given => (clock, "`started` is slightly off"),
                ..=MAX_SKEW => (Clock::Fitted, "The two clocks are skewed"),
                _ => (Clock::Fitted, "One file's time zone is wrong"),
            };
            let note = format!("{why}, so the request log was moved {}: {found}.", moved(skew));
            return Ok(Self { clock, offset: found.offset, skew: Some(skew), note: Some(note) });
        }
        if periods.overlap(offset) < 0 {
            let reason = other_period(selection, &periods, offset);
            return Err(Unaligned { reason, is_other_period: true });
        }
        let note = Some(format!("The request log was placed by {by}."));
        Ok(Self { clock, offset, skew: None, note })
    }
}

/// The end of the time for which the track tells of all GC work. Many files end with the last such
/// work, and had there been more soon after, they would show it.
pub fn covered(selection: &Selection<'_>) -> Nanos {
    let (track, log) = (selection.track, selection.source.requests.as_deref());
    let (collections, last_lines) = (&track.collections, Nanos::from_millis(50));
    let last_work = collections.last().map(|it| it.end).max(track.spans.last().map(|it| it.end));
    let is_open_ended = track.application == Application::OneThread
        || last_work.is_some_and(|end| end + last_lines >= track.duration);
    let gaps = collections.array_windows().map(|[one, next]| next.start - one.end);
    let quiet = if is_open_ended { gaps.max().unwrap_or(track.duration) } else { Nanos::ZERO };
    track.duration
        + quiet
        + quiet
        + quiet
        + log.map_or(Nanos::ZERO, RequestLog::precision)
        + Nanos(1)
}

/// The track's length, and the first and the last start on the log's clock.
struct Periods {
    track: i64,
    first: i64,
    last: i64,
}

impl Periods {
    fn new(track: &Track, requests: &[LoggedRequest]) -> Self {
        let start = |it: Option<&LoggedRequest>| it.map_or(0, |it| it.start.0.cast_signed());
        let (first, last) = (start(requests.first()), start(requests.last()));
        Self { track: track.duration.0.cast_signed(), first, last }
    }

    /// Negative if they lie apart.
    fn overlap(&self, offset: i64) -> i64 {
        (self.last + offset).min(self.track) - (self.first + offset).max(0)
    }

    fn mostly_overlap(&self, offset: i64) -> bool {
        self.overlap(offset) >= self.track.min(self.last - self.first) / 2
    }
}

/// Whether skew, a wrong time zone or both could put a clock out by this much.
fn is_clock_error(error: i64) -> bool {
    let from_zone = (error.abs() + ZONE_STEP / 2) % ZONE_STEP - ZONE_STEP / 2;
    error.abs() <= MAX_SKEW || (error.abs() <= MAX_ZONE_ERROR && from_zone.abs() <= 10 * SECOND)
}

fn moved(by: i64) -> String {
    // Rounded, or an hour less a millisecond would read as 59 min 59 s.
    let unit = if by.abs() > MAX_SKEW { SECOND.cast_unsigned() } else { 1 };
    let length = Nanos((by.unsigned_abs() + unit / 2) / unit * unit);
    format!("{length} {}", if by < 0 { "earlier" } else { "later" })
}

fn undated(selection: &Selection<'_>, log: &RequestLog) -> String {
    let (started, origin) = (
        "the date of the recording's start as `started`",
        "the date of the request log's start as `origin=DATE` in its format",
    );
    let (lacks, give) = match (selection.clock.start, log.origin) {
        (None, Some(_)) => ("The recording has no dates", started.to_owned()),
        (Some(_), _) => ("The request log has no dates", origin.to_owned()),
        (None, None) => ("Neither file has dates", format!("{started}, and {origin}")),
    };
    format!("{lacks}, and the slow requests match no GC work better than chance. Give {give}.")
}

fn other_period(selection: &Selection<'_>, periods: &Periods, offset: i64) -> String {
    let (gap, side) = match periods.first + offset > 0 {
        true => (periods.first + offset - periods.track, "begins {} after the recording ends"),
        false => (periods.last + offset, "ends {} before the recording begins"),
    };
    let steps = MAX_ZONE_ERROR / ZONE_STEP;
    let shifts = (-steps..=steps).map(|step| step * ZONE_STEP);
    let zone = shifts.filter(|&shift| periods.mostly_overlap(offset + shift));
    let zone =
        zone.max_by_key(|&shift| (periods.overlap(offset + shift), shift % (4 * ZONE_STEP) == 0));
    let remedy = match zone {
        Some(shift) => format!(
            "Moved {}, it would match, so check both time zones: `tz=ZONE` in the request log's \
             format and `started` set them right.",
            moved(shift)
        ),
        None => "Give files of the same period, or the recording's true start as `started`.".into(),
    };
    format!(
        "The files are of different periods: the request log {} (the recording runs from {} to \
         {}). {remedy}",
        side.replace("{}", &Nanos(gap.unsigned_abs()).to_string()),
        selection.clock.label(Nanos::ZERO),
        selection.clock.label(selection.track.duration),
    )
}
