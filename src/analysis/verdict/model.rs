//! How long the GC holds up a request that starts at any instant of the range: by pauses, assists,
//! stalls and sweeping.
//!
//! Work is taken lane by lane, since an assist hurts its own thread however many others run. A
//! wait is different: what makes one thread wait for the collector would make any other wait too.

use super::Budget;
use crate::analysis::function::Latencies;
use crate::analysis::latency::LatencyModel;
use crate::analysis::requests::{is_one_delay, waits};
use crate::analysis::{AnswerError, IncludeFlags, Selection, TimeRange, View};
use crate::model::{Application, Category, Nanos, PerCategory, Span};

pub const DIRECT: [Category; 3] = [Category::Stw, Category::Assist, Category::Sweep];
pub const QUANTILES: [f64; 4] = [0.5, 0.9, 0.99, 0.999];
/// Every lane repeats every stop of the world. Past this many repeats a page would be slow to open.
const MAX_REPEATS: usize = 2_000_000;

/// The modelled requests of one range.
pub struct Model<'a> {
    pub selection: Selection<'a>,
    pub budget: Budget,
    /// What it counts.
    pub flags: IncludeFlags,
    /// Whether the range has any span of each category.
    pub has: PerCategory<bool>,
    pub latency: Result<Modelled, AnswerError>,
    /// The longest single delay. One at the track's end, or in a file without times, is in no
    /// modelled request, but it happened.
    pub longest: Option<TimeRange>,
    /// No request that starts after this misses the budget.
    pub last_miss: Nanos,
    load: Option<f64>,
}

/// Latencies, the work included.
#[derive(Clone, Copy)]
pub struct Modelled {
    /// At each of [`QUANTILES`].
    pub quantiles: [Nanos; 4],
    pub worst: Nanos,
    last_miss: Nanos,
}

impl<'a> Model<'a> {
    pub fn of(selection: &Selection<'a>, budget: Budget) -> Result<Self, AnswerError> {
        let track = selection.track;
        // `safepoint` holds the GC's stopping of threads, but also stops that are no fault of the GC.
        let all_for_gc = track.safepoints.iter().all(|stop| stop.for_gc);
        let include = DIRECT.into_iter().chain(all_for_gc.then_some(Category::Safepoint));
        let stops = track.spans_of(Category::Stw).count() + 2 * track.safepoints.len();
        let is_affordable = track.lanes.values().len().saturating_mul(stops) <= MAX_REPEATS;
        let view = if is_affordable { View::PerProc } else { View::System };
        let mut model = Self {
            selection: *selection,
            budget,
            flags: IncludeFlags::new(include, view),
            has: PerCategory::default(),
            latency: Err(too_short(selection, budget)),
            longest: None,
            last_miss: Nanos::ZERO,
            load: budget.rate.map(|rate| rate.load(selection, budget.work)).transpose()?,
        };
        selection.overlapping_spans().for_each(|span| model.has[span.category] = true);
        model.latency = model.run(selection, &model.flags).map(|found| model.with_waits(found));
        model.last_miss = model.latency.as_ref().map_or(Nanos::ZERO, |found| found.last_miss);
        for delay in single_delays(selection) {
            if model.longest.is_none_or(|longest| delay.length() > longest.length()) {
                model.longest = Some(delay);
            }
            if delay.length() > budget.slack() {
                model.last_miss = model.last_miss.max(delay.to);
            }
        }
        Ok(model)
    }

    /// The latency of the unluckiest request.
    pub fn worst(&self) -> Option<Nanos> {
        let modelled = self.latency.as_ref().ok().map(|latency| latency.worst);
        modelled.max(self.longest.map(|delay| delay.length() + self.budget.work))
    }

    pub fn breaks_budget(&self) -> bool {
        self.worst() > Some(self.budget.limit)
    }

    /// The same requests, with other work counted.
    pub fn run(&self, on: &Selection<'_>, flags: &IncludeFlags) -> Result<Modelled, AnswerError> {
        let utilization = on.utilization(flags)?;
        let model = LatencyModel::new(&utilization, on.range, self.load);
        let latencies = model.run(self.budget.work, self.budget.limit);
        Modelled::new(&latencies).ok_or_else(|| too_short(on, self.budget))
    }

