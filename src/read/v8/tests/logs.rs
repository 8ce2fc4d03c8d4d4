use super::{LOG, codes, fixture, pause_counts, phase_paths, read_log, spans};
use crate::model::{
    Category, CollectionKind, Fidelity, IncrementalMarking, Nanos, Speed, Track, Trigger,
};
use crate::read::ReadError;

fn scavenge(timestamp: u64, pause: &str) -> String {
    format!(
        "[1:0x5a] {timestamp:8} ms: Scavenge 3.0 (4.0) -> 2.0 (4.0) MB, {pause} / 0.00 ms  task;\n"
    )
}

fn full(timestamp: u64, remarks: &str) -> String {
    format!(
        "[1:0x5a] {timestamp:8} ms: Mark-Compact 9.0 (9.5) -> 4.0 (9.5) MB, 10.00 / 2.50 ms  {remarks}\n"
    )
}

fn crash(records: &str) -> String {
    format!("<--- Last few GCs --->\n{records}<--- JS stacktrace --->\n")
}

fn track(text: &str) -> Track {
    read_log(text).unwrap().tracks.remove(0)
}

/// The processor time that a category's spans hold, in milliseconds.
fn held(track: &Track, category: Category) -> f64 {
    let each =
        track.spans_of(category).map(|it| it.length().as_millis_f64() * f64::from(it.intensity));
    (each.sum::<f64>() * 100.0).round() / 100.0
}

#[test]
fn pauses_that_share_a_stamp_do_not_hide_each_other() {
    let pauses = [(5, "0.20"), (5, "0.30"), (5, "0.40"), (6, "0.50"), (8, "0.10")];
    let track = track(&pauses.map(|(timestamp, pause)| scavenge(timestamp, pause)).concat());
    let expected = [(4_800, 5_000), (5_000, 5_300), (5_300, 5_700), (5_700, 6_200), (7_900, 8_000)];
    assert_eq!(spans(&track, Category::Stw), expected);
}

#[test]
fn a_pause_ends_at_its_stamp_and_callbacks_are_not_added() {
    let track = track(&full(100, "testing; GC in old space requested"));
    assert_eq!(spans(&track, Category::Stw), [(90_000, 100_000)]);
    assert_eq!(phase_paths(&track), ["Mark-Compact", "Mark-Compact/Embedder callbacks"]);
    let collection = &track.collections[0];
    assert_eq!((collection.kind, collection.trigger), (CollectionKind::Full, Trigger::Explicit));
    assert_eq!(collection.heap.unwrap().after, 4 << 20);
}

#[test]
fn outside_causes_are_not_blamed_on_the_heap() {
    for (cause, trigger) in [
        ("heap profiler", Trigger::Inspection),
        ("external memory pressure", Trigger::ExternalMemory),
        ("low memory notification", Trigger::MemoryPressure),
        ("last resort", Trigger::LastResort),
        ("allocation failure", Trigger::Ordinary),
    ] {
        let track = track(&full(100, &format!("{cause}; GC in old space requested")));
        assert_eq!(track.collections[0].trigger, trigger, "{cause}");
    }
}

/// The scavenge at 211 ms prints `allocated=14052912`, which is all of its heap.
#[test]
fn allocation_is_the_heaps_growth_where_v8_misprints_it() {
    let track = track(&fixture("node20-nvp.log"));
    let faulty = &track.collections[13];
    assert_eq!(faulty.heap.unwrap().before, 14_052_912);
    assert_eq!(faulty.allocated.get(), Some(14_052_912 - 10_981_560));
}

#[test]
fn causes_are_read_in_every_versions_spelling() {
    for remarks in [
        "[allocation failure] [GC in old space requested].",
        "(average mu = 0.1, current mu = 0.2) allocation failure scavenge might not succeed",
        "(average mu = 0.1, current mu = 0.2) allocation failure; GC in old space requested",
    ] {
        let track = track(&full(100, remarks));
        assert_eq!(&track.names[track.collections[0].cause.unwrap()], "allocation failure");
    }
}

