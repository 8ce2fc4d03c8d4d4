//! Marking that a single-threaded application does itself, in steps meant to be short.

use super::rule::{Draft, RuleInput, Tally, Weight, harm};
use crate::analysis::TimeRange;
use crate::model::{Application, Collector, Nanos, Runtime};

pub fn long_steps(input: &RuleInput<'_>) -> Option<Draft> {
    let (longest, window) = longest_step(input)?;
    let tally = Tally::of(input.assists.iter().copied())?;
    let advice = match input.track.collector.runtime() {
        Runtime::V8 => {
            "V8 marks faster the faster the old generation fills. Allocate in smaller bursts, or \
             promote less with a larger --max-semi-space-size. A step also stretches when the \
             process is short of CPU."
        }
        Runtime::Go | Runtime::Jvm => return None,
        Runtime::Ark => {
            "Keep fewer objects reachable from globals and native handles, which marking starts from."
        }
    };
    (longest > input.slack()).then(|| Draft {
        code: "long-marking-steps",
        title: "Incremental marking blocks the thread in long steps".to_owned(),
        evidence: format!(
            "The longest step took {longest}, which no pause time shows. Marking took {} in all.",
            input.time_and_share(tally.total)
        ),
        advice: advice.to_owned(),
        window,
        opens: "section=timeline",
        weight: Weight { breaks_budget: true, harm: harm(longest), ..input.weigh(&tally) },
    })
}

/// The longest step, with its own stretch or, from a log, the stretch that it was somewhere in.
pub fn longest_step(input: &RuleInput<'_>) -> Option<(Nanos, TimeRange)> {
    if input.track.application != Application::OneThread {
        return None;
    }
    let tally = Tally::of(input.assists.iter().copied())?;
    // What ArkTS logs for a cycle is one stop, though not when it was.
    if input.is_one_delay(tally.longest) || input.track.collector == Collector::ArkTs {
        return Some((tally.longest.processor_time(), tally.window()));
    }
    let steps = input.selection.collections().iter().filter_map(|collection| {
        let cycle = TimeRange { from: collection.marking_start(), to: collection.end };
        Some((collection.marking.as_ref()?.longest_step?, cycle))
    });
    steps.max_by_key(|&(length, _)| length)
}
