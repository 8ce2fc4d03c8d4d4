//! The times that log collectors give their records.

use jiff::civil::DateTime;
use jiff::tz::Offset;

use crate::model::Nanos;
use crate::read::text::Scanner;

/// Seconds since the Unix epoch, from 2001 to 2096. A number outside this is no time.
const PLAUSIBLE: std::ops::Range<u64> = 1_000_000_000..4_000_000_000;

/// The spellings besides RFC 3339 in which a day cannot be taken for a month.
const FORMATS: [&str; 2] = ["%Y/%m/%d %H:%M:%S%.f", "%b %d, %Y @ %H:%M:%S%.f"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timestamp {
    pub since_epoch: Nanos,
    /// Without one, it is taken for UTC.
    pub has_zone: bool,
}

impl Timestamp {
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim_matches(['[', ']', '"', ':', ',', ';', '|', ' ']);
        let mut digits = Scanner(text);
        if let Some(number) = digits.decimal().filter(|_| digits.0.is_empty()) {
            let mut times =
                [1_000_000_000, 1_000_000, 1_000, 1].into_iter().map(|it| number.times(it));
            let nanos = times.find(|nanos| PLAUSIBLE.contains(&(nanos / 1_000_000_000)))?;
            return Some(Self { since_epoch: Nanos(nanos), has_zone: true });
        }
        if !("2026-03-14 09:26:53".len().."2026-03-14 09:26:53.123456789 +00:00 UTC".len())
            .contains(&text.len())
        {
            return None;
        }
        let zoned = text
            .parse::<jiff::Timestamp>()
            .or_else(|_| text.replace(" UTC", "Z").replace(" +", "+").replace(" -", "-").parse());
        let local = || {
            let other = || FORMATS.iter().find_map(|format| DateTime::strptime(format, text).ok());
            Offset::UTC.to_timestamp(text.parse().ok().or_else(other)?).ok()
        };
        let has_zone = zoned.is_ok();
        let nanos = zoned.ok().or_else(local)?.as_nanosecond().try_into().ok()?;
        Some(Self { since_epoch: Nanos(nanos), has_zone })
    }
}
