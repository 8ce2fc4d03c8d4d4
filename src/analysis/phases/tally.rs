//! From each run of each phase to a row for each node of the tree.

use rayon::prelude::*;

use super::{PhaseOrder, PhaseRow, WorkerBalance};
use crate::analysis::{Lengths, cancel};
use crate::model::{Nanos, PhaseRole, PhaseTiming, PhaseTotal, Track, Workers};

/// What is known of one node.
#[derive(Clone, Default)]
pub struct Tally {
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
    /// A row that has yet to be given its place.
    fn into_row(self, role: PhaseRole) -> PhaseRow {
        cancel::checkpoint();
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

/// With `whole_run`, the runtime's own summaries stand in for phases that have no timings.
pub fn tally(track: &Track, whole_run: bool, wanted: impl Fn(&PhaseTiming) -> bool) -> Vec<Tally> {
    let phases = &track.phases;
    let mut tallies = vec![Tally::default(); phases.nodes().len()];
    for timing in phases.timings.iter().filter(|timing| wanted(timing)) {
        cancel::checkpoint();
        tallies[timing.phase.index()].durations.push(timing.duration);
    }
    for &(index, workers) in &phases.workers {
        if let Some(timing) = phases.timings.get(index).filter(|timing| wanted(timing)) {
            let tally = &mut tallies[timing.phase.index()];
            tally.workers.get_or_insert_default().add(workers, timing.duration);
        }
    }
    for total in phases.totals.iter().filter(|_| whole_run) {
        tallies[total.phase.index()].summary = Some(*total);
    }
    tallies
}

/// The nodes that ran, and their ancestors, depth first.
pub fn rows(track: &Track, tallies: Vec<Tally>, order: PhaseOrder) -> Vec<PhaseRow> {
    let nodes = track.phases.nodes();
    let unplaced: Vec<PhaseRow> =
        tallies.into_par_iter().zip(nodes).map(|(tally, node)| tally.into_row(node.role)).collect();
    // A heading has no time of its own, and sorts as the heaviest row below it.
    let mut weights: Vec<Nanos> = unplaced.iter().map(|row| order.weight(&row.lengths)).collect();
    // Children follow their parents, so going backwards sees them first. It also lists them last
    // to first, which is how the stack below wants them.
    let (mut children, mut stack) = (vec![Vec::new(); nodes.len()], Vec::new());
    for (index, node) in nodes.iter().enumerate().rev() {
        children[index].sort_by_key(|&child: &usize| weights[child]);
        if unplaced[index].lengths.count == 0 && !unplaced[index].summarised {
            let Some(&heaviest) = children[index].last() else { continue };
            weights[index] = weights[heaviest];
        }
        node.parent.map_or(&mut stack, |parent| &mut children[parent.index()]).push(index);
    }
    stack.sort_by_key(|&root| weights[root]);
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
