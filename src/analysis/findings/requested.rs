//! Collections that the program or a tool asked for.

use super::rule::{RuleInput, counted};
use super::{Problem, Symptom};
use crate::analysis::TimeRange;
use crate::model::{Collection, CollectionKind, Trigger};

pub fn is_requested(collection: &Collection) -> bool {
    matches!(collection.trigger, Trigger::Explicit | Trigger::Tool | Trigger::Inspection)
}

pub fn by_the_program(input: &RuleInput<'_>) -> Option<Symptom> {
    requested(input, Trigger::Explicit, |kind| Problem::ExplicitCollections { kind })
}

pub fn by_a_tool(input: &RuleInput<'_>, trigger: Trigger) -> Option<Symptom> {
    requested(input, trigger, |_| Problem::ToolCollections { trigger })
}

fn requested(
    input: &RuleInput<'_>,
    trigger: Trigger,
    problem: impl Fn(CollectionKind) -> Problem,
) -> Option<Symptom> {
    let tally = input.tally(input.unusual_pauses(|it| it.trigger == trigger))?;
    let longest = input.collection_of(&tally.longest)?;
    // One call can run a young collection and then the one that it asked for.
    let is_call = |it: &&Collection| it.trigger == trigger && it.kind == longest.kind;
    let calls = input.selection.collections().iter().filter(is_call).count().max(1);
    let weight = input.weigh(&tally);
    let subject = counted(calls, "requested collection") + &input.logged_cause(&tally.longest);
    // A single concurrent one is usually start-up code tidying up.
    (weight.breaks_budget || calls > 1 || longest.kind == CollectionKind::Full).then(|| Symptom {
        problem: problem(longest.kind),
        evidence: input.paused(&subject, &tally),
        window: TimeRange { from: longest.start, to: longest.end },
        weight,
    })
}
