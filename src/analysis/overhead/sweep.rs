//! One pass over the periods, holding only the spans that reach into the present one.

use std::cmp::Reverse;
use std::iter::Peekable;
use std::vec;

use rustc_hash::FxHashMap;

use super::{OverheadGroup, OverheadPeriod};
use crate::analysis::running::RunningClock;
use crate::analysis::{Selection, cancel};
use crate::model::{Category, LaneId, NameId, Nanos};

/// Beyond this many, the smallest groups are taken together.
const MAX_GROUPS: usize = 40;
/// Lower readings are kept out of a thread's history.
const LEAST_READING: f64 = 0.001;

/// What the pass found.
#[derive(Default)]
pub struct Readings {
    pub periods: Vec<OverheadPeriod>,
    pub groups: Vec<OverheadGroup>,
    pub mean: Option<f64>,
    pub mean_cpus_busy: Option<f64>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Thread {
    Lane(LaneId),
    /// Where the file names no thread, each kind of work stands for one.
    Label(NameId),
}

/// A background span in running time.
struct Work {
    start: Nanos,
    end: Nanos,
    weight: f64,
    thread: Thread,
    label: NameId,
}

pub struct Sweep<'a> {
    selection: &'a Selection<'a>,
    clock: &'a RunningClock,
    waiting: Peekable<vec::IntoIter<Work>>,
    active: Vec<Work>,
    names: Vec<String>,
    group_of: FxHashMap<NameId, usize>,
    /// Each thread's highest reading since the last pause.
    history: FxHashMap<Thread, f64>,
}

impl<'a> Sweep<'a> {
    pub fn new(selection: &'a Selection<'a>, clock: &'a RunningClock) -> Self {
        let work = background_work(selection, clock);
        let labels = labels_by_time(&work);
        let mut names: Vec<String> =
            labels.iter().map(|&label| selection.track.names[label].clone()).collect();
        if names.len() > MAX_GROUPS {
            names.truncate(MAX_GROUPS - 1);
            names.push("Other work".to_owned());
        }
        let places = (0..).map(|place: usize| place.min(MAX_GROUPS - 1));
        Self {
            selection,
            clock,
            waiting: work.into_iter().peekable(),
            active: Vec::new(),
            names,
            group_of: labels.into_iter().zip(places).collect(),
            history: FxHashMap::default(),
        }
    }

    pub fn run(mut self, period: Nanos) -> Readings {
        let range = self.selection.range;
        let (first, last) = (self.clock.at(range.from), self.clock.at(range.to));
        let mut periods = Vec::new();
        let (mut cpu_times, mut capacity) = (vec![0.0; self.names.len()], Some(0.0));
        let mut start = first;
        while start < last {
            cancel::checkpoint();
            let end = (start + period).min(last);
            let (reading, length) = (self.read(start, end), (end - start).as_f64());
            for (time, busy) in cpu_times.iter_mut().zip(&reading.groups_cpus_busy) {
                *time += busy * length;
            }
            capacity = capacity.zip(reading.cpus).map(|(sum, cpus)| sum + cpus * length);
            periods.push(reading);
            start = end;
        }
        let share = |time: f64| capacity.map(|capacity| (time / capacity).min(1.0));
        let (total, running) = (sum(&cpu_times), (last - first).as_f64());
        let groups = self.names.into_iter().zip(cpu_times).map(|(name, time)| OverheadGroup {
            name,
            cpu_ns: Nanos::from_f64(time),
            overhead: share(time),
            cpus_busy: time / running,
        });
        Readings {
            periods,
            groups: groups.collect(),
            mean: share(total),
            mean_cpus_busy: Some(total / running),
        }
    }

