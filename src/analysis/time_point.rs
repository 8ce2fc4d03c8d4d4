//! The ends of a range as people write them: a time since the start, a date, or a time of day.

use std::str::FromStr;

use jiff::Timestamp;
use jiff::civil::{DateTime, Time};

use crate::model::{Nanos, WallClock, Zone};

/// A point of a track, before the track is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimePoint {
    SinceStart(Nanos),
    /// `08:55:53`, which is a duration although it looks like a time of day.
    ClockLike(Nanos),
    /// Without a zone of its own it takes the query's.
    Date(DateTime, Option<Zone>),
    TimeOfDay(Time, Zone),
}

impl From<Nanos> for TimePoint {
    fn from(since_start: Nanos) -> Self {
        Self::SinceStart(since_start)
    }
}

impl From<Timestamp> for TimePoint {
    fn from(instant: Timestamp) -> Self {
        Self::Date(Zone::UTC.time_zone().to_datetime(instant), Some(Zone::UTC))
    }
}

impl FromStr for TimePoint {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let (local, zone) = split_zone(text);
        let point = match (text.parse(), local.parse(), zone) {
            (Ok(duration), _, None) if text.contains(':') => Some(Self::ClockLike(duration)),
            (Ok(duration), _, None) => Some(Self::SinceStart(duration)),
            (_, Ok(date), zone) => Some(Self::Date(date, zone)),
            (_, _, zone) => {
                local.parse().ok().zip(zone).map(|(at, zone)| Self::TimeOfDay(at, zone))
            }
        };
        point.ok_or_else(|| {
            "expected a time since the start such as 1.5s or 2d, a date such as \
             2026-03-01T14:03:20Z, or a time of day such as 14:03:20Z"
                .to_owned()
        })
    }
}

/// Takes the zone off the end of a date or time: `Z`, ` UTC`, `+01:00`, ` Europe/Paris`.
fn split_zone(text: &str) -> (&str, Option<Zone>) {
    let Some(time) = text.find(':') else { return (text, None) };
    let is_in_time = |c: char| c.is_ascii_digit() || ":.,".contains(c);
    let end = text[time..].find(|c| !is_in_time(c)).map_or(text.len(), |length| time + length);
    let (local, zone) = text.split_at(end);
    match zone.parse().or_else(|_| zone.trim_start().parse()) {
        Ok(zone) => (local, Some(zone)),
        // jiff would drop a zone that it does not know, so the whole text must fail to parse.
        Err(_) if !zone.is_empty() => ("", None),
        Err(_) => (local, None),
    }
}

impl TimePoint {
    /// Its time since the start of a track that lasts `duration`. `zone` is the query's, if any.
    pub fn on(
        self,
        clock: WallClock,
        duration: Nanos,
        zone: Option<Zone>,
    ) -> Result<Nanos, String> {
        let no_dates = || {
            "is a date or a time of day, but this track has no dates; give its start as `started`"
                .to_owned()
        };
        match self {
            Self::SinceStart(time) | Self::ClockLike(time) => Ok(time),
            Self::Date(date, own) => {
                let zone = own.or(zone).ok_or("has no time zone; add Z for UTC, or give `tz`")?;
                let date = zone.time_zone().to_timestamp(date).map_err(|_| "is out of range")?;
                clock.offset_of(date).ok_or_else(no_dates)
            }
            Self::TimeOfDay(..) if clock.start.is_none() => Err(no_dates()),
            Self::TimeOfDay(..) => {
                let runs = format!("{} to {}", clock.label(Nanos::ZERO), clock.label(duration));
                match self.occurrences(clock, duration).as_slice() {
                    [once] => clock.offset_of(*once).ok_or_else(no_dates),
                    [] => Err(format!("is a time of day that this track, from {runs}, lacks")),
                    [first, ..] => Err(format!(
                        "is a time of day that comes more than once in this track, from {runs}; \
                         add the day, as in {first}"
                    )),
                }
            }
        }
    }

