//! Verdicts on made-up tracks of ten seconds, against 10 ms for 1 ms of work.

use std::sync::Arc;

use super::{Judgement, Verdict, VerdictQuery};
use crate::analysis::latency::Rate;
use crate::analysis::testing::{self, ms};
use crate::analysis::{Scope, Source};
use crate::model::Category::{self, Assist, Background, Stw};
use crate::model::{
    Affects, AssistKind, Collector, Coverage, Nanos, Placement, ProcessorCount, Safepoint, Span,
    Trace, Wait, Warning, WarningCode,
};

/// Each span has its start and end in milliseconds. A safepoint is not the GC's.
fn made(spans: &[(Category, u64, u64)], alter: impl FnOnce(&mut Trace)) -> Source {
    let mut track = testing::track(Collector::G1);
    track.processors.push(ProcessorCount { at: Nanos::ZERO, count: 4 });
    let label = track.names.intern("work");
    for &(category, start, end) in spans {
        let (start, end) = (ms(start), ms(end));
        let span = |affects| Span::new(category, affects, label, start, end);
        match category {
            Stw => track.spans.push(span(Affects::World)),
            Background => track.spans.push(Span { intensity: 4.0, ..span(Affects::Machine) }),
            Category::Safepoint => {
                track.safepoints.push(Safepoint {
                    start,
                    end,
                    reaching: None,
                    label,
                    for_gc: false,
                });
            }
            _ => {
                let lane = Some(track.lanes.intern(&format!("thread {start}")));
                track.spans.push(Span { lane, ..span(Affects::Lane) });
            }
        }
    }
    let mut source = testing::source(track, ms(10_000));
    alter(Arc::make_mut(&mut source.trace));
    source
}

fn judge(source: &Source, scope: Scope, rate: Option<f64>) -> Judgement {
    let query = VerdictQuery { rate: rate.map(Rate), ..VerdictQuery::default() };
    Judgement::of(&source.select(scope).unwrap(), &query).unwrap()
}

fn judged(spans: &[(Category, u64, u64)]) -> Judgement {
    judge(&made(spans, |_| {}), Scope::default(), None)
}

fn verdict_on(spans: &[(Category, u64, u64)], alter: impl FnOnce(&mut Trace)) -> Verdict {
    judge(&made(spans, alter), Scope::default(), None).verdict
}

#[test]
fn the_budget_covers_the_pause_and_the_work() {
    assert_eq!(judged(&[(Stw, 100, 109)]).verdict, Verdict::NotGc);
    assert_eq!(judged(&[(Stw, 100, 110)]).verdict, Verdict::Gc);
    assert_eq!(judged(&[(Assist, 100, 110)]).verdict, Verdict::Gc);
    assert_eq!(judged(&[(Stw, 9_900, 10_000)]).verdict, Verdict::Gc, "at the file's end");
}

#[test]
fn a_rare_delay_is_told_from_a_slow_p99() {
    // Requests that start in the first 41 ms of a 50 ms pause miss: 0.4% of 10 s for each pause.
    let pauses = [5000, 6000, 7000].map(|start| (Stw, start, start + 50));
    let [rare, common] = [1, 3].map(|count| judged(&pauses[..count]));
    assert_eq!((rare.worst_ns, rare.p99_ns), (Some(ms(51)), Some(ms(1))));
    assert!(rare.headline.ends_with("rarely") && rare.explanation.contains("slow p99.9"));
    assert!(!rare.explanation.contains("another cause"));
    assert!(!common.headline.ends_with("rarely") && common.explanation.contains("1 in 100 miss"));
}

#[test]
fn a_rate_adds_the_queue() {
    // At three quarters of the machine, the latency falls from 51 ms to 1 ms over 200 ms of starts.
    // Those in the millisecond before the pause take 51 ms too.
    let source = made(&[(Stw, 5000, 5050)], |_| {});
    let busy = judge(&source, Scope::default(), Some(3000.0));
    assert!(busy.p99_ns.unwrap().0.abs_diff(26_250_000) < 50_000, "{:?}", busy.p99_ns);
    assert!(judge(&source, Scope::default(), Some(10.0)).explanation.contains("another cause"));
    let too_many = VerdictQuery { rate: Some(Rate(4000.0)), ..VerdictQuery::default() };
    assert!(Judgement::of(&source.select(Scope::default()).unwrap(), &too_many).is_err());
}

