use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::analysis::testing::{self, TestTrack, ask, assert_close, ms};
use crate::model::{Affects, CollectionKind, Collector, Coverage, ProcessorCount, Span};

fn add_work(
    track: &mut TestTrack,
    group: &str,
    thread: &str,
    (start, end): (u64, u64),
    weight: f32,
) {
    let label = track.names.intern(group);
    track.spans.push(Span {
        lane: Some(track.lanes.intern(thread)),
        intensity: weight,
        ..Span::new(Category::Background, Affects::Machine, label, ms(start), ms(end))
    });
}

/// 400 ms with one pause, two marking threads and a sweeping one.
fn example() -> TestTrack {
    let mut track = testing::track(Collector::G1);
    testing::collect(&mut track, CollectionKind::Young, ms(150), ms(50));
    add_work(&mut track, "marking", "a", (0, 300), 1.0);
    add_work(&mut track, "marking", "b", (50, 150), 0.5);
    add_work(&mut track, "sweeping", "c", (310, 350), 1.0);
    track
}

fn overhead(track: TestTrack, scope: &str) -> Overhead {
    ask(&testing::source(track, ms(400)), scope, "").unwrap()
}

#[test]
fn the_worked_example() {
    let answer = overhead(example(), "cpus=4");
    let expected = [(0, 125, 0.325, 0.0), (125, 300, 0.275, 0.0), (300, 400, 0.0, 0.1)];
    assert_eq!(answer.periods.len(), expected.len());
    for (period, (start, end, marking, sweeping)) in answer.periods.iter().zip(expected) {
        assert_eq!((period.start_ns, period.end_ns), (ms(start), ms(end)));
        assert_close(period.groups_cpus_busy[0] / 4.0, marking);
        assert_close(period.groups_cpus_busy[1] / 4.0, sweeping);
        assert_close(period.overhead, marking + sweeping);
    }
    assert_close(answer.mean, 0.242857);
    assert_eq!(answer.predictions[0].at_ns, ms(150));
    assert_close(answer.predicted, 0.325);
}

#[test]
fn the_prediction_adds_each_threads_peak_since_the_last_pause() {
    // b's 0.3 came before the pause, so: a 1, b 0.1 and c 0.4.
    assert_close(overhead(example(), "cpus=4").periods[2].predicted, 1.5 / 4.0);
}

#[test]
fn without_a_cpu_count_there_is_no_share() {
    let answer = overhead(example(), "");
    assert_eq!((answer.mean, answer.predicted, answer.periods[0].overhead), (None, None, None));
    assert_close(answer.mean_cpus_busy, 340.0 / 350.0);
}

#[test]
fn a_share_follows_the_cpu_count_as_it_changes() {
    let mut track = example();
    track.processors =
        [(0, 4), (100, 2)].map(|(at, count)| ProcessorCount { at: ms(at), count }).into();
    let answer = overhead(track, "");
    assert_close(answer.periods[0].overhead, 162.5 / (100.0 * 4.0 + 25.0 * 2.0));
    assert_close(answer.mean, 340.0 / (100.0 * 4.0 + 250.0 * 2.0));
}

#[test]
fn absent_work_does_not_pass_for_none() {
    let mut track = testing::track(Collector::G1);
    track.coverage.background = Coverage::absent("Record with more.");
    let answer = overhead(track, "cpus=4");
    assert_eq!((answer.mean, answer.periods.len()), (None, 0));
    assert!(answer.lead().ends_with("Record with more."));
}

#[test]
fn a_long_track_gets_longer_periods_and_too_many_are_refused() {
    let day = testing::source(example(), Nanos::from_secs(86_400));
    assert_eq!(ask::<Overhead>(&day, "", "").unwrap().period_ns, Nanos::from_secs(128));
    let refusal = ask::<Overhead>(&day, "", "period=1s").unwrap_err();
    assert!(matches!(refusal, AnswerError::BadQuery(text) if text.contains("limit is 20000")));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn periods_match_a_count_of_milliseconds(
        pauses in prop::collection::vec((0..400_u64, 0..30_u64), 0..6),
        work in prop::collection::vec((0..400_u64, 1..200_u64, 0..3_u8), 0..8),
        (from, period) in (0..200_u64, 1..150_usize),
    ) {
        let mut track = testing::track(Collector::G1);
        for &(start, length) in &pauses {
            testing::collect(&mut track, CollectionKind::Young, ms(start), ms(length));
        }
        for &(start, length, thread) in &work {
            add_work(&mut track, "marking", &thread.to_string(), (start, start + length), 1.0);
        }
        let (scope, own) = (format!("from={from}ms"), format!("period={period}ms"));
        let answer: Overhead = ask(&testing::source(track, ms(400)), &scope, &own).unwrap();

        let runs = |at: &u64| !pauses.iter().any(|&(start, length)| (start..start + length).contains(at));
        let works = |at: u64, thread: u8| {
            work.iter().any(|&(start, length, on)| on == thread && (start..start + length).contains(&at))
        };
        let busy = |at: u64| (0..3).filter(|&thread| works(at, thread)).count() as f64;
        let counts: Vec<f64> = (from..400).filter(runs).map(busy).collect();
        prop_assert_eq!(answer.periods.len(), counts.chunks(period).len());
        for (got, counts) in answer.periods.iter().zip(counts.chunks(period)) {
            assert_close(got.cpus_busy, counts.iter().sum::<f64>() / counts.len() as f64);
        }
    }
}
