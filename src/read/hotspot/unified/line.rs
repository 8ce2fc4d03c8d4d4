//! Divides a line into decorators and message, and reads the decorators by their shape.
//!
//! A message follows `] `, but application output may stand in front and hold brackets too. So
//! each `] ` is tried in turn, and decorators are read only once their message proved of use.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::message::{self, Message};
use crate::model::Nanos;
use crate::read::hotspot::event::{Clock, Entry, Event, Stamp};
use crate::read::hotspot::scan::Scan;

static END_OF_DECORATORS: LazyLock<Finder> = LazyLock::new(|| Finder::new("] "));
static ID: LazyLock<Finder> = LazyLock::new(|| Finder::new("GC("));

/// Thirteen digits of milliseconds are a date, not an uptime.
const FIRST_EPOCH_MILLIS: Nanos = Nanos::from_millis(1_000_000_000_000);

/// Gives `found` what the line says: mostly nothing or one entry, but a line that was cut short
/// can have a whole one after it.
pub fn read<'a>(line: &'a str, mut found: impl FnMut(Entry<'a>)) {
    let line = line.trim_ascii_end();
    let mut try_message = |decorators: &'a str, text: &'a str| {
        let Message { id, generation, event } = message::read(text, decorators);
        let Some(event) = event else { return id.is_some() };
        found(Entry { stamp: stamp(decorators), id, generation, event, line });
        !matches!(event, Event::Puzzle)
    };
    let mut rest = line;
    while let Some(at) = END_OF_DECORATORS.find(rest.as_bytes()) {
        let decorators = &rest[..=at];
        rest = &rest[at + 2..];
        if try_message(decorators, rest) {
            return;
        }
    }
    if rest.len() == line.len() && !try_message("", line) {
        // Undecorated, behind the application's text.
        if let Some(at) = ID.find(line.as_bytes()).filter(|&at| at > 0) {
            try_message("", &line[at..]);
        }
    }
}

/// The first decorators of a line and their message, whatever that says.
pub fn split(line: &str) -> (&str, &str) {
    match END_OF_DECORATORS.find(line.as_bytes()) {
        Some(at) => (&line[..=at], &line[at + 2..]),
        None => ("", line),
    }
}

/// The best stamp among the decorators that end `text`.
pub fn stamp(text: &str) -> Stamp<'_> {
    let mut stamp = Stamp::default();
    for (clock, time, field) in times(text) {
        if clock == Clock::Wall {
            stamp.wall = field;
        }
        // Of two nanosecond fields the second is the uptime.
        if clock >= stamp.clock {
            (stamp.clock, stamp.time) = (clock, time);
        }
    }
    if stamp.clock == Clock::Wall {
        let Some(time) = stamp.wall_clock() else { return Stamp::default() };
        stamp.time = time;
    }
    stamp
}

/// The time since the JVM started, as far as the decorators that end `text` tell.
pub fn uptime(text: &str) -> Option<Nanos> {
    let uptimes = times(text).filter(|&(clock, ..)| clock != Clock::Wall);
    uptimes.map(|(_, time, _)| time).min()
}

/// The fields that are times, which come before all others.
fn times(text: &str) -> impl Iterator<Item = (Clock, Nanos, &str)> {
    let mut rest = match time_field(text) {
        Some((.., after)) if after.is_empty() || after.starts_with('[') => text,
        _ => from_first_time(text),
    };
    std::iter::from_fn(move || {
        let (clock, time, field, after) = time_field(rest)?;
        rest = after;
        Some((clock, time, field))
    })
}

/// Skips the application's text.
#[cold]
fn from_first_time(text: &str) -> &str {
    let brackets = memchr::memchr_iter(b'[', text.as_bytes());
    let mut tails = brackets.map(|at| &text[at..]);
    let is_decorator = |after: &str| after.is_empty() || after.starts_with('[');
    tails.find(|tail| time_field(tail).is_some_and(|(.., after)| is_decorator(after))).unwrap_or("")
}

/// Takes `[0.226s]`, `[225ms]`, `[225708558ns]` or `[2026-12-25T21:38:33.726+0530]` from the front
/// of `text`: its clock, its time unless it is a date, its text, and what follows.
#[inline]
fn time_field(text: &str) -> Option<(Clock, Nanos, &str, &str)> {
    let inside = text.strip_prefix('[')?;
    let mut scan = Scan(inside);
    let number = scan.decimal()?;
    let (clock, time, length) = match scan.0.as_bytes() {
        [b's', ..] => (Clock::UptimeRounded, number.secs(), 1),
        [b'n', b's', ..] => (Clock::Nanoseconds, Nanos(number.times(1)), 2),
        [b'm', b's', ..] if number.millis() < FIRST_EPOCH_MILLIS => {
            (Clock::UptimeTruncated, number.millis(), 2)
        }
        [b'm', b's', ..] => (Clock::Wall, Nanos::ZERO, 2),
        date @ [b'-', _, _, b'-', _, _, b'T', ..] => {
            (Clock::Wall, Nanos::ZERO, date.iter().take(40).position(|&byte| byte == b']')?)
        }
        _ => return None,
    };
    scan.0 = &scan.0[length..];
    let field = &inside[..inside.len() - scan.0.len()];
    scan.spaces().word("]")?;
    Some((clock, time, field, scan.0))
}
