//! Unified logs worked out on paper.

use super::{MIB, assert_timings, fidelities, intensities, only_track, spans};
use crate::model::Category::{Assist, Background, Safepoint, Stw};
use crate::model::Fidelity::{Absent, Estimated, Measured, NotApplicable};
use crate::model::{
    CollectionKind, Collector, Copying, HeapChange, Nanos, PhaseRole, Placement, Track, Trigger,
    Workers,
};
use crate::read::hotspot::UNIFIED;

fn track(log: &str) -> Track {
    only_track(&UNIFIED, log)
}

#[test]
fn every_clock_places_a_pause() {
    // A truncated timestamp stands for the millisecond that follows it, so its middle is 500 µs on.
    for (first, second, start) in [
        ("[0.010s][info][gc]", "[0.226s][info][gc  ]", 220_000),
        ("[0,010s]", "[0,226s  ]", 220_000),
        ("[10ms]", "[226ms]", 220_500),
        ("[0.010s][9900000000ns][10000000ns]", "[0.226s][9999999999ns][226300000ns]", 220_300),
        ("[1798214923000ms][app-1][7][8]", "[1798214923226ms][app-1][7][9]", 220_500),
        ("[2026-12-25T21:38:33.000+0530]", "[2026-12-25T16:08:33.226+0000]", 220_500),
        ("[0.010s]", "[main] [1/3] 12% [0.226s][info][gc]", 220_000),
    ] {
        let track = track(&format!("{first} Using G1\n{second} GC(0) Pause Remark 6,000ms"));
        let pause = track.spans[0];
        assert_eq!((pause.start.0, pause.length().0), (start * 1_000, 6_000_000), "{second}");
    }
}

#[test]
fn a_start_line_narrows_the_timestamp_and_neighbours_do_not_overlap() {
    // The first ends in 104.5..105.5 and in 99.5..100.5 + 4.4, so at 104.7. The second would start
    // at 106 - 1.6 = 104.4.
    let track = track(
        "[0.100s] GC(0) Pause Young (Allocation Failure)
[0.105s] GC(0) Pause Young (Allocation Failure) 9M->2M(64M) 4.400ms
[0.106s] GC(1) Pause Full (System.gc()) 2M->1M(64M) 1.600ms",
    );
    let pauses = [("Pause Young", 100_300, 104_700), ("Pause Full", 104_700, 106_300)];
    assert_eq!(spans(&track, Stw), pauses);
    assert_eq!(track.placement, Placement::Coarse { below: Nanos::from_millis(50) });
    assert_eq!(track.collections[1].trigger, Trigger::Explicit);
}

#[test]
fn the_safepoint_clock_places_pauses_and_what_surrounds_them() {
    // The safepoints end 10.8 ms apart, in 99.5..100.5 and 109.5..110.5: at 99.6 and 110.4.
    let track = track(
        r#"[0.001s] Using G1
[0.099s] GC(0) Pause Young (Normal) (G1 Evacuation Pause) 9M->2M(64M) 3.000ms
[0.100s] Safepoint "G1CollectForAllocation", Time since last: 7 ns, Reaching safepoint: 900000 ns, Cleanup: 100000 ns, At safepoint: 3500000 ns, Total: 4500000 ns
[0.110s] Safepoint "ThreadDump", Time since last: 8800000 ns, Reaching safepoint: 500000 ns, At safepoint: 1400000 ns, Leaving safepoint: 100000 ns, Total: 2000000 ns, Threads: 1 runnable, 12 total"#,
    );
    assert_eq!(spans(&track, Stw), [("Pause Young (Normal)", 96_100, 99_100)]);
    let (collect, dump) = ("G1CollectForAllocation", "ThreadDump");
    let stops = [(collect, 95_100, 96_100), (collect, 99_100, 99_600), (dump, 108_400, 110_400)];
    assert_eq!(spans(&track, Safepoint), stops);
    assert_eq!(track.safepoints.iter().map(|stop| stop.for_gc).collect::<Vec<_>>(), [true, false]);
    assert_eq!(track.placement, Placement::Exact);
    let start = Nanos::from_micros(96_100);
    let moved = [track.collections[0].start, track.phases.timings[0].at, track.heap[0].at];
    assert_eq!(moved, [start; 3]);
}