    /// Reads the next period, given in running time.
    fn read(&mut self, start: Nanos, end: Nanos) -> OverheadPeriod {
        self.active.extend(std::iter::from_fn(|| self.waiting.next_if(|work| work.start < end)));
        let mut groups = vec![0.0; self.names.len()];
        let mut threads: FxHashMap<Thread, f64> = FxHashMap::default();
        for work in &self.active {
            let overlap = work.end.min(end) - work.start.max(start);
            let busy = work.weight * overlap.as_f64() / (end - start).as_f64();
            groups[self.group_of[&work.label]] += busy;
            *threads.entry(work.thread).or_default() += busy;
        }
        self.active.retain(|work| work.end > end);

        let start_ns = self.clock.when(start).max(self.selection.range.from);
        let end_ns = self.clock.when(end);
        if self.clock.next_pause(start_ns).is_some_and(|pause| pause < end_ns) {
            self.history.clear();
        }
        for (thread, reading) in threads.into_iter().filter(|thread| thread.1 > LEAST_READING) {
            let highest = self.history.entry(thread).or_default();
            *highest = highest.max(reading);
        }

        // Workers that outnumber the CPUs cannot all have been running.
        let cpus = self.mean_cpus(start, end);
        let at_most_all = |busy: f64| cpus.map_or(busy, |cpus| busy.min(cpus));
        let (claimed, predicted) = (sum(&groups), at_most_all(sum(self.history.values())));
        let cpus_busy = at_most_all(claimed);
        if cpus_busy < claimed {
            groups.iter_mut().for_each(|busy| *busy *= cpus_busy / claimed);
        }
        OverheadPeriod {
            start_ns,
            end_ns,
            cpus,
            overhead: cpus.map(|cpus| cpus_busy / cpus),
            cpus_busy,
            predicted: cpus.map(|cpus| predicted / cpus),
            predicted_cpus_busy: predicted,
            groups_cpus_busy: groups,
        }
    }

    /// The mean CPU count between two running times.
    fn mean_cpus(&self, start: Nanos, end: Nanos) -> Option<f64> {
        if let Some(given) = self.selection.scope.cpus {
            return Some(f64::from(given));
        }
        let changes = &self.selection.track.processors;
        let past = changes.partition_point(|change| self.clock.at(change.at) <= start);
        let mut count = f64::from(changes.get(past.saturating_sub(1))?.count);
        let mut mean = count;
        for change in changes[past..].iter().take_while(|change| self.clock.at(change.at) < end) {
            let rest = (end - self.clock.at(change.at)).share_of(end - start)?;
            mean += (f64::from(change.count) - count) * rest;
            count = f64::from(change.count);
        }
        Some(mean)
    }
}

/// Unlike `Iterator::sum`, gives 0 and not -0 for nothing.
fn sum<'a>(values: impl IntoIterator<Item = &'a f64>) -> f64 {
    values.into_iter().fold(0.0, |sum, value| sum + value)
}

/// The background spans in the range, in order, without the pauses in them.
fn background_work(selection: &Selection<'_>, clock: &RunningClock) -> Vec<Work> {
    let (range, cpus) = (selection.range, selection.cpu_count().map_or(f64::MAX, f64::from));
    let mut busy_until = vec![range.from; selection.track.lanes.values().len()];
    let mut work = Vec::new();
    for span in selection.overlapping_spans().filter(|span| span.category == Category::Background) {
        let mut start = span.start.max(range.from);
        // Spans that overlap on one lane take it only once.
        if let Some(until) = span.lane.and_then(|lane| busy_until.get_mut(lane.index())) {
            start = start.max(*until);
            *until = span.end.max(*until);
        }
        let (start, end) = (clock.at(start), clock.at(span.end.min(range.to)));
        if start < end && span.intensity > 0.0 {
            let thread = span.lane.map_or(Thread::Label(span.label), Thread::Lane);
            let weight = f64::from(span.intensity).min(cpus);
            work.push(Work { start, end, weight, thread, label: span.label });
        }
    }
    work.sort_by_key(|work| work.start);
    work
}

fn labels_by_time(work: &[Work]) -> Vec<NameId> {
    let mut times: FxHashMap<NameId, f64> = FxHashMap::default();
    for work in work {
        *times.entry(work.label).or_default() += work.weight * (work.end - work.start).as_f64();
    }
    let mut labels: Vec<NameId> = times.keys().copied().collect();
    labels.sort_by_key(|label| (Reverse(Nanos::from_f64(times[label])), *label));
    labels
}
