//! The measured requests in a few figures: how many were slow, why, and how they would do without
//! the GC.

use serde::Serialize;
use utoipa::ToSchema;

use super::Request;
use super::bursts::{BurstFinder, Bursts};
use super::chance::{Sample, SlowRequest};
use super::clock::{Clock, Unaligned};
use super::join::{Cause, Joined, Outcome};
use crate::analysis::{Selection, TimeRange};
use crate::model::requests::RequestLog;
use crate::model::{Count, Nanos};

/// Allowed for rounding and the network when a request seems to be answered inside a pause.
const MARGIN: Nanos = Nanos::from_millis(20);

/// The requests that start in the range, against the budget. What depends on the GC is `null` if
/// the clock is unknown.
#[derive(Clone, Debug, Default, Serialize, ToSchema)]
pub struct Measured {
    /// Where the requests come from: `k6 CSV`.
    pub source: String,
    pub count: usize,
    pub p50_ns: Nanos,
    pub p99_ns: Nanos,
    pub p999_ns: Nanos,
    pub max_ns: Nanos,
    pub over_budget: usize,
    /// Those over the budget of which the GC, or the queue behind it, is the main cause.
    pub slow_by_gc: Option<usize>,
    /// The part of `slow_by_gc` that mostly waited in the queue.
    pub slow_in_queue: Option<usize>,
    pub slow_by_other_stop: Option<usize>,
    pub p50_without_gc_ns: Option<Nanos>,
    pub p99_without_gc_ns: Option<Nanos>,
    pub p999_without_gc_ns: Option<Nanos>,
    pub max_without_gc_ns: Option<Nanos>,
    /// Of the slow requests that are not the GC's.
    pub bursts: Bursts,
    pub clock: Clock,
    /// Where on the track the log's first request starts; negative if before it.
    pub offset_ns: Option<i64>,
    /// How far a fit moved the log from where its dates put it.
    pub skew_ns: Option<i64>,
    /// How the log was read and placed.
    pub notes: Vec<String>,
    #[serde(skip)]
    pub(in crate::analysis) evidence: Evidence,
}

/// What else the verdict needs to know of them.
#[derive(Clone, Debug, Default)]
pub struct Evidence {
    pub unaligned: Option<Unaligned>,
    /// From the first start to the last end.
    pub period: Option<TimeRange>,
    /// Whether the GC caused slow requests beyond chance.
    pub is_significant: bool,
    /// Requests that were answered wholly inside a pause, which this program cannot have done.
    pub inside_pauses: usize,
    /// The time lost to the GC at p99, p99.9 and worst.
    pub gc_times: [Nanos; 3],
    /// The slow request that lost most to the GC.
    pub worst: Option<Request>,
    /// The slow requests that have no known cause.
    pub unexplained: Sample,
}

impl Measured {
    /// `None` if no request starts in the range.
    pub fn of(selection: &Selection<'_>, budget: Nanos) -> Option<Self> {
        match Joined::try_of(selection)? {
            Ok(joined) => Self::joined(&joined, budget),
            Err(why) => Some(Self::unaligned(selection.source.requests.as_deref()?, budget, why)),
        }
    }

    fn of_durations(source: &str, mut durations: Vec<Nanos>, budget: Nanos) -> Self {
        let count = durations.len();
        let [p50_ns, p99_ns, p999_ns, max_ns] = percentiles(&mut durations, count);
        let over_budget = durations.iter().filter(|&&duration| duration > budget).count();
        let source = source.to_owned();
        Self { source, count, p50_ns, p99_ns, p999_ns, max_ns, over_budget, ..Self::default() }
    }

    pub(super) fn unaligned(log: &RequestLog, budget: Nanos, why: Unaligned) -> Self {
        let durations = log.requests.iter().map(|request| request.duration).collect();
        let evidence = Evidence { unaligned: Some(why), ..Evidence::default() };
        Self {
            notes: log.notes.clone(),
            evidence,
            ..Self::of_durations(&log.format, durations, budget)
        }
    }

