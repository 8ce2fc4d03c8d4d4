//! A made-up service, whose slow requests have known causes.

use std::sync::Arc;

use jiff::Timestamp;

use super::clock::Clock;
use super::{Cause, Measured, Requests};
use crate::analysis::Source;
use crate::analysis::testing::{self, ask, collect, ms};
use crate::analysis::verdict::{Judgement, Verdict, VerdictQuery};
use crate::model::requests::{Edge, LoggedRequest, RequestLog};
use crate::model::{CollectionKind, Collector, Coverage, Nanos, Safepoint, Task, Trigger};

/// The track's start, in milliseconds since 1970.
const STARTED: i64 = 1_772_373_800_000;
/// Starts and lengths in milliseconds.
type Stops = &'static [(u64, u64)];
const PAUSES: Stops = &[(3210, 300), (7730, 180), (11_470, 420), (18_090, 250), (23_850, 330)];
const LOCKS: Stops = &[(5310, 350), (14_620, 350), (20_930, 350), (26_440, 350)];
/// Short pauses in the middle of the locks.
const BLIPS: Stops = &[(5500, 20), (14_800, 20), (21_100, 20), (26_600, 20)];

/// One thread serves a request every 10 ms, from 2 s to 29 s, and stands still in the `stops`.
fn serve(work: u64, stops: &[Stops]) -> Vec<LoggedRequest> {
    let is_stopped =
        |now| stops.concat().iter().any(|&(at, length)| (at..at + length).contains(&now));
    let mut now = 0;
    let serve = |start: u64| {
        now = start.max(now);
        for _ in 0..work {
            now = (now..).find(|&now| !is_stopped(now)).unwrap() + 1;
        }
        LoggedRequest { start: ms(start), duration: ms(now - start), name: 0.into() }
    };
    (2000..29_000).step_by(10).map(serve).collect()
}

fn slow(requests: &[LoggedRequest]) -> usize {
    requests.iter().filter(|request| request.duration > ms(100)).count()
}

/// A track of 30 s, and a log whose clock is `ahead` by so many milliseconds, or has no dates.
fn source(pauses: &[Stops], requests: Vec<LoggedRequest>, ahead: Option<i64>) -> Source {
    let mut track = testing::track(Collector::Serial);
    for (start, length) in pauses.concat() {
        collect(&mut track, CollectionKind::Young, ms(start), ms(length));
    }
    let mut source = testing::source(track, ms(30_000));
    Arc::make_mut(&mut source.trace).tracks[0].wall_clock_start = Some(ms(STARTED as u64));
    let origin = ahead.map(|ahead| Timestamp::from_millisecond(STARTED + ahead).unwrap());
    let mut log = RequestLog { requests, origin, ..RequestLog::default() };
    log.names.intern("get");
    Source { requests: Some(Arc::new(log)), ..source }
}

fn judge(source: &Source) -> (Judgement, Measured) {
    let query = VerdictQuery { budget: Some(ms(100)), work: Some(ms(1)), rate: None };
    let judgement = Judgement::of(&source.select(Default::default()).unwrap(), &query).unwrap();
    let measured = judgement.measured.clone().unwrap();
    (judgement, measured)
}

#[test]
fn the_queue_behind_a_pause_is_the_gcs_and_a_touch_is_not() {
    let (all, without_gc) = (serve(6, &[PAUSES, LOCKS]), serve(6, &[LOCKS]));
    let (judgement, measured) = judge(&source(&[PAUSES, BLIPS], all.clone(), Some(0)));
    assert_eq!((judgement.verdict, measured.clock), (Verdict::Gc, Clock::Stamps));
    assert_eq!((measured.count, measured.over_budget), (all.len(), slow(&all)));
    assert_eq!(measured.slow_by_gc, Some(slow(&all) - slow(&without_gc)));
    assert!(measured.slow_in_queue > Some(slow(&all) / 4));
    assert_eq!((measured.bursts.count, measured.bursts.requests), (4, slow(&without_gc)));

    let (_, measured) = judge(&source(&[PAUSES], serve(6, &[PAUSES]), Some(0)));
    assert_eq!(measured.max_without_gc_ns, Some(ms(6)));
}

#[test]
fn pauses_before_the_first_request_do_not_count() {
    let start_up: Stops = &[(100, 300), (700, 350), (1200, 340)];
    let requests = serve(1, &[LOCKS]);
    let (judgement, measured) = judge(&source(&[start_up, BLIPS], requests.clone(), Some(0)));
    assert_eq!((judgement.verdict, measured.slow_by_gc), (Verdict::NotGc, Some(0)));
    assert_eq!((judgement.range.from, judgement.worst_ns), (ms(2000), Some(ms(21))));

    let (judgement, measured) = judge(&source(&[start_up], requests, None));
    assert_eq!((judgement.verdict, measured.clock), (Verdict::CannotTell, Clock::Unknown));
}

#[test]
fn a_fit_finds_the_offset_of_a_missing_skewed_or_wrongly_zoned_clock() {
    let requests = serve(1, &[PAUSES, LOCKS]);
    for (ahead, says) in [(None, "a fit"), (Some(-1700), "skewed"), (Some(19_800_000), "time zone")]
    {
        let (_, measured) = judge(&source(&[PAUSES], requests.clone(), ahead));
        assert_eq!(measured.clock, Clock::Fitted, "{says}");
        assert!((measured.offset_ns.unwrap() - 2_000_000_000).abs() <= 3_000_000);
        assert_eq!(measured.slow_by_gc, Some(slow(&serve(1, &[PAUSES]))));
        assert!(measured.notes[0].contains(says), "{:?}", measured.notes);
    }
}

