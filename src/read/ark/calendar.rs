//! Ark's timestamps are local times with no year. Each is taken as the date nearest to the last.

use crate::model::Nanos;
use crate::read::text::Scanner;

const MONTHS: [&str; 12] =
    ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

/// Days are numbered as in a leap year.
const LEAP_YEAR: i16 = 2000;
const YEAR: i64 = 366;
const LEAP_DAY: i64 = 60;
const DAY_SECS: u64 = 24 * 3600;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timestamp {
    day: i64,
    since_midnight: Nanos,
}

impl Timestamp {
    /// `11-04 16:25:03.142`, and what follows it.
    pub fn numeric(text: &str) -> Option<(Self, &str)> {
        let mut text = Scanner(text);
        Self::in_month(text.integer_then("-")?, text)
    }

    /// `Jun 04 10:15:02.157`, and what follows it.
    pub fn named(text: &str) -> Option<(Self, &str)> {
        let (name, rest) = text.split_at_checked(3)?;
        let month = MONTHS.iter().position(|month| *month == name)?;
        Self::in_month(month as u64 + 1, Scanner(rest.trim_ascii_start()))
    }

    fn in_month(month: u64, mut text: Scanner<'_>) -> Option<(Self, &str)> {
        let day = text.integer_then(" ")?;
        let hours = text.integer_then(":").filter(|&hours| hours < 24)?;
        let minutes = text.integer_then(":").filter(|&minutes| minutes < 60)?;
        let seconds = text.decimal()?;
        let date = jiff::civil::Date::new(LEAP_YEAR, month.try_into().ok()?, day.try_into().ok()?);
        let since_midnight = Nanos::from_secs(hours * 3600 + minutes * 60) + seconds.secs();
        let timestamp = Self { day: date.ok()?.day_of_year().into(), since_midnight };
        (seconds.as_f64() < 61.0).then_some((timestamp, text.0))
    }

    pub fn since_new_year(self) -> Nanos {
        Nanos::from_secs(self.day as u64 * DAY_SECS) + self.since_midnight
    }
}

/// Puts a series of timestamps on one clock, whose origin is arbitrary.
#[derive(Clone, Default)]
pub struct Calendar {
    /// The last timestamp's day of the year, and that day on the clock.
    last: Option<(i64, i64)>,
}

impl Calendar {
    pub fn place(&mut self, timestamp: Timestamp) -> Nanos {
        let day = self.last.map_or(YEAR, |(from, day)| day + days_between(from, timestamp.day));
        self.last = Some((timestamp.day, day));
        Nanos::from_secs((day.max(0) as u64).saturating_mul(DAY_SECS)) + timestamp.since_midnight
    }
}

/// A leap day that the log passes over with no line is taken not to exist.
fn days_between(from: i64, to: i64) -> i64 {
    let days = (to - from + YEAR / 2).rem_euclid(YEAR) - YEAR / 2;
    let to_leap_day = (LEAP_DAY - from.min(from + days)).rem_euclid(YEAR);
    if (1..days.abs()).contains(&to_leap_day) { days - days.signum() } else { days }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seconds_apart(timestamps: &[&str]) -> i64 {
        let mut calendar = Calendar::default();
        let place =
            |text: &&str| calendar.place(Timestamp::numeric(text).unwrap().0).0 / 1_000_000_000;
        let times: Vec<u64> = timestamps.iter().map(place).collect();
        times[times.len() - 1] as i64 - times[0] as i64
    }

    #[test]
    fn crosses_new_year_and_the_end_of_february() {
        assert_eq!(seconds_apart(&["12-31 23:59:59.0", "01-01 00:00:01.0"]), 2);
        assert_eq!(seconds_apart(&["01-01 00:00:01.0", "12-31 23:59:59.0"]), -2);
        assert_eq!(seconds_apart(&["02-28 23:59:59.0", "03-01 00:00:01.0"]), 2);
        let leap = ["02-28 23:59:59.0", "02-29 12:00:00.0", "03-01 00:00:01.0"];
        assert_eq!(seconds_apart(&leap), 86_402);
        assert_eq!(Timestamp::numeric("02-30 00:00:00.0"), None);
    }
}
