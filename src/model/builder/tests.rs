use proptest::prelude::*;

use super::*;
use crate::model::{
    Affects, Category, Collection, CollectionKind, HeapChange, HeapSample, Safepoint,
};

const COARSE: Placement = Placement::Coarse { below: Nanos::from_millis(100) };

/// Times are in microseconds.
fn with_pauses(placement: Placement, pauses: &[(u64, u64)]) -> TrackBuilder {
    let mut track = Track::builder("test", Collector::G1, Application::Threads);
    track.placement = placement;
    let label = track.names.intern("pause");
    for &(start, end) in pauses {
        track.spans.push(Span::pause(label, Nanos::from_micros(start), Nanos::from_micros(end)));
    }
    track
}

fn finished(track: TrackBuilder, category: Category) -> Vec<(u64, u64, f32)> {
    let (_, end) = track.extent().unwrap_or_default();
    let track = track.finish(Nanos::ZERO, end);
    track.spans_of(category).map(|it| (it.start.0 / 1000, it.end.0 / 1000, it.intensity)).collect()
}

#[test]
fn exact_pauses_count_their_time_once() {
    let pauses = [(0, 10), (2, 10), (20, 25), (20, 30), (28, 35), (28, 35)];
    let kept = finished(with_pauses(Placement::Exact, &pauses), Category::Stw);
    assert_eq!(kept, [(0, 10, 1.0), (20, 30, 1.0), (30, 35, 1.0)]);
}

#[test]
fn coarse_pauses_keep_their_lengths_and_their_order() {
    let pauses = [(900, 1000), (700, 1000), (500, 6000), (20_000, 21_000), (10_000, 30_000)];
    let kept = finished(with_pauses(COARSE, &pauses), Category::Stw);
    assert_eq!(
        kept,
        [(900, 1000, 1.0), (1000, 1300, 1.0), (1300, 6800, 1.0), (10_000, 30_000, 1.0)]
    );
}

#[test]
fn pauses_are_cut_out_of_other_work() {
    let mut track = with_pauses(Placement::Exact, &[(0, 20), (40, 50)]);
    let (start, end) = (Nanos::from_micros(10), Nanos::from_micros(70));
    let span = Span::new(Category::Background, Affects::Machine, 0.into(), start, end);
    let mut spread = track.clone();
    track.add_outside_pauses(Span { intensity: 2.0, ..span });
    assert_eq!(finished(track, Category::Background), [(20, 40, 2.0), (50, 70, 2.0)]);
    spread.spread_outside_pauses(span, Nanos::from_micros(10));
    assert_eq!(finished(spread, Category::Background), [(20, 40, 0.25), (50, 70, 0.25)]);
}

#[test]
fn a_collection_and_its_heap_samples_move_with_their_pause() {
    let mut track = with_pauses(COARSE, &[(0, 1000), (500, 1000)]);
    let [start, end] = [500, 1000].map(Nanos::from_micros);
    let heap = Some(HeapChange { before: 9, after: 2 });
    let young = Collection::new(0, CollectionKind::Young, 0.into(), start, end);
    track.spans[1].collection = Some(track.add_collection(Collection { heap, ..young }));
    track.heap =
        [(end, 5), (start, 9), (end, 2)].map(|(at, n)| HeapSample::new(at, n, None)).into();
    let track = track.finish(Nanos::ZERO, end);
    let samples: Vec<_> = track.heap.iter().map(|it| (it.at.0 / 1000, it.used)).collect();
    assert_eq!(samples, [(1000, 5), (1000, 9), (1500, 2)]);
    assert_eq!((track.collections[0].start, track.collections[0].end), (end, track.duration));
}

#[test]
fn the_gross_time_is_never_below_the_net_time() {
    let mut track = with_pauses(Placement::Exact, &[(0, 10), (20, 30), (40, 45)]);
    let [start, end] = [18, 31].map(Nanos::from_micros);
    track.safepoints.push(Safepoint { start, end, reaching: None, label: 0.into(), for_gc: true });
    let stops = track.clone().finish(Nanos::ZERO, Nanos::from_micros(45)).safepoints;
    assert_eq!(
        stops.iter().map(|it| (it.end - it.start).0 / 1000).collect::<Vec<_>>(),
        [10, 13, 5]
    );
    assert_eq!(finished(track, Category::Safepoint), [(18, 20, 1.0), (30, 31, 1.0)]);
}

proptest! {
    #![proptest_config(crate::model::seeded())]

    #[test]
    fn pauses_end_up_apart_and_no_paused_time_is_lost(
        pauses in prop::collection::vec((0..40_u64, 0..12_u64), 0..12),
        is_exact: bool,
    ) {
        let covered = (0..60).filter(|at| pauses.iter().any(|(from, n)| (*from..from + n).contains(at)));
        let covered = covered.count() as u64 * 1000;
        let pauses: Vec<_> = pauses.iter().map(|(from, n)| (from * 1000, (from + n) * 1000)).collect();
        let placement = if is_exact { Placement::Exact } else { COARSE };
        let kept = finished(with_pauses(placement, &pauses), Category::Stw);
        prop_assert!(kept.iter().flat_map(|&(start, end, _)| [start, end]).is_sorted());
        let total: u64 = kept.iter().map(|(start, end, _)| end - start).sum();
        let is_kept = if is_exact { total == covered } else { total >= covered };
        prop_assert!(is_kept, "{total} of {covered}");
    }
}
