//! Values between a field, where people write them, and a URL.

use bytesize::ByteSize;
use jiff::civil::Time;

use super::timestamp;
use crate::analysis::{Selection, TimePoint};
use crate::model::{Nanos, Size};
use crate::runtimes;
use crate::table::Cell;

/// What a field holds.
#[derive(Clone, Copy, Debug)]
pub enum Unit {
    /// The same text as in a URL.
    None,
    /// A duration, of which a bare number is milliseconds.
    Millis,
    /// A duration, of which a bare number is seconds.
    Seconds,
    /// As the runtime's flags write it, and a bare number is MiB.
    Size,
    Date,
    /// A date, a time of day, or seconds since the start.
    Instant,
    /// The runtime's settings, apart by spaces.
    Settings,
}

impl Unit {
    /// A URL's value as its field shows it.
    pub fn show(self, value: &str, selection: &Selection<'_>) -> String {
        let shown = match self {
            Self::Millis | Self::Seconds => value.parse::<Nanos>().ok().map(|it| it.to_string()),
            Self::Size => value.parse::<ByteSize>().ok().map(|it| Size(it.0).to_string()),
            Self::Instant => value.parse::<TimePoint>().ok().and_then(|point| {
                let time = point.on(selection.clock, selection.track.duration, selection.scope.tz);
                Some(Cell::At(time.ok()?, selection.clock).to_string())
            }),
            Self::Date => Some(selection.clock.label(Nanos::ZERO)),
            Self::None | Self::Settings => None,
        };
        shown.unwrap_or_else(|| value.to_owned())
    }

    /// The URL's values for what was typed, or the end of a sentence that says what is wrong.
    pub fn read(self, text: &str, selection: &Selection<'_>) -> Result<Vec<String>, &'static str> {
        let not_a_duration = "is not a duration above zero. Write it like 50 ms or 1.5 s";
        let length = |unit| duration(text, unit).filter(|it| it.parse() != Ok(Nanos::ZERO));
        let value = match self {
            Self::None => text.to_owned(),
            Self::Settings => return Ok(text.split_whitespace().map(str::to_owned).collect()),
            Self::Millis => length("ms").ok_or(not_a_duration)?,
            Self::Seconds => length("s").ok_or(not_a_duration)?,
            Self::Size => {
                let size = runtimes::of(selection.track).size(&with_unit(text, "MiB"));
                size.map_err(|_| "is not a size. Write it like 64m or 1.5 GiB")?.to_string()
            }
            Self::Date => timestamp::parse(text, selection.clock.zone)
                .ok_or("is not a date. Write it like 2026-03-01 14:03:20 UTC")?
                .to_string(),
            Self::Instant => instant(text, selection)?,
        };
        Ok(vec![value])
    }
}

/// A decimal comma becomes a point, and a bare number gets the unit.
fn with_unit(text: &str, unit: &str) -> String {
    // `1,500` could be either 1.5 or 1500, and is left to be refused.
    let decimals =
        text.split_once(',').map(|(_, rest)| rest.chars().take_while(char::is_ascii_digit).count());
    let text = if decimals == Some(3) { text.to_owned() } else { text.replacen(',', ".", 1) };
    if text.parse::<f64>().is_ok() { text + unit } else { text }
}

fn duration(text: &str, unit: &str) -> Option<String> {
    let text = with_unit(text, unit);
    text.parse::<Nanos>().ok().map(|_| text.replace(' ', "").replace('µ', "u"))
}

fn instant(text: &str, selection: &Selection<'_>) -> Result<String, &'static str> {
    let zone = selection.clock.zone;
    let on_the_clock = match (timestamp::parse(text, zone), text.parse()) {
        (Some(date), _) => date.to_string(),
        (_, Ok(TimePoint::TimeOfDay(..))) => text.to_owned(),
        _ if text.contains(':') && text.parse::<Time>().is_ok() => format!("{text} {zone}"),
        _ => {
            return duration(text, "s").ok_or(
                "is not a time. Write it like 2026-03-01 14:03:20 UTC or 14:03:20, or as the time \
                 since the start, like 90 s",
            );
        }
    };
    selection.clock.start.map(|_| on_the_clock).ok_or(
        "is a date or a time of day, but this recording has no dates. Say when it started, under \
         “Range and dates”",
    )
}