#[test]
fn the_safepoint_clock_is_anchored_again_after_lost_lines() {
    let stop = "Time since last: 9000000 ns, Reaching safepoint: 1 ns, Total: 1000000 ns";
    let lines = ["0.010", "0.020", "0.500"].map(|at| format!("[{at}s] Safepoint \"Dump\", {stop}"));
    let stops = [("Dump", 9_000, 10_000), ("Dump", 19_000, 20_000), ("Dump", 499_000, 500_000)];
    let track = track(&lines.join("\n"));
    assert_eq!(spans(&track, Safepoint), stops);
    assert_eq!(fidelities(&track)[0], Absent, "safepoints alone do not show pauses");
}

#[test]
fn a_full_pause_inside_a_young_one_counts_once() {
    let track = track(
        "[1.000s] GC(29) Pause Young (Allocation Failure)
[1.000s] GC(30) Pause Full (Allocation Failure)
[1.086s] GC(30) Phase 1: Mark live objects 86.000ms
[1.276s] GC(30) Pause Full (Allocation Failure) 89M->40M(92M) 275.000ms
[1.276s] GC(29) DefNew: 29503K->0K(29504K)
[1.276s] GC(29) Pause Young (Allocation Failure) 89M->40M(92M) 276.000ms",
    );
    assert_eq!(spans(&track, Stw), [("Pause Full", 1_000_000, 1_276_000)]);
    assert_eq!(
        track.collections.iter().map(|c| c.kind).collect::<Vec<_>>(),
        [CollectionKind::Full]
    );
    let inner = "Pause Full > Pause Full";
    let step = format!("{inner} > Phase 1: Mark live objects");
    assert_timings(&track, &[("Pause Full", 276_000), (inner, 275_000), (&step, 86_000)]);
    assert_eq!(track.collector, Collector::Serial);
}

#[test]
fn only_the_young_pause_that_a_remark_asked_for_lies_inside_it() {
    let track = track(
        "[1.000s] GC(2) Pause Initial Mark 51M->51M(123M) 1.000ms
[1.100s] GC(3) Pause Young (Allocation Failure) 60M->30M(123M) 2.000ms
[1.205s] GC(4) Pause Young (CMS Final Remark) 60M->30M(123M) 5.000ms
[1.208s] GC(2) Pause Remark 60M->30M(123M) 8.000ms",
    );
    let names: Vec<_> = spans(&track, Stw).into_iter().map(|(name, ..)| name).collect();
    assert_eq!(names, ["Pause Initial Mark", "Pause Young", "Pause Remark"]);
    assert_eq!(track.spans[0].collection, track.spans[2].collection);
}

#[test]
fn only_g1s_leaf_phases_are_background() {
    let log = "[0.005s] Using G1
[0.005s] CPUs: 8 total, 4 available
[0.005s] Concurrent Workers: 3
[0.100s] GC(1) Concurrent Mark Cycle
[0.100s] GC(1) Concurrent Scan Root Regions
[0.110s] GC(1) Concurrent Scan Root Regions 10.000ms
[0.110s] GC(1) Concurrent Mark (0.110s)
[0.110s] GC(1) Concurrent Mark From Roots
[0.110s] GC(1) Using 2 workers of 3 for marking
[0.120s] GC(2) Using 4 workers of 4 for evacuation
[0.125s] GC(2) Pause Young (Normal) (G1 Evacuation Pause) 9M->2M(64M) 5.000ms
[0.150s] GC(1) Concurrent Mark From Roots 40.000ms
[0.150s] GC(1) Concurrent Mark (0.110s, 0.150s) 40.000ms
[0.150s] GC(1) Concurrent Mark Cycle 50.000ms";
    let (scan, mark) = ("Concurrent Scan Root Regions", "Concurrent Mark From Roots");
    let leaves = [(scan, 100_000, 110_000), (mark, 110_000, 120_000), (mark, 125_000, 150_000)];
    let whole = track(log);
    assert_eq!(spans(&whole, Background), leaves);
    assert_eq!(intensities(&whole, Background), [3.0, 2.0, 2.0]);
    assert_eq!(whole.processors[0].count, 4);
    assert_eq!(fidelities(&whole), [Measured, Estimated, NotApplicable, Absent]);
    let cycle = "Concurrent Mark Cycle";
    assert_timings(
        &whole,
        &[
            ("Pause Young (Normal)", 5_000),
            (cycle, 50_000),
            (&format!("{cycle} > {scan}"), 10_000),
            (&format!("{cycle} > Concurrent Mark"), 40_000),
            (&format!("{cycle} > Concurrent Mark > {mark}"), 40_000),
        ],
    );

    let results: Vec<_> = log.lines().filter(|line| line.ends_with("ms")).collect();
    let without_starts = track(&format!("[0.005s] Using G1\n{}", results.join("\n")));
    assert_eq!(spans(&without_starts, Background), leaves);
    assert_eq!(without_starts.processors, []);
}

