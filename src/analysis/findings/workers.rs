//! Parallel phases of a pause in which most workers wait for one.
//!
//! A phase lasts as long as its slowest worker. Shared evenly it would last as long as the mean,
//! so the difference is what the imbalance costs.

use super::rule::RuleInput;
use super::symptom::Weight;
use super::{Problem, Symptom};
use crate::analysis::TimeRange;
use crate::model::{Nanos, Percent, PhaseId, PhaseRole, PhaseTiming, Workers};

/// Of all the time, unless one run costs a quarter of what a request has to spare.
const NOTABLE_SHARE: f64 = 0.01;
/// Of the time in pauses.
const NOTABLE_SHARE_OF_PAUSES: f64 = 0.20;
/// Less than this in its worst run is not worth anyone's attention.
const NOTABLE_WAIT: Nanos = Nanos::from_millis(1);

/// What one phase's imbalance cost.
#[derive(Clone, Copy, Default)]
struct Excess<'a> {
    total: Nanos,
    most: Nanos,
    worst: Option<(&'a PhaseTiming, Nanos)>,
}

pub fn unbalanced_workers(input: &RuleInput<'_>) -> Option<Symptom> {
    let phases = &input.track.phases;
    let excesses = excesses(input).into_iter().enumerate();
    let of_work = excesses.filter(|&(index, _)| is_work_in_pause(input, index.into()));
    let (index, excess) = of_work.max_by_key(|(_, excess)| excess.total)?;
    let (timing, slowest) = excess.worst?;
    let share = excess.total.share_of(input.tally(input.pauses())?.total)?;
    let of_time = input.share(excess.total).unwrap_or(0.0);
    let matters = of_time >= NOTABLE_SHARE || excess.most.0 >= input.slack().0 / 4;
    (matters && share >= NOTABLE_SHARE_OF_PAUSES && excess.most >= NOTABLE_WAIT).then(|| Symptom {
        problem: Problem::UnbalancedWorkers,
        evidence: format!(
            "Shared evenly, \"{}\" would have saved {}, {} of the time in pauses. At worst its \
             slowest worker took {slowest}, against a mean of {}.",
            input.track.names[phases.nodes()[index].name],
            excess.total,
            Percent(share.min(1.0)),
            slowest - excess.most,
        ),
        window: TimeRange { from: timing.at, to: timing.at + slowest },
        weight: Weight::of_share(of_time),
    })
}

/// For each node of the phase tree.
fn excesses<'a>(input: &RuleInput<'a>) -> Vec<Excess<'a>> {
    let phases = &input.track.phases;
    let mut excesses = vec![Excess::default(); phases.nodes().len()];
    for &(index, workers) in &phases.workers {
        let timing = &phases.timings[index];
        if let Workers::Each { count: count @ 2.., busy, longest, .. } = workers
            && input.selection.holds(timing.at)
        {
            let over = longest - Nanos(busy.0 / u64::from(count));
            let excess = &mut excesses[timing.phase.index()];
            excess.total += over;
            if over > excess.most {
                (excess.most, excess.worst) = (over, Some((timing, longest)));
            }
        }
    }
    excesses
}

/// Waiting for the others, and the rows that sum a worker up, are not work to be shared.
fn is_work_in_pause(input: &RuleInput<'_>, phase: PhaseId) -> bool {
    let phases = &input.track.phases;
    let node = |id: PhaseId| &phases.nodes()[id.index()];
    let name = &input.track.names[node(phase).name];
    let mut ancestry = std::iter::successors(Some(node(phase)), |child| child.parent.map(node));
    !input.selection.words().idle_phases.iter().any(|word| name.contains(word))
        && ancestry.any(|node| matches!(node.role, PhaseRole::Pause | PhaseRole::GrossPause))
}
