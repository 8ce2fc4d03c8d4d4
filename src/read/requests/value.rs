//! The times, durations and names in a request log's fields.

use std::borrow::Cow;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;

use crate::model::Nanos;
use crate::read::text::Decimal;

/// A number is taken for a date if it falls in these seconds since 1970: from 2001 to 2223.
const DATES: std::ops::Range<u64> = 1_000_000_000..8_000_000_000;

/// The nanoseconds in a unit of time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unit(u64);

impl Unit {
    pub const SECONDS: Self = Self(1_000_000_000);
    pub const MILLIS: Self = Self(1_000_000);
    pub const MICROS: Self = Self(1_000);
    pub const NANOS: Self = Self(1);

    pub fn named(word: &str) -> Option<Self> {
        Some(match word {
            "s" | "sec" | "secs" | "seconds" => Self::SECONDS,
            "ms" | "millis" | "milliseconds" => Self::MILLIS,
            "us" | "µs" | "μs" | "usec" | "micros" | "microseconds" => Self::MICROS,
            "ns" | "nano" | "nanos" | "nanoseconds" => Self::NANOS,
            _ => return None,
        })
    }
}

/// Why a field has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Invalid {
    Time,
    /// A number that is too small for a date, and has no unit.
    TimeUnit,
    Duration,
    DurationUnit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Time {
    pub nanos: u64,
    pub kind: TimeKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimeKind {
    /// Since 1970.
    Date,
    /// The same, from a date that was written without its zone.
    LocalDate,
    /// Since a moment that the file does not give.
    Offset,
}

pub fn text(bytes: &[u8]) -> Cow<'_, str> {
    // The lossy conversion is several times slower on valid text.
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}

/// `12.5` in `unit`, or `12.5ms`.
pub fn duration(text: &str, unit: Option<Unit>) -> Result<Nanos, Invalid> {
    let nanos = match number(text) {
        Some(number) => Nanos(number.times(unit.ok_or(Invalid::DurationUnit)?)),
        None if text.starts_with(['-', '+']) => return Err(Invalid::Duration),
        None => text.parse().map_err(|_| Invalid::Duration)?,
    };
    Ok(nanos)
}

/// A date in any usual form, a number since 1970 in any unit, or an offset in `unit`.
pub fn time(text: &str, unit: Option<Unit>, zone: &TimeZone) -> Result<Time, Invalid> {
    if let Some(number) = number(text) {
        let units = [Unit::SECONDS, Unit::MILLIS, Unit::MICROS, Unit::NANOS];
        let is_date = |nanos: &u64| DATES.contains(&(nanos / Unit::SECONDS.0));
        let candidates = if unit.is_some() { unit.as_slice() } else { &units };
        return match candidates.iter().map(|&unit| number.times(unit)).find(is_date) {
            Some(nanos) => Ok(Time { nanos, kind: TimeKind::Date }),
            None => {
                let nanos = number.times(unit.ok_or(Invalid::TimeUnit)?);
                let is_offset = nanos / Unit::SECONDS.0 < DATES.start;
                is_offset.then_some(Time { nanos, kind: TimeKind::Offset }).ok_or(Invalid::Time)
            }
        };
    }
    let (date, kind) = date(text, zone).ok_or(Invalid::Time)?;
    let nanos = u64::try_from(date.as_nanosecond()).ok();
    let nanos = nanos.filter(|nanos| DATES.contains(&(nanos / Unit::SECONDS.0)));
    Ok(Time { nanos: nanos.ok_or(Invalid::Time)?, kind })
}

fn date(text: &str, zone: &TimeZone) -> Option<(Timestamp, TimeKind)> {
    let zoned = |date| (date, TimeKind::Date);
    if text.as_bytes().get(2) == Some(&b'/') {
        return Timestamp::strptime("%d/%b/%Y:%T%.f %z", text).ok().map(zoned);
    }
    text.parse().ok().map(zoned).or_else(|| {
        // As Go, SQL and JMeter print them: `2026/03/01 14:03:20.5`, `… +0100 CET`, `… UTC`.
        let words: Vec<&str> = text.split(' ').take(3).collect();
        let day_and_time = words[..words.len().min(2)].join("T").replace('/', "-");
        let full = day_and_time + &words.get(2).unwrap_or(&"").replace("UTC", "Z");
        let local = || zone.to_timestamp(full.parse::<DateTime>().ok()?).ok();
        let local = || local().filter(|_| full.contains(':')).map(|it| (it, TimeKind::LocalDate));
        full.parse().ok().map(zoned).or_else(local)
    })
}

/// A decimal is exact; a float is for `1.5e-05`.
#[derive(Clone, Copy)]
enum Number {
    Decimal(Decimal),
    Float(f64),
}

fn number(text: &str) -> Option<Number> {
    match Decimal::take(text) {
        Some((decimal, "")) => Some(Number::Decimal(decimal)),
        Some((_, rest)) if rest.starts_with(['e', 'E']) => text.parse().ok().map(Number::Float),
        None if text.starts_with('.') => text.parse().ok().map(Number::Float),
        _ => None,
    }
}

impl Number {
    fn times(self, unit: Unit) -> u64 {
        match self {
            Self::Decimal(decimal) => decimal.times(unit.0),
            Self::Float(float) => (float * unit.0 as f64).round() as u64,
        }
    }
}

/// Appends what requests for one route share: `GET /users/:id` for `GET /users/42?x=1 HTTP/1.1`.
pub fn push_route(route: &mut String, name: &str) {
    const MAX_CHARS: usize = 120;
    let name = name.split(['?', '#']).next().unwrap_or_default();
    let name = name.rsplit_once(' ').filter(|it| it.1.starts_with("HTTP/")).map_or(name, |it| it.0);
    let name = name.char_indices().nth(MAX_CHARS).map_or(name, |(at, _)| &name[..at]);
    for (index, segment) in name.split('/').enumerate() {
        let is_hex = |byte: u8| byte.is_ascii_hexdigit() || byte == b'-';
        let is_id = (!segment.is_empty() && segment.bytes().all(|byte| byte.is_ascii_digit()))
            || (segment.len() >= 16 && segment.bytes().all(is_hex));
        route.extend((index > 0).then_some('/'));
        route.push_str(if index > 0 && is_id { ":id" } else { segment });
    }
}
