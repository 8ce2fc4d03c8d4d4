//! Places slow requests whose timestamps are whole seconds.
//!
//! The reader spread each second's requests evenly over it, in the file's order. That is wrong for
//! slow ones: those that one delay held up are released together, when the last of them seems to
//! end. So each such batch is gathered there. If GC work that could have held it ends within the
//! batch's second, the batch is moved there, and no other batch may claim the same work.

use std::borrow::Cow;

use rustc_hash::FxHashSet;

use super::blocked::Blocked;
use super::fit::typical_and_slow;
use crate::analysis::TimeRange;
use crate::model::Nanos;
use crate::model::requests::{Edge, LoggedRequest, RequestLog};

const SECOND: Nanos = Nanos::from_secs(1);
/// A batch's requests follow each other in the file, with at most this many fast ones between.
const MAX_BETWEEN: u64 = 2;

/// Slow requests that end together.
struct Batch {
    members: Vec<usize>,
    end: Nanos,
    /// Where its end can lie.
    window: TimeRange,
    longest: Nanos,
}

/// The log's requests, with each batch ending together.
pub fn gathered(log: &RequestLog) -> Cow<'_, [LoggedRequest]> {
    let mut requests = Cow::Borrowed(&*log.requests);
    if log.whole_seconds.is_some() {
        place(log, requests.to_mut(), &batches(log));
    }
    requests
}

/// Places the batches again, now that `offset` takes the log's times to the track's.
pub fn snap(log: &RequestLog, requests: &mut Cow<[LoggedRequest]>, offset: i64, gc_work: &Blocked) {
    if log.whole_seconds.is_none() {
        return;
    }
    let (typical, slow) = typical_and_slow(&log.requests);
    let (mut batches, intervals) = (batches(log), gc_work.intervals(slow));
    let on_track = |time: Nanos| Nanos(time.0.saturating_add_signed(offset));
    let mut claims = Vec::new();
    for (index, batch) in batches.iter().enumerate() {
        let (from, to) = (on_track(batch.window.from), on_track(batch.window.to));
        let first = intervals.partition_point(|interval| interval.to + slow < from);
        let late = batch.longest - typical;
        for work in intervals[first..].iter().take_while(|work| work.to < to) {
            let filled = gc_work.between(work.to - late, work.to);
            // The first estimate is out by little more than the time for which requests were held.
            let distance = work.to.0.abs_diff(on_track(batch.end).0);
            if filled.0 >= late.0 / 2 && distance <= late.0 / 2 * 3 + gap(log, slow).0 {
                // Those choose first that are nearest to the work, in time and in length.
                let unlike = 1.0 - filled.as_f64() / late.max(work.length()).as_f64();
                claims.push((distance + (unlike * SECOND.as_f64()) as u64, index, work.to));
            }
        }
    }
    claims.sort_unstable();
    let (mut moved, mut claimed) = (FxHashSet::default(), FxHashSet::default());
    for (_, index, end) in claims {
        if !moved.contains(&index) && claimed.insert(end) {
            moved.insert(index);
            batches[index].end = Nanos(end.0.saturating_add_signed(-offset));
        }
    }
    let requests = requests.to_mut();
    requests.copy_from_slice(&log.requests);
    place(log, requests, &batches);
}

/// `requests` are a copy of the log's.
fn place(log: &RequestLog, requests: &mut [LoggedRequest], batches: &[Batch]) {
    for batch in batches {
        for &index in &batch.members {
            let (request, window) = (&mut requests[index], window(log, index));
            request.start = batch.end.clamp(window.from, window.to) - request.duration;
        }
    }
    requests.sort_unstable_by_key(|request| (request.start, request.duration));
}

/// Where a request's end can lie.
fn window(log: &RequestLog, index: usize) -> TimeRange {
    let request = log.requests[index];
    let second_of = |time: Nanos| Nanos(time.0 / SECOND.0 * SECOND.0);
    let from = match log.whole_seconds {
        Some(Edge::Start) => second_of(request.start) + request.duration,
        _ => second_of(request.end()),
    };
    TimeRange { from, to: from + SECOND }
}

/// The most time between two ends in one batch.
fn gap(log: &RequestLog, slow: Nanos) -> Nanos {
    let length = log.requests.last().map_or(0, |last| last.start.0);
    slow + Nanos(length / log.requests.len().max(1) as u64 * MAX_BETWEEN)
}

fn batches(log: &RequestLog) -> Vec<Batch> {
    let (requests, (_, slow)) = (&log.requests, typical_and_slow(&log.requests));
    let mut order: Vec<usize> =
        (0..requests.len()).filter(|&it| requests[it].duration > slow).collect();
    order.sort_unstable_by_key(|&index| requests[index].end());
    let gap = gap(log, slow);
    let mut batches: Vec<Batch> = Vec::new();
    for index in order {
        let (end, longest, own) =
            (requests[index].end(), requests[index].duration, window(log, index));
        if let Some(batch) = batches.last_mut().filter(|batch| end - batch.end <= gap)
            && let Some(window) = batch.window.overlap(own.from, own.to)
        {
            batch.members.push(index);
            (batch.end, batch.window, batch.longest) = (end, window, batch.longest.max(longest));
        } else {
            batches.push(Batch { members: vec![index], end, window: own, longest });
        }
    }
    batches
}
