use super::components::{Components, DecayingSequence, Sample};
use super::*;
use crate::analysis::Source;
use crate::analysis::testing::{self, TestTrack, ask, assert_close, ms};
use crate::model::{CollectionKind, Collector, Copying, Details, EvacuationFailure, HeapChange};

const REGION: u64 = 256 * 1024;

/// Between, eden, promoted, objects, bytes, scan, marking, evacuation, update and pause.
const EXAMPLE: [[u64; 10]; 3] = [
    [100_000, 16, 0, 32_000, 1_600_000, 160, 800, 1_600, 400, 3_200],
    [80_000, 16, 4, 36_000, 1_800_000, 240, 1_000, 2_200, 500, 4_300],
    [120_000, 20, 2, 45_000, 2_160_000, 200, 900, 1_900, 450, 3_700],
];

#[test]
fn a_decaying_sequence_predicts_half_a_deviation_above_its_mean() {
    let mut sequence = DecayingSequence::default();
    assert_eq!(sequence.predict(), None);
    [10.0, 20.0, 15.0].into_iter().for_each(|sample| sequence.add(sample));
    assert_close(sequence.mean(), 13.6);
    assert_close(sequence.predict(), 15.571_040);
}

#[test]
fn the_worked_example() {
    let mut model = Components::default();
    for (row, (error, young)) in EXAMPLE.iter().zip([(400, 4_240), (935, 4_884), (-102, 4_488)]) {
        let [between, eden, promoted, objects, bytes, scan, marking, evacuation, update, pause] =
            row.map(|value| value as f64);
        let before = model.error.mean();
        model.update(&Sample {
            between: Some(between),
            eden,
            promoted,
            objects: Some(objects),
            bytes: Some(bytes),
            scan: Some(scan),
            marking: Some(marking),
            evacuation: Some(evacuation),
            update,
            pause,
            ..Sample::default()
        });
        let error = f64::from(error);
        assert_close(model.error.mean(), before.map_or(error, |mean| 0.7 * mean + 0.3 * error));
        assert_eq!(model.young(24.0), f64::from(young));
    }
    assert!((model.allocation.predict().unwrap() - 1.78165e-4).abs() < 1e-9);
    assert_close(model.mark_rate.predict(), 44.838_358);
    assert_close(model.copy_rate.predict(), 1_095.078_071);
    assert_eq!((model.error(), model.old(100_000.0, 2_000.0)), (544.0, 147.0));
    assert!(model.pause(53.0) <= 10_000.0 && model.pause(54.0) > 10_000.0);
}

fn set_copying(track: &mut TestTrack, index: usize, copying: Copying) {
    let details = Details { copying: Some(copying), ..Details::default() };
    track.collections[index].details = track.details.add(&details);
}

fn example() -> Source {
    let (mut track, mut now) = (testing::track(Collector::Panda), Nanos::ZERO);
    for (index, row) in EXAMPLE.into_iter().enumerate() {
        let [between, _, _, _, _, scan, marking, evacuation, update, pause] =
            row.map(Nanos::from_micros);
        let young = testing::collect(&mut track, CollectionKind::Young, now + between, pause);
        now = young.end;
        set_copying(
            &mut track,
            index,
            Copying {
                region_size: Some(REGION),
                eden: Some(row[1] * REGION),
                regions_promoted: Some(row[2]),
                live_objects: Some(row[3]),
                copied: Some(row[4]),
                scan_time: Some(scan),
                marking_time: Some(marking),
                evacuation_time: Some(evacuation),
                update_time: Some(update),
                ..Copying::default()
            },
        );
    }
    testing::source(track, now)
}

#[test]
fn the_next_pause_of_the_worked_example() {
    let next = ask::<Prediction>(&example(), "", "").unwrap().model.unwrap().present;
    assert_eq!((next.eden_bytes, next.breakdown.error_ns), (20 * REGION, 544_000));
    // 20 regions, at the rate of 16 in 80 ms and then 20 in 120 ms.
    let interval = 20.0 * (0.97 * 80.0 + 120.0) / (0.97 * 16.0 + 20.0);
    assert_close(next.interval_ns.unwrap().as_millis_f64(), interval);
}

