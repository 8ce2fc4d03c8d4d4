//! The lines that describe the JVM: its collector, its CPUs and its threads.

use crate::model::Collector;
use crate::read::hotspot::event::{Event, Setting};
use crate::read::hotspot::scan::{Scan, has};

/// A line that the JVM writes as it starts.
pub fn read(text: &str) -> Option<Setting<'_>> {
    if let Some(name) = text.strip_prefix("Using ") {
        return collector(name).map(Setting::Collector);
    }
    if text == "Initializing The Z Garbage Collector" {
        return Some(Setting::Starting);
    }
    let colon = text.bytes().take(40).position(|byte| byte == b':')?;
    let mut value = Scan(text[colon + 1..].trim_ascii_start());
    Some(match &text[..colon] {
        "CardTable entry size" => Setting::Starting,
        // 17: Version: 17.0.15+6-Debian-1deb12u1 (release)
        "Version" if text.ends_with("(release)") || text.ends_with("debug)") => {
            Setting::Version(value.0.split(['+', '-', ' ']).next()?)
        }
        // 17: CPUs: 2 total, 2 available
        "CPUs" => value.integer().and(value.word(" total, ")?.count()).map(Setting::Cpus)?,
        "Heap region size" | "Heap Region Size" => Setting::RegionSize(value.size()?),
        "Concurrent Workers" | "GC Workers" => Setting::ConcurrentWorkers(value.count()?),
        // 11: Workers: 2 parallel, 1 concurrent
        "Workers" => Setting::ConcurrentWorkers(Scan::after(value.0, "parallel,")?.count()?),
        _ => return None,
    })
}

/// Whole names only: an application may be `Using Parallel streams`.
fn collector(name: &str) -> Option<Collector> {
    Some(match name {
        "Serial" => Collector::Serial,
        "Parallel" => Collector::Parallel,
        "Concurrent Mark Sweep" => Collector::Cms,
        "G1" => Collector::G1,
        "Shenandoah" => Collector::Shenandoah,
        "The Z Garbage Collector" => Collector::Zgc,
        "Epsilon" | "Epsilon GC" => Collector::HotSpot,
        _ => return None,
    })
}

/// How many threads concurrent phases have.
///
/// G1 17: `Using 1 workers of 1 for marking`, but not `… for evacuation`
/// Shenandoah 17: `Using 2 of 4 workers for concurrent marking`
/// ZGC 17: `Using 1 workers`; 21: `Using 2 Workers for Old Generation`
pub fn workers(text: &str) -> Option<Event<'_>> {
    let mut scan = Scan(text);
    let count = scan.word("Using ")?.count()?;
    let for_pause = scan.0.starts_with(" workers of ")
        && (text.ends_with("evacuation") || !(has(text, "mark") || has(text, "concurrent")));
    (!for_pause).then(|| Event::Workers { count, old: text.ends_with("Old Generation") })
}
