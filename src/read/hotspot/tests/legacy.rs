//! Logs of JDK 8 and before, worked out on paper.

use super::{
    MIB, assert_timings, fidelities, intensities, only_track, spans, try_read, warning_codes,
};
use crate::model::Category::{Background, Safepoint, Stw};
use crate::model::Fidelity::{Absent, Estimated, Measured, NotApplicable};
use crate::model::{CollectionKind, Collector, Copying, Nanos, Track, Trigger};
use crate::read::hotspot::LEGACY;

const BANNER: &str = "OpenJDK 64-Bit Server VM (25.472-b08) for linux-amd64 JRE (1.8.0_472-b08)
CommandLine flags: -XX:ConcGCThreads=2 -XX:+PrintGC -XX:+UseG1GC\n";

fn track(log: &str) -> Track {
    only_track(&LEGACY, log)
}

#[test]
fn a_record_is_timestamped_at_its_start_and_ends_at_its_own_bracket() {
    let track = track(
        "1,000: #0: [GC
Desired survivor size 2097152 bytes, new threshold 7 (max 15)
INFO [main] half open [0, 5) and closed]
 [PSYoungGen: 8192K->1024K(9216K)] 10240K->5120K(40960K), 0,0100000 secs] [Times: user=0,02 sys=0,01, real=0,06 secs]
2,000: #1: [Full GC (System) [PSYoungGen: 1024K->0K(9216K)] [PSOldGen: 4096K->2048K(31744K)] 5120K->2048K(40960K) [PSPermGen: 10K->10K(20K)], 0,0500000 secs]",
    );
    let pauses = [("Pause Young", 1_000_000, 1_010_000), ("Pause Full", 2_000_000, 2_050_000)];
    assert_eq!(spans(&track, Stw), pauses);
    // The young generation lost 7 MiB and the heap 5, so 2 were promoted.
    let (young_before, copied, promoted) = (Some(8 * MIB), Some(3 * MIB), Some(2 * MIB));
    let expected = Copying { young_before, copied, promoted, ..Copying::default() };
    assert_eq!(track.details(&track.collections[0]).copying, Some(expected.clone()));
    assert_eq!(track.collections[1].trigger, Trigger::Explicit);
    assert_eq!(track.collector, Collector::Parallel);
}

#[test]
fn cms_writes_inside_pauses_and_a_remark_holds_a_young_collection() {
    let track = track(
        "0.300: [GC (CMS Initial Mark) [1 CMS-initial-mark: 598K(874K)] 717K(1267K), 0.0020000 secs]
0.302: [CMS-concurrent-mark-start]
0.320: [GC (Allocation Failure) 0.320: [ParNew (promotion failed): 39K->39K(39K), 0.0010000 secs]0.321: [CMS0.342: [CMS-concurrent-mark: 0.030/0.040 secs] [Times: user=0.03 sys=0.00, real=0.03 secs]
 (concurrent mode failure): 598K->639K(874K), 0.0790000 secs] 991K->639K(1267K), [Metaspace: 37K->37K(105K)], 0.0800000 secs]
0.500: [GC (CMS Final Remark) [YG occupancy: 55 K (78 K)]0.500: [GC (CMS Final Remark) 0.500: [ParNew: 55K->8K(78K), 0.0170000 secs] 143K->100K(253K), 0.0180000 secs]
0.518: [Rescan (parallel) , 0.0100000 secs][1 CMS-remark: 91K(174K)] 100K(253K), 0.0300000 secs]",
    );
    let pauses = [
        ("Pause Initial Mark", 300_000, 302_000),
        ("Pause Full", 320_000, 400_000),
        ("Pause Remark", 500_000, 530_000),
    ];
    assert_eq!(spans(&track, Stw), pauses);
    assert_eq!(spans(&track, Background), [("Concurrent Mark", 302_000, 320_000)]);
    assert_eq!(intensities(&track, Background), [0.75]);
    let full = &track.collections[1];
    assert_eq!((full.kind, full.evacuation_failure.is_some()), (CollectionKind::Full, true));
    assert_timings(
        &track,
        &[
            ("Pause Initial Mark", 2_000),
            ("Concurrent Mark", 40_000),
            ("Pause Full", 80_000),
            ("Pause Full > ParNew", 1_000),
            ("Pause Full > CMS", 79_000),
            ("Pause Remark", 30_000),
            ("Pause Remark > GC", 18_000),
            ("Pause Remark > GC > ParNew", 17_000),
            ("Pause Remark > Rescan", 10_000),
        ],
    );
}