fn goal(track: TestTrack, scope: &str, goal: &str) -> GoalEstimate {
    let source = testing::source(track, Nanos::from_secs(1_000));
    ask::<Prediction>(&source, scope, &format!("goal={goal}")).unwrap().goal.unwrap()
}

#[test]
fn the_eden_for_a_goal_holds_the_true_one_wherever_the_range_ends() {
    for scope in ["to=100s", "to=101s", "to=333s", ""] {
        let goal = goal(varying_eden(Collector::G1, 500), scope, "25ms");
        assert!((24..=26).contains(&(goal.largest.unwrap().eden_bytes / REGION)), "{scope}");
        assert!((goal.low_bytes..goal.high_bytes).contains(&Some(25 * REGION)));
    }
}

#[test]
fn the_eden_for_a_goal_fits_the_heap() {
    let mut track = varying_eden(Collector::G1, 100);
    track.settings.max_heap = Some(200 * REGION);
    let goal = goal(track, "", "1s");
    assert_eq!(goal.largest.unwrap().eden_bytes, 80 * REGION);
    assert!(goal.message.unwrap().contains("no room"));
}

#[test]
fn pauses_that_do_not_follow_eden_are_told_so() {
    let mut track = varying_eden(Collector::G1, 100);
    for (pause, collection) in track.spans.iter_mut().zip(&mut track.collections) {
        collection.end = collection.start + ms(20 + collection.number % 3);
        pause.end = collection.end;
    }
    let goal = goal(track, "", "10ms");
    assert!(goal.largest.is_none() && !goal.depends_on_eden);
    assert!(goal.message.unwrap().contains("hardly depend on eden"));
}

#[test]
fn a_goal_that_nothing_meets_is_told_so() {
    let answer: Prediction = ask(&example(), "", "goal=100us").unwrap();
    assert!(answer.lead().starts_with("No eden meets"));
    assert!(answer.goal.unwrap().largest.is_none());
}

#[test]
fn sizes_are_decimal_or_binary_as_written() {
    assert_eq!((size("64MB"), size("64MiB")), (Ok(64_000_000), Ok(64 << 20)));
    assert!(["0", "-1MB", "big", "NaN"].into_iter().all(|text| size(text).is_err()));
}

/// Young pauses a second apart, of 1 ms for each region of a varying eden, give or take a fifth.
fn varying_eden(collector: Collector, count: u64) -> TestTrack {
    let mut state = 1_u64;
    let mut below = |limit: u64| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) % limit
    };
    let mut track = testing::track(collector);
    for index in 0..count {
        let regions = 4 + below(30);
        let pause = Nanos::from_micros(regions * (800 + below(400)));
        let young = testing::collect(&mut track, CollectionKind::Young, ms(1_000 * index), pause);
        young.heap = Some(HeapChange { before: (100 + regions) * REGION, after: 100 * REGION });
        set_copying(
            &mut track,
            index as usize,
            Copying {
                eden: Some(regions * REGION),
                young_before: Some(regions * REGION),
                copied: Some(regions * REGION / 2),
                evacuation_time: Some(pause),
                ..Copying::default()
            },
        );
    }
    track
}

fn points(answer: &Prediction) -> Vec<ForecastPoint<'_>> {
    answer.points.iter().collect()
}

fn predict(track: TestTrack, scope: &str) -> Prediction {
    ask(&testing::source(track, Nanos::from_secs(1_000)), scope, "").unwrap()
}

#[test]
fn the_forecast_learns_what_eden_does_and_the_bound_keeps_its_promise() {
    let backtest = predict(varying_eden(Collector::G1, 500), "").backtest;
    // The noise alone is a tenth of the mean pause of 18.5 ms.
    assert!(backtest.forecast.unwrap().mean_absolute_error_ns < Nanos::from_micros(2_400));
    assert!(backtest.decaying_average.unwrap().mean_absolute_error_ns > ms(7));
    assert!((0.93..0.97).contains(&backtest.bound_held.unwrap()));
}

