//! A value with its unit.

use std::fmt;

use bytesize::ByteSize;

use crate::model::Nanos;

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
            // Nearly all must not read as all, nor a little as none.
            Self::Share(share) if share > 0.999 && share < 1.0 => f.write_str(">99.9%"),
            Self::Share(share) if share > 0.0 && share < 0.001 => f.write_str("<0.1%"),
            Self::Share(share) => write!(f, "{:.1}%", share * 100.0),
            Self::Bytes(bytes) => write!(f, "{}", ByteSize(bytes).display().iec()),
            Self::BytesPerMs(speed) => {
                write!(f, "{}/s", ByteSize((speed * 1e3) as u64).display().iec())
            }
            Self::Unknown => f.write_str("–"),
        }
    }
}