#[test]
fn marking_is_spread_between_the_pauses_of_its_wall_time() {
    let remarks = "(+ 20.0 ms in 4 steps since start of marking, biggest step 15.0 ms, \
                   walltime since start of marking 70 ms)";
    let track = track(&(scavenge(100, "5") + &scavenge(170, "20") + &full(200, remarks)));
    assert_eq!(spans(&track, Category::Assist), [(130_000, 150_000), (170_000, 190_000)]);
    assert!(track.spans_of(Category::Assist).all(|span| span.intensity == 0.5));
    let expected = IncrementalMarking {
        duration: Nanos::from_millis(20),
        steps: Some(4),
        longest_step: Some(Nanos::from_millis(15)),
        wall_time: Some(Nanos::from_millis(70)),
        ..IncrementalMarking::default()
    };
    assert_eq!(track.collections[2].marking.as_deref(), Some(&expected));
    assert_eq!(track.coverage.assist.fidelity, Fidelity::Estimated);
}

#[test]
fn node_22s_zero_steps_are_unknown() {
    let track =
        track(&full(200, "(+ 8.0 ms in 0 steps since start of marking, biggest step 0.0 ms)"));
    let marking = track.collections[0].marking.as_deref().unwrap();
    assert_eq!((marking.duration.0, marking.steps, marking.longest_step), (8_000_000, None, None));
}

#[test]
fn spread_totals_add_up_to_the_printed_ones() {
    for (name, key, category) in [
        ("node20-nvp.log", " incremental=", Category::Assist),
        ("node20-nvp.log", " background.mark=", Category::Background),
        ("node6-nvp.log", " steps_took=", Category::Assist),
    ] {
        let text = fixture(name);
        let full = text.lines().filter(|line| line.contains(" gc=m"));
        let values = full.map(|line| line.split(key).nth(1).unwrap().split(' ').next().unwrap());
        let printed: f64 = values.map(|value| value.parse::<f64>().unwrap()).sum();
        assert!(printed > 0.0 && (held(&track(&text), category) - printed).abs() < 0.02, "{key}");
    }
}

#[test]
fn scopes_become_phases_and_other_figures_do_not() {
    let pairs = "pause=4.0 mutator=9.5 gc=s reduce_memory=0 scavenge=3.90 old_new=0.40 \
                 scavenge.future.part=0.10scavenge.parallel=3.00 novelty=0.20 interleaved=1 \
                 background.scavenge.parallel=5.00 incremental.steps_took=1.0 novel_number=9000.5 \
                 scavenge_throughput=2.5 total_size_before=900 total_size_after=500 allocated=700 \
                 promoted=100 new_space_survived=300 promotion_ratio=12.5% new_space_survive_rate_=37.5%";
    let track = track(&format!("[1:0x5a:0] 50 ms: {pairs}"));
    let expected = [
        "Scavenge",
        "Scavenge/scavenge",
        "Scavenge/scavenge/old_new",
        "Scavenge/scavenge/scavenge.future.part",
        "Scavenge/scavenge/scavenge.parallel",
        "Scavenge/novelty",
        "background.scavenge.parallel",
    ];
    assert_eq!(phase_paths(&track), expected);
    let copying = track.details(&track.collections[0]).copying.unwrap();
    assert_eq!((copying.eden, copying.copied, copying.promoted), (Some(800), Some(400), Some(100)));
    assert_eq!(track.collections[0].allocated.get(), Some(700));
    let sizes = track.details(&track.collections[0]).generations;
    let sizes = [sizes.young, sizes.old].map(|it| it.map(|it| (it.before, it.after)));
    assert_eq!(sizes, [Some((800, 300)), Some((100, 200))]);
    assert_eq!(
        (track.own_speeds[0].speed, track.own_speeds[0].bytes_per_ms),
        (Speed::YoungCollection, 2.5)
    );
}

#[test]
fn no_size_of_node_26_passes_for_a_phase() {
    let track = track(&fixture("node26-nvp-json.log"));
    let undotted = track.phases.nodes().iter().map(|node| &*track.names[node.name]);
    let mut undotted: Vec<&str> = undotted.filter(|name| !name.contains('.')).collect();
    undotted.sort_unstable();
    undotted.dedup();
    let expected = "Mark-Compact Scavenge clear conservative_stack_scanning epilogue evacuate finish \
                    incremental mark prologue scavenge sweep time_to_safepoint weakness_handling";
    assert_eq!(undotted.join(" "), expected);
}

