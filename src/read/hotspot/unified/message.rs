//! Turns the message of one line into an event.
//!
//! Messages are known by their text, since tags may be absent, and by shape, so that a later JDK's
//! causes and phases need no change here. The first letter rules out most shapes at once.

use super::{figures, rows, settings, stalls};
use crate::model::Nanos;
use crate::read::hotspot::event::{Event, Figure, Generation, SafepointLine, Timed};
use crate::read::hotspot::measures::{ending_change, ending_duration, through_duration};
use crate::read::hotspot::vocabulary;
use crate::read::text::{Scanner, has};

/// Longer than any name that a JVM gives to a pause or phase.
const MAX_TITLE_BYTES: usize = 200;

/// Splits `GC(12) ` off, and ZGC's `Y: ` after it.
#[inline(always)] // passing its result through memory costs a tenth of the time to read a log
pub fn without_id(text: &str) -> (Option<u64>, Option<Generation>, &str) {
    let mut scanner = Scanner(text);
    let id =
        scanner.word("GC(").and_then(Scanner::integer).filter(|_| scanner.word(") ").is_some());
    match scanner.0.as_bytes() {
        _ if id.is_none() => (None, None, text),
        [b'y', b':', b' ', ..] => (id, Some(Generation::YoungAlone), &scanner.0[3..]),
        [b'Y', b':', b' ', ..] => (id, Some(Generation::YoungOfMajor), &scanner.0[3..]),
        [b'O', b':', b' ', ..] => (id, Some(Generation::Old), &scanner.0[3..]),
        _ => (id, None, scanner.0),
    }
}

/// What a line says after its `GC(n) `.
#[inline]
pub fn in_collection<'a>(text: &'a str, decorators: &str) -> Option<Event<'a>> {
    let starts = |prefix: &str| text.starts_with(prefix);
    match text.as_bytes().first()? {
        b' ' => return rows::indented(text),
        b'P' if starts("Pause ") => return pause(text, decorators),
        b'C' if starts("Concurrent ") => return concurrent(text, decorators),
        b'U' if starts("User=") => return None,
        b'U' if starts("Using ") => return settings::workers(text),
        b'M' if starts("MMU:") => return None,
        // A native image of JDK 21 leaves out the word `Pause`.
        b'I' | b'F' if starts("Incremental GC (") || starts("Full GC (") => {
            return pause(text, decorators);
        }
        b'M' if starts("Major Collection (") || starts("Minor Collection (") => return cycle(text),
        b'G' if starts("Garbage Collection (") => return cycle(text),
        b'T' if starts("To-space ") => return Some(Event::Figure(Figure::EvacuationFailed)),
        _ => {}
    }
    figures::read(text).or_else(|| with_or_without_id(text)).or_else(|| step(text))
}

/// What a line says that has no `GC(n)`. JDK 8 writes some of these too.
pub fn outside_collection(text: &str) -> Option<Event<'_>> {
    let starts = |prefix: &str| text.starts_with(prefix);
    match text.as_bytes().first()? {
        b'S' if starts("Safepoint \"") => Some(safepoint(text).unwrap_or(Event::Unparsed)),
        b'T' if starts("Total time for which") => Some(stopped(text).unwrap_or(Event::Unparsed)),
        b'E' if starts("Entering safepoint region: ") => {
            Some(Event::Operation(Scanner::after(text, ":")?.0))
        }
        b'A' if starts("Application time: ") => Some(Event::Running),
        b' ' | b'0'..=b'9' if text.ends_with(" dropped due to async logging") => {
            Scanner(text).spaces().integer().map(Event::Dropped)
        }
        b'H' if text == "Heap" => Some(Event::Running),
        b'M' if starts("Metaspace: ") => {
            figures::metaspace(Scanner::after(text, ":")?).map(Event::Figure)
        }
        _ => settings::read(text).map(Event::Setting).or_else(|| with_or_without_id(text)),
    }
}

/// What has a `GC(n)` in some JDKs, or on some threads, and not in others.
fn with_or_without_id(text: &str) -> Option<Event<'_>> {
    // 21: Trigger: Free (5964K) is below minimum threshold (13107K)
    // 25: Trigger (Young): Handle Allocation Failure
    if text.starts_with("Trigger:") || text.starts_with("Trigger (") {
        return Some(Event::Trigger(Scanner::after(text, ":")?.0));
    }
    stalls::read(text).or_else(|| rows::table(text).map(Event::Table))
}

/// 17: `Pause Full (System.gc()) 46M->31M(119M) 72.284ms`, and the same without figures at its start
fn pause<'a>(text: &'a str, decorators: &str) -> Option<Event<'a>> {
    let Some(pause) = timed(text) else {
        let event = if is_title(text) { Event::PauseBegan } else { Event::Unparsed };
        return (!is_detail(text, decorators)).then_some(event);
    };
    if is_detail(pause.title, decorators) {
        return detail(pause);
    }
    Some(if is_title(pause.title) { Event::Pause(pause) } else { Event::Unparsed })
}

/// 17: `Concurrent marking (unload classes) 87.342ms`, `Concurrent cleanup 55M->55M(192M) 0.034ms`
/// 11: `Concurrent Mark (1.389s, 1.513s) 124.767ms`
fn concurrent<'a>(text: &'a str, decorators: &str) -> Option<Event<'a>> {
    let Some(phase) = timed(text) else {
        let name = without_notes(text);
        return match text.as_bytes().last() {
            _ if is_detail(text, decorators) => None,
            _ if through_duration(text).is_some() => Some(Event::Unparsed),
            _ if is_title(name) && rows::is_name(name) => Some(Event::Began(name)),
            Some(b'0'..=b'9' | b'm') if !has(text, ":") && !has(text, " us") => {
                Some(Event::Unparsed)
            }
            _ => rows::table(text).map(Event::Table),
        };
    };
    if is_detail(phase.title, decorators) {
        return detail(phase);
    }
    let title = without_notes(phase.title);
    let event = Event::Concurrent { phase: Timed { title, ..phase }, busy: 1.0 };
    Some(if is_title(title) { event } else { Event::Unparsed })
}

