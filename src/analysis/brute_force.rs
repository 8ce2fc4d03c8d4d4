//! Holds the fast answers to slow twins that look at every nanosecond of small generated tracks.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::mmu::{Mmu, MmuQuery};
use super::timeline::{Timeline, TimelineQuery};
use super::worst::{Worst, WorstQuery};
use super::{Answer, IncludeFlags, Scope, Selection, Source, View};
use crate::model::{
    Affects, Application, Category, Collector, Coverage, Nanos, PerCategory, ProcessorCount,
    Runtime, Span, Trace, Track,
};

/// Twelfths, so that the twins can count in integers with up to four processors.
const WHOLE: u64 = 12;

#[derive(Clone, Debug)]
struct Case {
    track: Track,
    flags: IncludeFlags,
    scope: Scope,
}

fn span(duration: u64, longest: u64) -> impl Strategy<Value = Span> {
    let category = prop::sample::select(vec![
        Category::Stw,
        Category::Background,
        Category::Assist,
        Category::Assist,
        Category::Sweep,
    ]);
    (category, 0..duration, 0..longest, 0..4_usize).prop_map(|(category, start, length, lane)| {
        let affects = match category {
            Category::Stw => Affects::World,
            Category::Background => Affects::Machine,
            _ => Affects::Lane,
        };
        let lane = (affects != Affects::World).then(|| lane.into());
        Span { lane, ..Span::new(category, affects, 0.into(), Nanos(start), Nanos(start + length)) }
    })
}

/// Long enough for several tiers of blocks, and crowded enough for ties.
fn case() -> impl Strategy<Value = Case> {
    let shape = (50..2500_u64, 2..40_u64);
    let parts = shape.prop_flat_map(|(duration, longest)| {
        let spans =
            prop::collection::vec(span(duration, longest), 0..(duration / longest + 2) as usize);
        let resizes = prop::collection::vec((0..duration, 1..=4_u32), 0..3);
        let include = prop::sample::subsequence(Category::ALL.to_vec(), 1..=5);
        let clip = prop::option::of((0..duration / 2, duration / 2..duration));
        (Just(duration), spans, resizes, include, any::<bool>(), clip)
    });
    parts.prop_map(|(duration, spans, resizes, include, per_proc, clip)| {
        let mut track = Track::builder("generated", Collector::Go, Application::Processors);
        track.names.intern("work");
        (0..4).for_each(|lane| _ = track.lanes.intern(&format!("P{lane}")));
        track.coverage = PerCategory::from_fn(|_| Coverage::MEASURED);
        track.spans = spans;
        track.processors = [(0, 4)]
            .into_iter()
            .chain(resizes)
            .map(|(at, count)| ProcessorCount { at: Nanos(at), count })
            .collect();
        let track = track.finish(Nanos::ZERO, Nanos(duration));
        let flags = IncludeFlags::new(include, if per_proc { View::PerProc } else { View::System });
        let scope = Scope {
            from: clip.map(|clip| Nanos(clip.0).into()),
            to: clip.map(|clip| Nanos(clip.1).into()),
            ..Scope::default()
        };
        Case { track, flags, scope }
    })
}

/// A life: its first nanosecond, and the twelfths that the program got in each.
type Life = (u64, Vec<u64>);

impl Case {
    fn ask<T>(&self, question: impl FnOnce(&Selection<'_>) -> T) -> T {
        let trace = Trace {
            runtime: Runtime::Go,
            format: String::new(),
            tracks: vec![self.track.clone()],
            warnings: vec![],
        };
        question(&Source::local("generated", trace).select(self.scope).unwrap())
    }

    fn lives(&self) -> Vec<Life> {
        let (mut ended, mut alive): (Vec<Life>, Vec<Life>) = Default::default();
        for now in since_start(self.scope.from).unwrap_or(0)
            ..since_start(self.scope.to).unwrap_or(self.track.duration.0)
        {
            for change in self
                .track
                .processors
                .iter()
                .filter(|change| change.at.0 == now && self.flags.view == View::PerProc)
            {
                ended.extend(alive.drain((change.count as usize).min(alive.len())..));
            }
            let got = self.got_at(now);
            alive.resize(got.len(), (now, Vec::new()));
            alive.iter_mut().zip(got).for_each(|(life, got)| life.1.push(got));
        }
        ended.into_iter().chain(alive).collect()
    }

    fn got_at(&self, now: u64) -> Vec<u64> {
        let count =
            self.track.processors.iter().rfind(|change| change.at.0 <= now).unwrap().count as usize;
        let include = self.flags.include();
        let spans =
            self.track.spans.iter().filter(|span| (span.start.0..span.end.0).contains(&now));
        let active: Vec<&Span> = spans.filter(|span| include.contains(span.category)).collect();
        let stopped = active.iter().any(|span| span.affects == Affects::World);
        let per_proc = self.flags.view == View::PerProc;
        let busy = |lane: usize| {
            active.iter().any(|span| {
                span.lane == Some(lane.into()) && (!per_proc || span.affects == Affects::Lane)
            })
        };
        if per_proc {
            return (0..count).map(|lane| if stopped || busy(lane) { 0 } else { WHOLE }).collect();
        }
        let free = count.saturating_sub((0..4).filter(|&lane| busy(lane)).count());
        vec![if stopped { 0 } else { WHOLE * free as u64 / count as u64 }]
    }
}

/// Every window of a life at a whole nanosecond: start, end and mean.
fn windows((first, got): &Life, length: u64) -> Vec<(u64, u64, f64)> {
    let length = length.min(got.len() as u64);
    let means = got
        .windows(length as usize)
        .map(|window| window.iter().sum::<u64>() as f64 / (WHOLE * length) as f64);
    (*first..).zip(means).map(|(start, mean)| (start, start + length, mean)).collect()
}

/// The share of the lines, each from one value to another over a nanosecond of starts, up to `limit`.
fn share_up_to(lines: &[(f64, f64)], limit: f64) -> f64 {
    let part = |&(a, b): &(f64, f64)| {
        if limit >= a.max(b) { 1.0 } else { ((limit - a.min(b)) / (a - b).abs()).max(0.0) }
    };
    lines.iter().map(part).sum::<f64>() / lines.len() as f64
}

proptest! {
    #![proptest_config(Config { cases: 96, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_mmu_is_the_lowest_of_all_windows(case in case(), lengths in prop::collection::vec(prop_oneof![1..60_u64, 1..3000_u64], 1..5)) {
        let query = MmuQuery { flags: case.flags.clone(), windows: lengths.iter().copied().map(Nanos).collect(), quantiles: vec![] };
        let lives = case.lives();
        let lowest = |&length: &u64| lives.iter().flat_map(|life| windows(life, length)).map(|window| window.2).fold(1.0, f64::min);
        prop_assert_eq!(case.ask(|selection| Mmu::compute(selection, &query)).unwrap().mmu, lengths.iter().map(lowest).collect::<Vec<_>>());
    }