#[test]
fn a_wait_holds_up_every_request_that_arrives_in_it() {
    let waiting = made(&[], |trace| {
        let (track, assist) = (&mut trace.tracks[0], Some(AssistKind::WaitForWork));
        let (label, start, end) = (track.names.intern("wait"), ms(5000), ms(5300));
        track.waits.push(Wait { start, end, label, assist, collection: None, stack: None });
    });
    // One of many threads stalls for as long; the others hardly do.
    let stalls: Vec<_> =
        (0..20).map(|at| (Assist, at, at + 1)).chain([(Assist, 5000, 5300)]).collect();
    for judgement in [judge(&waiting, Scope::default(), None), judged(&stalls)] {
        assert_eq!((judgement.verdict, judgement.worst_ns), (Verdict::Gc, Some(ms(301))));
        assert!(judgement.p99_ns.unwrap().0.abs_diff(ms(201).0) < 300_000);
    }
}

#[test]
fn a_range_charges_what_lies_after_a_requests_start() {
    let source = made(&[(Stw, 5000, 5300)], |_| {});
    let worst = |from, to| {
        let scope =
            Scope { from: Some(ms(from).into()), to: Some(ms(to).into()), ..Scope::default() };
        judge(&source, scope, None).worst_ns
    };
    let found = [worst(5295, 6000), worst(4000, 5001), worst(5100, 5200), worst(4000, 4990)];
    assert_eq!(found, [6, 301, 201, 1].map(|millis| Some(ms(millis))));
}

#[test]
fn trouble_at_the_start_alone_comes_with_the_range_without_it() {
    let judgement = judged(&[(Stw, 100, 300), (Stw, 900, 1050), (Stw, 6000, 6005)]);
    let rest = judgement.after_startup.unwrap();
    assert_eq!(
        (rest.from_ns, rest.verdict, rest.worst_ns),
        (ms(1100), Verdict::NotGc, Some(ms(6)))
    );
    assert!(judgement.verdict == Verdict::Gc && judgement.explanation.contains("`from=1.1s`"));
    assert!(judged(&[(Stw, 100, 300), (Stw, 6000, 6050)]).after_startup.is_none());
}

#[test]
fn background_work_alone_only_raises_a_doubt() {
    assert_eq!(judged(&[(Background, 100, 5000)]).verdict, Verdict::CannotTell);
    assert_eq!(judged(&[(Background, 100, 105)]).verdict, Verdict::NotGc);
}

#[test]
fn other_stops_are_not_the_gcs_fault() {
    let stop = Category::Safepoint;
    assert_eq!(judged(&[(stop, 1, 2), (stop, 100, 200)]).verdict, Verdict::NotGc);
    assert_eq!(judged(&[(Stw, 100, 106), (stop, 106, 112)]).verdict, Verdict::CannotTell);
}

#[test]
fn no_file_with_a_gap_clears_the_gc() {
    let gaps: [fn(&mut Trace); 4] = [
        |trace| trace.tracks[0].coverage.assist = Coverage::absent(""),
        |trace| trace.tracks[0].coverage.safepoint = Coverage::absent(""),
        |trace| trace.tracks[0].placement = Placement::Unplaced { advice: String::new() },
        |trace| trace.warnings.push(Warning::new(WarningCode::EventsDropped, "")),
    ];
    for (index, gap) in gaps.into_iter().enumerate() {
        assert_eq!(verdict_on(&[(Stw, 100, 101)], gap), Verdict::CannotTell, "{index}");
        assert_eq!(verdict_on(&[(Stw, 100, 150)], gap), Verdict::Gc, "{index}");
    }
}

#[test]
fn a_spread_total_clears_the_gc_only_if_it_would_fit_all_at_once() {
    for (total, verdict) in [(5, Verdict::NotGc), (50, Verdict::CannotTell)] {
        let spread = |trace: &mut Trace| {
            let track = &mut trace.tracks[0];
            track.coverage.assist = Coverage::estimated("");
            track.spans[0] = track.spans[0].holding(ms(total));
        };
        assert_eq!(verdict_on(&[(Assist, 0, 1000)], spread), verdict);
    }
}

#[test]
fn budget_and_work_default_from_each_other() {
    let both = |budget, work| {
        VerdictQuery { budget, work, rate: None }.budget().map(|it| (it.limit, it.work))
    };
    assert_eq!(both(None, None), Ok((ms(10), ms(1))));
    assert_eq!(both(Some(ms(200)), None), Ok((ms(200), ms(20))));
    assert_eq!(both(None, Some(ms(50))), Ok((ms(500), ms(50))));
    assert_eq!(both(Some(Nanos(1)), None), Ok((Nanos(1), Nanos(1))));
    assert!(both(Some(ms(1)), Some(ms(2))).is_err());
}
