//! The lines of Panda's `gc` log component. The examples follow the runtime's source of mid 2024.

use crate::model::{HeapChange, Nanos};
use crate::read::ark::calendar::Stamp;
use crate::read::ark::scan::{duration, number, size};
use crate::read::text::take_integer;

/// The line that ends a cycle:
///
/// ```text
/// [25] [TENURED (Threshold)] Jun 04 10:15:05.020 G1 GC freed 56326(2MB), 0(0B) LOS objects,
/// 92% free, 41MB/512MB,  phase: COMMON_PAUSE paused: 2.792ms phase: REMARK_PAUSE paused: 1.278ms
/// total: 46.388ms
/// ```
pub struct Summary<'a> {
    pub number: u64,
    pub kind: &'a str,
    pub cause: &'a str,
    pub end: Stamp,
    pub collector: &'a str,
    pub heap: HeapChange,
    pub heap_limit: u64,
    pub pauses: Vec<(&'a str, Nanos)>,
    pub total: Nanos,
}

impl<'a> Summary<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        if !line.contains(" paused: ") {
            return None;
        }
        // From the right, in case a record that was cut short stands in front.
        let (head, rest) = line.rsplit_once(")] ")?;
        let (head, cause) = head.rsplit_once(" (")?;
        let (head, kind) = head.rsplit_once("] [")?;
        let (number, _) = take_integer(head.rsplit_once('[')?.1)?;
        let (end, rest) = Stamp::named(rest)?;
        let (collector, rest) = rest.split_once(" freed ")?;
        // Later versions print `freed 2MB`, with no count of objects.
        let (freed, rest) =
            size(rest).or_else(|| size(take_integer(rest)?.1.strip_prefix('(')?))?;
        let (after, rest) = size(rest.split_once("% free, ")?.1)?;
        let (heap_limit, rest) = size(rest.strip_prefix('/')?)?;
        let (pauses, total) = rest.split_once(" total: ")?;
        let pause = |text: &'a str| {
            let (name, length) = text.split_once(" paused: ")?;
            Some((name, duration(length)?.0))
        };
        let pauses: Vec<_> = pauses.split("phase: ").skip(1).map(pause).collect::<Option<_>>()?;
        // `2.8m` may be all that is left of `2.8ms`.
        let (total, _) =
            duration(total).filter(|_| !total.ends_with('m') || lasts_minutes(&pauses))?;
        let heap = HeapChange { before: after.saturating_add(freed), after };
        let collector = collector.trim_ascii();
        Some(Self { number, kind, cause, end, collector, heap, heap_limit, pauses, total })
    }

    /// Whether the line has a part of a summary.
    pub fn resembles(line: &str) -> bool {
        line.contains("_PAUSE paused") || (line.contains(")] ") && line.contains("/gc: ["))
    }
}

/// A cycle that takes minutes has a pause of seconds.
fn lasts_minutes(pauses: &[(&str, Nanos)]) -> bool {
    pauses.iter().any(|&(_, length)| length >= Nanos::from_secs(1))
}

/// The predictor's state, printed before its cycle's summary:
///
/// `G1Analytics metric: young_pause_time actual 3250 prediction 2235 error 5.67592e+17%`
pub struct Metric<'a> {
    pub name: &'a str,
    pub actual: f64,
    pub prediction: f64,
}

impl<'a> Metric<'a> {
    pub fn parse(message: &'a str) -> Option<Self> {
        let (name, rest) = message.strip_prefix("G1Analytics metric: ")?.split_once(" actual ")?;
        let (actual, rest) = number(rest)?;
        let (prediction, rest) = number(rest.strip_prefix(" prediction ")?)?;
        rest.starts_with(' ').then_some(Self { name, actual, prediction })
    }
}

/// `Young freed 52073 objects (2MB) Young moved 18989 objects, 854505 bytes (834KB)`
pub struct Young {
    pub freed_bytes: u64,
    pub moved_objects: u64,
    pub moved_bytes: u64,
}

impl Young {
    pub fn parse(message: &str) -> Option<Self> {
        let (_, rest) = message.strip_prefix("Young freed ")?.split_once('(')?;
        let (freed_bytes, rest) = size(rest)?;
        let (moved_objects, rest) = take_integer(rest.split_once("Young moved ")?.1)?;
        let (moved_bytes, rest) = take_integer(rest.strip_prefix(" objects, ")?)?;
        rest.starts_with(" bytes").then_some(Self { freed_bytes, moved_objects, moved_bytes })
    }
}

/// A row of the timing tree, with CPU and wall time: `        CollectAndMove 989.617us/1.134ms`
pub struct Row<'a> {
    pub indent: usize,
    pub name: &'a str,
    pub wall: Nanos,
}

impl<'a> Row<'a> {
    pub fn parse(message: &'a str) -> Option<Self> {
        let (indented, times) = message.rsplit_once(' ')?;
        let (wall, rest) = duration(duration(times)?.1.strip_prefix('/')?)?;
        let name = indented.trim_ascii_start();
        let is_whole = rest.is_empty() && !times.ends_with('m') && !name.is_empty();
        is_whole.then_some(Self { indent: indented.len() - name.len(), name, wall })
    }
}

/// What follows the logger's prefix: `[TID 004c1e] I/gc: `, or on a device `…/ArkEtsVm: `.
pub fn message(line: &str) -> Option<&str> {
    let (_, message) = line.split_once("/gc: ").or_else(|| line.split_once("ArkEtsVm: "))?;
    Some(["[gc] ", "gc: "].iter().find_map(|tag| message.strip_prefix(tag)).unwrap_or(message))
}