    pub(super) fn joined(joined: &Joined<'_>, budget: Nanos) -> Option<Self> {
        let log = joined.selection.source.requests.as_deref();
        let mut tally = Tally::new(joined, budget);
        joined.causes(budget).for_each(|request| tally.add(request));
        let (period, count) = (tally.period?, joined.count());
        let slow_by = |cause: Cause| tally.by_cause[cause as usize];
        let slow_by_gc = slow_by(Cause::Gc) + slow_by(Cause::GcQueue);
        let [p50, p99, p999, max] = percentiles(&mut tally.without_gc, count).map(Some);
        let [_, gc_times @ ..] = percentiles(&mut tally.gc_times, count);
        // Whole seconds are placed to suit the GC's work, so they would always seem to meet it.
        let is_exact = log.is_none_or(|log| log.whole_seconds.is_none());
        let is_significant = tally.is_certain
            || 2 * slow_by_gc > tally.by_cause.iter().sum()
            || (slow_by_gc > 0 && is_exact && tally.slow.meets_gc_work(period, joined.gc_work()));
        let alignment = &joined.alignment;
        let first = log.and_then(|log| log.requests.first()).map_or(0, |first| first.start.0);
        let source = log.map_or("the trace's own tasks", |log| &log.format);
        Some(Self {
            slow_by_gc: Some(slow_by_gc),
            slow_in_queue: Some(slow_by(Cause::GcQueue)),
            slow_by_other_stop: Some(slow_by(Cause::OtherStop)),
            p50_without_gc_ns: p50,
            p99_without_gc_ns: p99,
            p999_without_gc_ns: p999,
            max_without_gc_ns: max,
            bursts: tally.bursts.finish(joined.selection.track),
            clock: alignment.clock,
            offset_ns: Some(alignment.offset.saturating_add_unsigned(first)),
            skew_ns: alignment.skew,
            notes: notes(joined, log),
            evidence: Evidence {
                unaligned: None,
                period: Some(period),
                is_significant,
                inside_pauses: if is_exact { tally.inside_pauses } else { 0 },
                gc_times,
                worst: tally.worst.map(|worst| Request::new(joined, &worst)),
                unexplained: tally.unexplained,
            },
            ..Self::of_durations(source, tally.durations, budget)
        })
    }
}

fn notes(joined: &Joined<'_>, log: Option<&RequestLog>) -> Vec<String> {
    let outside = Some(joined.outside_track()).filter(|&count| count > 0).map(|count| {
        format!("Requests before or after the recording are left out: {}.", Count::from(count))
    });
    let of_log = log.into_iter().flat_map(|log| log.notes.iter().cloned());
    joined.alignment.note.clone().into_iter().chain(outside).chain(of_log).collect()
}

/// One pass over the requests.
struct Tally<'a, 'b> {
    joined: &'b Joined<'a>,
    budget: Nanos,
    period: Option<TimeRange>,
    durations: Vec<Nanos>,
    without_gc: Vec<Nanos>,
    /// Only those above zero.
    gc_times: Vec<Nanos>,
    by_cause: [usize; Cause::ALL.len()],
    /// Whether some request would have missed the budget through GC time that was surely its own.
    is_certain: bool,
    inside_pauses: usize,
    worst: Option<Outcome<'a>>,
    slow: Sample,
    unexplained: Sample,
    bursts: BurstFinder,
}

impl<'a, 'b> Tally<'a, 'b> {
    fn new(joined: &'b Joined<'a>, budget: Nanos) -> Self {
        Self {
            joined,
            budget,
            period: None,
            durations: Vec::with_capacity(joined.count()),
            without_gc: Vec::with_capacity(joined.count()),
            gc_times: Vec::new(),
            by_cause: Default::default(),
            is_certain: false,
            inside_pauses: 0,
            worst: None,
            slow: Sample::default(),
            unexplained: Sample::default(),
            bursts: BurstFinder::default(),
        }
    }

    fn add(&mut self, request: Outcome<'a>) {
        let Outcome { start, duration, .. } = request;
        let (end, gc_time) = (start + duration, request.gc_time());
        let period = self.period.get_or_insert(TimeRange { from: start, to: end });
        period.to = period.to.max(end);
        self.durations.push(duration);
        self.without_gc.push(duration - gc_time);
        self.gc_times.extend((gc_time > Nanos::ZERO).then_some(gc_time));
        if request.pause == duration {
            let (from, to) = (start - MARGIN, end + MARGIN);
            self.inside_pauses += usize::from(self.joined.pauses.between(from, to) == to - from);
        }
        let Some(cause) = request.cause else { return };
        self.by_cause[cause as usize] += 1;
        let baseline = self.joined.baseline(self.budget);
        let slow =
            SlowRequest { start, duration, half_delay: Nanos((duration - baseline).0.div_ceil(2)) };
        self.slow.add(slow);
        if cause.is_gc() {
            let own = if self.joined.is_work_shared() { request.pause } else { gc_time };
            self.is_certain |= baseline + own > self.budget;
            if self.worst.is_none_or(|worst| gc_time > worst.gc_time()) {
                self.worst = Some(request);
            }
        } else {
            self.bursts.add(self.durations.len(), &request);
        }
        if cause == Cause::Other {
            self.unexplained.add(slow);
        }
    }
}

/// The p50, p99, p99.9 and maximum by nearest rank, of `count` times of which the rest are zero.
pub fn percentiles(mut times: &mut [Nanos], count: usize) -> [Nanos; 4] {
    [count / 2, count / 100, count / 1000, 0].map(|longer| {
        if longer >= times.len() {
            return Nanos::ZERO;
        }
        let found = *times.select_nth_unstable_by(longer, |a, b| b.cmp(a)).1;
        times = &mut std::mem::take(&mut times)[..=longer];
        found
    })
}