#[test]
fn decimal_commas_and_windows_prefixes_change_no_span() {
    for name in ["node20-nvp.log", "node26-plain.log"] {
        let text = fixture(name);
        let with_commas = (0..10).fold(text.replace(":0x", ":00000"), |text, digit| {
            text.replace(&format!(".{digit}"), &format!(",{digit}"))
        });
        let (plain, foreign) = (track(&text), track(&with_commas));
        assert_eq!((plain.spans, plain.collections), (foreign.spans, foreign.collections));
    }
}

#[test]
fn a_crash_block_never_counts_a_pause_twice() {
    let [a, b, c] = [100, 200, 300].map(|timestamp| scavenge(timestamp, "0.50"));
    let last_two = format!("{b}{c}");
    for text in [
        format!("{a}{b}{c}{}", crash(&last_two)),
        format!("{a}{b}{}", crash(&last_two)),
        format!("{}{a}{b}{c}", crash(&last_two)),
        format!("{a}{b}{c}{last_two}"),
    ] {
        let trace = read_log(&text).unwrap();
        assert_eq!((pause_counts(&trace), trace.warnings.len()), (vec![3], 0), "{text}");
    }
    assert_eq!(pause_counts(&read_log(&format!("{a}{a}")).unwrap()), [2], "twins are no repeats");
}

#[test]
fn a_crash_block_alone_covers_only_its_own_time() {
    let unprefixed = scavenge(9000, "5").replace("[1:0x5a] ", "");
    for block in [scavenge(9000, "5"), format!("0{}{unprefixed}", &unprefixed[8..])] {
        let trace = read_log(&crash(&block)).unwrap();
        assert_eq!(spans(&trace.tracks[0], Category::Stw), [(0, 5000)]);
        assert_eq!(codes(&trace), ["crash-block-only"]);
    }
    let cut_causes = track(&fixture("node16-oom-stderr.log"));
    assert!(cut_causes.collections.iter().all(|collection| collection.cause.is_none()));
}

#[test]
fn a_restart_with_the_same_pid_and_address_is_a_new_track() {
    let run = scavenge(30, "1") + &scavenge(900, "2");
    let again = scavenge(31, "1") + &scavenge(950, "2");
    let trace = read_log(&format!("{run}{}{again}", crash(&run))).unwrap();
    assert_eq!(pause_counts(&trace), [2, 2]);
    assert_eq!(trace.tracks[1].name, "pid 1, isolate 0x5a, run 2");
    assert_eq!(pause_counts(&read_log(&(crash(&run) + &crash(&again))).unwrap()), [2, 2]);
}

#[test]
fn a_log_that_begins_late_does_not_count_the_time_before() {
    let track = track(&(scavenge(3_600_010, "10") + &scavenge(3_600_100, "10")));
    assert_eq!(track.duration, Nanos::from_millis(100));
}

#[test]
fn only_damaged_collections_are_puzzles() {
    for name in ["node20-chatty.log", "node22-verbose.log"] {
        assert_eq!(read_log(&fixture(name)).unwrap().warnings, []);
    }
    for damaged in
        [&scavenge(200, "12.5")[..62], &scavenge(200, "12.5")[5..], "[1:0x5a] 9 ms: paus"]
    {
        let trace = read_log(&(scavenge(100, "1") + damaged)).unwrap();
        assert_eq!((pause_counts(&trace), codes(&trace)), (vec![1], vec!["lines-not-understood"]));
    }
    assert!(!(LOG.recognises)("[worker:3] 12 ms: Scavenger hunt starts, pause=900 mutator=1"));
    assert!((LOG.recognises)(&format!("no newline here{}", scavenge(100, "1"))));
}

#[test]
fn where_the_text_is_divided_changes_nothing() {
    let text = fixture("node20-oom.log");
    let mut reader = (LOG.reader)();
    text.split_inclusive('\n').for_each(|line| reader.feed(line).unwrap());
    assert_eq!(reader.finish().unwrap(), read_log(&text).unwrap());
}

#[test]
fn isolates_are_limited() {
    let isolates = |count| (0..count).map(|n| scavenge(9, "1").replace("5a", &format!("{n:x}")));
    assert_eq!(read_log(&isolates(10_000).collect::<String>()).unwrap().tracks.len(), 10_000);
    let refusal = read_log(&isolates(10_001).collect::<String>());
    assert!(matches!(refusal, Err(ReadError::PastLimit(_))));
}
