//! Where the time goes inside collections: the statistics of each node of the phase tree.
//!
//! Rows are never added across roles. A gross pause contains its net sibling, and a sum over
//! workers can exceed its parent.

use clap::Args;
use rayon::prelude::*;
use serde::Serialize;
use utoipa::ToSchema;

use super::{Answer, AnswerError, AnswerMetadata, Lengths, Selection};
use crate::model::{Category, Nanos, PhaseRole, PhaseTiming, PhaseTotal, Track, Workers};

#[derive(Clone, Copy, Debug, Default, Args)]
pub struct PhasesQuery {
    /// Only this collection, by the runtime's own number: 12 for GC(12)
    #[arg(long, value_name = "NUMBER")]
    pub collection: Option<u64>,
}

/// The phases that ran in the range, or in one collection.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct PhaseTree {
    pub collection: Option<u64>,
    /// In tree order: each row is followed by those below it.
    pub phases: Vec<PhaseRow>,
    /// The outermost net pauses together.
    pub net_pause_ns: Option<Nanos>,
    /// The outermost gross pauses together. They include the net ones.
    pub gross_pause_ns: Option<Nanos>,
    /// Why there are no rows, or which are left out.
    pub message: Option<String>,
    #[serde(flatten)]
    pub metadata: AnswerMetadata,
}

/// One phase. A row with a count of 0 is only a heading for those below it.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct PhaseRow {
    /// The names from the root down to its own.
    pub path: Vec<String>,
    /// 0 for a root.
    pub depth: usize,
    pub role: PhaseRole,
    #[serde(flatten)]
    pub lengths: Lengths,
    pub workers: Option<WorkerBalance>,
    /// Whether the figures are the runtime's own summary of the run, whose quartiles are rough.
    pub summarised: bool,
}

/// How a phase was shared among parallel workers, over all its runs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema)]
pub struct WorkerBalance {
    /// The most that took part in one run.
    pub count: Option<u32>,
    /// The workers' time added up.
    pub busy_ns: Nanos,
    /// Their time divided by the time until the last was done: how many were busy on average.
    pub parallelism: Option<f64>,
    /// The slowest worker's time divided by the mean worker's: 1 is even.
    pub imbalance: Option<f64>,
    /// The time that even shares would have saved.
    pub imbalance_ns: Option<Nanos>,
}

impl Answer for PhaseTree {
    const NAME: &str = "phases";
    const ABOUT: &str = "Where the time goes inside collections, as a tree of phases";
    type Query = PhasesQuery;

    fn compute(selection: &Selection<'_>, query: &PhasesQuery) -> Result<Self, AnswerError> {
        let track = selection.track;
        query.collection.map_or(Ok(()), |number| require_collection(track, number))?;
        let wanted = |timing: &PhaseTiming| {
            let number = || timing.collection.map(|id| track.collection(id).number);
            selection.holds(timing.at)
                && query.collection.is_none_or(|asked| number() == Some(asked))
        };
        let mut tallies = tally(track, wanted);
        let whole_run = query.collection.is_none() && selection.range.length() == track.duration;
        if whole_run {
            for total in &track.phases.totals {
                tallies[total.phase.index()].summary = Some(*total);
            }
        }
        let phases = rows(track, tallies);
        let message = if !whole_run && !track.phases.totals.is_empty() {
            Some(
                "Phases that the file gives only as totals for the whole run are left out."
                    .to_owned(),
            )
        } else {
            phases.is_empty().then(|| why_empty(selection))
        };
        Ok(Self {
            collection: query.collection,
            net_pause_ns: outermost_total(&phases, PhaseRole::Pause),
            gross_pause_ns: outermost_total(&phases, PhaseRole::GrossPause),
            phases,
            message,
            metadata: AnswerMetadata::of_totals(selection, [Category::Stw]),
        })
    }
}

impl PhaseTree {
    pub fn notes(&self) -> Vec<String> {
        let has = |role| self.phases.iter().any(|row| row.role == role);
        let notes = [
            (has(PhaseRole::GrossPause), "A gross pause includes its net one: never add the two."),
            (has(PhaseRole::WorkerSum), "A sum over workers can exceed the phase above it."),
            (
                self.phases.iter().any(|row| row.summarised),
                "Some rows are the runtime's own summary of the run, whose quartiles are rough.",
            ),
        ];
        let notes = notes.into_iter().filter(|note| note.0).map(|note| note.1.to_owned());
        notes.chain(self.metadata.notes()).collect()
    }
}

impl PhaseRow {
    pub fn name(&self) -> &str {
        self.path.last().map_or("", String::as_str)
    }
}

/// What is known of one node.
#[derive(Clone, Default)]
struct Tally {
    durations: Vec<Nanos>,
    summary: Option<PhaseTotal>,
    workers: Option<WorkerTally>,
}

#[derive(Clone, Copy, Default)]
struct WorkerTally {
    most: Option<u32>,
    busy: Nanos,
    elapsed: Nanos,
    /// These two are summed over the runs that give each worker's time.
    slowest: Nanos,
    mean: f64,
}