#[test]
fn g1s_rows_and_stopped_time_follow_its_pause() {
    let log = "0.100: [GC pause (G1 Humongous Allocation) (young) (initial-mark) 0.100: [G1Ergonomics (CSet Construction) finish choosing CSet, eden: 4 regions, survivors: 1 regions, old: 0 regions, predicted pause time: 8.50 ms, target pause time: 200.00 ms]
 (to-space exhausted), 0.0050000 secs]
   [Parallel Time: 4.0 ms, GC Workers: 2]
      [GC Worker Start (ms): Min: 100.0, Avg: 100.0, Max: 100.0, Diff: 0.0]
      [Object Copy (ms): Min: 3.0, Avg: 3.2, Max: 3.4, Diff: 0.4, Sum: 6.4]
   [Eden: 8192.0K(8192.0K)->0.0B(4096.0K) Survivors: 2048.0K->2048.0K Heap: 20.0M(96.0M)->15.0M(96.0M)]
 [Times: user=0.01 sys=0.00, real=0.01 secs]
0.105: 0.105: Total time for which application threads were stopped: 0.0070000 seconds, Stopping threads took: 0.0018000 seconds
[GC concurrent-mark-start]
0.150: [GC concurrent-mark-abort]";
    let track = track(&format!("{BANNER}{log}"));
    let pause = "Pause Young (Concurrent Start)";
    assert_eq!(spans(&track, Stw), [(pause, 100_000, 105_000)]);
    let around = [("Safepoint", 98_200, 100_000), ("Safepoint", 105_000, 105_200)];
    assert_eq!(spans(&track, Safepoint), around);
    assert_eq!(spans(&track, Background), [("Concurrent Mark", 105_000, 150_000)]);
    assert_eq!(intensities(&track, Background), [2.0]);
    assert_eq!(fidelities(&track), [Measured, Estimated, NotApplicable, Measured]);
    let expected = Copying {
        region_size: Some(2 * MIB),
        eden: Some(8 * MIB),
        young_before: Some(10 * MIB),
        old_regions: Some(0),
        copied: Some(5 * MIB),
        promoted: Some(3 * MIB),
        evacuation_time: Some(Nanos::from_millis(4)),
        predicted_pause: Some(Nanos::from_micros(8_500)),
        ..Copying::default()
    };
    let collection = &track.collections[0];
    assert_eq!(track.details(collection).copying, Some(expected.clone()));
    assert_eq!(
        (collection.trigger, collection.evacuation_failure.is_some()),
        (Trigger::Humongous, true)
    );
    let copy = format!("{pause} > Parallel Time > Object Copy");
    assert!(super::timings(&track).contains(&(copy, 6_400)));
}

#[test]
fn shenandoahs_records_are_timestamped_at_their_end() {
    let track = track(
        "1.000: [Pause Init Mark (process weakrefs), start]
1.003: [Pause Init Mark (process weakrefs), 3.000 ms]
1.003: [Concurrent marking (process weakrefs), start]
    Using 2 of 4 workers for concurrent marking
1.023: [Concurrent marking (process weakrefs) 74M->75M(128M), 20.000 ms]",
    );
    assert_eq!(spans(&track, Stw), [("Pause Init Mark", 1_000_000, 1_003_000)]);
    assert_eq!(spans(&track, Background), [("Concurrent marking", 1_003_000, 1_023_000)]);
    assert_eq!(intensities(&track, Background), [2.0]);
    assert_eq!((track.collections.len(), fidelities(&track)[2]), (1, Absent));
}