const G1_PAUSE: &str = "[0.400s] GC(7) Pause Young (Normal) (G1 Humongous Allocation)
[0.400s] GC(7) Added young regions to CSet. Eden: 9 regions, Survivors: 3 regions, predicted eden time: 0.50ms, predicted base time: 4.00ms, target pause time: 3.00ms, remaining time: 0.00ms
[0.400s] GC(7) Finish adding retained candidates to collection set. Initial: 0, optional: 0, pinned: 0, predicted initial time: 0.25ms, predicted optional time: 9.00ms, time remaining: 0.00ms
[0.406s] GC(7)   Merge Heap Roots: 0.25ms
[0.406s] GC(7)     Eager Reclaim (ms):            skipped
[0.406s] GC(7)   Evacuate Collection Set: 4.90ms
[0.406s] GC(7)     Object Copy (ms):  Min: 0,26, Avg: 1,79, Max: 3,32, Diff: 3,06, Sum: 3,58, Workers: 2
[0.406s] GC(7)       Scanned Cards:   Min: 2, Avg: 30,5, Max: 59, Diff: 57, Sum: 61, Workers: 2
[0.406s] GC(7) Eden regions: 9->0(9)
[0.406s] GC(7) Survivor regions: 3->2(2)
[0.406s] GC(7) Old regions: 20->21
[0.406s] GC(7) Pause Young (Normal) (G1 Humongous Allocation) (Evacuation Failure: Allocation) 62M->45M(96M) 6.000ms";

#[test]
fn a_g1_pause_gives_the_inputs_of_the_pause_model() {
    // Regions are 2 MiB, as the head says or, without it, as 62 MiB in 32 regions shows.
    for head in ["[0.005s] Heap Region Size: 2M\n", ""] {
        let track = track(&format!("{head}{G1_PAUSE}"));
        let collection = &track.collections[0];
        let expected = Copying {
            region_size: Some(2 * MIB),
            eden: Some(18 * MIB),
            young_before: Some(24 * MIB),
            old_regions: Some(0),
            copied: Some(6 * MIB),
            promoted: Some(2 * MIB),
            evacuation_time: Some(Nanos::from_micros(4_900)),
            scan_time: Some(Nanos::from_micros(250)),
            predicted_pause: Some(Nanos::from_micros(4_750)),
            ..Copying::default()
        };
        assert_eq!(track.details(collection).copying, Some(expected.clone()));
        assert_eq!(collection.heap, Some(HeapChange { before: 62 * MIB, after: 45 * MIB }));
        assert_eq!((collection.number, collection.trigger), (7, Trigger::Humongous));
        assert!(collection.evacuation_failure.is_some());
    }
}

#[test]
fn g1s_rows_become_phases_with_their_workers() {
    let track = track(G1_PAUSE);
    let evacuate = "Pause Young (Normal) > Evacuate Collection Set";
    assert_timings(
        &track,
        &[
            ("Pause Young (Normal)", 6_000),
            ("Pause Young (Normal) > Merge Heap Roots", 250),
            (evacuate, 4_900),
            (&format!("{evacuate} > Object Copy"), 3_580),
        ],
    );
    let [busy, shortest, longest] = [3_580, 260, 3_320].map(Nanos::from_micros);
    assert_eq!(track.phases.workers, [(3, Workers::Each { count: 2, busy, shortest, longest })]);
    assert!(track.phases.timings.iter().all(|t| t.collection == track.spans[0].collection));
}

