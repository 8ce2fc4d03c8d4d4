//! A live heap that keeps growing.

use super::rule::RuleInput;
use super::symptom::Weight;
use super::{Problem, Symptom};
use crate::analysis::TimeRange;
use crate::analysis::heap::Growth;
use crate::model::Size;

pub fn growing_heap(input: &RuleInput<'_>) -> Option<Symptom> {
    let (growth, clock) = (Growth::of(&input.selection)?, input.selection.clock);
    let window = TimeRange { from: growth.from_ns, to: growth.to_ns };
    let mut evidence = format!(
        "The live data grew steadily from {} to {} in {}.",
        Size(growth.from_bytes),
        Size(growth.to_bytes),
        window.length()
    );
    evidence.extend(growth.reaches_limit_ns.map(|at| match clock.start {
        Some(_) => format!(" At that rate it reaches the limit at {}.", clock.label(at)),
        None => format!(" At that rate it reaches the limit {} later.", at - growth.to_ns),
    }));
    // It will cost everything in the end.
    Some(Symptom { problem: Problem::GrowingHeap, evidence, window, weight: Weight::of_share(1.0) })
}
