//! Ordinary pauses that are too long or too many. Those with a finding of their own are left out.

use super::fallbacks::is_fallback;
use super::rule::{Draft, RuleInput, Tally, Weight, counted};
use crate::model::{CollectionKind, Collector, Span, Trigger};

const NOTABLE_SHARE: f64 = 0.10;
/// Fewer pauses than this are not frequent, whatever share of a short range they take.
const MANY: usize = 10;

pub fn long_pauses(input: &RuleInput<'_>) -> Option<Draft> {
    let long = Tally::of(ordinary(input).filter(|pause| pause.length() > input.slack()))?;
    let kind = input.collection_of(long.longest).map(|collection| collection.kind);
    Some(Draft {
        code: "long-pauses",
        title: "Ordinary pauses are too long for the budget".to_owned(),
        evidence: format!(
            "{} of {} took more than the {} that a request has to spare. The longest took {} ({}).",
            long.count,
            counted(ordinary(input).count(), "ordinary pause"),
            input.slack(),
            long.longest.length(),
            input.track.names[long.longest.label],
        ),
        advice: to_shorten(input.track.collector, kind).to_owned(),
        window: long.window(),
        opens: "section=timeline",
        weight: input.weigh(&long),
    })
}

pub fn frequent_pauses(input: &RuleInput<'_>) -> Option<Draft> {
    let short = ordinary(input).filter(|pause| pause.length() <= input.slack());
    let tally = Tally::of(short).filter(|tally| tally.count >= MANY)?;
    let range = input.selection.range;
    Some(Draft {
        code: "frequent-pauses",
        title: "Short pauses add up".to_owned(),
        evidence: format!(
            "{} pauses that each fit the budget, {:.0} a second, took {}.",
            tally.count,
            tally.count as f64 / range.length().as_secs_f64(),
            input.time_and_share(tally.total)
        ),
        advice: to_space_out(input.track.collector).to_owned(),
        window: range,
        opens: "section=overhead",
        weight: Weight::of_share(input.share(tally.total)?).at_least(NOTABLE_SHARE)?,
    })
}

fn ordinary<'a>(input: &RuleInput<'a>) -> impl Iterator<Item = &'a Span> {
    input.pauses.iter().copied().filter(|pause| {
        let collection = input.collection_of(pause);
        collection.is_none_or(|it| !is_fallback(it) && it.trigger != Trigger::Explicit)
    })
}

fn to_shorten(collector: Collector, kind: Option<CollectionKind>) -> &'static str {
    let is_young = kind == Some(CollectionKind::Young);
    match collector {
        Collector::Go => {
            "Go's pauses do little work, so a long one means that a thread was kept from running. \
             Look for CPU throttling, and keep GOMAXPROCS within the CPUs that the process has."
        }
        Collector::Zgc | Collector::Shenandoah => {
            "This collector's pauses do little work. Look for CPU throttling or swapping. Before \
             JDK 17, many threads or deep stacks also lengthen them."
        }
        Collector::G1 if kind == Some(CollectionKind::Concurrent) => {
            "The pause goal does not bound remark and cleanup. See in the phases whether references \
             or class unloading take the time, or move to -XX:+UseZGC."
        }
        Collector::G1 => {
            "Lower -XX:MaxGCPauseMillis (200 by default) and do not fix the young size with -Xmn. \
             For pauses of a millisecond or less, move to -XX:+UseZGC."
        }
        Collector::Cms if !is_young => {
            "Shorten the remark with -XX:+CMSScavengeBeforeRemark and -XX:+ParallelRefProcEnabled."
        }
        Collector::Serial | Collector::Parallel | Collector::Cms | Collector::HotSpot => {
            "A young pause grows with what survives it. Try a smaller -Xmn, or a collector built \
             for short pauses: -XX:+UseG1GC with -XX:MaxGCPauseMillis, or -XX:+UseZGC."
        }
        Collector::V8 if is_young => {
            "A scavenge grows with what survives it. Hold fewer new objects at a time. A smaller \
             --max-semi-space-size bounds the pause; a larger one lets more die first."
        }
        Collector::V8 => {
            "The pause that ends marking grows with the live heap, its weak references and its \
             fragmentation. Keep less alive, or move large data into Buffers or worker threads."
        }
        Collector::Panda => {
            "Set a pause goal with --g1-pause-time-goal:max-gc-pause, or lower --young-space-size."
        }
        Collector::ArkTs => {
            "Hold fewer objects on this thread: move bulk data to a TaskPool or Worker thread, \
             which has its own heap."
        }
    }
}

pub fn to_space_out(collector: Collector) -> &'static str {
    match collector {
        Collector::Go => "Allocate less, or raise GOGC for fewer cycles.",
        Collector::G1 => {
            "Allocate less, or let the young generation grow: raise -Xmx and -Xms, and \
             -XX:MaxGCPauseMillis if it is set low."
        }
        Collector::Serial | Collector::Parallel | Collector::Cms | Collector::HotSpot => {
            "Allocate less, or enlarge the young generation with -Xmn, and -Xmx to match."
        }
        Collector::Zgc | Collector::Shenandoah => "Allocate less, or raise -Xmx for fewer cycles.",
        Collector::V8 => {
            "Allocate less, or enlarge the young generation with --max-semi-space-size."
        }
        Collector::Panda => "Allocate less, or raise --young-space-size.",
        Collector::ArkTs => "Allocate less: reuse objects in code that runs for every frame.",
    }
}