    #[test]
    fn quantiles_are_within_a_thousandth(case in case(), length in prop_oneof![1..60_u64, 1..3000_u64], quantile in 0.3..1.0) {
        let query = MmuQuery { flags: case.flags.clone(), windows: vec![Nanos(length)], quantiles: vec![quantile] };
        let answer = case.ask(|selection| Mmu::compute(selection, &query)).unwrap();
        let found = answer.quantiles[0].utilization[0];
        let lines_of = |life: &Life| windows(life, length).windows(2).map(|pair| (pair[0].2, pair[1].2)).collect::<Vec<_>>();
        let lines: Vec<(f64, f64)> = case.lives().iter().flat_map(lines_of).collect();
        if lines.is_empty() {
            prop_assert_eq!(found, answer.mmu[0]);
        } else {
            prop_assert!(share_up_to(&lines, found - 0.001) <= 1.0 - quantile && share_up_to(&lines, found + 0.001) >= 1.0 - quantile);
        }
    }

    #[test]
    fn worst_windows_are_taken_greedily_and_add_up(case in case(), length in 1..200_u64) {
        let mut all: Vec<_> = case.lives().iter().flat_map(|life| windows(life, length)).filter(|window| window.2 < 1.0).collect();
        all.sort_by(|a, b| a.2.total_cmp(&b.2).then(a.0.cmp(&b.0)).then(a.1.cmp(&b.1)));
        let mut taken: Vec<(u64, u64, f64)> = Vec::new();
        for window in all {
            if taken.len() < 8 && taken.iter().all(|other| window.1 <= other.0 || other.1 <= window.0) {
                taken.push(window);
            }
        }
        let query = WorstQuery { flags: case.flags.clone(), window: Nanos(length), n: 8, ties: Default::default() };
        let found = case.ask(|selection| Worst::compute(selection, &query)).unwrap().windows;
        prop_assert_eq!(found.iter().map(|window| (window.start_ns.0, window.end_ns.0, window.utilization)).collect::<Vec<_>>(), taken);
        for window in found {
            let lost: Nanos = Category::ALL.into_iter().map(|category| window.losses.lost_ns[category]).sum();
            prop_assert!((lost.as_f64() - (1.0 - window.utilization) * (window.end_ns - window.start_ns).as_f64()).abs() <= 0.5001);
            let paused = |&now: &u64| case.track.spans_of(Category::Stw).any(|span| (span.start.0..span.end.0).contains(&now));
            let in_pauses = (window.start_ns.0..window.end_ns.0).filter(paused).count() as u64;
            prop_assert_eq!(window.losses.lost_ns.stw.0, in_pauses * u64::from(case.flags.include().contains(Category::Stw)));
            prop_assert!(lost <= Nanos(1) || window.losses.causes.iter().map(|cause| cause.lost_ns).sum::<Nanos>() == lost);
        }
    }

    #[test]
    fn the_timeline_loses_no_dip(case in case(), width in 1..90_u16) {
        let timeline = case.ask(|selection| Timeline::compute(selection, &TimelineQuery { flags: case.flags.clone(), width, budget: None })).unwrap();
        let instants: Vec<_> = case.lives().iter().flat_map(|life| windows(life, 1)).collect();
        for (index, column) in timeline.utilization.iter().enumerate() {
            let inside: Vec<f64> = instants.iter().filter(|at| (column.start_ns.0..column.end_ns.0).contains(&at.0)).map(|at| at.2).collect();
            prop_assert!((column.lowest - inside.iter().copied().fold(1.0, f64::min)).abs() < 1e-9);
            prop_assert!((column.mean - inside.iter().sum::<f64>() / inside.len() as f64).abs() < 1e-9);
            prop_assert!(column.lowest == 1.0 || timeline.rows.iter().any(|row| row.columns[index].is_some()));
        }
    }
}

fn since_start(point: Option<super::TimePoint>) -> Option<u64> {
    let super::TimePoint::SinceStart(time) = point? else { return None };
    Some(time.0)
}
