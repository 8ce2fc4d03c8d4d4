//! Symptoms: what is wrong with a collector, in terms that fit any. `runtimes` treats them.
//!
//! Each is found by one rule in [`RULES`], which stays silent below its threshold.
//! `docs/findings.md` lists them.

mod assists;
mod back_to_back;
mod clusters;
mod fallbacks;
mod growth;
mod large_objects;
mod pauses;
mod problem;
mod requested;
mod rule;
mod safepoints;
mod stalls;
mod steps;
mod symptom;
#[cfg(test)]
mod tests;
mod words;
mod workers;

pub(super) use fallbacks::is_for_room;
pub use problem::Problem;
pub use rule::counted;
pub use symptom::Symptom;
pub use words::{HasWords, Words};

use super::verdict::{Judgement, Verdict};
use super::{Selection, cancel};
use crate::model::Trigger;
use rule::RuleInput;

const RULES: &[fn(&RuleInput<'_>) -> Option<Symptom>] = &[
    assists::mark_assists,
    stalls::allocation_stalls,
    stalls::pacing,
    stalls::critical_sections,
    steps::incremental_marking,
    |input| fallbacks::full_collections(input, Trigger::Ordinary),
    |input| fallbacks::full_collections(input, Trigger::Metadata),
    |input| fallbacks::full_collections(input, Trigger::CodeCache),
    |input| fallbacks::full_collections(input, Trigger::ExternalMemory),
    |input| fallbacks::full_collections(input, Trigger::MemoryPressure),
    |input| fallbacks::full_collections(input, Trigger::Periodic),
    fallbacks::degenerated_cycles,
    fallbacks::failed_evacuations,
    requested::by_the_program,
    |input| requested::by_a_tool(input, Trigger::Tool),
    |input| requested::by_a_tool(input, Trigger::Inspection),
    pauses::long_pauses,
    pauses::frequent_pauses,
    large_objects::large_allocations,
    safepoints::slow_to_stop,
    safepoints::other_stops,
    workers::unbalanced_workers,
    back_to_back::back_to_back_cycles,
    growth::growing_heap,
];

/// The symptoms behind a judgement of this selection, causes first.
pub fn symptoms(selection: &Selection<'_>, judgement: &Judgement) -> Vec<Symptom> {
    let budget = (judgement.budget_ns, judgement.work_ns);
    let input = RuleInput::new(selection, Some(budget));
    let mut symptoms = find(&input);
    match judgement.verdict {
        // Measured requests can clear a GC whose pauses happened to meet none of them.
        Verdict::NotGc => (symptoms.iter_mut())
            .filter(|it| it.problem.is_the_collectors())
            .for_each(|it| it.weight.breaks_budget = false),
        // A guilty verdict always has a finding that says where and why.
        Verdict::Gc
            if !symptoms
                .iter()
                .any(|it| it.weight.breaks_budget && it.problem.is_the_collectors()) =>
        {
            if let Some(cluster) = clusters::clustered_delays(&input, judgement) {
                add_cluster(&mut symptoms, cluster, &input);
            }
        }
        Verdict::Gc | Verdict::CannotTell => {}
    }
    ranked(symptoms)
}

/// The symptoms that are trouble at any budget, causes first.
pub fn symptoms_without_budget(selection: &Selection<'_>) -> Vec<Symptom> {
    let mut symptoms = ranked(find(&RuleInput::new(selection, None)));
    symptoms.iter_mut().for_each(|it| it.weight.breaks_budget = false);
    symptoms
}

fn find(input: &RuleInput<'_>) -> Vec<Symptom> {
    RULES.iter().inspect(|_| cancel::checkpoint()).filter_map(|rule| rule(input)).collect()
}

/// A cluster that is mostly the delays of one problem is that problem, and has its treatment.
fn add_cluster(symptoms: &mut Vec<Symptom>, mut cluster: Symptom, input: &RuleInput<'_>) {
    let inside = Selection { range: cluster.window, ..input.selection };
    let is_most = |it: &Symptom| it.weight.share > 0.5 && it.problem.is_a_kind_of_delay();
    if let Some(main) = find(&RuleInput::new(&inside, input.budget)).into_iter().find(is_most) {
        cluster.problem = main.problem;
    }
    match symptoms.iter_mut().find(|it| it.problem.is_like(&cluster.problem)) {
        Some(known) => {
            known.evidence = format!("{} {}", known.evidence, cluster.evidence);
            (known.window, known.weight.breaks_budget) = (cluster.window, true);
        }
        None => symptoms.push(cluster),
    }
}

/// By weight, but each after whatever causes it.
fn ranked(mut rest: Vec<Symptom>) -> Vec<Symptom> {
    rest.sort_by(|a, b| b.weight.order(a.weight));
    let mut ranked = Vec::new();
    while !rest.is_empty() {
        let cause_of = |&effect: &usize| rest.iter().position(|it| it.causes(&rest[effect]));
        let root = std::iter::successors(Some(0), cause_of).take(rest.len()).last();
        ranked.push(rest.remove(root.unwrap_or(0)));
    }
    ranked
}
