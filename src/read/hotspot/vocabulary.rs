//! HotSpot's words for collectors, collections and causes, in the model's terms.
//!
//! Logs and flight recordings spell the same things differently, and each JDK adds spellings, so
//! these look for the word that decides and never need the whole name.

use crate::model::{AssistKind, CollectionKind, Collector, Trigger};

pub const ALLOCATION_STALL: &str = "Allocation Stall";
pub const LOCKER_STALL: &str = "GCLocker Stall";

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

/// The kind of collection that a name stands for.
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
    } else if has(&["Pause Young", "GC pause", "New", "Scavenge", "Incremental GC"]) {
        CollectionKind::Young
    } else if has(&["Minor", "(Young)"]) {
        CollectionKind::ConcurrentYoung
    } else {
        CollectionKind::Concurrent
    }
}

/// What a cause means for advice.
pub fn trigger(cause: &str) -> Trigger {
    // Shenandoah's causes are sentences, and a native image's are in camel case.
    const TRIGGERS: &[(Trigger, &[&str])] = &[
        (Trigger::Tool, &["Diagnostic Command", "JvmtiEnv ForceGarbageCollection", "WhiteBox"]),
        (Trigger::Inspection, &["Heap Dump", "Heap Inspection", "HeapDump", "Allocation Profiler"]),
        (Trigger::Explicit, &["System.gc", "JavaLangSystemGC", "Explicit GC"]),
        (Trigger::Humongous, &["Humongous"]),
        (Trigger::Metadata, &["Metadata GC", "Permanent Generation", "Last ditch"]),
        (Trigger::CodeCache, &["CodeCache"]),
        (Trigger::CriticalSection, &["GCLocker"]),
        (Trigger::Periodic, &["Periodic", "Timer", "Warmup", "Proactive", "Time since last GC"]),
    ];
    let named = TRIGGERS.iter().find(|(_, words)| words.iter().any(|word| cause.contains(word)));
    // JDK 7 and before write `(System)`.
    let other = if cause == "System" { Trigger::Explicit } else { Trigger::Ordinary };
    named.map_or(other, |&(trigger, _)| trigger)
}

/// The kind of one of ZGC's stalls.
pub fn stall(name: &str) -> Option<AssistKind> {
    match name {
        ALLOCATION_STALL => Some(AssistKind::AllocationStall),
        "Relocation Stall" => Some(AssistKind::RelocationStall),
        "JNI Critical Stall" | "GC Locker Stall" => Some(AssistKind::CriticalSectionStall),
        _ => None,
    }
}

/// Whether a pause's name or its cause is worded as only a GraalVM native image does.
pub fn is_of_native_image(text: &str) -> bool {
    let words = ["Incremental GC", "Pause Full GC", "Collect on allocation", "CollectOnAllocation"];
    words.iter().chain(&["java.lang.System.gc", "JavaLangSystemGC"]).any(|word| text.contains(word))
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
    fn tells_what_set_a_collection_off() {
        for (cause, expected) in [
            ("System.gc()", Trigger::Explicit),
            ("Explicit GC request (System.gc())", Trigger::Explicit),
            ("Explicit GC request (Diagnostic Command)", Trigger::Tool),
            ("JvmtiEnv ForceGarbageCollection", Trigger::Tool),
            ("Heap Dump Initiated GC", Trigger::Inspection),
            ("CodeCache GC Aggressive", Trigger::CodeCache),
            ("Implicit GC request (Metadata GC Threshold)", Trigger::Metadata),
            ("GCLocker Initiated GC", Trigger::CriticalSection),
            ("G1 Periodic Collection", Trigger::Periodic),
            ("Allocation Failure", Trigger::Ordinary),
        ] {
            assert_eq!(trigger(cause), expected, "{cause}");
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
