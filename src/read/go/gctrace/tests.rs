use super::*;
use crate::model::{Affects, Category, Fidelity, HeapChange, Nanos, Trigger};

/// From Go 1.26.
const TWO_CYCLES: &str = "\
gc 3 @0.380s 7%: 1.3+27+0.005 ms clock, 2.7+0.85/1.7/38+0.010 ms cpu, 16->17->8 MB, 19 MB goal, 0 MB stacks, 0 MB globals, 4 P
gc 4 @0.429s 8%: 5.8+18+0.003 ms clock, 11+8.0/20/21+0.007 ms cpu, 9->10->9 MB, 17 MB goal, 0 MB stacks, 0 MB globals, 4 P (forced)
";

fn read(text: &str) -> Trace {
    let mut log = reader();
    log.feed(text).unwrap();
    log.finish().unwrap()
}

/// A log of these cycles, each given as its number and its second.
fn log_of(cycles: &[(u64, u64)]) -> Trace {
    let line = |(number, second): &(u64, u64)| {
        format!(
            "gc {number} @{second}.000s 1%: 1+5+1 ms clock, 2+0/5/0+2 ms cpu, 4->4->1 MB, 4 MB goal, 2 P\n"
        )
    };
    read(&cycles.iter().map(line).collect::<String>())
}

fn numbers(trace: &Trace) -> Vec<Vec<u64>> {
    let cycles = trace.tracks.iter().map(|track| track.collections.iter());
    cycles.map(|cycles| cycles.map(|cycle| cycle.number).collect()).collect()
}

#[test]
fn places_the_pauses_and_spreads_the_marking() {
    let track = read(TWO_CYCLES).tracks.remove(0);
    let spans = track.spans.iter().map(|it| (it.category, it.start.0 / 1000, it.end.0 / 1000));
    let second = [
        (Category::Stw, 49_000, 54_800),
        (Category::Background, 54_800, 72_800),
        (Category::Assist, 54_800, 72_800),
        (Category::Stw, 72_800, 72_803),
    ];
    assert_eq!(spans.skip(4).collect::<Vec<_>>(), second);
    assert_eq!((track.spans[5].affects, track.spans[5].intensity), (Affects::Spread, 20.0 / 18.0));
    assert_eq!(track.spans[6].intensity, 8.0 / 18.0);
    assert_eq!((track.origin, track.processors[0].count), (Nanos::from_millis(380), 4));
    assert_eq!(track.coverage.assist.fidelity, Fidelity::Estimated);
    assert_eq!(track.coverage.sweep.fidelity, Fidelity::Absent);
}

#[test]
fn follows_the_heap() {
    let track = read(TWO_CYCLES).tracks.remove(0);
    let forced = &track.collections[1];
    assert_eq!(forced.trigger, Trigger::Explicit);
    assert_eq!(forced.heap, Some(HeapChange { before: 10 << 20, after: 9 << 20 }));
    assert_eq!(forced.allocated.get(), Some(2 << 20));
    let samples = track.heap.iter().map(|it| (it.used >> 20, it.goal().unwrap_or(0) >> 20));
    assert_eq!(
        samples.collect::<Vec<_>>(),
        [(16, 19), (17, 19), (8, 17), (9, 17), (10, 17), (9, 0)]
    );
}

#[test]
fn stacks_and_globals_are_kept_where_they_are_printed() {
    let track =
        |roots| read(&TWO_CYCLES.replace("0 MB stacks, 0 MB globals, ", roots)).tracks.remove(0);
    let (new, old) = (track("2 MB stacks, 1 MB globals, "), track(""));
    assert_eq!((new.settings.root_bytes, old.settings.root_bytes), (Some(3 << 20), None));
    assert_eq!((new.processors, new.collections), (old.processors, old.collections));
}

#[test]
fn variations_of_a_line_change_nothing() {
    for text in [
        TWO_CYCLES.replace('.', ","),
        TWO_CYCLES.replace("gc ", "héllo; gc 3 pending gc "),
        TWO_CYCLES.replacen('\n', "", 1),
        TWO_CYCLES.replace("%:", "% (checking for goroutine leaks):"),
        TWO_CYCLES.lines().map(|line| format!("{line}\n{line}\n")).collect(),
    ] {
        assert_eq!(read(&text), read(TWO_CYCLES), "{text}");
    }
}

#[test]
fn output_that_breaks_into_a_line_costs_only_what_follows_it() {
    let broken_before = |part: &str| read(&TWO_CYCLES.replace(part, &format!("7 users\n{part}")));
    let (pauses, marking, heap) =
        (broken_before("+0.003"), broken_before("/21+"), broken_before("->9 MB"));
    assert_eq!(numbers(&pauses), [[3]]);
    assert_eq!(marking.tracks[0].spans.len(), 6);
    for trace in [pauses, marking] {
        assert_eq!(trace.warnings[0].code, "lines-not-understood");
    }
    assert_eq!((heap.tracks[0].spans.len(), heap.tracks[0].collections[1].heap), (8, None));
    assert_eq!(heap.warnings, []);
}

#[test]
fn restarts_and_processes_that_share_a_log_become_tracks() {
    let restarted = log_of(&[(1, 1), (2, 2), (1, 1), (2, 3), (3, 4)]);
    assert_eq!(numbers(&restarted), [vec![1, 2], vec![1, 2, 3]]);
    assert_eq!(restarted.tracks[1].origin, Nanos::ZERO);
    let shared = log_of(&[(7, 50), (1, 1), (8, 51), (2, 2), (9, 52)]);
    assert_eq!(numbers(&shared), [vec![7, 8, 9], vec![1, 2]]);
}

#[test]
fn lost_lines_are_counted() {
    let trace = log_of(&[(1, 1), (4, 2)]);
    assert!(trace.warnings[0].message.contains("skips 2 cycles"));
    assert_eq!(trace.tracks[0].collections[1].allocated.get(), None);
}

#[test]
fn a_start_that_was_rounded_down_overlaps_nothing() {
    let track = log_of(&[(1, 1), (2, 1)]).tracks.remove(0);
    assert_eq!(track.collections[1].start, Nanos::from_millis(1007));
}

#[test]
fn marks_a_line_with_its_place_in_the_run() {
    let expected =
        Mark { uptime: Some(Nanos::from_millis(380)), cycle: Some(3), ..Mark::default() };
    assert_eq!(mark(TWO_CYCLES), Some(expected));
    assert!(!recognises("GET /items/16 200 4096 bytes; gc 3 pending"));
}
