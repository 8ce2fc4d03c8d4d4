//! The timestamps that precede a record: `[date: ][uptime: ][#id: ]`.
//!
//! They are read backwards from the record, since anything at all can stand in front of them.

use crate::read::hotspot::event::{Clock, Timestamp};
use crate::read::text::Scanner;

const DATE_LENGTH: usize = "2016-03-22T10:12:35.657-0100".len();

/// Splits the timestamps off the end of `text`.
///
/// 8: `[CMS2016-03-22T10:12:35.657-0100: 23.650: #12: `
pub fn split(mut text: &str) -> (&str, Timestamp<'_>) {
    let mut timestamp = Timestamp::default();
    // Two threads that write at once can double each field.
    while let Some(field) = text.strip_suffix(": ") {
        if let Some((before, date)) = date(field) {
            (text, timestamp.wall) = (before, date);
        } else if let Some((before, mut uptime)) = uptime(field) {
            if let Some(seconds) = uptime.decimal().filter(|_| timestamp.clock == Clock::None) {
                (timestamp.clock, timestamp.time) = (Clock::UptimeRounded, seconds.secs());
            }
            text = before;
        } else if let Some(before) = without_digits(field).strip_suffix('#') {
            text = before;
        } else {
            break;
        }
    }
    if timestamp.clock == Clock::None
        && let Some(time) = timestamp.wall_clock()
    {
        (timestamp.clock, timestamp.time) = (Clock::Wall, time);
    }
    (text, timestamp)
}

fn date(text: &str) -> Option<(&str, &str)> {
    let (before, date) = text.split_at_checked(text.len().checked_sub(DATE_LENGTH)?)?;
    matches!(date.as_bytes(), [_, _, _, _, b'-', _, _, b'-', _, _, b'T', ..])
        .then_some((before, date))
}

/// Seconds with three decimals, unless they ran together with another number.
fn uptime(text: &str) -> Option<(&str, Scanner<'_>)> {
    let (before, number) = ending_number(text)?;
    let is_whole = matches!(number.as_bytes(), [.., b'.' | b',', _, _, _])
        && !matches!(before.as_bytes(), [.., b'0'..=b'9', b'.' | b',' | b'+' | b'-']);
    is_whole.then_some((before, Scanner(number)))
}

/// Splits a number with decimals off the end of `text`.
pub fn ending_number(text: &str) -> Option<(&str, &str)> {
    let whole = without_digits(text).strip_suffix(['.', ','])?;
    let before = without_digits(whole);
    (before.len() < whole.len()).then(|| text.split_at(before.len()))
}

fn without_digits(text: &str) -> &str {
    text.trim_end_matches(|c: char| c.is_ascii_digit())
}