#[test]
fn stopped_lines_without_timestamps_stay_with_their_pause() {
    let track = track(
        "Total time for which application threads were stopped: 0.0001000 seconds
5.000: [GC 170K->26K(830K), 0.0100000 secs]
Total time for which application threads were stopped: 0.0104000 seconds
Application time: 1.0000000 seconds
Total time for which application threads were stopped: 0.0020000 seconds",
    );
    let stops = [("Safepoint", 5_010_000, 5_010_400), ("Safepoint", 6_010_000, 6_012_000)];
    assert_eq!(spans(&track, Safepoint), stops);
}

#[test]
fn stops_within_one_millisecond_all_count() {
    let stop = "1.000: Total time for which application threads were stopped: 0.0002000 seconds\n";
    let stops = [("Safepoint", 999_800, 1_000_000), ("Safepoint", 1_000_000, 1_000_200)];
    assert_eq!(spans(&track(&stop.repeat(2)), Safepoint), stops);
}

#[test]
fn a_banner_starts_a_run_unless_a_rotation_wrote_it() {
    let pause = |at| format!("{at}: [GC pause (young) 9M->2M(64M), 0.0100000 secs]\n");
    let log = |between| format!("{BANNER}{}{between}{BANNER}{}", pause("1.000"), pause("2.000"));
    assert_eq!(try_read(&LEGACY, &log("")).unwrap().tracks.len(), 2);
    let rotated = track(&log("2026-12-25 10:00:00 GC log file created gc.log.1\n"));
    assert_eq!(spans(&rotated, Stw).len(), 2);
}

#[test]
fn a_record_that_lost_either_end_is_reported() {
    let whole = "2.000: [GC (Allocation Failure)  262K->240K(950K), 0.0300000 secs]";
    for (log, code) in [
        (format!("1.000: [GC (Allocation Failure) 1.000: [ParNew: 3\n{whole}"), "pauses-missing"),
        (format!("{whole}\n3.000: [Full GC (Ergonomics)  262K->2"), "cut-off"),
        (format!("re)  262K->240K(950K), 0.0300000 secs]\n{whole}"), "lines-not-understood"),
    ] {
        let trace = try_read(&LEGACY, &log).unwrap();
        assert_eq!(spans(&trace.tracks[0], Stw), [("Pause Young", 2_000_000, 2_030_000)], "{log}");
        assert_eq!(warning_codes(&trace), [code], "{log}");
    }
}

#[test]
fn other_flags_output_may_stand_in_a_record_and_between_records() {
    let histogram = |when: &str| {
        format!(
            "[Class Histogram ({when} full gc): \n num     #instances         #bytes  class name\n\
             ------------------\n   1:           564          25536  [Z\n   2:  9  144  [[B\n\
             Total          4250         294912\n, 0.0009057 secs]"
        )
    };
    let log = format!(
        "0.100: [GC TLAB: gc thread: 0x00007f000012d800 [id: 301] desired_size: 655KB\n\
         TLAB totals: thrds: 2  refills: 42 max: 21\n\
         0.100: [ParNew: 34944K->4352K(39296K), 0.0009000 secs] 34944K->32645K(126720K), 0.0010000 secs]\n\
         0.200: {before}\n\
         0.300: [Full GC (System.gc()) 0.300: {before}\n 13632K->255K(8192K), 0.0100000 secs]\n\
         0.310: {after}\n\
         0.500: [GC concurrent-mark-end, 0.0200000 sec]",
        before = histogram("before"),
        after = histogram("after"),
    );
    let track = only_track(&LEGACY, &log);
    let pauses = [("Pause Young", 100_000, 101_000), ("Pause Full", 300_000, 310_000)];
    assert_eq!(spans(&track, Stw), pauses);
    assert_eq!(spans(&track, Background), [("Concurrent Mark", 480_000, 500_000)]);
}
