//! A value with its unit.

use std::fmt;

use crate::model::{Nanos, Percent, Size};

/// People see it rounded and with its unit; CSV gets the plain number.
#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    Text(String),
    Count(u64),
    Number(f64),
    /// A length of time.
    Time(Nanos),
    /// A length of time with a sign, in nanoseconds.
    TimeChange(i64),
    /// A time since the track's start.
    Instant(Nanos),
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

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            // Control characters from a log must not reach a terminal.
            Self::Text(ref text) => f.write_str(&text.replace(char::is_control, " ")),
            Self::Count(count) => write!(f, "{count}"),
            Self::Number(number) => write!(f, "{number:.2}"),
            Self::Time(time) => write!(f, "{time}"),
            Self::TimeChange(nanos) => {
                write!(f, "{}{}", if nanos < 0 { '−' } else { '+' }, Nanos(nanos.unsigned_abs()))
            }
            Self::Instant(time) => write!(f, "{:.6} s", time.as_secs_f64()),
            Self::Share(share) => Percent(share).fmt(f),
            Self::Bytes(bytes) => Size(bytes).fmt(f),
            Self::BytesPerMs(speed) => write!(f, "{}/s", Size((speed * 1e3) as u64)),
            Self::Unknown => f.write_str("–"),
        }
    }
}
