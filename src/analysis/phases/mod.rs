//! Where the time goes inside collections: the statistics of each node of the phase tree.
//!
//! Rows are never added across roles. A gross pause contains its net sibling, and a sum over
//! workers can exceed its parent.

mod tally;

use std::cmp::Reverse;

use clap::{Args, ValueEnum};
use serde::Serialize;
use utoipa::ToSchema;

use super::{Answer, AnswerError, AnswerMetadata, Lengths, Selection};
use crate::model::{Category, Fidelity, Nanos, Percent, PhaseRole, PhaseTiming, Track};

#[derive(Clone, Copy, Debug, Default, Args)]
pub struct PhasesQuery {
    /// Only this collection, by the runtime's own number: 12 for GC(12)
    #[arg(long, value_name = "NUMBER")]
    pub collection: Option<u64>,
    /// The order of the phases under each parent: as they run, or by total or longest time
    #[arg(long, default_value = "tree")]
    pub sort: PhaseOrder,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum PhaseOrder {
    #[default]
    Tree,
    Total,
    Max,
}

impl PhaseOrder {
    fn weight(self, lengths: &Lengths) -> Nanos {
        match self {
            Self::Tree => Nanos::ZERO,
            Self::Total => lengths.total_ns,
            Self::Max => lengths.max_ns,
        }
    }
}

/// The phases that ran in the range, or in one collection.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct PhaseTree {
    pub collection: Option<u64>,
    /// In tree order: each row is followed by those below it.
    pub phases: Vec<PhaseRow>,
    /// The index of the phase with most time of its own, which is its time less its parts'.
    pub costliest: Option<usize>,
    /// The outermost net pauses together.
    pub net_pause_ns: Option<Nanos>,
    /// The gross pauses together, from the safepoints where the file has them. They include the net ones.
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
        let whole_run = query.collection.is_none() && selection.range.length() == track.duration;
        let phases = tally::rows(track, tally::tally(track, whole_run, wanted), query.sort);
        let message = if !whole_run && !track.phases.totals.is_empty() {
            Some(
                "Phases that the file gives only as totals for the whole run are left out."
                    .to_owned(),
            )
        } else {
            phases.is_empty().then(|| why_empty(selection))
        };
        // A collector times its gross pauses from outside the stop. The safepoints say how long that was.
        let stops =
            selection.within(&track.safepoints, |stop| stop.start).iter().filter(|it| it.for_gc);
        let stopped = stops.map(|stop| stop.end - stop.start).reduce(|sum, time| sum + time);
        let is_measured = track.coverage.safepoint.fidelity == Fidelity::Measured;
        let stopped = stopped.filter(|_| is_measured && query.collection.is_none());
        let gross = outermost_total(&phases, PhaseRole::GrossPause);
        Ok(Self {
            collection: query.collection,
            costliest: costliest(&phases).first().copied(),
            net_pause_ns: outermost_total(&phases, PhaseRole::Pause),
            gross_pause_ns: gross.map(|rows| stopped.unwrap_or(rows)),
            phases,
            message,
            metadata: AnswerMetadata::of_totals(selection, [Category::Stw]),
        })
    }
}

impl PhaseTree {
    /// The costliest phase of each role, and what is left out.
    pub fn lead(&self) -> String {
        let sentence = |(rank, index): (usize, usize)| {
            let row = &self.phases[index];
            let (name, time) = (row.short_path(), row.lengths.total_ns);
            let share = self.net_pause_ns.and_then(|paused| time.share_of(paused));
            let place = match (row.role, share) {
                (PhaseRole::Pause, Some(share)) => format!("{} of the pauses", Percent(share)),
                (PhaseRole::Pause, None) => "in pauses".to_owned(),
                (PhaseRole::Concurrent, _) => "while the program ran".to_owned(),
                _ => "on the program's own threads".to_owned(),
            };
            match rank {
                0 => format!("The costliest phase is “{name}”: {time}, {place}."),
                _ => format!("“{name}” took {time}, {place}."),
            }
        };
        let sentences = costliest(&self.phases).into_iter().enumerate().map(sentence);
        sentences.chain(self.message.clone()).collect::<Vec<_>>().join(" ")
    }

    pub fn notes(&self) -> Vec<String> {
        let has = |role| self.phases.iter().any(|row| row.role == role);
        let notes = [
            (has(PhaseRole::GrossPause), "A gross pause includes its net one: never add the two."),
            (
                self.gross_pause_ns < outermost_total(&self.phases, PhaseRole::GrossPause),
                "The gross rows add up to more than the program was stopped: the collector counts \
                 its own wait for each stop to begin and end.",
            ),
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

    /// Its name after its root's.
    pub fn short_path(&self) -> String {
        match self.path.as_slice() {
            [root, name] => format!("{root} > {name}"),
            [root, .., name] => format!("{root} > … > {name}"),
            _ => self.name().to_owned(),
        }
    }
}

/// For each role whose times add up, the row with most time of its own; the most first.
fn costliest(rows: &[PhaseRow]) -> Vec<usize> {
    let mut own: Vec<Nanos> = rows.iter().map(|row| row.lengths.total_ns).collect();
    let mut ancestors: Vec<usize> = Vec::new();
    for (index, row) in rows.iter().enumerate() {
        ancestors.truncate(row.depth);
        let is_whole =
            |&&above: &&usize| rows[above].role == row.role && rows[above].lengths.count > 0;
        if let Some(&whole) = ancestors.iter().rfind(is_whole) {
            own[whole] = own[whole] - row.lengths.total_ns;
        }
        ancestors.push(index);
    }
    let of_role = |role| {
        let timed =
            (0..rows.len()).filter(|&index| rows[index].role == role && own[index] > Nanos::ZERO);
        timed.max_by_key(|&index| own[index])
    };
    let roles = [PhaseRole::Pause, PhaseRole::Concurrent, PhaseRole::Application];
    let mut found: Vec<usize> = roles.into_iter().filter_map(of_role).collect();
    found.sort_by_key(|&index| Reverse(own[index]));
    found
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