    fn with_waits(&self, found: Modelled) -> Modelled {
        let Selection { track, range, .. } = self.selection;
        // Where threads are not tied to processors, an assist is a stall.
        let has_stalls = track.application == Application::Threads && self.has.assist;
        let spans = if has_stalls { &track.spans[..] } else { &[] };
        let stalls =
            spans.iter().filter(|it| it.category == Category::Assist && is_one_delay(track, it));
        let mut all: Vec<_> = waits(track).map(|wait| wait.from.0..wait.to.0).collect();
        all.extend(stalls.map(|stall| stall.start.0..stall.end.0));
        all.sort_by_key(|wait| wait.start);
        let mut latencies = Latencies::new(self.budget.work.0, self.budget.limit.0);
        latencies.add_waits(all.into_iter(), range.from.0..range.to.0);
        Modelled::new(&latencies).map_or(found, |waiting| found.max(waiting))
    }
}

impl Modelled {
    fn new(latencies: &Latencies) -> Option<Self> {
        let quantiles: [f64; 4] = latencies.quantiles(&QUANTILES)?.try_into().ok()?;
        Some(Self {
            quantiles: quantiles.map(Nanos::from_f64),
            worst: Nanos::from_f64(latencies.worst()?),
            last_miss: Nanos(latencies.last_miss()),
        })
    }

    fn max(self, other: Self) -> Self {
        Self {
            quantiles: std::array::from_fn(|at| self.quantiles[at].max(other.quantiles[at])),
            worst: self.worst.max(other.worst),
            last_miss: self.last_miss.max(other.last_miss),
        }
    }
}

fn too_short(selection: &Selection<'_>, budget: Budget) -> AnswerError {
    let (work, length) = (budget.work, selection.track.duration - selection.range.from);
    AnswerError::CannotTell(format!(
        "No request with {work} of work can finish in these {length}. Look at a longer range."
    ))
}

/// Each unbroken delay, from where a request of the range could first meet it.
fn single_delays<'a>(selection: &Selection<'a>) -> impl Iterator<Item = TimeRange> + use<'a> {
    let Selection { track, range, .. } = *selection;
    let is_direct = |span: &&Span| {
        matches!(span.category, Category::Stw | Category::Assist) && is_one_delay(track, span)
    };
    let spans = selection.overlapping_spans().filter(is_direct).map(|it| (it.start, it.end));
    let stops = track.safepoints.iter().filter(|stop| stop.for_gc).map(|it| (it.start, it.end));
    let step = longest_step(selection).map(|(length, within)| (within.from, within.from + length));
    let all = spans.chain(stops).chain(waits(track).map(|wait| (wait.from, wait.to))).chain(step);
    let inside = all.filter(move |&(start, end)| range.overlap(start, end).is_some());
    inside.map(move |(start, to)| TimeRange { from: start.max(range.from), to })
}

/// The longest step of marking on a program's only thread, with its own interval or, from a log,
/// the interval that it was somewhere in.
pub fn longest_step(selection: &Selection<'_>) -> Option<(Nanos, TimeRange)> {
    let track = selection.track;
    if track.application != Application::OneThread {
        return None;
    }
    let assists = selection.overlapping_spans().filter(|span| span.category == Category::Assist);
    let timed = assists.filter(|span| is_one_delay(track, span)).map(|span| {
        let step = TimeRange { from: span.start.max(selection.range.from), to: span.end };
        (step.length(), step)
    });
    let logged = selection.collections().iter().filter_map(|collection| {
        let from = collection.marking_start().max(selection.range.from);
        let cycle = TimeRange { from, to: collection.end };
        Some((collection.marking.as_ref()?.longest_step?.min(cycle.length()), cycle))
    });
    timed.max_by_key(|step| step.0).or_else(|| logged.max_by_key(|step| step.0))
}
