//! The lines that describe the JVM: its collector, its CPUs, its heap and its threads.

use crate::model::Collector;
use crate::read::hotspot::event::{Event, Setting};
use crate::read::text::{Scanner, has};

/// A line that the JVM writes as it starts, or that ZGC repeats in each cycle.
pub fn read(text: &str) -> Option<Setting<'_>> {
    if let Some(name) = text.strip_prefix("Using ") {
        return collector(name).map(Setting::Collector);
    }
    if text == "Initializing The Z Garbage Collector" {
        return Some(Setting::Starting);
    }
    let colon = text.bytes().take(40).position(|byte| byte == b':')?;
    let mut value = Scanner(text[colon + 1..].trim_ascii_start());
    let name = &text[..colon];
    let figure = value.0;
    let size = |flag| Some(Setting::Flag(flag, Scanner(figure).size()?));
    let count = |flag| Some(Setting::Flag(flag, Scanner(figure).integer()?));
    match name {
        "CardTable entry size" => Some(Setting::Starting),
        // 17: Version: 17.0.15+6-Debian-1deb12u1 (release)
        "Version" if text.ends_with("(release)") || text.ends_with("debug)") => {
            value.0.split(['+', '-', ' ']).next().map(Setting::Version)
        }
        // 17: CPUs: 2 total, 2 available
        "CPUs" => value.integer().and(value.word(" total, ")?.count()).map(Setting::Cpus),
        "Memory" => value.size().filter(|_| value.0.is_empty()).map(Setting::Memory),
        "Mode" if value.0 == "Generational" => Some(Setting::Generational),
        "GC Workers for Young Generation" => Some(Setting::Generational),
        "Heap region size" | "Heap Region Size" => size("G1HeapRegionSize"),
        "Heap Min Capacity" | "Min Capacity" => size("MinHeapSize"),
        "Heap Initial Capacity" | "Initial Capacity" => size("InitialHeapSize"),
        "Heap Max Capacity" | "Max Capacity" => size("MaxHeapSize"),
        "Soft Max Capacity" | "Soft Max Heap Size" => size("SoftMaxHeapSize"),
        // 11: Heap address: 0x00000000f8000000, size: 128 MB, Compressed Oops mode: 32-bit
        "Heap address" => {
            let mebibytes = Scanner::after(text, "size:")?.integer_then(" MB")?;
            Some(Setting::Flag("MaxHeapSize", mebibytes.checked_mul(1 << 20)?))
        }
        "Parallel Workers" => count("ParallelGCThreads"),
        "Concurrent Workers" | "GC Workers" | "GC Workers Max" => count("ConcGCThreads"),
        // 11: Workers: 2 parallel, 1 concurrent
        "Workers" => {
            let (parallel, concurrent) = (value.count()?, value.word(" parallel, ")?.count()?);
            Some(Setting::Workers { parallel, concurrent })
        }
        _ => None,
    }
}

/// Whole names only: an application may be `Using Parallel streams`.
fn collector(name: &str) -> Option<Collector> {
    Some(match name {
        // A native image adds the `GC`.
        "Serial" | "Serial GC" => Collector::Serial,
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
    let mut scanner = Scanner(text);
    let count = scanner.word("Using ")?.count()?;
    let for_pause = scanner.0.starts_with(" workers of ")
        && (text.ends_with("evacuation") || !(has(text, "mark") || has(text, "concurrent")));
    (!for_pause).then(|| Event::Workers { count, old: text.ends_with("Old Generation") })
}