fn timed(text: &str) -> Option<Timed<'_>> {
    let (words, duration) = ending_duration(text).filter(|_| text.ends_with("ms"))?;
    let (title, heap) = ending_change(words);
    Some(Timed { title, heap, duration })
}

/// Cuts off parentheses that tell of this one run of a phase, keeping `(Young)` and its like.
pub fn without_notes(title: &str) -> &str {
    let is_note = |three: &[u8]| matches!(three, [b' ', b'(', next] if !next.is_ascii_uppercase());
    title.as_bytes().windows(3).position(is_note).map_or(title, |at| &title[..at])
}

/// Whether this is words and whole parentheses, with no remains of figures or of another line.
fn is_title(text: &str) -> bool {
    let mut depth = 0_usize;
    for byte in text.bytes().take(MAX_TITLE_BYTES) {
        match byte {
            b'a'..=b'z' => {}
            b'(' => depth += 1,
            b')' if depth > 0 => depth -= 1,
            b')' | b'[' | b']' => return false,
            b'0'..=b'9' if depth == 0 => return false,
            _ => {}
        }
    }
    depth == 0 && text.len() <= MAX_TITLE_BYTES
}

/// Whether this is one of ZGC's subphases, which are worded like pauses and phases.
///
/// 17, debug level: `Pause Mark Try Complete (ZWorker#0) 0.012ms`
fn is_detail(title: &str, decorators: &str) -> bool {
    let mut fields = memchr::memchr_iter(b'[', decorators.as_bytes()).map(|at| &decorators[at..]);
    fields.any(|field| field.starts_with("[debug") || field.starts_with("[trace"))
        || thread_of(title).is_some()
}

fn thread_of(title: &str) -> Option<&str> {
    let thread = &title[memchr::memrchr(b'(', title.as_bytes())? + 1..];
    vocabulary::is_collector_thread(thread).then_some(thread)
}

/// A subphase as a step, unless it is one worker's part of one.
fn detail(Timed { title, duration, .. }: Timed) -> Option<Event> {
    let name = match thread_of(title) {
        Some(thread) if has(thread, "Worker") => return None,
        Some(thread) => title[..title.len() - thread.len() - 1].trim_ascii_end(),
        None => title,
    };
    rows::is_name(name).then_some(Event::Step { name, duration })
}

/// 17: `Phase 1: Mark live objects 82.633ms`, and the same without the duration at its start
fn step(text: &str) -> Option<Event<'_>> {
    match timed(text) {
        Some(_) if text.bytes().any(|byte| byte == b',') && has(text, ", ") => None,
        // 24: Reference Processing: 0.2ms
        Some(Timed { title, .. }) if title.ends_with(':') => rows::indented(text),
        Some(Timed { title: name, duration, .. }) => {
            rows::is_name(name).then_some(Event::Step { name, duration })
        }
        None => rows::is_name(text).then_some(Event::Began(text)),
    }
}

/// 17: `Garbage Collection (Warmup) 68M(53%)->128M(100%)`, `Garbage Collection (Warmup) Aborted`
/// 25: `Major Collection (Warmup) 14M(11%)->30M(23%) 0.007s`
fn cycle(text: &str) -> Option<Event<'_>> {
    let (words, duration) = ending_duration(text).map_or((text, None), |(w, d)| (w, Some(d)));
    let (title, heap) = ending_change(words);
    let aborted = title.strip_suffix(" Aborted");
    let title = aborted.unwrap_or(title);
    Some(match heap {
        _ if !is_title(title) => Event::Unparsed,
        None if aborted.is_none() => Event::CycleBegan(title),
        _ => {
            let percent = Scanner::after(&words[title.len()..], "(").and_then(|mut it| it.count());
            Event::CycleEnded { title, heap, duration, percent }
        }
    })
}

/// 17: `Safepoint "G1CollectForAllocation", Time since last: 157096503 ns, Reaching safepoint:
/// 4496 ns, Cleanup: 6756 ns, At safepoint: 22944913 ns, Total: 22956165 ns`
fn safepoint(text: &str) -> Option<Event<'_>> {
    let (operation, mut rest) = text.strip_prefix("Safepoint \"")?.split_once('"')?;
    let mut stop = SafepointLine { operation: Some(operation), ..SafepointLine::default() };
    loop {
        let colon = memchr::memchr(b':', rest.as_bytes())?;
        let mut value = Scanner(&rest[colon + 1..]);
        match (&rest[..colon], value.spaces().duration()) {
            (", Time since last", time) => stop.since_last = time,
            (", Reaching safepoint", time) => stop.reaching = time,
            (", Cleanup", time) => stop.cleanup = time.unwrap_or(Nanos::ZERO),
            (", Total", time) => {
                return Some(Event::Safepoint(SafepointLine { total: time?, ..stop }));
            }
            _ => {}
        }
        rest = value.0;
    }
}

/// 11: `Total time for which application threads were stopped: 0.0002811 seconds, Stopping
/// threads took: 0.0001679 seconds`
fn stopped(text: &str) -> Option<Event<'_>> {
    let mut scanner = Scanner(text);
    let total =
        scanner.word("Total time for which application threads were stopped: ")?.duration()?;
    let reaching = scanner.word("econds, Stopping threads took: ").and_then(Scanner::duration);
    Some(Event::Safepoint(SafepointLine { total, reaching, ..SafepointLine::default() }))
}
