//! What a collector falls back on when it runs out of room: full collections, degenerated cycles
//! and failed evacuations. Where they are a failure, one is worth knowing of, however short.

use super::rule::{Draft, RuleInput, Tally, counted};
use crate::model::{Collection, CollectionKind, Collector, Runtime, Trigger};

/// For collectors whose full collections are routine.
const NOTABLE_SHARE: f64 = 0.05;

pub fn full_collections(input: &RuleInput<'_>) -> Option<Draft> {
    let tally = input.pauses_of(is_unasked_full)?;
    let collector = input.track.collector;
    let is_failure = matches!(collector, Collector::G1 | Collector::Cms | Collector::Shenandoah);
    let weight = input.weigh(&tally).at_least(if is_failure { 0.0 } else { NOTABLE_SHARE })?;
    let longest = input.collection_of(tally.longest)?;
    let cause = longest.cause.map(|it| &*input.track.names[it]);
    let mut evidence = evidence(input, &tally, "full collection");
    evidence.extend(cause.map(|cause| format!(" Its cause was \"{cause}\".")));
    Some(Draft {
        code: "full-collections",
        title: "Full collections stop the program".to_owned(),
        evidence,
        advice: against_full(collector, longest.trigger).to_owned(),
        window: tally.window(),
        opens: "section=timeline",
        weight,
    })
}

pub fn degenerated_cycles(input: &RuleInput<'_>) -> Option<Draft> {
    // The cycle's ordinary pauses, before it degenerated, are not the trouble.
    let is_degenerated = |collection: &Collection| collection.kind == CollectionKind::Degenerated;
    let of_cycles = input.pauses.iter().copied();
    let of_cycles = of_cycles.filter(|it| input.collection_of(it).is_some_and(is_degenerated));
    let of_cycles: Vec<_> = of_cycles.collect();
    let cycles = of_cycles.chunk_by(|a, b| a.collection == b.collection);
    let tally = Tally::of(cycles.filter_map(|pauses| pauses.last().copied()))?;
    Some(Draft {
        code: "degenerated-cycles",
        title: "Concurrent cycles run out of memory and finish in a pause".to_owned(),
        evidence: evidence(input, &tally, "degenerated cycle"),
        advice: "The program allocates faster than Shenandoah collects. Raise -Xmx or \
                 -XX:ConcGCThreads, or start cycles earlier with a higher \
                 -XX:ShenandoahAllocSpikeFactor (after -XX:+UnlockExperimentalVMOptions)."
            .to_owned(),
        window: tally.window(),
        opens: "section=timeline",
        weight: input.weigh(&tally),
    })
}

pub fn failed_evacuations(input: &RuleInput<'_>) -> Option<Draft> {
    let tally = input.pauses_of(is_failed_evacuation)?;
    let advice = match input.track.collector {
        Collector::G1 => {
            "Raise -Xmx, or keep more of the heap free for copying with -XX:G1ReservePercent \
             (10 by default), which also makes G1 start marking earlier."
        }
        Collector::Cms => AGAINST_CMS_FAILURE,
        collector if collector.runtime() == Runtime::Jvm => {
            "The old generation had no room for the survivors: raise -Xmx."
        }
        _ => "The heap had no room for the survivors: raise its limit, or keep less alive.",
    };
    Some(Draft {
        code: "evacuation-failures",
        title: "Collections run out of room to copy live objects into".to_owned(),
        evidence: evidence(input, &tally, "failed evacuation"),
        advice: advice.to_owned(),
        window: tally.window(),
        opens: "section=timeline",
        weight: input.weigh(&tally),
    })
}

/// Whether the collection's pauses belong to a finding here.
pub fn is_fallback(collection: &Collection) -> bool {
    is_unasked_full(collection)
        || is_failed_evacuation(collection)
        || collection.kind == CollectionKind::Degenerated
}

fn is_unasked_full(collection: &Collection) -> bool {
    collection.kind == CollectionKind::Full && collection.trigger != Trigger::Explicit
}

/// One that went on to a full collection counts as that.
fn is_failed_evacuation(collection: &Collection) -> bool {
    collection.evacuation_failed
        && matches!(collection.kind, CollectionKind::Young | CollectionKind::Mixed)
}

fn evidence(input: &RuleInput<'_>, tally: &Tally<'_>, noun: &str) -> String {
    let (what, time) = (counted(tally.count, noun), input.time_and_share(tally.total));
    match tally.count {
        1 => format!("{what} paused the program for {time}."),
        _ => format!(
            "{what} paused the program for {time}. The longest took {}.",
            tally.longest.length()
        ),
    }
}

const AGAINST_CMS_FAILURE: &str = "Raise -Xmx, or start cycles earlier with a lower \
    -XX:CMSInitiatingOccupancyFraction and -XX:+UseCMSInitiatingOccupancyOnly. CMS never compacts \
    otherwise; G1 does.";

fn against_full(collector: Collector, trigger: Trigger) -> &'static str {
    match collector {
        _ if trigger == Trigger::Metadata => {
            "Class metadata filled up, not the heap: raise -XX:MetaspaceSize, and \
             -XX:MaxMetaspaceSize if it is set."
        }
        _ if trigger == Trigger::Inspection => {
            "A tool asked for a heap dump or a class histogram. Pass -all to jcmd, or leave out \
             jmap's `live`, to skip the collection."
        }
        Collector::G1 => {
            "G1 filled the heap before marking could free any. Raise -Xmx, or let marking finish \
             sooner with more -XX:ConcGCThreads or a higher -XX:G1ReservePercent."
        }
        Collector::Cms => AGAINST_CMS_FAILURE,
        Collector::Shenandoah => {
            "Even a degenerated cycle freed too little. Raise -Xmx, or keep less alive."
        }
        Collector::Serial | Collector::Parallel | Collector::HotSpot | Collector::Zgc => {
            "Raise -Xmx, with -Xms to match, to make them rarer. To make them shorter, use a \
             collector that marks beside the program: -XX:+UseG1GC or -XX:+UseZGC."
        }
        Collector::V8 => {
            "V8 collects in one pause when the heap is near its limit or grows faster than it can \
             mark. Raise --max-old-space-size, or keep less alive."
        }
        Collector::Panda => "The heap ran out: raise --heap-size-limit, or keep less alive.",
        Collector::ArkTs | Collector::Go => "Keep less alive: the pause grows with the live heap.",
    }
}
