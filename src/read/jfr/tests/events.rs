//! What events become. Figures for the real recordings are those of `jfr print`.

use super::writer::chunk;
use super::{codes, fixture, read, spans, written};
use crate::model::{
    AssistKind, Category, CollectionKind, Collector, Fidelity, HeapChange, Nanos, Track, Trigger,
    Workers,
};

fn recorded(name: &str) -> Track {
    let mut trace = read(&fixture(name)).unwrap();
    assert_eq!(trace.warnings, []);
    trace.tracks.remove(0)
}

fn count(track: &Track, kind: CollectionKind) -> usize {
    track.collections.iter().filter(|collection| collection.kind == kind).count()
}

#[test]
fn pauses_are_those_that_the_jdk_lists() {
    for (name, collector, count, total) in [
        ("g1-21-jfr", Collector::G1, 51, 1_309_983_465),
        ("parallel-11-jfr", Collector::Parallel, 76, 436_498_395),
        ("shenandoah-21-jfr", Collector::Shenandoah, 51, 637_817_869),
        ("zgc-25-jfr", Collector::Zgc, 405, 2_952_170),
    ] {
        let track = recorded(name);
        let lengths = || track.spans_of(Category::Stw).map(|pause| pause.length().0);
        assert_eq!(
            (track.collector, lengths().count(), lengths().sum()),
            (collector, count, total)
        );
    }
}

#[test]
fn g1_collections_have_kinds_causes_and_sizes() {
    let track = recorded("g1-21-jfr");
    let all = || track.collections.iter();
    assert_eq!(count(&track, CollectionKind::Young) + count(&track, CollectionKind::Mixed), 42);
    assert_eq!(
        (count(&track, CollectionKind::Concurrent), count(&track, CollectionKind::Full)),
        (4, 3)
    );
    assert_eq!(all().filter(|it| it.trigger == Trigger::Explicit).count(), 1);
    assert_eq!(all().filter(|it| it.evacuation_failure.is_some()).count(), 3);

    let sixth = all().find(|it| it.number == 6).unwrap();
    assert_eq!(sixth.heap, Some(HeapChange { before: 76_596_984, after: 60_928_248 }));
    let copying = track.details(sixth).copying.unwrap();
    assert_eq!((copying.region_size, copying.eden), (Some(1 << 20), Some(16 << 20)));
    // The old generation grew from 56,674,040 to 60,344,056 bytes.
    assert_eq!((copying.copied, copying.promoted), (Some(4_254_208), Some(3_670_016)));
    let others = track.safepoints.iter().filter(|stop| &track.names[stop.label] == "ThreadDump");
    assert_eq!(others.map(|stop| stop.for_gc).collect::<Vec<_>>(), [false; 6]);
}

#[test]
fn shenandoahs_degenerated_cycles_are_told_by_their_pauses() {
    let track = recorded("shenandoah-21-jfr");
    assert_eq!(count(&track, CollectionKind::Degenerated), 7);
    assert_eq!(track.coverage.assist.fidelity, Fidelity::Absent);
}

#[test]
fn zgcs_stalls_are_assists_of_named_threads() {
    let track = recorded("zgc-25-jfr");
    let stalls = |kind| track.spans.iter().filter(|span| span.assist == Some(kind)).count();
    assert_eq!([AssistKind::AllocationStall, AssistKind::RelocationStall].map(stalls), [577, 193]);
    assert!(track.lanes.values().contains(&"churn-1".to_owned()));
    assert_eq!(track.coverage.assist.fidelity, Fidelity::Measured);
    assert_eq!(count(&track, CollectionKind::ConcurrentYoung), 114);
}

#[test]
fn threads_of_one_name_have_a_lane_each() {
    let track =
        written("ZAllocationStall|10|5|1\nZAllocationStall|10|5|2\nZAllocationStall|20|5|1");
    assert_eq!(track.lanes.values(), ["pool", "pool (2)"]);
}

#[test]
fn background_is_the_leaves_less_the_pauses() {
    let track = written(
        "GCConfiguration|0|0|G1Old|3
         GCPhaseConcurrent|100|400|0|1|Concurrent Mark
         GCPhaseConcurrent|100|200|0|1|Concurrent Mark From Roots
         GCPhasePause|150|50|2|GC Pause
         GCPhasePause|300|20|1|Pause Remark
         GCPhaseConcurrent|400|100|0|1|Concurrent Rebuild",
    );
    assert_eq!(spans(&track, Category::Background), [(100, 150), (200, 300), (400, 500)]);
    assert!(track.spans_of(Category::Background).all(|span| span.intensity == 3.0));
}

#[test]
fn shenandoahs_workers_give_the_intensity_and_are_not_counted_again() {
    let track = written(
        "GCConfiguration|0|0|Shenandoah|4
         GarbageCollection|90|200|1|Shenandoah|Concurrent GC
         GCPhaseConcurrent|100|100|0|1|Concurrent marking
         GCPhaseConcurrent|101|90|3|1|Concurrent Marking
         GCPhaseConcurrent|110|60|4|1|Concurrent Marking",
    );
    let intensities: Vec<_> = track.spans_of(Category::Background).map(|it| it.intensity).collect();
    assert_eq!(intensities, [1.5]);
}

