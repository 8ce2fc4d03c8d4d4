//! The lines of Panda's `gc` log component. The examples follow the runtime's source of mid 2024.

use crate::model::{HeapChange, Nanos};
use crate::read::ark::calendar::Timestamp;
use crate::read::text::Scanner;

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
    pub end: Timestamp,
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
        let number = Scanner(head.rsplit_once('[')?.1).integer()?;
        let (end, rest) = Timestamp::named(rest)?;
        let rest = &mut Scanner(rest);
        let collector = rest.until(" freed ")?.trim_ascii();
        // Later versions print `freed 2MB`, with no count of objects.
        rest.integer_then("(");
        let freed = rest.size()?;
        rest.until("% free, ")?;
        let (after, heap_limit) = (rest.size()?, rest.word("/")?.size()?);
        let pause = |text: &'a str| {
            let mut text = Scanner(text);
            Some((text.until(" paused: ")?, duration(&mut text)?))
        };
        let pauses = rest.until(" total: ")?.split("phase: ").skip(1);
        let pauses: Vec<_> = pauses.map(pause).collect::<Option<_>>()?;
        // `2.8m` may be all that is left of `2.8ms`.
        let may_be_cut = rest.0.ends_with('m') && !lasts_minutes(&pauses);
        let total = duration(rest).filter(|_| !may_be_cut)?;
        let heap = HeapChange { before: after.saturating_add(freed), after };
        Some(Self { number, kind, cause, end, collector, heap, heap_limit, pauses, total })
    }

    /// Whether the line has a part of a summary.
    pub fn resembles(line: &str) -> bool {
        line.contains("_PAUSE paused") || (line.contains(")] ") && line.contains("/gc: ["))
    }
}

/// Panda also prints minutes and hours.
fn duration(text: &mut Scanner) -> Option<Nanos> {
    text.duration().or_else(|| {
        let units = [("m", 60_000_000_000), ("h", 3_600_000_000_000)];
        units
            .into_iter()
            .find_map(|(unit, nanos)| Some(Nanos(text.decimal_then(unit)?.times(nanos))))
    })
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
        let mut text = Scanner(message);
        let name = text.word("G1Analytics metric: ")?.until(" actual ")?;
        let (actual, prediction) = (text.float()?, text.word(" prediction ")?.float()?);
        text.word(" ").map(|_| Self { name, actual, prediction })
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
        let mut text = Scanner(message);
        text.word("Young freed ")?.until("(")?;
        let freed_bytes = text.size()?;
        text.until("Young moved ")?;
        let moved_objects = text.integer_then(" objects, ")?;
        Some(Self { freed_bytes, moved_objects, moved_bytes: text.integer_then(" bytes")? })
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
        let rest = &mut Scanner(times);
        duration(rest)?;
        let wall = duration(rest.word("/")?)?;
        let name = indented.trim_ascii_start();
        let is_whole = rest.0.is_empty() && !times.ends_with('m') && !name.is_empty();
        is_whole.then_some(Self { indent: indented.len() - name.len(), name, wall })
    }
}

/// What follows the logger's prefix: `[TID 004c1e] I/gc: `, or on a device `…/ArkEtsVm: `.
pub fn message(line: &str) -> Option<&str> {
    let (_, message) = line.split_once("/gc: ").or_else(|| line.split_once("ArkEtsVm: "))?;
    Some(["[gc] ", "gc: "].iter().find_map(|tag| message.strip_prefix(tag)).unwrap_or(message))
}
