//! Collections that the program asked for.

use super::rule::{Draft, RuleInput, counted};
use crate::analysis::TimeRange;
use crate::model::{Collection, CollectionKind, Collector, Runtime, Trigger};

pub fn explicit_calls(input: &RuleInput<'_>) -> Option<Draft> {
    let is_explicit = |collection: &Collection| collection.trigger == Trigger::Explicit;
    let tally = input.pauses_of(is_explicit)?;
    let longest = input.collection_of(tally.longest)?;
    // One call can run a young collection and then the one that it asked for.
    let calls = input.selection.collections().iter().filter(|it| is_explicit(it));
    let calls = calls.filter(|it| it.kind == longest.kind).count().max(1);
    let weight = input.weigh(&tally);
    let cause = longest.cause.map(|cause| format!(" (logged as \"{}\")", input.track.names[cause]));
    let of_several = format!(" The longest pause took {}.", tally.longest.length());
    // A single concurrent one is usually start-up code tidying up.
    (weight.breaks_budget || calls > 1 || longest.kind == CollectionKind::Full).then(|| Draft {
        code: "explicit-gc",
        title: "The program forces collections with explicit GC calls".to_owned(),
        evidence: format!(
            "It asked for {}{}, which paused it for {}.{}",
            counted(calls, "collection"),
            cause.unwrap_or_default(),
            input.time_and_share(tally.total),
            if tally.count > 1 { &of_several } else { "" },
        ),
        advice: advice(input.track.collector, longest.kind).to_owned(),
        window: TimeRange { from: longest.start, to: longest.end },
        opens: "section=timeline",
        weight,
    })
}

fn advice(collector: Collector, kind: CollectionKind) -> &'static str {
    let can_run_beside =
        matches!(collector, Collector::G1 | Collector::Cms | Collector::Shenandoah);
    match collector.runtime() {
        Runtime::Go => {
            "Remove the calls to runtime.GC or debug.FreeOSMemory; each blocks its caller for a \
             whole cycle. To cap memory, set GOMEMLIMIT."
        }
        Runtime::V8 => "Remove the calls to gc(), and the --expose-gc flag that allows them.",
        Runtime::Ark => "Remove the calls, or make them only when idle.",
        Runtime::Jvm if can_run_beside && kind == CollectionKind::Full => {
            "Remove the calls to System.gc(), or run them beside the program with \
             -XX:+ExplicitGCInvokesConcurrent."
        }
        Runtime::Jvm => {
            "Remove the calls to System.gc(), or ignore them with -XX:+DisableExplicitGC, unless \
             direct buffers rely on them to be freed."
        }
    }
}
