use super::speeds::{SpeedKind, combined, current};
use super::*;
use crate::analysis::testing::{self, TestTrack, ask, assert_close, ms};
use crate::model::{
    CollectionKind, Collector, Copying, Details, DetailsId, HeapChange, IncrementalMarking,
};

const MB: u64 = 1_000_000;

fn rates(track: TestTrack, scope: &str) -> Rates {
    ask(&testing::source(track, ms(2_000)), scope, "").unwrap()
}

fn speed(rates: &Rates, kind: SpeedKind) -> SpeedFigures {
    *rates.speeds.iter().find(|figures| figures.speed == kind).unwrap()
}

fn details(track: &mut TestTrack, copying: Copying) -> Option<DetailsId> {
    track.details.add(&Details { copying: Some(copying), ..Details::default() })
}

/// Pauses of 10 ms that end every 100 ms, with the heap before and after and the bytes promoted.
fn young_pauses(sizes: &[(u64, u64, Option<u64>)]) -> TestTrack {
    let mut track = testing::track(Collector::G1);
    for (index, &(before, after, promoted)) in (0..).zip(sizes) {
        let promoted = promoted.map(|mb| mb * MB);
        let details = details(&mut track, Copying { promoted, ..Copying::default() });
        let young =
            testing::collect(&mut track, CollectionKind::Young, ms(90 + 100 * index), ms(10));
        (young.heap, young.details) =
            (Some(HeapChange { before: before * MB, after: after * MB }), details);
    }
    track
}

#[test]
fn a_speed_is_the_last_ten_sizes_over_their_time() {
    let mut track = testing::track(Collector::V8);
    for k in 1..=12 {
        let details =
            details(&mut track, Copying { young_before: Some(k * MB), ..Copying::default() });
        testing::collect(&mut track, CollectionKind::Young, ms(100 * k), ms(k + 1)).details =
            details;
    }
    let scavenge = speed(&rates(track, ""), SpeedKind::Young);
    assert_close(scavenge.recent_bytes_per_ms, 882_352.94);
    assert_close(scavenge.overall_bytes_per_ms, 78e6 / 90.0);
}

#[test]
fn marking_and_the_final_pause_combine() {
    assert_close(combined(Some(500_000.0), Some(2_000_000.0), Some(7.0)), 400_000.0);
    assert_eq!(combined(Some(0.4), Some(2_000_000.0), Some(7.0)), Some(7.0));
    assert_eq!(combined(None, Some(2_000_000.0), None), None);
}

#[test]
fn the_current_throughput_goes_back_five_seconds() {
    let pairs =
        [(9, 3_000), (2, 2_000), (8, 2_500), (3, 1_000)].map(|(mb, time)| (mb * MB, ms(time)));
    assert_close(speeds::bytes_per_ms(current(&pairs)), 2_363.636);
}

#[test]
fn allocation_is_the_growth_between_collections() {
    let sizes = [(50, 10, Some(9)), (40, 20, Some(4)), (80, 30, None)];
    let answer = rates(young_pauses(&sizes), "");
    assert_eq!(answer.total.allocated_bytes, Some(90 * MB));
    assert_close(answer.total.allocation_bytes_per_ms, 90e6 / 200.0);
    assert_close(answer.periods[1].flow.allocation_bytes_per_ms, 60e6 / 100.0);
    assert_close(speed(&answer, SpeedKind::Allocation).recent_bytes_per_ms, 90e6 / 180.0);
    assert_close(answer.total.promotion_bytes_per_ms, 4e6 / 200.0);
    assert!(answer.promotion_is_lower_bound && !answer.allocation_is_lower_bound);

    assert_eq!(rates(young_pauses(&sizes), "from=250ms").total.allocated_bytes, Some(60 * MB));
}

#[test]
fn sizes_around_a_concurrent_cycle_give_only_a_lower_bound() {
    let mut track = young_pauses(&[(50, 10, None), (40, 20, None)]);
    (track.collections[1].kind, track.collections[1].start) = (CollectionKind::Concurrent, ms(150));
    assert!(rates(track.clone(), "").lead().contains("at least"));
    track.collections[1].allocated = Some(70 * MB).into();
    assert!(!rates(track, "").allocation_is_lower_bound);
}

#[test]
fn one_collection_gives_a_message_and_no_rate() {
    let answer = rates(young_pauses(&[(50, 10, Some(9))]), "");
    assert_eq!(answer.total.allocation_bytes_per_ms, None);
    assert!(answer.lead().contains("needs two collections"));
}

#[test]
fn marking_adds_up_over_the_cycles() {
    let mut track = testing::track(Collector::V8);
    for (at, steps, duration, longest) in [(100, 4, 8, 5), (500, 6, 7, 2)] {
        testing::collect(&mut track, CollectionKind::Concurrent, ms(at), ms(3)).marking =
            Some(Box::new(IncrementalMarking {
                duration: ms(duration),
                steps: Some(steps),
                longest_step: Some(ms(longest)),
                ..IncrementalMarking::default()
            }));
    }
    let total = rates(track, "").incremental_marking.unwrap().total;
    assert_eq!((total.steps, total.duration_ns), (Some(10), ms(15)));
    assert_eq!((total.longest_step_ns, total.wall_time_ns), (Some(ms(5)), None));
}

#[test]
fn speeds_have_the_runtimes_own_names_and_none_is_zero() {
    let labels = |collector| {
        let mut track = testing::track(collector);
        let copying = Copying { young_before: Some(MB), copied: Some(0), ..Copying::default() };
        let details = details(&mut track, copying);
        testing::collect(&mut track, CollectionKind::Young, ms(100), ms(1)).details = details;
        rates(track, "").labelled_speeds().map(|speed| speed.0).collect::<Vec<_>>()
    };
    assert_eq!(labels(Collector::V8), ["Scavenge, by young bytes"]);
    assert_eq!(labels(Collector::G1), ["Young collection, by young bytes"]);
}
