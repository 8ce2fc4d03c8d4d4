//! Divides a line into decorators and message, and reads the decorators by their shape.
//!
//! A message follows `] `, but application output may stand in front and hold brackets too. So
//! each `] ` is tried in turn, and decorators are read only once their message proved of use.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::message;
use crate::model::Nanos;
use crate::read::hotspot::event::{Clock, Entry, Event, Stamp};
use crate::read::hotspot::scan::Scan;

static END_OF_DECORATORS: LazyLock<Finder> = LazyLock::new(|| Finder::new("] "));
static ID: LazyLock<Finder> = LazyLock::new(|| Finder::new("GC("));

/// How often a line's `] ` is tried. Each try can read the rest of the line.
const MAX_TRIES: usize = 16;
/// Thirteen digits of milliseconds are a date, not an uptime.
const FIRST_EPOCH_MILLIS: Nanos = Nanos::from_millis(1_000_000_000_000);

/// Reads lines, remembering the last stamp: a collection writes many lines in one millisecond.
pub struct LineReader<'a> {
    end_of_decorators: &'static Finder<'static>,
    /// The text of the fields that gave `stamp`.
    times: &'a str,
    stamp: Stamp<'a>,
}

impl Default for LineReader<'_> {
    fn default() -> Self {
        Self { end_of_decorators: &END_OF_DECORATORS, times: "", stamp: Stamp::default() }
    }
}

impl<'a> LineReader<'a> {
    /// Gives `found` what the line says: mostly nothing or one entry, but a line that was cut
    /// short can have a whole one after it.
    #[inline]
    pub fn read(&mut self, line: &'a str, mut found: impl FnMut(Entry<'a>)) {
        let mut rest = line;
        for _ in 0..MAX_TRIES {
            let Some(at) = self.end_of_decorators.find(rest.as_bytes()) else { break };
            let decorators = &rest[..=at];
            rest = &rest[at + 2..];
            if self.try_message(line, decorators, rest, &mut found) {
                return;
            }
        }
        if rest.len() == line.len() && !self.try_message(line, "", line, &mut found) {
            // Undecorated, behind the application's text.
            if let Some(at) = ID.find(line.as_bytes()).filter(|&at| at > 0) {
                self.try_message(line, "", &line[at..], &mut found);
            }
        }
    }

    /// Whether `text` is a message of the JVM's, so that there is no need to look further.
    #[inline]
    fn try_message(
        &mut self,
        line: &'a str,
        decorators: &'a str,
        text: &'a str,
        found: &mut impl FnMut(Entry<'a>),
    ) -> bool {
        let (id, generation, text) = message::without_id(text);
        let event = match id {
            Some(_) => message::in_collection(text, decorators),
            None => message::outside_collection(text),
        };
        let Some(event) = event else { return id.is_some() };
        let is_whole = !matches!(event, Event::Puzzle);
        found(Entry { stamp: self.stamp(decorators), id, generation, event, line });
        is_whole
    }

    #[inline]
    fn stamp(&mut self, decorators: &'a str) -> Stamp<'a> {
        let is_same = matches!(
            decorators.strip_prefix(self.times).map(str::as_bytes),
            Some([] | [b'[', b'a'..=b'z', ..])
        );
        if self.times.is_empty() || !is_same {
            (self.stamp, self.times) = stamp_and_times(decorators);
        }
        self.stamp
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
    stamp_and_times(text).0
}

/// Also gives `text` up to the end of its last time. Times come before all other fields.
fn stamp_and_times(text: &str) -> (Stamp<'_>, &str) {
    let mut stamp = Stamp::default();
    let mut rest = text;
    let mut next = first_time(text);
    while let Some(TimeField { clock, time, text, after }) = next {
        if clock == Clock::Wall {
            stamp.wall = text;
        }
        // Of two nanosecond fields the second is the uptime.
        if clock >= stamp.clock {
            (stamp.clock, stamp.time) = (clock, time);
        }
        (rest, next) = (after, time_field(after));
    }
    if stamp.clock == Clock::Wall {
        let Some(time) = stamp.wall_clock() else { return (Stamp::default(), "") };
        stamp.time = time;
    }
    (stamp, &text[..text.len() - rest.len()])
}

/// The time since the JVM started, as far as the decorators that end `text` tell.
pub fn uptime(text: &str) -> Option<Nanos> {
    let fields = std::iter::successors(first_time(text), |field| time_field(field.after));
    fields.filter(|field| field.clock != Clock::Wall).map(|field| field.time).min()
}

struct TimeField<'a> {
    clock: Clock,
    /// Zero for the wall clock, which is read from `text` only if no other is there.
    time: Nanos,
    text: &'a str,
    after: &'a str,
}

/// Skips the application's text, in which a time is followed by more text.
#[inline]
fn first_time(text: &str) -> Option<TimeField<'_>> {
    let decorator = |at: usize| {
        time_field(&text[at..]).filter(|field| matches!(field.after.as_bytes(), [] | [b'[', ..]))
    };
    decorator(0).or_else(|| memchr::memchr_iter(b'[', text.as_bytes()).find_map(decorator))
}

/// Takes `[0.226s]`, `[225ms]`, `[225708558ns]` or `[2026-12-25T21:38:33.726+0530]` from the front.
#[inline]
fn time_field(text: &str) -> Option<TimeField<'_>> {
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
    Some(TimeField { clock, time, text: field, after: scan.0 })
}
