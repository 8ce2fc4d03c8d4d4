//! The lines around records: the header, and what G1 says before and after a pause.

use crate::model::Collector;
use crate::read::hotspot::event::{Event, Figure, Row, Setting, Space};
use crate::read::hotspot::flags;
use crate::read::hotspot::measures::{Change, PerWorker};
use crate::read::hotspot::unified::figures;
use crate::read::text::{Scanner, find, has};

/// What the lines at the top of a file tell.
#[derive(Clone, Default)]
pub struct Header {
    pub version: String,
    pub flags: String,
    pub memory: Option<u64>,
}

impl Header {
    /// 8: `OpenJDK 64-Bit Server VM (25.472-b08) for linux-amd64 JRE (1.8.0_472-b08), built on …`
    pub fn version(line: &str) -> Option<&str> {
        if !line.starts_with("OpenJDK ") && !line.starts_with("Java HotSpot(TM) ") {
            return None;
        }
        let start = find(line, "(1.").filter(|_| has(line, " JRE ("))? + 1;
        line[start..].split(['-', ')']).next()
    }

    /// 8: `Memory: 4k page, physical 24681188k(22257692k free), swap 0k(0k free)`
    pub fn memory(line: &str) -> Option<u64> {
        Scanner::after(line.strip_prefix("Memory: ")?, "physical")?
            .integer_then("k")?
            .checked_mul(1024)
    }

    /// 8: `CommandLine flags: -XX:ConcGCThreads=2 -XX:+PrintGC -XX:+UseG1GC`
    pub fn flags(line: &str) -> Option<&str> {
        line.strip_prefix("CommandLine flags: ").filter(|flags| flags.starts_with("-XX:"))
    }

    pub fn settings(&self) -> impl Iterator<Item = Setting<'_>> {
        let collector = flags::parse(&self.flags).find_map(flags::collector);
        let cpus =
            Scanner::after(&self.flags, ":ActiveProcessorCount=").and_then(|mut it| it.count());
        let settings = [
            Some(Setting::Collector(collector.unwrap_or(Collector::HotSpot))),
            Some(Setting::Version(&self.version)),
            Some(Setting::CommandLine(&self.flags)),
            self.memory.map(Setting::Memory),
            cpus.map(Setting::Cpus),
        ];
        settings.into_iter().flatten()
    }
}

/// A row of the table that follows a G1 pause. Its first row says how many `workers` there were.
///
/// 8: `   [Parallel Time: 167.9 ms, GC Workers: 4]`
/// 8: `      [Object Copy (ms): Min: 3.2, Avg: 3.2, Max: 3.3, Diff: 0.1, Sum: 6.5]`
pub fn row<'a>(line: &'a str, workers: &mut u32) -> Option<Event<'a>> {
    let row = line.trim_ascii_start();
    let indent = Some(line.len() - row.len()).filter(|&indent| indent > 1)?;
    let (name, value) = row.strip_prefix('[')?.split_once(':')?;
    let mut value = Scanner(value.trim_ascii_start());
    if let Some(name) = name.strip_suffix(" (ms)") {
        let (duration, each) = PerWorker::take(value.word("Min:")?)?.times(*workers)?;
        return Some(Event::Row(Row { indent, name, duration, workers: Some(each) }));
    }
    let duration = value.duration()?;
    if let Some(count) = value.word(", GC Workers: ").and_then(Scanner::count) {
        *workers = count;
    }
    Some(Event::Row(Row { indent, name, duration, workers: None }))
}

/// 8: `[Eden: 7168.0K(7168.0K)->0.0B(4096.0K) Survivors: 0.0B->1024.0K Heap:
/// 7168.0K(98304.0K)->5720.0K(98304.0K)]`
pub fn sizes(line: &str) -> Option<([Figure; 2], Change)> {
    let mut scanner = Scanner::after(line, "[Eden:")?;
    let eden = Change::take(&mut scanner)?;
    let survivors = Change::take(scanner.word(" Survivors: ")?)?;
    let heap = Change::take(scanner.word(" Heap: ")?)?;
    let figure = |space, Change { before, after, .. }| Figure::Bytes { space, before, after };
    Some(([figure(Space::Eden, eden), figure(Space::Survivor, survivors)], heap))
}

/// 8: `…->5720.0K(98304.0K)], [Metaspace: 2727K->2727K(1056768K)]`, after those sizes
pub fn metadata(line: &str) -> Option<Figure> {
    figures::metaspace(Scanner::after(Scanner::after(line, "], [")?.0, ":")?)
}

/// 8: `     2:          5648        5102712  [B`, whose bracket opens nothing
pub fn is_histogram_row(line: &str) -> bool {
    let mut row = Scanner(line);
    row.spaces().integer_then(": ").is_some()
        && row.spaces().integer_then(" ").is_some()
        && row.spaces().integer_then(" ").is_some()
}

/// 8: `G1Ergonomics (CSet Construction) finish choosing CSet, eden: 4 regions, survivors: 1
/// regions, old: 0 regions, predicted pause time: 218.68 ms, target pause time: 200.00 ms`
pub fn plan(text: &str) -> Option<(Figure, u64)> {
    let mut scanner = Scanner::after(text, "finish choosing CSet, eden:")?;
    let eden_regions = scanner.integer()?;
    let old_regions = Scanner::after(scanner.0, "old:")?.integer();
    let predicted = Scanner::after(scanner.0, "predicted pause time:")?.duration()?;
    Some((Figure::Plan { predicted, old_regions, goal: figures::pause_goal(text) }, eden_regions))
}
