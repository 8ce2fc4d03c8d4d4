//! Marking that a single-threaded application does itself, in steps meant to be short.

use super::rule::RuleInput;
use super::symptom::{Weight, harm};
use super::{Problem, Symptom};
use crate::analysis::verdict::longest_step;
use crate::model::AssistKind;

const NOTABLE_SHARE: f64 = 0.05;

pub fn incremental_marking(input: &RuleInput<'_>) -> Option<Symptom> {
    let tally = input.assists_of(&[AssistKind::IncrementalStep])?;
    let weight = input.weigh(&tally);
    let mut evidence = format!(
        "Marking in steps on the program's own thread took {}, which no pause time shows.",
        input.time_and_share(tally.total)
    );
    let step = longest_step(&input.selection);
    evidence.extend(step.map(|(length, window)| {
        format!(" The longest step took {length}{}.", input.at(window.from))
    }));
    let (problem, window, weight) = match step {
        Some((length, window)) if length > input.slack() => {
            let harm = weight.harm.max(harm(length));
            (Problem::LongMarkingSteps, window, Weight { breaks_budget: true, harm, ..weight })
        }
        _ => (Problem::IncrementalMarking, tally.window(), weight.at_least(NOTABLE_SHARE)?),
    };
    Some(Symptom { problem, evidence, window, weight })
}
