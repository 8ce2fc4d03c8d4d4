//! Stands in for pause events that a recording lacks, from each collection's own sum of them.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::collections::PLAIN_PAUSE;
use super::kind::Level;
use super::run::{Cycle, PhaseEvent};
use crate::model::{Interner, NameId, Nanos};

/// More than a cycle of any collector has.
const MAX_PAUSES: u64 = 8;
/// More pauses than ever follow each other without a gap.
const MAX_MOVES: usize = 64;

/// Adds pauses for the collections that have none. Says whether all of those are exact.
///
/// A collection that is one pause gives it exactly. A concurrent cycle gives only the sum and the
/// longest, so its pauses are spaced evenly over it, clear of the others.
pub fn add_missing(
    phases: &mut Vec<PhaseEvent>,
    cycles: &BTreeMap<u32, Cycle>,
    names: &mut Interner<NameId>,
) -> bool {
    let pauses = || phases.iter().filter(|phase| phase.level == Level::Pause);
    let with_pauses: FxHashSet<u32> = pauses().map(|pause| pause.cycle).collect();
    let lacking = cycles.iter().filter(|(id, _)| !with_pauses.contains(id));
    let lacking =
        lacking.filter_map(|(&id, it)| Some((id, it.time?, it.paused?, it.longest_pause?)));
    let (whole, concurrent): (Vec<_>, Vec<_>) = lacking
        .filter(|&(_, _, sum, _)| sum > Nanos::ZERO)
        .partition(|&(_, (start, end), sum, _)| end - start <= sum + sum);
    let mut pause = |cycle, start, length| {
        let (name, level) = (names.intern(PLAIN_PAUSE), Level::Pause);
        PhaseEvent { cycle, start, end: start + length, name, level, worker: 0 }
    };
    let mut added: Vec<_> =
        whole.iter().map(|&(id, (start, _), sum, _)| pause(id, start, sum)).collect();
    let mut taken: Vec<_> = pauses().chain(&added).map(|it| (it.start, it.end)).collect();
    taken.sort_unstable();
    for &(id, (start, end), sum, longest) in &concurrent {
        let count = sum.0.div_ceil(longest.0.max(1)).min(MAX_PAUSES);
        for index in 0..count {
            let rest = sum - Nanos(longest.0.saturating_mul(index));
            let length = if index + 1 < count { longest } else { rest };
            let mut at = start + Nanos((end - start - length).0 / (count + 1) * (index + 1));
            for &(from, to) in
                taken[taken.partition_point(|&(_, to)| to <= at)..].iter().take(MAX_MOVES)
            {
                if from >= at + length {
                    break;
                }
                at = at.max(to);
            }
            added.push(pause(id, at, length));
        }
    }
    phases.append(&mut added);
    concurrent.is_empty()
}
