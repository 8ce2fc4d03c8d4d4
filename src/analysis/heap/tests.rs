use super::*;
use crate::analysis::testing::{ask, assert_close, collect, ms, source, track};
use crate::model::{CollectionKind, Collector};

const MIB: f64 = (1 << 20) as f64;

/// Ten hours in a heap of 1000 MiB, with a collection each minute: its kind and the MiB that it
/// leaves, by the hour.
fn heap(leaves: impl Fn(f64) -> (CollectionKind, f64)) -> Heap {
    let mut track = track(Collector::Parallel);
    track.settings.max_heap = Some(1000 << 20);
    for minute in 0..=600 {
        let (kind, after) = leaves(minute as f64 / 60.0);
        collect(&mut track, kind, ms(minute * 60_000), Nanos::ZERO).heap =
            Some(HeapChange { before: 990 << 20, after: (after * MIB) as u64 });
    }
    ask(&source(track, ms(36_000_000)), "started=2026-03-01T00:00:00Z", "").unwrap()
}

fn full(live: impl Fn(f64) -> f64) -> Heap {
    heap(|hour| (CollectionKind::Full, live(hour)))
}

fn hours_to_limit(heap: &Heap) -> f64 {
    heap.growth.unwrap().reaches_limit_ns.unwrap().as_secs_f64() / 3600.0
}

#[test]
fn a_steady_leak_has_a_rate_and_a_date() {
    let heap = full(|hour| 100.0 + 22.0 * hour);
    assert_close(heap.growth.unwrap().bytes_per_hour, 22.0 * MIB);
    assert!(heap.reaches_limit_at.unwrap().starts_with("2026-03-02T16:54:3"));
    assert_eq!((heap.live_bytes, heap.live_is_upper_bound), (Some(320 << 20), false));
}

#[test]
fn the_rate_is_that_after_warming_up_or_after_the_leak_began() {
    assert_close(hours_to_limit(&full(|hour| (200.0 * hour).min(400.0 + 20.0 * hour))), 30.0);
    assert_close(hours_to_limit(&full(|hour| 100.0 + 50.0 * (hour - 5.0).max(0.0))), 23.0);
}

#[test]
fn a_leak_that_has_filled_the_heap_is_still_a_leak() {
    let heap = full(|hour| if hour < 10.0 { (100.0 + 125.0 * hour).min(980.0) } else { 1.0 });
    assert_close(hours_to_limit(&heap), 7.2);
    assert_eq!(heap.live_bytes, Some(980 << 20));
}

#[test]
fn a_heap_that_does_not_leak_has_no_growth() {
    type Live = fn(f64) -> f64;
    let shapes: [(&str, Live); 7] = [
        ("the heap is too small", |hour| (900.0 * hour).min(950.0)),
        ("flat", |_| 300.0),
        ("a cache fills", |hour| 100.0 + 400.0 * (1.0 - (-hour / 4.0).exp())),
        ("a cache is full", |hour| 100.0 + 50.0 * hour.min(7.5)),
        ("one step", |hour| if hour < 7.0 { 100.0 } else { 400.0 }),
        ("the load comes and goes", |hour| 300.0 + 100.0 * (hour * 0.6).cos()),
        ("a buffer is emptied", |hour| 100.0 + 80.0 * (hour % 2.1)),
    ];
    for (shape, live) in shapes {
        let heap = full(live);
        assert!(heap.growth_is_known && heap.growth.is_none(), "{shape}: {:?}", heap.growth);
    }
}

#[test]
fn garbage_that_young_collections_promote_is_no_leak() {
    let heap = heap(|hour| (CollectionKind::Young, 100.0 + 20.0 * hour));
    assert!(heap.growth.is_none() && !heap.growth_is_known && heap.live_is_upper_bound);
}

#[test]
fn after_concurrent_marking_the_live_size_is_the_least_that_follows() {
    let heap = heap(|hour| match (hour * 60.0).round() as u64 % 60 {
        0 => (CollectionKind::Concurrent, 900.0),
        1 => (CollectionKind::Mixed, 500.0),
        2 => (CollectionKind::Mixed, 200.0),
        minute => (CollectionKind::Young, 200.0 + 10.0 * minute as f64),
    });
    assert_eq!((heap.live_bytes, heap.growth), (Some(200 << 20), None));
}