impl WorkerTally {
    fn add(&mut self, workers: Workers, duration: Nanos) {
        match workers {
            Workers::Together { busy } => {
                self.busy += busy;
                self.elapsed += duration;
            }
            Workers::Each { count, busy, longest, .. } => {
                self.most = self.most.max(Some(count));
                self.busy += busy;
                self.elapsed += longest;
                self.slowest += longest;
                self.mean += busy.as_f64() / f64::from(count.max(1));
            }
        }
    }

    fn balance(self) -> WorkerBalance {
        // Logs round each figure by itself, so a sum can come out above workers times maximum.
        let most = self.most.map_or(f64::INFINITY, f64::from);
        WorkerBalance {
            count: self.most,
            busy_ns: self.busy,
            parallelism: self.busy.share_of(self.elapsed).map(|busy| busy.min(most)),
            imbalance: (self.mean > 0.0).then(|| (self.slowest.as_f64() / self.mean).max(1.0)),
            imbalance_ns: self.most.map(|_| self.slowest - Nanos::from_f64(self.mean)),
        }
    }
}

impl Tally {
    fn is_empty(&self) -> bool {
        self.durations.is_empty() && self.summary.is_none()
    }

    /// A row that has yet to be given its place.
    fn into_row(self, role: PhaseRole) -> PhaseRow {
        let summary = self.summary.filter(|_| self.durations.is_empty());
        PhaseRow {
            path: Vec::new(),
            depth: 0,
            role,
            lengths: summary.map_or_else(|| Lengths::of(self.durations), summarised_lengths),
            workers: self.workers.map(WorkerTally::balance),
            summarised: summary.is_some(),
        }
    }
}

fn summarised_lengths(summary: PhaseTotal) -> Lengths {
    let level = |index: usize| summary.levels.map(|levels| levels[index]);
    Lengths {
        min_ns: level(0),
        p25_ns: level(1),
        p50_ns: level(2),
        p75_ns: level(3),
        max_ns: level(4).unwrap_or_default(),
        ..Lengths::from_total(summary.count, summary.total)
    }
}

fn tally(track: &Track, wanted: impl Fn(&PhaseTiming) -> bool) -> Vec<Tally> {
    let phases = &track.phases;
    let mut tallies = vec![Tally::default(); phases.nodes().len()];
    for timing in phases.timings.iter().filter(|timing| wanted(timing)) {
        tallies[timing.phase.index()].durations.push(timing.duration);
    }
    for &(index, workers) in &phases.workers {
        if let Some(timing) = phases.timings.get(index).filter(|timing| wanted(timing)) {
            let tally = &mut tallies[timing.phase.index()];
            tally.workers.get_or_insert_default().add(workers, timing.duration);
        }
    }
    tallies
}

/// The nodes that ran, and their ancestors, depth first.
fn rows(track: &Track, tallies: Vec<Tally>) -> Vec<PhaseRow> {
    let nodes = track.phases.nodes();
    // Children follow their parents, so going backwards sees them first. It also lists them last
    // to first, which is how the stack below wants them.
    let (mut children, mut stack) = (vec![Vec::new(); nodes.len()], Vec::new());
    for (index, node) in nodes.iter().enumerate().rev() {
        if !tallies[index].is_empty() || !children[index].is_empty() {
            node.parent.map_or(&mut stack, |parent| &mut children[parent.index()]).push(index);
        }
    }
    let unplaced: Vec<PhaseRow> =
        tallies.into_par_iter().zip(nodes).map(|(tally, node)| tally.into_row(node.role)).collect();
    let (mut rows, mut path) = (Vec::new(), Vec::new());
    while let Some(index) = stack.pop() {
        let depth = usize::from(nodes[index].depth);
        path.truncate(depth);
        path.push(track.names[nodes[index].name].clone());
        rows.push(PhaseRow { path: path.clone(), depth, ..unplaced[index] });
        stack.append(&mut children[index]);
    }
    rows
}

/// The time in the rows of one role that lie in no other such row.
fn outermost_total(rows: &[PhaseRow], role: PhaseRole) -> Option<Nanos> {
    let (mut total, mut inside) = (None, None);
    for row in rows {
        inside = inside.filter(|&depth| row.depth > depth);
        if inside.is_none() && row.role == role && row.lengths.count > 0 {
            *total.get_or_insert_default() += row.lengths.total_ns;
            inside = Some(row.depth);
        }
    }
    total
}

fn require_collection(track: &Track, number: u64) -> Result<(), AnswerError> {
    let numbers = track.collections.iter().map(|collection| collection.number);
    if numbers.clone().any(|known| known == number) {
        return Ok(());
    }
    let known = match numbers.clone().min().zip(numbers.max()) {
        Some((first, last)) => format!("this track's are {first} to {last}"),
        None => "this track has none".to_owned(),
    };
    Err(AnswerError::BadQuery(format!("there is no `collection` {number}; {known}")))
}

fn why_empty(selection: &Selection<'_>) -> String {
    if !selection.track.phases.timings.is_empty() {
        return "No phase that the file records ran in this collection or range.".to_owned();
    }
    let advice = selection.words().record_phases;
    format!("This track has no phase timings. {advice}")
}

#[cfg(test)]
mod tests;
