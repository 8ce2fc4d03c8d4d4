//! Divides a line into decorators and message, and reads the decorators by their shape.
//!
//! A message follows `] `, but application output may stand in front and hold brackets too. So
//! each `] ` is tried in turn, and decorators are read only once their message proved of use.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::message;
use crate::model::Nanos;
use crate::read::hotspot::event::{Clock, Entry, Event, Timestamp};
use crate::read::hotspot::measures::through_duration;
use crate::read::text::Scanner;

static END_OF_DECORATORS: LazyLock<Finder> = LazyLock::new(|| Finder::new("] "));
static ID: LazyLock<Finder> = LazyLock::new(|| Finder::new("GC("));

/// How often a line's `] ` is tried. Each try can read the rest of the line.
const MAX_TRIES: usize = 16;
/// Thirteen digits of milliseconds are a date, not an uptime.
const FIRST_EPOCH_MILLIS: Nanos = Nanos::from_millis(1_000_000_000_000);

/// Reads lines, remembering the last timestamp: a collection writes many lines in one millisecond.
pub struct LineReader<'a> {
    end_of_decorators: &'static Finder<'static>,
    /// The text of the fields that gave `timestamp`.
    times: &'a str,
    timestamp: Timestamp<'a>,
    /// Where the last line's decorators ended. They are padded to one width.
    width: usize,
}

impl Default for LineReader<'_> {
    fn default() -> Self {
        Self {
            end_of_decorators: &END_OF_DECORATORS,
            times: "",
            timestamp: Timestamp::default(),
            width: 0,
        }
    }
}

impl<'a> LineReader<'a> {
    /// Gives `found` what the line says: mostly nothing or one entry, but a line that was cut
    /// short can have a whole one after it.
    #[inline]
    pub fn read(&mut self, line: &'a str, mut found: impl FnMut(Entry<'a>)) {
        let mut rest = line;
        for _ in 0..MAX_TRIES {
            let is_as_before = rest.len() == line.len()
                && line.as_bytes().get(self.width..).is_some_and(|it| it.starts_with(b"] GC("))
                && !self.times.is_empty()
                && line.starts_with(self.times);
            let search = || self.end_of_decorators.find(rest.as_bytes());
            let Some(at) = is_as_before.then_some(self.width).or_else(search) else { break };
            self.width = at;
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
        let (id, generation, rest) = message::without_id(text);
        let read = |text| match id {
            Some(_) => message::in_collection(text, decorators),
            None => message::outside_collection(text),
        };
        let Some(mut event) = read(rest) else { return id.is_some() };
        let is_whole = !matches!(event, Event::Unparsed);
        if !is_whole {
            // Other text may follow a whole message, where a line end was lost.
            event = through_duration(rest).and_then(read).unwrap_or(event);
        }
        let timestamp = self.timestamp(decorators);
        let writer = writer(decorators, self.times);
        found(Entry { timestamp, id, generation, event, line, message: text, writer });
        is_whole
    }

    #[inline]
    fn timestamp(&mut self, decorators: &'a str) -> Timestamp<'a> {
        let is_same = matches!(
            decorators.strip_prefix(self.times).map(str::as_bytes),
            Some([] | [b'[', b'a'..=b'z', ..])
        );
        if self.times.is_empty() || !is_same {
            (self.timestamp, self.times) = timestamp_and_times(decorators);
        }
        self.timestamp
    }
}

/// The `hostname`, `pid` and `tid` among the decorators that end `text`.
pub fn writer_of(text: &str) -> &str {
    writer(text, timestamp_and_times(text).1)
}

/// `[app-1][26980][26988]` of the decorators that follow the times: what precedes level and tags.
#[inline]
fn writer<'a>(decorators: &'a str, times: &str) -> &'a str {
    const LEVELS_AND_TAGS: [&str; 7] =
        ["info", "gc", "debug", "trace", "safepoint", "warning", "error"];
    let decorators = decorators.get(times.len()..).filter(|_| !times.is_empty()).unwrap_or("");
    let mut rest = decorators;
    while let Some(field) = rest.strip_prefix('[') {
        let is_named = |name: &&str| {
            matches!(field.strip_prefix(name).map(str::as_bytes), Some([b']' | b' ' | b',', ..]))
        };
        if LEVELS_AND_TAGS.iter().any(is_named) {
            break;
        }
        rest = field.split_once(']').map_or("", |(_, after)| after);
    }
    &decorators[..decorators.len() - rest.len()]
}

/// The first decorators of a line and their message, whatever that says.
pub fn split(line: &str) -> (&str, &str) {
    match END_OF_DECORATORS.find(line.as_bytes()) {
        Some(at) => (&line[..=at], &line[at + 2..]),
        None => ("", line),
    }
}

/// The best timestamp among the decorators that end `text`.
pub fn timestamp(text: &str) -> Timestamp<'_> {
    timestamp_and_times(text).0
}

/// Also gives `text` up to the end of its last time. Times come before all other fields.
fn timestamp_and_times(text: &str) -> (Timestamp<'_>, &str) {
    let mut timestamp = Timestamp::default();
    let mut rest = text;
    let mut next = first_time(text);
    while let Some(TimeField { clock, time, text, after }) = next {
        if clock == Clock::Wall {
            timestamp.wall = text;
        }
        // Of two nanosecond fields the second is the uptime.
        if clock >= timestamp.clock {
            (timestamp.clock, timestamp.time) = (clock, time);
        }
        (rest, next) = (after, time_field(after));
    }
    if timestamp.clock == Clock::Wall {
        let Some(time) = timestamp.wall_clock() else { return (Timestamp::default(), "") };
        timestamp.time = time;
    }
    (timestamp, &text[..text.len() - rest.len()])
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
    let mut scanner = Scanner(inside);
    let number = scanner.decimal()?;
    let (clock, time, length) = match scanner.0.as_bytes() {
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
    scanner.0 = &scanner.0[length..];
    let field = &inside[..inside.len() - scanner.0.len()];
    scanner.spaces().word("]")?;
    Some(TimeField { clock, time, text: field, after: scanner.0 })
}
