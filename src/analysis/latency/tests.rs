//! The latency model against requests that are run one by one.

use std::ops::Range;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::analysis::function::{FULL, Latencies, Steps, StepsBuilder};

/// For each nanosecond, the quarters of the machine that the program gets.
fn quarters() -> impl Strategy<Value = Vec<u32>> {
    let run = (prop::sample::select(vec![0, 0, 1, 3, 4, 4, 4]), 1..60_usize);
    let runs = prop::collection::vec(run, 8..20);
    runs.prop_map(|runs| runs.into_iter().flat_map(|(got, length)| vec![got; length]).collect())
}

fn steps(quarters: &[u32]) -> Steps {
    let mut steps = StepsBuilder::new(0);
    (0..).zip(quarters).for_each(|(at, got)| steps.set(at, FULL / 4 * (4 - got)));
    steps.finish(quarters.len() as u64).unwrap()
}

/// When `work` that may begin at `now` is done, unless the function ends first.
fn finish(quarters: &[u32], mut now: f64, mut work: f64) -> Option<f64> {
    loop {
        let speed = f64::from(*quarters.get(now as usize)?) / 4.0;
        let got = speed * (now.floor() + 1.0 - now);
        if got >= work {
            return Some(now + work / speed);
        }
        (now, work) = (now.floor() + 1.0, work - got);
    }
}

/// Eight starts a nanosecond.
fn starts(range: Range<u64>) -> impl Iterator<Item = f64> {
    (range.start * 8..range.end * 8).map(|eighth| (eighth as f64 + 0.51) / 8.0)
}

fn agree(fast: &Latencies, slow: &[f64], share: f64, within: f64) -> Result<(), TestCaseError> {
    prop_assume!(slow.len() > 200);
    let found = fast.quantiles(&[share]).unwrap()[0];
    let share_within =
        |limit| slow.iter().filter(|&&it| it <= limit).count() as f64 / slow.len() as f64;
    prop_assert!(share_within(found - within) <= share + 0.02);
    prop_assert!(share_within(found + within) >= share - 0.02);
    let worst = slow.iter().copied().fold(0.0, f64::max);
    prop_assert!(
        (fast.worst().unwrap() - worst).abs() <= within,
        "{:?}, not {worst}",
        fast.worst()
    );
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(11), ..ProptestConfig::default() })]

    #[test]
    fn a_range_selects_starts_and_follows_each_to_its_end(
        quarters in quarters(), from in 0.0..0.6, length in 0.1..1.0, work in 1..40_u64, share in 0.3..1.0,
    ) {
        let at = |share: f64| (share.min(1.0) * quarters.len() as f64) as u64;
        let range = at(from)..at(from + length);
        prop_assume!(!range.is_empty());
        let run = |start| Some(finish(&quarters, start, work as f64)? - start);
        let slow: Vec<f64> = starts(range.clone()).filter_map(run).collect();
        let mut fast = Latencies::new(work, 60);
        fast.add(&steps(&quarters), None, range.clone());
        agree(&fast, &slow, share, 1.0)?;
        let mut later = starts(fast.last_miss().max(range.start)..range.end).filter_map(run);
        prop_assert!(later.all(|latency| latency <= 60.0));
    }

    #[test]
    fn the_queue_is_that_of_small_requests_served_in_order(
        mut quarters in quarters(), load in 0.05..0.6, from in 0..100_u64, work in 1..20_u64, share in 0.3..1.0,
    ) {
        // One pause, so that no request is within rounding of meeting another.
        quarters.iter_mut().for_each(|got| *got = (*got).max(1));
        quarters.splice(..0, [vec![4; 60], vec![0; 50]].concat());
        let to = quarters.len() as u64;
        quarters.extend([4; 2000]);
        let (mut free_at, mut slow) = (0.0_f64, Vec::new());
        for start in starts(0..to) {
            let turn = free_at.max(start);
            free_at = finish(&quarters, turn, load / 8.0).unwrap();
            if start >= from as f64 {
                slow.push(finish(&quarters, turn, work as f64).unwrap() - start);
            }
        }
        let (steps, mut fast) = (steps(&quarters), Latencies::new(work, u64::MAX));
        fast.add(&steps, Latencies::queue(&steps, load).as_ref(), from..to);
        agree(&fast, &slow, share, 4.0)?;
    }

    #[test]
    fn a_request_waits_for_the_waits_under_way_at_its_start(
        mut waits in prop::collection::vec((0..400_u64, 1..80_u64), 0..12), from in 0..200_u64, share in 0.3..1.0,
    ) {
        waits.sort_unstable();
        let waits = || waits.iter().map(|&(start, length)| start..start + length);
        let run = |start: f64| {
            let begun = waits().filter(|wait| wait.start as f64 <= start);
            begun.map(|wait| wait.end as f64 - start).fold(0.0, f64::max) + 5.0
        };
        let mut fast = Latencies::new(5, u64::MAX);
        fast.add_waits(waits(), from..350);
        agree(&fast, &starts(from..350).map(run).collect::<Vec<_>>(), share, 1.0)?;
    }
}