#[test]
fn phases_nest_by_time_and_workers_add_up() {
    let track = written(
        "GCPhaseParallel|112|4|1|0|ObjCopy
         GCPhaseParallel|120|6|1|0|ObjCopy
         GCPhaseParallel|111|30|1|1|ObjCopy
         GCPhasePauseLevel1|110|35|1|  Evacuate
         GCPhasePause|100|50|1|GC Pause
         GarbageCollection|100|50|1|G1New|G1 Humongous Allocation",
    );
    let nodes = track.phases.nodes().iter().map(|node| (&*track.names[node.name], node.depth));
    assert_eq!(nodes.collect::<Vec<_>>(), [("Pause Young", 0), ("Evacuate", 1), ("ObjCopy", 2)]);
    let [busy, shortest, longest] = [40, 10, 30].map(Nanos::from_millis);
    assert_eq!(track.phases.workers, [(2, Workers::Each { count: 2, busy, shortest, longest })]);
    assert_eq!(track.collections[0].trigger, Trigger::Humongous);
}

#[test]
fn safepoints_surround_pauses_and_handshakes_are_none() {
    let track = written(
        "SafepointBegin|90|8|7
         ExecuteVMOperation|99|56|G1CollectForAllocation|1|7
         GCPhasePause|100|50|1|GC Pause
         ExecuteVMOperation|300|20|HandshakeAllThreads|0|0",
    );
    assert_eq!(spans(&track, Category::Safepoint), [(90, 100), (150, 155)]);
    assert_eq!(track.safepoints[0].reaching, Some(Nanos::from_millis(8)));
}

#[test]
fn a_containers_cpus_come_before_the_machines() {
    let track =
        written("ContainerConfiguration|0|0|2\nCPUInformation|0|0|64\nGCPhasePause|1|1|1|P");
    assert_eq!(track.processors[0].count, 2);
}

#[test]
fn coverage_follows_the_settings() {
    let with = |settings: &str| {
        let lines =
            format!("GCConfiguration|0|0|Z|1\nGCPhasePause|1|1|1|Pause Mark End\n{settings}");
        let trace = read(&chunk(0, 0, &lines)).unwrap();
        (trace.tracks[0].coverage.assist.fidelity, codes(&trace).join(","))
    };
    let set = |name, value| format!("ActiveSetting|0|0|ZAllocationStall|{name}|{value}\n");
    let on = set("enabled", "true");
    assert_eq!(with(""), (Fidelity::Absent, String::new()));
    assert_eq!(with(&set("enabled", "false")), (Fidelity::Absent, String::new()));
    assert_eq!(with(&(set("threshold", "0 ms") + &on)), (Fidelity::Measured, String::new()));
    for partly in [set("threshold", "10 ms"), set("enabled", "false")] {
        assert_eq!(with(&(partly + &on)), (Fidelity::Estimated, "partly-recorded".to_owned()));
    }
    let no_pauses = written("GarbageCollection|1|1|1|G1New|G1 Evacuation Pause");
    assert_eq!(no_pauses.coverage.stw.fidelity, Fidelity::Absent);
}

#[test]
fn a_recording_scrubbed_of_its_pauses_does_not_claim_to_have_none() {
    let on = "ActiveSetting|0|0|GCPhasePause|enabled|true\nGCConfiguration|0|0|G1Old|1";
    assert_eq!(written(on).coverage.stw.fidelity, Fidelity::Measured);
    let scrubbed = written(&format!("{on}\nGarbageCollection|1|1|1|G1New|G1 Evacuation Pause"));
    assert_eq!(scrubbed.coverage.stw.fidelity, Fidelity::Absent);
}

#[test]
fn a_cycle_that_outlasts_the_recording_is_reported() {
    let lines = "GCPhasePause|1|1|1|Pause Mark End\nGCHeapSummary|700|0|2|Before GC|9000";
    let trace = read(&chunk(0, 0, lines)).unwrap();
    assert_eq!(codes(&trace), ["cut-off"]);
    assert!(trace.warnings[0].message.contains("300 ms into a cycle"));
}

#[test]
fn a_pause_from_before_the_recording_is_kept_with_a_warning() {
    let trace = read(&chunk(0, 500, "GCPhasePause|200000|10|1|Pause Remark")).unwrap();
    assert_eq!(spans(&trace.tracks[0], Category::Stw), [(0, 10)]);
    assert_eq!(codes(&trace), ["starts-early"]);
}

#[test]
fn nothing_of_the_environment_enters_the_model() {
    let file = chunk(
        0,
        0,
        "InitialEnvironmentVariable|0|0|TOKEN|hunter2
         InitialSystemProperty|0|0|db.password|hunter2
         JVMInformation|0|0|OpenJDK 64-Bit Server VM (21.0.1+12) for linux|-Dkey=hunter2|42
         ActiveSetting|0|0|GCPhasePause|filter|hunter2
         GCPhasePause|1|1|1|GC Pause",
    );
    let trace = read(&file).unwrap();
    assert_eq!(trace.format, "JDK 21.0.1 flight recording");
    assert!(!format!("{trace:?}").contains("hunter2"));
}
