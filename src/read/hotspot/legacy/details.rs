//! The lines around records: the banner, and what G1 says before and after a pause.

use crate::model::Collector;
use crate::read::hotspot::event::{Event, Figure, Row, Setting, Space};
use crate::read::hotspot::scan::{Change, Scan, find, has};

/// What the lines at the top of a file tell.
#[derive(Default)]
pub struct Banner {
    pub version: String,
    pub flags: String,
}

impl Banner {
    /// 8: `OpenJDK 64-Bit Server VM (25.472-b08) for linux-amd64 JRE (1.8.0_472-b08), built on …`
    pub fn version(line: &str) -> Option<&str> {
        if !line.starts_with("OpenJDK ") && !line.starts_with("Java HotSpot(TM) ") {
            return None;
        }
        let start = find(line, "(1.").filter(|_| has(line, " JRE ("))? + 1;
        line[start..].split(['-', ')']).next()
    }

    /// 8: `CommandLine flags: -XX:ConcGCThreads=2 -XX:+PrintGC -XX:+UseG1GC`
    pub fn flags(line: &str) -> Option<&str> {
        line.strip_prefix("CommandLine flags: ").filter(|flags| flags.starts_with("-XX:"))
    }

    pub fn settings(&self) -> impl Iterator<Item = Setting<'_>> {
        let collectors = [
            ("+UseG1GC", Collector::G1),
            ("+UseConcMarkSweepGC", Collector::Cms),
            ("+UseShenandoahGC", Collector::Shenandoah),
            ("+UseParallel", Collector::Parallel),
            ("+UseSerialGC", Collector::Serial),
        ];
        let collector = collectors.into_iter().find(|(flag, _)| has(&self.flags, flag));
        let value = |flag| Scan::after(&self.flags, flag);
        let settings = [
            Some(Setting::Collector(collector.map_or(Collector::HotSpot, |(_, which)| which))),
            (!self.version.is_empty()).then_some(Setting::Version(&self.version)),
            value(":ActiveProcessorCount=").and_then(|mut v| v.count()).map(Setting::Cpus),
            value(":ConcGCThreads=").and_then(|mut v| v.count()).map(Setting::ConcurrentWorkers),
            value(":G1HeapRegionSize=").and_then(|mut v| v.integer()).map(Setting::RegionSize),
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
    let mut value = Scan(value.trim_ascii_start());
    if let Some(name) = name.strip_suffix(" (ms)") {
        let (duration, each) = value.word("Min:")?.per_worker()?.times(*workers)?;
        return Some(Event::Row(Row { indent, name, duration, workers: Some(each) }));
    }
    let duration = value.duration()?;
    if let Some(count) = value.word(", GC Workers: ").and_then(Scan::count) {
        *workers = count;
    }
    Some(Event::Row(Row { indent, name, duration, workers: None }))
}

/// 8: `[Eden: 7168.0K(7168.0K)->0.0B(4096.0K) Survivors: 0.0B->1024.0K Heap:
/// 7168.0K(98304.0K)->5720.0K(98304.0K)]`
pub fn sizes(line: &str) -> Option<([Figure; 2], Change)> {
    let mut scan = Scan::after(line, "[Eden:")?;
    let eden = scan.change()?;
    let survivors = scan.word(" Survivors: ")?.change()?;
    let heap = scan.word(" Heap: ")?.change()?;
    let figure = |space, Change { before, after, .. }| Figure::Bytes { space, before, after };
    Some(([figure(Space::Eden, eden), figure(Space::Survivor, survivors)], heap))
}

/// 8: `G1Ergonomics (CSet Construction) finish choosing CSet, eden: 4 regions, survivors: 1
/// regions, old: 0 regions, predicted pause time: 218.68 ms, target pause time: 200.00 ms`
pub fn plan(text: &str) -> Option<(Figure, u64)> {
    let mut scan = Scan::after(text, "finish choosing CSet, eden:")?;
    let eden_regions = scan.integer()?;
    let old_regions = Scan::after(scan.0, "old:")?.integer();
    let predicted = Scan::after(scan.0, "predicted pause time:")?.duration()?;
    Some((Figure::Plan { predicted, old_regions }, eden_regions))
}
