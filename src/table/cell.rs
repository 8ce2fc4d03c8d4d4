//! A value with its unit.

use std::fmt;

use crate::analysis::AnswerMetadata;
use crate::model::{Count, Nanos, Percent, Size, WallClock};

/// People see it rounded and with its unit; CSV gets the plain number.
#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    Text(String),
    Count(u64),
    /// A number that names something, as in `GC(1234)`, and so has no separators.
    Id(u64),
    Number(f64),
    /// A length of time.
    Time(Nanos),
    /// A length of time with a sign, in nanoseconds.
    TimeChange(i64),
    /// A time since the track's start. People see its date, where the track has one.
    At(Nanos, WallClock),
    /// 1 is 100%.
    Share(f64),
    Bytes(u64),
    BytesPerMs(f64),
    Unknown,
}

impl Cell {
    pub fn text(text: impl ToString) -> Self {
        Self::Text(text.to_string())
    }

    /// `Cell::maybe(row.longest, Cell::Time)`
    pub fn maybe<T>(value: Option<T>, cell: impl FnOnce(T) -> Self) -> Self {
        value.map_or(Self::Unknown, cell)
    }
}

impl AnswerMetadata {
    /// The cell for an instant of this answer's track.
    pub fn at(&self, time: Nanos) -> Cell {
        Cell::At(time, self.clock)
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            // Control characters from a log must not reach a terminal.
            Self::Text(ref text) => f.write_str(&text.replace(char::is_control, " ")),
            Self::Count(count) => Count(count).fmt(f),
            Self::Id(id) => id.fmt(f),
            Self::Number(number) => write!(f, "{number:.2}"),
            Self::Time(time) => write!(f, "{time}"),
            Self::TimeChange(nanos) => {
                write!(f, "{}{}", if nanos < 0 { '−' } else { '+' }, Nanos(nanos.unsigned_abs()))
            }
            Self::At(time, clock) if clock.start.is_some() => f.write_str(&clock.label(time)),
            Self::At(time, _) => f.write_str(&elapsed(time)),
            Self::Share(share) => Percent(share).fmt(f),
            Self::Bytes(bytes) => Size(bytes).fmt(f),
            Self::BytesPerMs(speed) => write!(f, "{}/s", Size((speed * 1e3) as u64)),
            Self::Unknown => f.write_str("–"),
        }
    }
}

/// `12.345678 s`, or `26 d 12 h 3 min 20.123 s`: forms that `from` and `to` read back.
fn elapsed(time: Nanos) -> String {
    let (minutes, millis) = (time.0 / 60_000_000_000, time.0 / 1_000_000 % 60_000);
    let seconds = format!("{}.{:03} s", millis / 1000, millis % 1000);
    match (minutes / (24 * 60), minutes / 60 % 24, minutes % 60) {
        (0, 0, ..10) => format!("{:.6} s", time.as_secs_f64()),
        (0, 0, minutes) => format!("{minutes} min {seconds}"),
        (0, hours, minutes) => format!("{hours} h {minutes} min {seconds}"),
        (days, hours, minutes) => format!("{days} d {hours} h {minutes} min {seconds}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_instant_shows_its_date_where_the_track_has_one() {
        let clock = WallClock { start: "2026-03-01T00:00:00Z".parse().ok(), ..Default::default() };
        let cell = Cell::At(Nanos::from_millis(90_061_500), clock);
        assert_eq!(cell.to_string(), "2026-03-02 01:01:01.500 UTC");
    }

    #[test]
    fn an_instant_without_a_date_can_be_pasted_into_a_range() {
        for time in [1_500, 700_250, 7_200_001, 2_290_954_123].map(Nanos::from_millis) {
            assert_eq!(Cell::At(time, WallClock::default()).to_string().parse(), Ok(time));
        }
    }
}