    /// For a time of day, the first few instants at which a track that lasts `duration` holds it.
    pub fn occurrences(self, clock: WallClock, duration: Nanos) -> Vec<Timestamp> {
        let (Self::TimeOfDay(time, zone), Some(start), Some(end)) =
            (self, clock.start, clock.timestamp(duration))
        else {
            return Vec::new();
        };
        let zone = zone.time_zone();
        let days = zone.to_datetime(start).date().series(jiff::Span::new().days(1)).take(3);
        let mut instants: Vec<Timestamp> = days
            .map(|day| zone.to_ambiguous_timestamp(day.to_datetime(time)))
            .flat_map(|instant| [instant.earlier(), instant.later()])
            .flatten()
            .filter(|&instant| (start..=end).contains(&instant))
            .filter(|&instant| zone.to_datetime(instant).time() == time)
            .collect();
        instants.dedup();
        instants
    }

    /// Says how a duration that looks like a time of day was read.
    pub fn caveat(self, name: &str) -> Option<String> {
        let Self::ClockLike(time) = self else { return None };
        Some(format!(
            "`{name}` has no time zone, so it is read as {time} after the track's start. For a \
             time of day, add Z or an offset, as in 14:03:20Z."
        ))
    }
}

/// Reads a date that has a time zone.
pub fn timestamp(text: &str) -> Result<Timestamp, String> {
    let date = match text.parse() {
        Ok(TimePoint::Date(date, Some(zone))) => zone.time_zone().to_timestamp(date).ok(),
        _ => None,
    };
    date.ok_or_else(|| "expected a date with its zone, such as 2026-03-01T14:03:20Z".to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOUR: u64 = 3600;

    /// In seconds, on a track that starts at 10:00 UTC.
    fn place(text: &str, hours: u64) -> Result<u64, String> {
        let clock = WallClock { start: "2026-03-01T10:00:00Z".parse().ok(), zone: Zone::UTC };
        let time = text.parse::<TimePoint>()?.on(clock, Nanos::from_secs(hours * HOUR), None)?;
        Ok(time.0 / 1_000_000_000)
    }

    #[test]
    fn reads_dates_and_times_of_day() {
        for text in [
            "2026-03-01T12:00:00Z",
            "2026-03-01 12:00:00,250 UTC",
            "2026-03-01T13:00:00+01:00",
            "2026-03-01T13:00:00 01:00",
            "2026-03-01 07:00:00 -0500",
            "2026-03-01 13:00 Europe/Paris",
            "12:00:00Z",
            "12:00 UTC",
            "13:00:00.5+01:00",
            "2h",
            "02:00:00",
        ] {
            assert_eq!(place(text, 20), Ok(2 * HOUR), "{text}");
        }
        assert_eq!(place("01:00Z", 20), Ok(15 * HOUR), "on the next day");
        assert_eq!(place("2026-02-01T00:00:00Z", 20), Ok(0));
    }

    #[test]
    fn refuses_what_is_ambiguous() {
        for (text, hours, why) in [
            ("12:00:00Z", 30, "more than once"),
            ("09:00:00Z", 20, "lacks"),
            ("2026-03-01T12:00:00", 20, "no time zone"),
            ("2026-03-01T12:00:00[Nowhere]", 20, "expected"),
            ("noon", 20, "expected"),
        ] {
            assert!(place(text, hours).unwrap_err().contains(why), "{text}");
        }
    }

    #[test]
    fn only_a_duration_that_looks_like_a_time_of_day_has_a_caveat() {
        let caveat = |text: &str| text.parse::<TimePoint>().unwrap().caveat("from");
        assert!(caveat("08:55:53").unwrap().contains("8 h 55 min after"));
        assert_eq!((caveat("9h"), caveat("08:55:53Z")), (None, None));
    }
}
