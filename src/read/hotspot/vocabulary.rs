//! HotSpot's words for collectors, collections and causes, in the model's terms.
//!
//! Logs and flight recordings spell the same things differently, and each JDK adds spellings, so
//! these look for the telling word and never need the whole name.

use crate::model::{CollectionKind, Collector, Trigger};

/// The collector that a name belongs to.
///
/// Takes a log's `Using …` (`Concurrent Mark Sweep`), its generations (`PSYoungGen`), a flight
/// recording's collectors (`G1New`, `ZGC Minor`), causes and safepoint operations (`ZMarkStart`).
pub fn collector(name: &str) -> Option<Collector> {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    let z_then_capital = matches!(name.as_bytes(), [b'Z', b'A'..=b'Z', ..]);
    if starts(&["G1"]) {
        Some(Collector::G1)
    } else if starts(&["Shenandoah"]) {
        Some(Collector::Shenandoah)
    } else if name == "Z" || z_then_capital || starts(&["The Z "]) {
        Some(Collector::Zgc)
    } else if starts(&["CMS", "ParNew", "ConcurrentMarkSweep", "Concurrent Mark Sweep"]) {
        Some(Collector::Cms)
    } else if starts(&["Parallel", "ParOld", "PS"]) {
        Some(Collector::Parallel)
    } else if starts(&["Serial", "DefNew", "Tenured"]) {
        Some(Collector::Serial)
    } else {
        None
    }
}

/// The kind of collection that a name speaks of.
///
/// Takes a pause without its cause (`Pause Young (Mixed)`, `GC pause (young)`), a whole cycle
/// (`Minor Collection`) or a flight recording's collector (`ParallelScavenge`).
pub fn kind(name: &str) -> CollectionKind {
    let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
    if has(&["Degenerated"]) {
        CollectionKind::Degenerated
    } else if has(&["Full", "SerialOld", "ParallelOld", "MarkSweep"]) && !has(&["Concurrent"]) {
        CollectionKind::Full
    } else if has(&["Pause Mixed", "(Mixed)", "(mixed)", "(partial)"]) {
        CollectionKind::Mixed
    } else if has(&["Pause Young", "GC pause", "New", "Scavenge"]) {
        CollectionKind::Young
    } else if has(&["Minor", "(Young)"]) {
        CollectionKind::ConcurrentYoung
    } else {
        CollectionKind::Concurrent
    }
}

/// What a cause means for advice.
pub fn trigger(cause: &str) -> Trigger {
    // JDK 7 and before write `(System)`; `jcmd GC.run` is a diagnostic command.
    if cause == "System" || cause.contains("System.gc") || cause.contains("Diagnostic Command") {
        Trigger::Explicit
    } else if cause.contains("Humongous") {
        Trigger::Humongous
    } else if cause.starts_with("Metadata") {
        Trigger::Metadata
    } else if cause.starts_with("Heap Dump") || cause.starts_with("Heap Inspection") {
        Trigger::Inspection
    } else {
        Trigger::Ordinary
    }
}

/// Whether a safepoint's operation is the collector's, even if the log lacks its pause.
pub fn is_gc_operation(name: &str) -> bool {
    let of_others = ["CGC_", "XMark", "XRelocate"].iter().any(|prefix| name.starts_with(prefix));
    collector(name).is_some() || name.contains("Collect") || of_others
}

/// Whether a stalled thread is the JVM's own, so that its stall is not the application's.
pub fn is_collector_thread(name: &str) -> bool {
    ["ZWorker", "XWorker", "ZDriver", "XDriver", "RuntimeWorker", "VM Thread"]
        .iter()
        .any(|prefix| name.starts_with(prefix))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn knows_collections_in_every_spelling() {
        use CollectionKind::*;
        for (name, expected) in [
            ("Pause Young (Prepare Mixed)", Young),
            ("Pause Young (Mixed)", Mixed),
            ("GC pause (mixed)", Mixed),
            ("G1New", Young),
            ("G1Old", Concurrent),
            ("G1Full", Full),
            ("ParallelOld", Full),
            ("ConcurrentMarkSweep", Concurrent),
            ("ZGC Minor", ConcurrentYoung),
            ("Pause Init Mark (Young)", ConcurrentYoung),
            ("Pause Degenerated GC (Young)", Degenerated),
        ] {
            assert_eq!(kind(name), expected, "{name}");
        }
    }

    #[test]
    fn knows_collectors_by_their_parts() {
        assert_eq!(collector("ParNew"), Some(Collector::Cms));
        assert_eq!(collector("ParOldGen"), Some(Collector::Parallel));
        assert_eq!(collector("ZMarkStart"), Some(Collector::Zgc));
        assert_eq!(collector("ZombieAll"), None);
    }
}
