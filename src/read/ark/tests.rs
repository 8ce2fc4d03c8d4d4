use crate::model::{Category, CollectionKind, Copying, Nanos, PhaseRole, Placement, Trace, Track};
use crate::read::testing::{codes, fixture, pause_totals, read};

/// Each span's start and length, in microseconds.
fn spans(track: &Track, category: Category) -> Vec<(u64, u64)> {
    track.spans_of(category).map(|span| (span.start.0 / 1000, span.length().0 / 1000)).collect()
}

/// The count, the total and the last role of the phases with this name.
fn phase(trace: &Trace, name: &str) -> (usize, u64, Option<PhaseRole>) {
    let track = &trace.tracks[0];
    let timings = track.phases.timings.iter().map(|t| (track.phases.nodes()[t.phase.index()], t));
    timings
        .filter(|(node, _)| track.names[node.name] == name)
        .fold((0, 0, None), |(count, total, _), (node, timing)| {
            (count + 1, total + timing.duration.0, Some(node.role))
        })
}

fn panda(number: u32, kind: &str, time: &str, rest: &str) -> String {
    format!(
        "[TID 00aa01] I/gc: [{number}] [{kind} (Threshold)] Jun 04 10:15:{time} G1 GC freed 3MB, \
         0B LOS objects, 90% free, 40MB/512MB,  phase: COMMON_PAUSE paused: {rest}\n"
    )
}

fn arkts(prefix: &str, pause: &str) -> String {
    format!(
        "{prefix} [gc]  [ HPP YoungGC ] 20.5 (24) -> 1.5e-05 (18) MB, {pause}ms, Idle time task\n"
    )
}

/// The figures come from a separate script over the fixtures' lines.
#[test]
fn fixtures_have_their_known_pauses_and_phases() {
    let short = read(fixture("ark/synthetic-g1-short.log.gz")).unwrap();
    assert_eq!(pause_totals(&short), (145, 468_704_152));
    assert_eq!((short.tracks.len(), codes(&short)), (1, vec![]), "it crosses New Year");

    let detailed = read(fixture("ark/synthetic-g1-detailed.log.gz")).unwrap();
    assert_eq!((pause_totals(&detailed), codes(&detailed)), ((93, 264_453_406), vec![]));
    assert_eq!(phase(&detailed, "CompactRegions"), (90, 129_272_983, Some(PhaseRole::Pause)));
    assert_eq!(phase(&detailed, "ConcurrentMark"), (3, 108_974_000, Some(PhaseRole::Concurrent)));

    let hilog = read(fixture("ark/synthetic-arkts-hilog.log.gz")).unwrap();
    assert_eq!((pause_totals(&hilog), codes(&hilog)), ((90, 479_354_000), vec![]));
    assert_eq!(phase(&hilog, "Evacuate"), (89, 218_269_000, Some(PhaseRole::Pause)));
}

#[test]
fn metrics_and_details_fill_the_pause_model() {
    let trace = read(fixture("ark/synthetic-g1-detailed.log.gz")).unwrap();
    let track = &trace.tracks[0];
    let copying = |index: usize| track.details(&track.collections[index]).copying.unwrap();
    assert_eq!(track.settings.max_heap, Some(512 << 20));
    let micros = |micros| Some(Nanos::from_micros(micros));
    let second = Copying {
        region_size: Some(256 << 10),
        eden: Some(16 * (256 << 10)),
        young_before: Some(16 * (256 << 10)),
        regions_promoted: Some(0),
        copied: Some(1_707_456),
        promoted: Some(1_707_456),
        live_objects: Some(35_572),
        marking_time: micros(815),
        evacuation_time: micros(1731),
        update_time: micros(516),
        predicted_pause: micros(2235),
        ..Copying::default()
    };
    assert_eq!(copying(1), second);
    assert_eq!(copying(0).predicted_pause, None);
    // This cycle has no metrics, so its tree and its `Young freed` line serve.
    assert_eq!(copying(24).marking_time, Some(Nanos(726_835)));
    assert_eq!(copying(24).eden, Some((2 << 20) + 1_191_659));
}

