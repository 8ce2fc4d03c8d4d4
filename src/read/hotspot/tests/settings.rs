//! Settings and generations, held to the flags that the JVMs were started with and to their lines.

use super::{MIB, only_track};
use crate::model::{CollectionKind, Collector, Generations, HeapChange, Nanos, Track, Trigger};
use crate::read::hotspot::{LEGACY, UNIFIED};
use crate::read::testing::{fixture, read};

fn recorded(name: &str) -> Track {
    read(fixture(&format!("jvm/{name}.log.gz"))).unwrap().tracks.remove(0)
}

/// Young, old, humongous and metadata, in KiB.
fn generations(track: &Track, index: usize) -> [Option<(u64, u64)>; 4] {
    let Generations { young, old, large_objects, metadata } =
        track.details(&track.collections[index]).generations;
    [young, old, large_objects, metadata]
        .map(|it| it.map(|HeapChange { before, after }| (before >> 10, after >> 10)))
}

#[test]
fn recordings_show_their_version_and_heap_limit() {
    for (name, release, max_heap, generational) in [
        ("g1-17-healthy", Some(17), 512, None),
        ("g1-8-dates", Some(8), 96, None),
        ("serial-11-nested", None, 96, None),
        ("zgc-17-stalls", Some(17), 128, Some(false)),
        ("zgc-25-generational", Some(25), 192, Some(true)),
        ("zgc-25-plain", None, 128, Some(true)),
    ] {
        let settings = recorded(name).settings;
        let found =
            (settings.version.map(|it| it.release), settings.max_heap, settings.generational);
        assert_eq!(found, (release, Some(max_heap * MIB), generational), "{name}");
        assert_eq!(settings.soft_limit, None, "{name}");
    }
    let g1 = recorded("g1-17-ergo-burst").settings;
    assert_eq!((g1.pause_goal, g1.region_size), (Some(Nanos::from_millis(4)), Some(MIB)));
    assert_eq!((g1.parallel_workers, g1.concurrent_workers), (Some(2), Some(1)));
    // ParOldGen has 87552K of the 128M.
    assert_eq!(recorded("parallel-25").settings.max_young, Some(43_520 << 10));
}

#[test]
fn only_the_collectors_flags_are_shown_and_none_with_text() {
    let settings = only_track(
        &LEGACY,
        "CommandLine flags: -XX:HeapDumpPath=/hunter2 -XX:MaxGCPauseMillis=50 -XX:MaxNewSize=1048576 \
         -XX:NewSize=1048576 -XX:OnError=curl -u hunter2 -XX:+PrintGC -XX:ThreadStackSize=9 -XX:+UseG1GC",
    )
    .settings;
    let shown = "-XX:MaxGCPauseMillis=50 -XX:MaxNewSize=1048576 -XX:NewSize=1048576 -XX:+UseG1GC";
    assert_eq!(settings.flags.join(" "), shown);
    assert_eq!((settings.max_young, settings.young_is_fixed), (Some(MIB), true));
}

#[test]
fn an_applications_words_about_memory_do_not_start_a_run() {
    let pause = "Pause Young (Allocation Failure) 9M->2M(64M) 4.000ms";
    let log = format!("Using Serial\nGC(0) {pause}\nMemory: 512M\nGC(1) {pause}");
    assert_eq!(only_track(&UNIFIED, &log).collections.len(), 2);
}

#[test]
fn g1_gives_every_generation() {
    let track = only_track(
        &UNIFIED,
        "[0.01s] Heap Region Size: 2M
[1.0s] GC(0) Eden regions: 4->0(3)
[1.0s] GC(0) Survivor regions: 1->2(2)
[1.0s] GC(0) Old regions: 5->6
[1.0s] GC(0) Humongous regions: 3->1
[1.0s] GC(0) Metaspace: 208K(384K)->218K(384K) NonClass: 199K(256K)->208K(256K)
[1.0s] GC(0) Pause Young (Normal) (G1 Evacuation Pause) 25M->17M(64M) 4.000ms",
    );
    let expected = [(10_240, 4096), (10_240, 12_288), (6144, 2048), (208, 218)];
    assert_eq!(generations(&track, 0), expected.map(Some));
}

#[test]
fn a_generation_without_a_line_is_the_rest_of_the_heap() {
    let track = only_track(
        &LEGACY,
        "1.0: [GC (Allocation Failure) 1.0: [DefNew: 8704K->100K(9792K), 0.0002935 secs] 8959K->400K(31680K), 0.0003330 secs]
2.0: [GC (Allocation Failure) 2.0: [DefNew (promotion failed) : 9000K->9700K(9792K), 0.01 secs]2.01: [Tenured: 21000K->8000K(21888K), 0.01 secs] 29000K->8000K(31680K), [Metaspace: 2727K->2700K(1056768K)], 0.0300000 secs]",
    );
    assert_eq!(generations(&track, 0), [Some((8704, 100)), Some((255, 300)), None, None]);
    let full = [Some((9000, 0)), Some((20_000, 8000)), None, Some((2727, 2700))];
    assert_eq!(generations(&track, 1), full);
}

#[test]
fn zgcs_generations_come_from_its_tables() {
    // GC(3) has 100M->66M in the heap, of which 42M->8M are young.
    let track = recorded("zgc-25-generational");
    let index = track.collections.iter().position(|it| it.number == 3).unwrap();
    let expected = [Some((42 << 10, 8 << 10)), Some((58 << 10, 58 << 10))];
    assert_eq!(generations(&track, index)[..2], expected);
}

#[test]
fn shenandoah_allocated_what_its_heap_grew_by() {
    let track = only_track(
        &UNIFIED,
        "[0.01s] Using Shenandoah
[1.0s] GC(0) Concurrent cleanup 50M->20M(192M) 0.034ms
[2.0s] GC(1) Concurrent cleanup 55M->50M(192M) 0.034ms
[2.1s] GC(1) Concurrent cleanup 57M->21M(192M) 0.034ms
[2.1s] Metaspace: 208K(384K)->218K(384K) NonClass: 199K(256K)->208K(256K)",
    );
    assert_eq!(track.collections[1].allocated.get(), Some(42 * MIB));
    assert_eq!(generations(&track, 1)[3], Some((208, 218)));
}

#[test]
fn a_native_image_is_known_by_its_words() {
    for (format, log) in [
        (
            &UNIFIED,
            "[0.063s] GC(0) Pause Incremental GC (Collect on allocation) 40.00M->30.00M 20.102ms
[0.271s] GC(1) Pause Full GC (java.lang.System.gc()) 108.00M->83.50M 79.574ms",
        ),
        (
            &UNIFIED,
            "[0.063s] GC(0) Incremental GC (Collect on allocation) 40.00M->30.00M 20.102ms
[0.271s] GC(1) Full GC (java.lang.System.gc()) 108.00M->83.50M 79.574ms",
        ),
        (
            &LEGACY,
            "[Incremental GC (CollectOnAllocation) 40960K->30720K, 0.0201020 secs]
[Full GC (java.lang.System.gc()) 110592K->85504K, 0.0795740 secs]",
        ),
    ] {
        let track = only_track(format, log);
        assert_eq!((track.settings.native_image, track.collector), (true, Collector::Serial));
        let kinds: Vec<_> = track.collections.iter().map(|it| (it.kind, it.trigger)).collect();
        let young = (CollectionKind::Young, Trigger::Ordinary);
        assert_eq!(kinds, [young, (CollectionKind::Full, Trigger::Explicit)], "{log}");
        assert_eq!(track.collections[0].heap.unwrap().after, 30 * MIB);
    }
}