#[test]
fn zgcs_generations_overlap_and_its_stalls_are_on_their_threads() {
    let track = track(
        "[0.010s][info] GC(0) Major Collection (Warmup)
[0.010s][info] GC(0) Using 2 Workers for Young Generation
[0.010s][info] GC(0) Using 1 Workers for Old Generation
[0.020s][info] GC(1) Minor Collection (Allocation Rate)
[0.021s][info] GC(1) y: Pause Mark Start 0.010ms
[0.030s][debug] GC(1) y: Concurrent Mark Roots 9.000ms
[0.035s][debug] GC(1) y: Pause Mark Try Complete 0.500ms
[0.041s][info] GC(1) y: Concurrent Mark 20.000ms
[0.042s][info] Allocation Stall (pool (a)-1) 12.500ms
[0.042s][info] GC(1) y: Relocation Stall (ZWorkerYoung#0) 1.000ms
[0.042s][info] GC(1) y: Allocation Stalls:    2    2    2    0
[0.042s][info] GC(1) y:  Promoted:    -    -    1M (1%)    3M (2%)
[0.042s][info] GC(1) y: Compacted:    -    -    -    10M (8%)
[0.042s][info] GC(1) Minor Collection (Allocation Rate) 128M(100%)->120M(94%) 0.022s
[0.050s][info] GC(0) O: Concurrent Mark 35.000ms",
    );
    let (old, young) = ("Old: Concurrent Mark", "Young: Concurrent Mark");
    let expected = [(old, 15_000, 20_990), (young, 21_000, 41_000), (old, 21_000, 50_000)];
    assert_eq!(spans(&track, Background), expected);
    assert_eq!(intensities(&track, Background), [1.0, 2.0, 1.0]);
    assert_eq!(spans(&track, Stw), [("Young: Pause Mark Start", 20_990, 21_000)]);
    assert_eq!(spans(&track, Assist), [("Allocation Stall", 29_500, 42_000)]);
    assert_eq!(track.lanes.values(), ["pool (a)-1"]);
    let kinds: Vec<_> = track.collections.iter().map(|collection| collection.kind).collect();
    assert_eq!(kinds, [CollectionKind::Concurrent, CollectionKind::ConcurrentYoung]);
    let copying = track.details(&track.collections[1]).copying.unwrap();
    assert_eq!((copying.promoted, copying.copied), (Some(3 * MIB), Some(13 * MIB)));
}

#[test]
fn a_zgc_subphase_without_its_level_neither_doubles_nor_hides_its_phase() {
    let track = track(
        "[0.005s] Using The Z Garbage Collector
[0.140s] GC(1) y: Concurrent Relocate Remset FP 30.000ms
[0.140s] GC(1) y: Concurrent Relocate 40.000ms",
    );
    // 30 ms, and a quarter of 40 ms.
    assert_eq!(intensities(&track, Background), [0.25, 1.0]);
}

#[test]
fn no_stall_lines_mean_no_stalls_only_where_they_would_be_written() {
    let phases = "[0.021s] GC(1) Pause Mark Start 0.010ms";
    let whole = "[0.030s] GC(1) Garbage Collection (Warmup) 68M(53%)->12M(10%)";
    assert_eq!(fidelities(&track(phases))[2], Absent);
    assert_eq!(fidelities(&track(&format!("{phases}\n{whole}")))[2], Measured);
    let plain = track(whole);
    assert_eq!(fidelities(&plain), [Absent, Absent, Measured, Absent]);
    assert!(matches!(plain.placement, Placement::Unplaced { advice } if advice.contains("gc*")));
}

const SHENANDOAH_CYCLE: &str = "[0.005s] Using Shenandoah
[0.100s] Trigger: Free (5964K) is below minimum threshold (13107K)
[0.101s] GC(0) Pause Init Mark (unload classes) 0.300ms
[0.101s] GC(0) Using 2 of 4 workers for concurrent marking
[0.181s] GC(0) Concurrent marking (unload classes) 80.000ms
";

#[test]
fn shenandoahs_pacing_is_spread_over_its_period_and_its_table_is_the_phase_tree() {
    let table =
        "[0.200s] All times are wall-clock times, except per-root-class counters, that are sum over
[0.200s] Pause Init Mark (G)         900 us
[0.200s] Pause Init Mark (N)         300 us
[0.200s] Concurrent Mark Roots       100 us, parallelism: 1.50x
[0.200s]   CMR: <total>              150 us
[0.200s]   CMR: Thread Roots         150 us, workers (us): 110,  40, ---, ---,
[0.200s] Concurrent Cleanup           30 us
[0.200s] Concurrent Cleanup           12 us
[0.200s] Pacing                   175000 us
[0.200s] Allocation pacing accrued:
[0.200s]      25 of   100 ms ( 25.0%): churn-0
[0.200s]     150 of   100 ms (150.0%): churn-1
[0.200s]     175 of   100 ms (175.0%): <total>
[0.300s] Concurrent Cleanup  =  0.001 s (a =  42 us) (n =  1) (lvls, us =  42,  42,  42,  42,  42)";
    let track = track(&format!("{SHENANDOAH_CYCLE}{table}"));
    assert_eq!(spans(&track, Assist), [("Allocation pacing", 100_000, 200_000); 2]);
    assert_eq!(intensities(&track, Assist), [0.25, 1.0]);
    assert_eq!(spans(&track, Background), [("Concurrent marking", 101_000, 181_000)]);
    assert_eq!(fidelities(&track), [Measured, Estimated, Estimated, Absent]);
    let cause = track.collections[0].cause.unwrap();
    assert_eq!(track.names[cause], "Free is below minimum threshold");
    assert_timings(
        &track,
        &[
            ("Pause Init Mark (G)", 900),
            ("Pause Init Mark (N)", 300),
            ("Concurrent Mark Roots", 100),
            ("Concurrent Mark Roots > CMR: Thread Roots", 150),
            ("Concurrent Cleanup", 42),
            ("Pacing", 175_000),
        ],
    );
    use PhaseRole::*;
    let roles: Vec<_> = track.phases.nodes().iter().map(|phase| phase.role).collect();
    assert_eq!(roles, [GrossPause, Pause, Concurrent, WorkerSum, Concurrent, Application]);
    let [busy, shortest, longest] = [150, 40, 110].map(Nanos::from_micros);
    let each = Workers::Each { count: 2, busy, shortest, longest };
    assert_eq!(track.phases.workers, [(2, Workers::Together { busy }), (3, each)]);
    assert_eq!(track.phases.totals, []);
}

#[test]
fn shenandoahs_exit_table_stands_in_for_missing_cycle_tables() {
    let row =
        "Concurrent Marking  =  1.527 s (a =  76358 us) (n =  20) (lvls, us =  1,  2,  3,  4,  5)";
    let track = track(&format!("{SHENANDOAH_CYCLE}[0.300s] {row}"));
    let total = track.phases.totals[0];
    assert_eq!((total.count, total.total), (20, Nanos::from_micros(1_527_160)));
    assert_eq!(total.levels, Some([1, 2, 3, 4, 5].map(Nanos::from_micros)));
    assert_eq!(track.phases.timings, []);
    assert_eq!(fidelities(&track)[2], Absent);
}

#[test]
fn a_log_without_timestamps_keeps_its_pauses_end_to_end() {
    let track = track(
        "[info][gc] Using Serial
[info][gc] GC(0) Pause Young (Allocation Failure) 9M->2M(64M) 4.000ms
done 3% GC(1) Pause Young (Allocation Failure) 9M->2M(64M) 1.500ms",
    );
    assert_eq!(spans(&track, Stw), [("Pause Young", 0, 4_000), ("Pause Young", 4_000, 5_500)]);
    assert!(matches!(track.placement, Placement::Unplaced { advice } if advice.contains("uptime")));
}