#[test]
fn a_concurrent_cycle_has_a_pause_at_either_end() {
    let rest = "2.000ms phase: REMARK_PAUSE paused: 500.000us total: 50.000ms";
    let trace = read(panda(7, "TENURED", "05.050", rest)).unwrap();
    let track = &trace.tracks[0];
    assert_eq!(track.collections[0].kind, CollectionKind::Concurrent);
    assert_eq!(spans(track, Category::Stw), [(0, 2_000), (49_500, 500)]);
    assert_eq!(spans(track, Category::Background), [(2_000, 47_500)]);
}

#[test]
fn cycle_numbers_show_restarts_and_lost_lines() {
    let young = |number, time| panda(number, "YOUNG", time, "1.000ms total: 1.100ms");
    let log = [young(1, "01.000"), young(4, "02.000"), young(1, "09.000"), young(2, "10.000")];
    let trace = read(log.concat()).unwrap();
    assert_eq!((trace.tracks.len(), codes(&trace)), (2, vec!["cycles-missing"]));
    assert!(trace.warnings[0].message.contains("skip 2"));

    let cut = young(1, "01.000") + young(2, "02.000").trim_end_matches("s\n");
    let trace = read(cut).unwrap();
    assert_eq!((pause_totals(&trace).0, codes(&trace)), (1, vec!["lines-not-understood"]));
}

#[test]
fn each_arkts_thread_is_a_track_with_its_own_rows() {
    let main = |time| format!("11-04 16:25:{time}  700   700 I C03f00/ArkCompiler:");
    let worker = "11-04 16:25:03.200   700-712   C03F00/demo/ArkCompiler    demo    I    ";
    let log = [
        arkts(&main("03.100"), "2(+0)"),
        arkts(worker, "7"),
        format!("{} Mark:                    1.25    ms\n", main("03.100")),
        format!("{worker} Mark:                    6       ms\n"),
        "11-04 16:25:03.101   700   700 I A00000/page: Draw: 5 ms\n".to_owned(),
        arkts(&main("03.204"), "4(+10)"),
    ];
    let trace = read(log.concat()).unwrap();
    let names: Vec<_> = trace.tracks.iter().map(|track| &*track.name).collect();
    assert_eq!(names, ["process 700, main thread", "process 700, thread 712"]);
    assert_eq!((phase(&trace, "Mark").1, phase(&trace, "Draw").0), (1_250_000, 0));
    assert_eq!(spans(&trace.tracks[0], Category::Stw), [(0, 2_000), (102_000, 4_000)]);
    let assist = trace.tracks[0].spans_of(Category::Assist).next().unwrap();
    assert_eq!((assist.length(), assist.intensity), (Nanos::from_millis(100), 0.1));
}

#[test]
fn a_default_log_without_times_keeps_its_pauses_and_warns() {
    let log = arkts("C03F00/ArkCompiler:", "55.5(+0)")
        + "C03F00/ArkCompiler: [gc] /***** GC summary statistic: *****/\n\
           C03F00/ArkCompiler: YoungGC max pause:       90.5    ms\n"
        + &arkts("C03F00/ArkCompiler:", "41(+0)");
    let trace = read(log).unwrap();
    assert_eq!((pause_totals(&trace), codes(&trace)), ((2, 96_500_000), vec!["only-long-pauses"]));
    assert!(matches!(trace.tracks[0].placement, Placement::Unplaced { .. }));
    assert_eq!(phase(&trace, "YoungGC max pause").0, 0);
}

#[test]
fn both_runtimes_in_one_device_log_are_read() {
    let log = arkts("11-04 16:25:03.100 700 700 I C03f00/ArkCompiler:", "2(+0)")
        + &panda(1, "YOUNG", "01.000", "1.000ms total: 1.100ms");
    let trace = read(log).unwrap();
    assert_eq!((trace.tracks.len(), pause_totals(&trace)), (2, (2, 3_000_000)));
}
