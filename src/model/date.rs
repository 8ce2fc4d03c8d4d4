//! Dates: where a track lies on the wall clock, and the zone in which people read it.

use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use jiff::fmt::strtime;
use jiff::tz::{self, Offset, TimeZone};
use jiff::{SignedDuration, Timestamp, ZonedDateTime};

use super::Nanos;

/// A time zone, as `UTC`, `+01:00` or `Europe/Paris`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Zone {
    Fixed(Offset),
    Named(&'static str),
}

impl Zone {
    pub const UTC: Self = Self::Fixed(Offset::UTC);

    pub fn time_zone(self) -> TimeZone {
        match self {
            Self::Fixed(offset) => TimeZone::fixed(offset),
            Self::Named(name) => TimeZone::get(name).unwrap_or(TimeZone::UTC),
        }
    }
}

impl Default for Zone {
    fn default() -> Self {
        Self::UTC
    }
}

impl FromStr for Zone {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        static NAMES: LazyLock<Vec<String>> =
            LazyLock::new(|| tz::db().available().map(|name| name.to_string()).collect());
        if ["Z", "UTC", "GMT"].iter().any(|utc| utc.eq_ignore_ascii_case(text.trim())) {
            return Ok(Self::UTC);
        }
        // An unescaped `+` in a URL arrives as a space.
        let signed = text.replacen(' ', "+", 1);
        let offset = ["%:z", "%z", "%:::z"].iter().find_map(|it| strtime::parse(it, &signed).ok());
        let named = || NAMES.iter().find(|name| name.eq_ignore_ascii_case(text.trim()));
        (offset.and_then(|parsed| parsed.offset()).map(Self::Fixed))
            .or_else(|| named().map(|name| Self::Named(name)))
            .ok_or_else(|| "expected a time zone such as UTC, +01:00 or Europe/Paris".to_owned())
    }
}

impl fmt::Display for Zone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::UTC => f.pad("UTC"),
            Self::Fixed(_) => {
                Timestamp::UNIX_EPOCH.to_zoned_datetime(self.time_zone()).strftime("%:z").fmt(f)
            }
            Self::Named(name) => f.pad(name),
        }
    }
}

/// Turns the times of one track into dates, where its start is known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct WallClock {
    pub start: Option<Timestamp>,
    pub zone: Zone,
}

impl WallClock {
    pub fn timestamp(self, at: Nanos) -> Option<Timestamp> {
        self.start?.checked_add(SignedDuration::from_nanos(at.0.try_into().ok()?)).ok()
    }

    pub fn zoned(self, at: Nanos) -> Option<ZonedDateTime> {
        Some(self.timestamp(at)?.to_zoned_datetime(self.zone.time_zone()))
    }

    /// For JSON and CSV, which are always in UTC.
    pub fn rfc3339(self, at: Nanos) -> Option<String> {
        self.timestamp(at).map(|timestamp| timestamp.to_string())
    }

    /// The time from the track's start to a date; zero for an earlier one.
    pub fn offset_of(self, date: Timestamp) -> Option<Nanos> {
        let nanos = date.duration_since(self.start?).as_nanos();
        Some(Nanos(nanos.clamp(0, Nanos::LONGEST.0.into()) as u64))
    }

    /// For people: `2026-03-01 14:03:20.123 UTC`, or `12.345 s` on a track without dates.
    pub fn label(self, at: Nanos) -> String {
        match self.zoned(at) {
            Some(date) => date.strftime("%F %T%.3f %Z").to_string(),
            None => format!("{:.3} s", at.as_secs_f64()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shows_a_time_in_the_readers_zone() {
        let start = "2026-03-29T00:30:00Z".parse().ok();
        let label = |zone: &str, hours: u64| {
            WallClock { start, zone: zone.parse().unwrap() }.label(Nanos::from_secs(hours * 3600))
        };
        assert_eq!(label("utc", 0), "2026-03-29 00:30:00.000 UTC");
        // Summer time begins there at 01:00 UTC.
        assert_eq!(label("Europe/Paris", 0), "2026-03-29 01:30:00.000 CET");
        assert_eq!(label("europe/paris", 1), "2026-03-29 03:30:00.000 CEST");
        assert_eq!(label(" 0530", 0), "2026-03-29 06:00:00.000 +05:30");
        assert_eq!(WallClock::default().label(Nanos::from_millis(1500)), "1.500 s");
        assert!("Mars/Olympus".parse::<Zone>().is_err());
    }
}
