//! The shortcuts against the plain pass, on functions long enough for every one of them to apply.

use super::*;

/// Bursts of brief steps between idle stretches, from a seeded generator.
fn bursty(seed: u64, start: u64) -> Function {
    let mut state = seed;
    let mut random = |below: u64| {
        state =
            state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) % below
    };
    let (mut steps, mut now) = (StepsBuilder::new(start), start);
    for _ in 0..30_000 {
        steps.set(now, FULL / 4 * random(5) as u32);
        now += 1 + random(2_000);
        if random(300) == 0 {
            steps.set(now, 0);
            now += random(3_000_000);
        }
    }
    Function::new(steps.finish(now).unwrap())
}

/// Equal pauses but for one, so that hardly a block can be skipped.
fn nearly_periodic() -> Function {
    let mut steps = StepsBuilder::new(0);
    for pause in 0..7_000 {
        steps.set(pause * 20_000, FULL);
        steps.set(pause * 20_000 + 3_000 + u64::from(pause == 4_321), 0);
    }
    Function::new(steps.finish(140_000_000).unwrap())
}

/// Pauses of many lengths, of which some come close together or with other work.
fn mostly_isolated() -> Function {
    let mut steps = StepsBuilder::new(0);
    for pause in 0..7_000 {
        let start = pause * 100_000 + if pause % 13 == 0 { 90_000 } else { 0 };
        let end = start + 100 + pause * 7_919 % 5_000;
        steps.set(start, FULL);
        steps.set(end, if pause % 17 == 0 { FULL / 4 } else { 0 });
        steps.set(end + 2_000, 0);
    }
    Function::new(steps.finish(700_000_000).unwrap())
}

/// The start and loss at every corner, for lengths from shorter than a step to most of the function.
fn for_each_case(mut check: impl FnMut(&Function, Windows, &[(u64, Loss)])) {
    for function in [bursty(1, 0), bursty(2, 1 << 58), nearly_periodic(), mostly_isolated()] {
        let start = function.steps().start();
        for length in [1, 700, 40_000, 900_000, 15_000_000, 120_000_000] {
            let windows = Windows { length, first: start, last: function.steps().end() - length };
            let edges = function
                .steps()
                .all()
                .iter()
                .flat_map(|step| [step.at, step.at.saturating_sub(length)]);
            let mut starts: Vec<u64> =
                edges.filter(|at| (windows.first..=windows.last).contains(at)).collect();
            starts.sort();
            let corners: Vec<_> = starts
                .into_iter()
                .map(|at| (at, function.steps().lost_between(at, at + length)))
                .collect();
            check(&function, windows, &corners);
        }
    }
}

#[test]
fn skipping_blocks_finds_the_very_same_window() {
    for_each_case(|function, windows, corners| {
        let plain = corners.iter().rev().max_by_key(|corner| corner.1).copied();
        assert_eq!(function.worst(windows, 0).map(|found| (found.start, found.loss)), plain);
    });
}

#[test]
fn the_shortcuts_keep_quantiles_within_a_thousandth() {
    for_each_case(|function, windows, corners| {
        let share_losing = |least: f64| {
            let starts = corners.windows(2).map(|pair| {
                let [a, b] = [pair[0].1, pair[1].1]
                    .map(|loss| loss as f64 / f64::from(FULL) / windows.length as f64);
                let part = if a.min(b) >= least {
                    1.0
                } else {
                    ((a.max(b) - least) / (a - b).abs()).max(0.0)
                };
                part * (pair[1].0 - pair[0].0) as f64
            });
            starts.sum::<f64>() / (windows.last - windows.first) as f64
        };
        let stretch = Stretch::new(function, windows.first..windows.last + windows.length);
        let distribution = Distribution::of(windows.length, &[stretch], 0.05);
        for share in [0.001, 0.01, 0.05] {
            let loss = distribution.loss_reached_by(share).unwrap();
            assert!(
                share_losing(loss - 0.001) >= share && share_losing(loss + 0.001) <= share,
                "{windows:?} {share}"
            );
        }
    });
}
