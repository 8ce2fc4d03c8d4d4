//! Rows of phase tables: G1's, which precede their pause, and Shenandoah's, which follow a cycle.

use super::figures;
use crate::model::{Nanos, Workers};
use crate::read::hotspot::event::{Event, Figure, Row, Table};
use crate::read::hotspot::measures::PerWorker;
use crate::read::text::Scanner;

const MAX_NAME_BYTES: usize = 80;

/// Whether this could name a phase. Sentences with figures in them would each become a new phase.
pub fn is_name(text: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_alphabetic() || b" -/()&'_+".contains(&byte);
    let words = match text.as_bytes() {
        [b'P', b'h', b'a', b's', b'e', b' ', b'0'..=b'9', b':', ..] => &text[8..],
        _ => text,
    };
    // One digit is allowed: `G1 Complete Cleaning`, `Post Evacuate Cleanup 1`.
    let mut others = words.bytes().filter(|&byte| !is_plain(byte));
    (1..=MAX_NAME_BYTES).contains(&text.len())
        && others.next().is_none_or(|byte| byte.is_ascii_digit())
        && others.next().is_none()
}

/// A row that follows `GC(n)`.
pub fn indented(text: &str) -> Option<Event<'_>> {
    let row = text.trim_ascii_start();
    let indent = text.len() - row.len();
    let of_g1_or_zgc = || {
        let colon = memchr::memchr(b':', row.as_bytes())?;
        let (name, mut value) = (&row[..colon], Scanner(row[colon + 1..].trim_ascii_start()));
        // 17: VM Weak     Min:  0.0, Avg:  0.0, …
        if let Some(name) = name.strip_suffix(" Min") {
            return per_worker(indent, name, value);
        }
        // 25: Object Copy (ms):  Min: 0.26, Avg: 1.79, Max: 3.32, Diff: 3.06, Sum: 3.58, Workers: 2
        if value.word("Min:").is_some() {
            return per_worker(indent, name, value);
        }
        if !row.ends_with("ms") {
            return figures::heap_table(name, value).map(Event::Figure);
        }
        // 17: Evacuate Collection Set: 18.9ms
        let duration = value.duration().filter(|_| value.0.is_empty())?;
        let name = name.strip_suffix(" (ms)").unwrap_or(name);
        Some(Event::Row(Row { indent, name, duration, workers: None }))
    };
    if row.ends_with("skipped") {
        return None;
    }
    match of_g1_or_zgc() {
        None if !row.ends_with(|last: char| last.is_ascii_digit()) => table(text).map(Event::Table),
        event => event,
    }
}

fn per_worker<'a>(indent: usize, name: &'a str, mut value: Scanner) -> Option<Event<'a>> {
    let name = name.trim_ascii_end();
    match PerWorker::take(&mut value)? {
        PerWorker::Counts { sum } => {
            (name == "Copied Bytes").then_some(Event::Figure(Figure::Copied(sum)))
        }
        times => {
            let (duration, workers) = times.times(value.word(", Workers:")?.spaces().count()?)?;
            let name = name.strip_suffix(" (ms)").unwrap_or(name);
            Some(Event::Row(Row { indent, name, duration, workers: Some(workers) }))
        }
    }
}

/// A line of Shenandoah's statistics.
pub fn table(text: &str) -> Option<Table<'_>> {
    let row = text.trim_ascii_start();
    let indent = text.len() - row.len();
    match row.as_bytes().first()? {
        b'0'..=b'9' => paced(row),
        b'A' if text.starts_with("All times are wall-clock times") => Some(Table::Began),
        b'A' if row == "Allocation pacing accrued:" => Some(Table::PacingBegan),
        _ if row.ends_with(')') => total(indent, row),
        _ => cycle_row(indent, row).map(Table::Row),
    }
}

/// 17: `Concurrent Thread Roots    114 us, parallelism: 1.22x`
/// 17: `CTR: Thread Roots    139 us, workers (us):  75,  64, ---, ---, `
fn cycle_row(indent: usize, row: &str) -> Option<Row<'_>> {
    let is_unit = |&at: &usize| {
        matches!(row.as_bytes()[..at], [.., b'0'..=b'9', b' ']) && row[at..].starts_with("us")
    };
    let unit = memchr::memchr_iter(b'u', row.as_bytes()).find(is_unit)? - 1;
    let (name, micros) = row[..unit].rsplit_once(' ')?;
    let duration = Nanos::from_micros(micros.parse().ok()?);
    let notes = &row[unit + " us".len()..];
    let workers = if notes.is_empty() {
        None
    } else if notes.contains("parallelism") {
        let factor = Scanner(notes.trim_start_matches(|c: char| !c.is_ascii_digit())).decimal();
        let busy = |factor: f64| Nanos::from_f64(duration.as_f64() * factor);
        factor.map(|factor| Workers::Together { busy: busy(factor.as_f64()) })
    } else {
        each_worker(Scanner::after(notes, ":").filter(|_| notes.contains("worker"))?.0, duration)
    };
    let name = name.trim_ascii_end();
    (name.len() <= MAX_NAME_BYTES).then_some(Row { indent, name, duration, workers })
}

/// `75,  64, ---, ---, `: dashes are workers that took no part.
fn each_worker(list: &str, busy: Nanos) -> Option<Workers> {
    let times = list.split(',').filter_map(|time| time.trim_ascii().parse().ok());
    let mut times = times.map(Nanos::from_micros);
    let first = times.next()?;
    let (count, shortest, longest) = times
        .fold((1_u32, first, first), |(count, low, high), time| {
            (count.saturating_add(1), low.min(time), high.max(time))
        });
    Some(Workers::Each { count, busy, shortest, longest })
}

/// 17: `Concurrent Marking  =  1.527 s (a =  76358 us) (n =  20) (lvls, us =  12500,  63867,  81055,
/// 85938,  109233)`
fn total(indent: usize, row: &str) -> Option<Table<'_>> {
    let (name, figures) = row.split_once('=')?;
    // The average has more digits than the total.
    let average = Scanner::after(figures, "(a =")?.duration()?;
    let count = Scanner::after(figures, "(n =")?.integer()?;
    let levels = || {
        let mut scanner = Scanner::after(figures, "(lvls, us =")?;
        let mut levels = [0; 5];
        for level in &mut levels {
            *level = scanner.spaces().count()?;
            scanner.word(",");
        }
        Some(levels)
    };
    let total = Nanos(average.0.saturating_mul(count));
    Some(Table::Total { indent, name: name.trim_ascii_end(), count, total, levels: levels() })
}

/// 17: `231 of   146 ms (157.9%): churn-0`, but not the `<total>` and `<average …>` below it
fn paced(row: &str) -> Option<Table<'_>> {
    let mut scanner = Scanner(row);
    let delay = Nanos::from_millis(scanner.integer()?);
    let period = scanner.word(" of")?.spaces().duration()?;
    let thread = Scanner::after(scanner.0, "%):")?.0;
    let is_summary = thread == "<total>" || thread.starts_with("<average");
    (!is_summary).then_some(Table::Paced { thread, delay, period })
}
