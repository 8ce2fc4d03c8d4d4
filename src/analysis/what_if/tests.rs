use super::*;
use crate::analysis::testing::{self, ms};
use crate::analysis::{Scope, Source};
use crate::model::{CollectionKind, Collector, HeapChange, HeapSample, Trigger};

const MIB: u64 = 1 << 20;
const SERIAL: HeapKind = HeapKind::Generational(Layout::FixedSurvivors);

fn fit(source: &Source, kind: HeapKind) -> Result<HeapModel, Inapplicable> {
    HeapModel::new(&source.select(Scope::default()).unwrap(), kind)
}

/// Collections a second apart, each from and to so many MiB, in a heap of 300.
fn run(kind: CollectionKind, trigger: Trigger, sizes: impl Iterator<Item = (u64, u64)>) -> Source {
    let (mut track, mut now) = (testing::track(Collector::Serial), ms(0));
    track.settings.max_heap = Some(300 * MIB);
    for (before, after) in sizes {
        now += ms(1_000);
        let collection = testing::collect(&mut track, kind, now, ms(10));
        collection.heap = Some(HeapChange { before: before * MIB, after: after * MIB });
        (collection.number, collection.trigger) = (collection.number + 100, trigger);
        track.heap.push(HeapSample::new(now, before * MIB, Some(before * MIB)));
    }
    testing::source(track, now + ms(10))
}

fn steady(count: usize, kind: CollectionKind) -> Source {
    run(kind, Trigger::Ordinary, std::iter::repeat_n((130, 50), count))
}

fn young(mib: u64) -> Limits {
    Limits { young: Some(mib * MIB), ..Limits::default() }
}

#[test]
fn twice_the_eden_halves_the_collections_of_a_short_run_or_a_sampled_one() {
    for count in [100, 50_000] {
        let model = fit(&steady(count, CollectionKind::Young), SERIAL).unwrap();
        assert_eq!(model.predict(&young(200)).unwrap().collections.predicted, count as f64 / 2.0);
    }
}

#[test]
fn the_present_limits_predict_what_was_measured() {
    for (kind, collections) in [
        (SERIAL, CollectionKind::Young),
        (HeapKind::Generational(Layout::Budget), CollectionKind::Young),
        (HeapKind::Pacer, CollectionKind::Concurrent),
        (HeapKind::Headroom { warm_up_cycles: 3 }, CollectionKind::Concurrent),
    ] {
        let model = fit(&steady(40, collections), kind).unwrap();
        let outcome = model.predict(&model.present()).unwrap();
        assert_eq!(outcome.collections.predicted, 40.0, "{kind:?}");
        testing::assert_close(outcome.gc_time.predicted, 400e6);
        testing::assert_close(outcome.peak_heap.predicted, (130 * MIB) as f64);
    }
}

#[test]
fn goals_that_follow_the_heap_are_growth_and_goals_that_do_not_are_a_limit() {
    let present = |goal: fn(u64) -> u64| {
        let marked = |cycle: u64| 100 + cycle * 7 % 30;
        let sizes = (1..60).map(|cycle| (goal(marked(cycle - 1)), marked(cycle)));
        let source = run(CollectionKind::Concurrent, Trigger::Ordinary, sizes);
        fit(&source, HeapKind::Pacer).unwrap().present()
    };
    let growing = present(|marked| marked * 175 / 100);
    assert_eq!((growing.growth, growing.memory), (Some(Growth::Percent(75)), None));
    assert!(present(|_| 160).memory.is_some_and(|limit| (160..190).contains(&(limit / MIB))));
}

#[test]
fn collections_that_were_asked_for_or_are_too_few_give_no_model() {
    let asked = run(CollectionKind::Young, Trigger::Explicit, std::iter::repeat_n((130, 50), 20));
    for kind in [SERIAL, HeapKind::Pacer, HeapKind::Headroom { warm_up_cycles: 0 }] {
        assert_eq!(fit(&asked, kind).err(), Some(Inapplicable::NotTriggeredByHeap));
        let few = fit(&steady(3, CollectionKind::Young), kind);
        assert_eq!(few.err(), Some(Inapplicable::TooFewCollections(2)));
    }
}

#[test]
fn extreme_limits_give_a_reason_or_finite_figures() {
    let layouts =
        [Layout::FixedSurvivors, Layout::AdaptiveSurvivors, Layout::Regions, Layout::SemiSpaces];
    let others = [HeapKind::Pacer, HeapKind::Headroom { warm_up_cycles: 5 }];
    for kind in layouts.map(HeapKind::Generational).into_iter().chain(others) {
        let model = fit(&steady(20, CollectionKind::Young), kind).unwrap();
        for size in [0, 1, MIB, u64::MAX - 1].map(Some) {
            let (none, growth) = (Limits::default(), size.map(|it| Growth::Percent(it as u32)));
            let all = [
                Limits { heap: size, ..none },
                Limits { young: size, ..none },
                Limits { old: size, initial: size, ..none },
                Limits { memory: size, ..none },
                Limits { growth, ..none },
            ];
            for outcome in all.iter().filter_map(|limits| model.predict(limits).ok()) {
                let figures = [outcome.collections, outcome.gc_time, outcome.peak_heap];
                assert!(
                    figures.iter().all(|it| it.low >= 0.0 && it.high.is_finite()),
                    "{kind:?} {size:?}"
                );
            }
        }
    }
}
