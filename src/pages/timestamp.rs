//! Timestamps as they are pasted from dashboards, alerts and logs.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::fmt::{rfc2822, strtime};

use crate::analysis::TimePoint;
use crate::model::Zone;

/// Beyond RFC 3339 and RFC 2822: access logs, Kibana, and Go's `log`.
const FORMATS: [&str; 3] =
    ["%d/%b/%Y:%H:%M:%S %z", "%b %d, %Y @ %H:%M:%S%.f", "%Y/%m/%d %H:%M:%S%.f"];

/// A date without a zone of its own is in the reader's.
pub fn parse(text: &str, zone: Zone) -> Option<Timestamp> {
    let text = text.trim_matches(['[', ']', '"', '\'', ' ']);
    let local = |date, zone: Zone| zone.time_zone().to_timestamp(date).ok();
    if let Some(timestamp) = unix_time(text) {
        return Some(timestamp);
    }
    if let Some(timestamp) = with_abbreviation(text, zone) {
        return Some(timestamp);
    }
    if let Ok(TimePoint::Date(date, own)) = text.parse() {
        return local(date, own.unwrap_or(zone));
    }
    match FORMATS.iter().find_map(|format| strtime::parse(format, text).ok()) {
        Some(date) => date.to_timestamp().ok().or_else(|| local(date.to_datetime().ok()?, zone)),
        None => rfc2822::parse(text).ok().map(|date| date.timestamp()),
    }
}

/// Seconds, or their thousandths down to nanoseconds, told apart by their digits: from 2001 to 2286
/// there are ten in the seconds.
fn unix_time(text: &str) -> Option<Timestamp> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let nanos = format!("{:0<19.19}", format!("{whole}{fraction}")).parse::<u64>().ok();
    Timestamp::from_nanosecond(nanos.filter(|_| [10, 13, 16, 19].contains(&whole.len()))?.into())
        .ok()
}

/// A date as the page shows it: `CEST` names no zone, but the reader's own zone can confirm it.
fn with_abbreviation(text: &str, zone: Zone) -> Option<Timestamp> {
    let (date, abbreviation) = text.rsplit_once(' ')?;
    let zone = zone.time_zone();
    let instant = zone.to_ambiguous_timestamp(date.parse::<DateTime>().ok()?);
    let mut candidates = [instant.earlier(), instant.later()].into_iter().flatten();
    candidates.find(|&candidate| zone.to_offset_info(candidate).abbreviation() == abbreviation)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_what_people_paste() {
        let paris = "Europe/Paris".parse().unwrap();
        // `date -u -d @1782914600` prints this.
        let meant = "2026-07-01T14:03:20Z".parse().ok();
        for text in [
            "2026-07-01T14:03:20Z",
            "[2026-07-01T16:03:20.000+0200]",
            "2026-07-01 14:03:20 UTC",
            "2026-07-01 16:03:20",
            "2026-07-01 16:03:20.000 CEST",
            "[01/Jul/2026:10:03:20 -0400]",
            "Jul 1, 2026 @ 16:03:20.000",
            "2026/07/01 16:03:20",
            "Wed, 01 Jul 2026 14:03:20 GMT",
            "1782914600",
            "1782914600.000",
            "1782914600000",
            "1782914600000000000",
        ] {
            assert_eq!(parse(text, paris), meant, "{text}");
        }
        for text in ["90", "14:03:20", "2026-07-01 16:03:20 PDT", "17829146000", "soon"] {
            assert_eq!(parse(text, paris), None, "{text}");
        }
    }
}
