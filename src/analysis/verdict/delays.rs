//! How long the GC holds requests up directly: by pauses, assists, stalls and sweeping.
//!
//! They are taken lane by lane, since a stall hurts its own thread however many others run.

use crate::analysis::findings::rule::{RuleInput, Tally};
use crate::analysis::findings::steps::longest_step;
use crate::analysis::latency::RequestLatency;
use crate::analysis::requests::{GcTime, RequestCosts};
use crate::analysis::{AnswerError, IncludeFlags, Selection, TimeRange, View};
use crate::model::{Category, Nanos, Task};

pub const DIRECT: [Category; 3] = [Category::Stw, Category::Assist, Category::Sweep];
/// The quantiles of latency that say how many requests miss, each with that many in words.
pub const LADDER: [(f64, &str); 4] =
    [(0.5, "half"), (0.9, "1 in 10"), (0.99, "1 in 100"), (0.999, "1 in 1,000")];
/// Every lane repeats every stop of the world. Past this many repeats a page would be slow to open.
const MAX_REPEATS: usize = 2_000_000;

/// The evidence for a verdict.
pub struct Delays<'a> {
    /// What the model counts.
    pub flags: IncludeFlags,
    /// A request's latency, over all the instants at which it could start.
    pub model: Result<RequestLatency, AnswerError>,
    /// The longest single delay. One at the range's edge, or in a file without times, is in no
    /// modelled request, but it happened.
    pub longest: Option<TimeRange>,
    /// Where the program marked its own.
    pub real: Option<RealRequests<'a>>,
}

/// The requests that the program itself marked.
pub struct RealRequests<'a> {
    pub count: usize,
    pub missed: usize,
    /// Those that missed and lost more to the GC than a request has to spare.
    pub victims: Vec<(&'a Task, GcTime)>,
}

impl<'a> Delays<'a> {
    pub fn of(input: &RuleInput<'a>) -> Self {
        let track = input.track;
        // `safepoint` holds the GC's stopping of threads, but also stops that are no fault of the GC.
        let all_for_gc = track.safepoints.iter().all(|stop| stop.for_gc);
        let include = DIRECT.into_iter().chain(all_for_gc.then_some(Category::Safepoint));
        let stops = track.spans_of(Category::Stw).count() + 2 * track.safepoints.len();
        let is_affordable = track.lanes.values().len().saturating_mul(stops) <= MAX_REPEATS;
        let flags =
            IncludeFlags::new(include, if is_affordable { View::PerProc } else { View::System });
        Self {
            model: latency(&input.selection, &flags, input.work),
            flags,
            longest: longest_delay(input),
            real: RealRequests::of(input),
        }
    }

    /// The latency of the unluckiest request.
    pub fn worst(&self, work: Nanos) -> Option<Nanos> {
        let modelled = self.model.as_ref().ok().map(|latency| latency.worst_ns);
        modelled.max(self.longest.map(|delay| delay.length() + work))
    }

    pub fn p99(&self) -> Option<Nanos> {
        let quantiles = &self.model.as_ref().ok()?.quantiles;
        quantiles.iter().find(|at| at.quantile == 0.99).map(|at| at.latency_ns)
    }
}

pub fn latency(
    selection: &Selection<'_>,
    flags: &IncludeFlags,
    work: Nanos,
) -> Result<RequestLatency, AnswerError> {
    let (utilization, range) = (selection.utilization(flags)?, selection.range);
    RequestLatency::of(&utilization, range, work, &LADDER.map(|rung| rung.0)).ok_or_else(|| {
        let length = range.length();
        AnswerError::CannotTell(format!(
            "No request with {work} of work can finish in these {length}. Look at a longer stretch."
        ))
    })
}

fn longest_delay(input: &RuleInput<'_>) -> Option<TimeRange> {
    let spans = [&input.pauses, &input.assists].into_iter().filter_map(|spans| {
        let tally = Tally::of(spans.iter().copied())?;
        input.is_one_delay(tally.longest).then(|| tally.window())
    });
    let stops = input.selection.within(&input.track.safepoints, |stop| stop.start);
    let gross =
        stops.iter().filter(|it| it.for_gc).map(|it| TimeRange { from: it.start, to: it.end });
    let step = longest_step(input)
        .map(|(length, within)| TimeRange { from: within.from, to: within.from + length });
    spans.chain(gross).chain(step).max_by_key(|delay| delay.length())
}

impl<'a> RealRequests<'a> {
    fn of(input: &RuleInput<'a>) -> Option<Self> {
        let costs = RequestCosts::new(&input.selection).ok()??;
        let mut real = Self { count: costs.tasks().count(), missed: 0, victims: Vec::new() };
        for task in costs.tasks().filter(|task| task.end - task.start > input.budget) {
            let lost = costs.lost(task);
            real.missed += 1;
            real.victims.extend((lost.gc_ns > input.slack()).then_some((task, lost)));
        }
        (real.count > 0).then_some(real)
    }
}
