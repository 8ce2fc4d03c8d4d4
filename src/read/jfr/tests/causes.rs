//! Stalls, failed evacuations, settings, and recordings with few events.

use super::writer::chunk;
use super::{codes, read, spans, written};
use crate::model::{AssistKind, Category, EvacuationFailure, Fidelity, Nanos};

#[test]
fn zgcs_stalls_are_found_in_its_thread_phases_and_count_once() {
    let phases = "GCConfiguration|0|0|Z|1
         GCPhasePause|1|1|1|Pause Mark End
         ZThreadPhase|100|50|1|0|Allocation Stall
         ZThreadPhase|200|30|1|0|Relocation Stall";
    for more in ["", "\nZAllocationStall|100|50|1"] {
        let track = written(&format!("{phases}{more}"));
        assert_eq!(spans(&track, Category::Assist), [(100, 150), (200, 230)]);
        let kinds: Vec<_> = track.spans.iter().filter_map(|span| span.assist).collect();
        assert_eq!(kinds, [AssistKind::AllocationStall, AssistKind::RelocationStall]);
        assert_eq!(track.coverage.assist.fidelity, Fidelity::Measured);
    }
    let without = written("GCConfiguration|0|0|Z|1\nZAllocationStall|100|50|1").coverage.assist;
    assert!(without.advice.unwrap().contains("Relocation stalls are missing"));
}

#[test]
fn the_gclocker_stalls_the_threads_that_it_counts() {
    let collection =
        |id, at| format!("GarbageCollection|{at}|9|{id}|G1New|GCLocker Initiated GC|9|9\n");
    let fidelity = |lines: &str| written(lines).coverage.assist.fidelity;
    // The second is as JDK 21 writes it.
    for event in ["GCLocker|100|600|2", "GCLocker|100|0|2"] {
        let lines = collection(0, 700) + event;
        assert_eq!(spans(&written(&lines), Category::Assist), [(100, 700); 2]);
        assert_eq!(fidelity(&lines), Fidelity::Measured);
        assert_eq!(fidelity(&(collection(1, 900) + &lines)), Fidelity::Estimated);
    }
    assert_eq!(fidelity(&collection(0, 700)), Fidelity::Absent);
}

#[test]
fn an_evacuation_that_fails_in_a_roomy_heap_met_pinned_regions() {
    for (version, used, expected) in [
        (25, 60, EvacuationFailure::Pinned),
        (25, 160, EvacuationFailure::Unknown),
        (25, 240, EvacuationFailure::OutOfSpace),
        (21, 60, EvacuationFailure::OutOfSpace),
    ] {
        let track = written(&format!(
            "JVMInformation|0|0|VM ({version}.0.1+12)||42
             GCHeapConfiguration|0|0|256
             GarbageCollection|100|9|1|G1New|G1 Evacuation Pause|9|9
             GCHeapSummary|100|0|1|Before GC|{used}
             EvacuationInformation|109|0|1|3
             EvacuationFailed|105|0|1"
        ));
        assert_eq!(track.collections[0].evacuation_failure, Some(expected), "{version}, {used}");
    }
}

#[test]
fn collections_give_their_pauses_where_no_event_does() {
    let young = "GarbageCollection|400|50|1|G1New|G1 Evacuation Pause|50|50";
    let track = written(young);
    assert_eq!(spans(&track, Category::Stw), [(400, 450)]);
    assert_eq!(track.coverage.stw.fidelity, Fidelity::Measured);

    let cycle = "GarbageCollection|100|900|2|G1Old|G1 Evacuation Pause|8|6";
    let trace = read(&chunk(0, 0, &format!("{young}\n{cycle}"))).unwrap();
    let lengths = trace.tracks[0].spans_of(Category::Stw).map(|pause| pause.length());
    assert_eq!(lengths.collect::<Vec<_>>(), [50, 6, 2].map(Nanos::from_millis));
    assert_eq!(codes(&trace), ["partly-recorded"]);
}

#[test]
fn flags_that_the_user_gave_are_shown_and_all_give_settings() {
    let settings = written(
        "GCPhasePause|1|1|1|GC Pause
         UnsignedLongFlag|0|0|MaxGCPauseMillis|200|Default
         UnsignedLongFlag|0|0|G1HeapRegionSize|4096|Ergonomic
         UnsignedLongFlag|0|0|NewSize|8192|Command line
         UnsignedLongFlag|0|0|MaxNewSize|8192|Environment variable",
    )
    .settings;
    assert_eq!(settings.flags, ["-XX:NewSize=8192", "-XX:MaxNewSize=8192"]);
    assert_eq!(
        (settings.pause_goal, settings.region_size),
        (Some(Nanos::from_millis(200)), Some(4096))
    );
    assert_eq!((settings.max_young, settings.young_is_fixed), (Some(8192), true));
}

#[test]
fn a_recording_of_jdk_9_is_named() {
    let mut file = chunk(0, 0, "CPUInformation|0|0|2");
    file[5] = 1;
    assert!(read(&file).unwrap_err().to_string().contains("JDK 9 or 10"));
}