#[test]
fn what_a_pause_goes_on_to_do_does_not_reach_its_own_forecast() {
    let track = varying_eden(Collector::G1, 40);
    let mut changed = track.clone();
    changed.spans[30].end += ms(500);
    let collection = &mut changed.collections[30];
    collection.end += ms(500);
    collection.evacuation_failure = Some(EvacuationFailure::OutOfSpace);
    collection.heap.as_mut().unwrap().after = 1;
    let copying = changed.details(&changed.collections[30]).copying.unwrap();
    set_copying(
        &mut changed,
        30,
        Copying { copied: Some(1), evacuation_time: Some(ms(400)), ..copying },
    );

    let (before, after) = (predict(track, ""), predict(changed, ""));
    let (before, after) = (points(&before), points(&after));
    assert_eq!(before[..30], after[..30]);
    assert_eq!(before[30], ForecastPoint { actual_ns: before[30].actual_ns, ..after[30] });
    assert_ne!(before[31].predicted_ns, after[31].predicted_ns);
}

#[test]
fn a_range_keeps_the_history_before_it() {
    let whole = predict(varying_eden(Collector::G1, 40), "");
    let part = predict(varying_eden(Collector::G1, 40), "from=20s&to=30s");
    assert_eq!(points(&part), points(&whole)[20..30]);
    assert_eq!((part.backtest.count, whole.backtest.count), (10, 30));
}

#[test]
fn other_collectors_get_a_history_for_each_kind_of_pause() {
    let mut track = testing::track(Collector::Parallel);
    for index in 0..30 {
        let (kind, length) =
            if index % 3 == 0 { (CollectionKind::Full, 100) } else { (CollectionKind::Young, 2) };
        testing::collect(&mut track, kind, ms(1_000 * index), ms(length));
    }
    let answer: Prediction = ask(&testing::source(track, ms(30_000)), "", "goal=5ms").unwrap();
    let next: Vec<_> = answer.next.iter().map(|next| (&*next.kind, next.predicted_ns)).collect();
    assert_eq!(next, [("Young", ms(2)), ("Full", ms(100))]);
    assert!(answer.goal.is_none() && answer.message.unwrap().contains("does not describe"));
}

#[test]
fn too_little_history_gives_a_message_and_no_forecast() {
    let answer = predict(varying_eden(Collector::G1, 2), "");
    assert!(answer.next.is_empty() && answer.backtest.forecast.is_none());
    assert!(answer.points.iter().all(|point| point.predicted_ns.is_none()));
    assert!(answer.lead().starts_with("Too little history for a forecast"));
}

#[test]
fn phases_of_no_length_give_a_message_and_no_model() {
    let mut track = varying_eden(Collector::G1, 20);
    for index in 0..20 {
        let copying = track.details(&track.collections[index]).copying.unwrap();
        set_copying(&mut track, index, Copying { evacuation_time: Some(Nanos::ZERO), ..copying });
    }
    let answer = predict(track, "");
    assert!(answer.model.is_none() && answer.backtest.component_model.is_none());
    assert!(answer.message.unwrap().contains("copying time"));
}

#[test]
fn points_come_in_parts_with_the_same_back_test() {
    let source = testing::source(varying_eden(Collector::G1, 40), Nanos::from_secs(1_000));
    let [whole, part]: [Prediction; 2] =
        ["", "skip=35&n=10"].map(|own| ask(&source, "", own).unwrap());
    assert_eq!(points(&part), points(&whole)[35..]);
    assert_eq!((part.total, part.backtest.count), (40, 30));
}

#[test]
fn the_last_pauses_alone_get_the_forecasts_that_the_whole_run_gives_them() {
    let source = testing::source(varying_eden(Collector::G1, 2_400), Nanos::from_secs(2_400));
    let [whole, last]: [Prediction; 2] = ["", "last=50"].map(|own| ask(&source, "", own).unwrap());
    assert_eq!((last.total, last.left_out, last.backtest.count), (50, 2_350, 50));
    for (last, whole) in last.points.iter().zip(whole.points.iter().skip(2_350)) {
        assert_close(last.predicted_ns.unwrap().as_f64(), whole.predicted_ns.unwrap().as_f64());
    }
}