#[test]
fn no_fit_is_made_to_unrelated_pauses() {
    let requests = serve(1, &[LOCKS]);
    for seed in 1..=40_u64 {
        let pause = |nth: u64| {
            let hash = (seed * 100 + nth)
                .wrapping_mul(0x9e37_79b9_7f4a_7c15)
                .rotate_left(23)
                .wrapping_mul(0x9e37_79b9_7f4a_7c15)
                >> 20;
            (nth * 2400 + hash % 1900, 100 + hash / 1900 % 400)
        };
        let pauses: Stops = Vec::leak((0..12).map(pause).collect());
        assert_eq!(judge(&source(&[pauses], requests.clone(), None)).1.clock, Clock::Unknown);
    }
}

#[test]
fn clocks_that_cannot_be_right_give_no_verdict() {
    let requests = serve(1, &[LOCKS]);
    for (pauses, ahead, says) in [
        (BLIPS, 3_600_000, "Moved 1 h earlier"),
        (BLIPS, -400_000_000, "different periods"),
        (PAUSES, 0, "answered while this program was paused"),
    ] {
        let (judgement, _) = judge(&source(&[pauses], requests.clone(), Some(ahead)));
        assert_eq!(judgement.verdict, Verdict::CannotTell);
        assert!(judgement.explanation.contains(says), "{}", judgement.explanation);
    }
}

#[test]
fn whole_seconds_do_not_give_a_lock_to_the_pause_beside_it() {
    let near: Stops = &[(3600, 350), (7100, 350), (11_020, 350), (18_550, 350)];
    let mut requests = serve(1, &[PAUSES, near]);
    for second in requests.chunk_by_mut(|a, b| a.end().0 / ms(1000).0 == b.end().0 / ms(1000).0) {
        let (from, count) = (second[0].end().0 / ms(1000).0 * ms(1000).0, second.len() as u64);
        for (nth, request) in (0..).zip(second) {
            request.start = Nanos(from + nth * ms(1000).0 / count) - request.duration;
        }
    }
    requests.sort_by_key(|request| request.start);
    let mut source = source(&[PAUSES], requests, Some(0));
    Arc::make_mut(source.requests.as_mut().unwrap()).whole_seconds = Some(Edge::End);
    assert_eq!(judge(&source).1.slow_by_gc, Some(slow(&serve(1, &[PAUSES]))));
}

#[test]
fn requests_that_end_with_delayed_collections_show_the_stalls() {
    let stall_ends: Stops = &[(5655, 5), (14_965, 5), (21_275, 5), (26_785, 5)];
    let requests = serve(1, &[LOCKS]);
    for (collections, verdict) in [(stall_ends, Verdict::Gc), (BLIPS, Verdict::NotGc)] {
        let mut source = source(&[collections], requests.clone(), Some(0));
        let track = &mut Arc::make_mut(&mut source.trace).tracks[0];
        track.coverage.assist = Coverage::absent("");
        track.collections.iter_mut().for_each(|it| it.trigger = Trigger::CriticalSection);
        let (judgement, measured) = judge(&source);
        let by_gc = if verdict == Verdict::Gc { slow(&requests) } else { 0 };
        assert_eq!((judgement.verdict, measured.slow_by_gc), (verdict, Some(by_gc)));
    }
}

#[test]
fn another_stop_of_the_world_is_named() {
    let requests = serve(1, &[LOCKS]);
    let mut source = source(&[], requests.clone(), Some(0));
    let track = &mut Arc::make_mut(&mut source.trace).tracks[0];
    let label = track.names.intern("ThreadDump");
    track.safepoints.extend(LOCKS.iter().map(|&(start, length)| Safepoint {
        start: ms(start),
        end: ms(start + length),
        reaching: None,
        label,
        for_gc: false,
    }));
    let (judgement, measured) = judge(&source);
    assert_eq!(
        (judgement.verdict, measured.slow_by_other_stop),
        (Verdict::NotGc, Some(slow(&requests)))
    );
    assert!(judgement.explanation.contains("(ThreadDump)"));
}

#[test]
fn a_range_selects_the_requests_that_start_in_it() {
    let source = source(&[PAUSES], serve(6, &[PAUSES]), Some(0));
    // These start after the first pause, in its queue.
    let answer: Requests = ask(&source, "from=3510ms&to=3560ms", "budget=100ms").unwrap();
    assert_eq!((answer.count, answer.requests[0].start_ns), (5, ms(3510)));
    assert!(
        answer.requests.iter().all(|it| it.cause == Some(Cause::GcQueue) && it.end_ns > ms(3560))
    );
}

#[test]
fn a_task_loses_the_pauses_that_it_spans_and_its_own_assists() {
    let mut track = testing::track(Collector::Serial);
    let name = track.names.intern("get");
    for (start, length) in [(90, 20), (150, 10), (500, 100)] {
        collect(&mut track, CollectionKind::Young, Nanos(start), Nanos(length));
    }
    for (start, end, whole, assist) in
        [(0, 900, false, 0), (100, 200, true, 25), (300, 380, true, 0)]
    {
        let [start, end, assist, assist_wait] = [start, end, assist, assist / 5].map(Nanos);
        track.tasks.push(Task { name, start, end, whole, assist, assist_wait, assist_stack: None });
    }
    let answer: Requests = ask(&testing::source(track, Nanos(1000)), "", "n=1").unwrap();
    assert_eq!((answer.count, answer.incomplete, answer.requests.len()), (2, 1, 1));
    let lost = answer.requests[0].lost;
    assert_eq!((lost.pause_ns, lost.gc_ns, lost.gc_share), (Nanos(20), Nanos(50), 0.5));
    let group = &answer.by_name[0];
    assert_eq!([group.p50_ns, group.p99_ns, group.p99_without_gc_ns], [80, 100, 80].map(Nanos));
}
