//! The lines that tell of one thread's wait: ZGC's stalls, and the GCLocker's.

use crate::model::AssistKind;
use crate::read::hotspot::event::{Event, Locker, Stall};
use crate::read::hotspot::measures::ending_duration;
use crate::read::hotspot::vocabulary;
use crate::read::text::{Scanner, has};

/// What the GCLocker's lines start with, in either log format.
pub const LOCKER_STARTS: [&str; 5] = [
    "Setting _needs_gc",
    "Allocation failed. ",
    "Performing GC after",
    "Thread blocked ",
    "Thread \"",
];

pub fn read(text: &str) -> Option<Event<'_>> {
    if !matches!(text.as_bytes().first()?, b'A' | b'G' | b'J' | b'P' | b'R' | b'S' | b'T') {
        return None;
    }
    if LOCKER_STARTS.iter().any(|start| text.starts_with(start)) {
        return locker(text);
    }
    // 17: Allocation Stall (churn-1) 82.887ms
    let mut scanner = Scanner(text);
    let name = scanner.until("(")?.trim_ascii_end();
    let kind = vocabulary::stall(name)?;
    let stall = ending_duration(scanner.0).and_then(|(thread, duration)| {
        Some(Stall { kind, name, thread: thread.strip_suffix(')')?, duration })
    });
    Some(stall.map_or(Event::Unparsed, Event::Stall))
}

/// 8: `Allocation failed. Thread "request-1" is stalled by JNI critical section, 1 locked.`
/// 8: `Thread "main" is performing GC after exiting critical section, 0 locked`
/// 21: `Allocation failed. Thread stalled by JNI critical section. Thread "request-0" 1 locked.`
/// 21: `Performing GC after exiting critical section. Thread "main" 0 locked.`
/// 25: `Thread blocked to start GC. Resumed after 1140ms. Thread "request-0".`
fn locker(text: &str) -> Option<Event<'_>> {
    let (thread, _) = Scanner::after(text, "Thread \"")?.0.rsplit_once('"')?;
    if let Some(mut resumed) = Scanner::after(text, "Resumed after") {
        let (kind, name) = (AssistKind::CriticalSectionStall, vocabulary::LOCKER_STALL);
        return Some(Event::Stall(Stall { kind, name, thread, duration: resumed.duration()? }));
    }
    let event = if text.starts_with("Setting") {
        Locker::Deferred
    } else if has(text, "stalled by JNI critical section") {
        Locker::Stalled(thread)
    } else if has(text, "GC after exiting critical section") {
        Locker::Released
    } else {
        return None;
    };
    Some(Event::Locker(event))
}
