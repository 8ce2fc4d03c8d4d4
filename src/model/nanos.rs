//! Time, in whole nanoseconds.

use std::fmt;
use std::iter::Sum;
use std::ops::{Add, AddAssign, Sub};
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// A length of time, or an instant counted from a track's start, in whole nanoseconds.
///
/// Adding up a million pauses loses nothing, and arithmetic saturates, so that no file can make
/// it overflow.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    ToSchema,
)]
pub struct Nanos(pub u64);

impl Nanos {
    pub const ZERO: Self = Self(0);
    /// A century: longer than any real run, and short enough that two of them add up.
    pub const LONGEST: Self = Self::from_secs(100 * 365 * 24 * 3600);

    pub const fn from_micros(micros: u64) -> Self {
        Self(micros.saturating_mul(1_000))
    }

    pub const fn from_millis(millis: u64) -> Self {
        Self(millis.saturating_mul(1_000_000))
    }

    pub const fn from_secs(secs: u64) -> Self {
        Self(secs.saturating_mul(1_000_000_000))
    }

    /// The nearest whole number of nanoseconds; zero for a negative number or NaN.
    pub fn from_f64(nanos: f64) -> Self {
        Self(nanos.round() as u64)
    }

    pub fn as_f64(self) -> f64 {
        self.0 as f64
    }

    pub fn as_millis_f64(self) -> f64 {
        self.as_f64() / 1e6
    }

    pub fn as_secs_f64(self) -> f64 {
        self.as_f64() / 1e9
    }

    /// This length as a share of `whole`, unless that is zero.
    pub fn share_of(self, whole: Self) -> Option<f64> {
        (whole > Self::ZERO).then(|| self.as_f64() / whole.as_f64())
    }
}

impl Add for Nanos {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl AddAssign for Nanos {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Nanos {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

impl Sum for Nanos {
    fn sum<I: Iterator<Item = Self>>(lengths: I) -> Self {
        lengths.fold(Self::ZERO, Add::add)
    }
}

const MINUTE: u64 = 60;
const HOUR: u64 = 60 * MINUTE;
const DAY: u64 = 24 * HOUR;

/// Three significant digits in the largest unit that fits, as in `1.5 ms` and `250 µs`; from two
/// minutes on, the two largest whole units, as in `26 d 12 h`.
impl fmt::Display for Nanos {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let seconds = self.0 / Self::from_secs(1).0;
        let two_units = |large: (u64, &str), small: (u64, &str)| match seconds % large.0 / small.0 {
            0 => format!("{} {}", seconds / large.0, large.1),
            rest => format!("{} {} {rest} {}", seconds / large.0, large.1, small.1),
        };
        match seconds {
            DAY.. => return f.pad(&two_units((DAY, "d"), (HOUR, "h"))),
            HOUR.. => return f.pad(&two_units((HOUR, "h"), (MINUTE, "min"))),
            120.. => return f.pad(&two_units((MINUTE, "min"), (1, "s"))),
            _ => {}
        }
        // Each unit takes over where the one below would round to 1000.
        let (unit, size) = match self.0 {
            0 => return f.pad("0"),
            1..1_000 => ("ns", 1.0),
            1_000..999_500 => ("µs", 1e3),
            999_500..999_500_000 => ("ms", 1e6),
            _ => ("s", 1e9),
        };
        let value = self.as_f64() / size;
        let scale = if value < 10.0 {
            100.0
        } else if value < 100.0 {
            10.0
        } else {
            1.0
        };
        f.pad(&format!("{} {unit}", (value * scale).round() / scale))
    }
}

/// Reads `250us`, `1.5ms`, `2s`, `5m`, `2d12h` or plain nanoseconds.
impl FromStr for Nanos {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let with_unit = |text: &str| {
            let duration: jiff::SignedDuration = text.parse().ok()?;
            u64::try_from(duration.as_nanos()).ok()
        };
        // A day has no fixed length in jiff. Here it is 24 hours.
        let with_days = || {
            let (days, rest) = text.split_once('d')?;
            let rest = if rest.is_empty() { 0 } else { with_unit(rest.trim_start())? };
            with_unit(&format!("{days}h"))?.checked_mul(24)?.checked_add(rest)
        };
        let nanos = text.parse().ok().or_else(|| with_unit(text)).or_else(with_days).map(Self);
        nanos.filter(|&nanos| nanos <= Self::LONGEST).ok_or_else(|| {
            "expected a duration such as 250us, 1.5ms or 2s, or whole nanoseconds".to_owned()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_durations_as_people_write_them() {
        for (text, nanos) in
            [("250us", 250_000), ("10µs", 10_000), ("1.5ms", 1_500_000), ("42", 42)]
        {
            assert_eq!(text.parse(), Ok(Nanos(nanos)), "{text}");
        }
        assert_eq!("1.5d".parse(), Ok(Nanos::from_secs(36 * 3600)));
        assert_eq!("26 d 12 h".parse(), Ok(Nanos::from_secs(636 * 3600)));
        for text in ["", "d", "-1d", "fast", "-1ms", "1.5", "18446744073709551615"] {
            assert!(text.parse::<Nanos>().is_err(), "{text}");
        }
    }

    #[test]
    fn shows_three_significant_digits() {
        let shown =
            [999, 1_500, 999_700, 12_345_678, 3_600_000_000_000].map(|n| Nanos(n).to_string());
        assert_eq!(shown, ["999 ns", "1.5 µs", "1 ms", "12.3 ms", "1 h"]);
        let long = [119, 125, 32_153, 2_290_954].map(|secs| Nanos::from_secs(secs).to_string());
        assert_eq!(long, ["119 s", "2 min 5 s", "8 h 55 min", "26 d 12 h"]);
    }
}
