//! Concurrent cycles that follow one another with hardly a break: the collector has no headroom.

use super::rule::{Draft, RuleInput, Weight};
use crate::analysis::TimeRange;
use crate::model::{Collection, CollectionKind, Collector, Nanos, Trigger};

/// A cycle follows on if the break before it is at most this share of the cycle before.
const LONGEST_BREAK: f64 = 0.25;
const LEAST_CYCLES: usize = 5;
/// Such runs must cover this share of the range, or one of them must last [`LONG_RUN`].
const NOTABLE_SHARE: f64 = 0.25;
const LONG_RUN: Nanos = Nanos::from_secs(10);
/// About what a collector's threads take of the machine while they run, for ranking alone.
const BACKGROUND_COST: f64 = 0.25;

pub fn back_to_back_cycles(input: &RuleInput<'_>) -> Option<Draft> {
    // Generational collectors run both kinds at once, and a long old cycle is routine for them.
    let has_young = |it: &Collection| it.kind == CollectionKind::ConcurrentYoung;
    let kind = match input.selection.collections().iter().any(has_young) {
        true => CollectionKind::ConcurrentYoung,
        false => CollectionKind::Concurrent,
    };
    let cycles = input.selection.collections().iter().filter(|it| {
        (it.kind == kind || it.kind == CollectionKind::Degenerated)
            && it.trigger != Trigger::Explicit
    });
    let cycles: Vec<TimeRange> =
        cycles.map(|it| TimeRange { from: it.marking_start(), to: it.end }).collect();
    let follows_on = |before: &TimeRange, after: &TimeRange| {
        (after.from - before.to).as_f64() <= LONGEST_BREAK * before.length().as_f64()
    };
    let runs: Vec<(usize, TimeRange)> = cycles
        .chunk_by(follows_on)
        .filter(|run| run.len() >= LEAST_CYCLES)
        .map(|run| (run.len(), TimeRange { from: run[0].from, to: run[run.len() - 1].to }))
        .collect();
    let &(count, longest) = runs.iter().max_by_key(|(_, run)| run.length())?;
    let total = runs.iter().map(|(_, run)| run.length()).sum();
    let share = input.share(total)?;
    (share >= NOTABLE_SHARE || longest.length() >= LONG_RUN).then(|| Draft {
        code: "back-to-back-cycles",
        title: "Cycles run back to back".to_owned(),
        evidence: format!(
            "For {} each cycle began almost as the last one ended. The longest such run was \
             {count} cycles in {}.",
            input.time_and_share(total),
            longest.length()
        ),
        advice: advice(input.track.collector).to_owned(),
        window: longest,
        opens: "section=timeline",
        weight: Weight::of_share(share * BACKGROUND_COST),
    })
}

fn advice(collector: Collector) -> &'static str {
    match collector {
        Collector::Go => {
            "The heap's goal is too close to what is alive. Raise GOGC, and GOMEMLIMIT if the heap \
             is near it, or allocate less."
        }
        Collector::G1 => {
            "What is alive stays above the level at which G1 starts marking. Raise -Xmx, and \
             -XX:InitiatingHeapOccupancyPercent if it is set low."
        }
        Collector::Cms => {
            "What is alive stays above the level at which CMS starts a cycle. Raise -Xmx, and \
             -XX:CMSInitiatingOccupancyFraction if it is set low."
        }
        Collector::V8 => {
            "Raise --max-old-space-size if the heap is near it; otherwise promote less with a \
             larger --max-semi-space-size."
        }
        Collector::Panda => "Raise --heap-size-limit, or keep less alive.",
        Collector::ArkTs => "Keep less alive, or allocate less.",
        Collector::Serial
        | Collector::Parallel
        | Collector::Shenandoah
        | Collector::Zgc
        | Collector::HotSpot => {
            "The collector can barely keep up. Raise -Xmx or -XX:ConcGCThreads, or allocate less."
        }
    }
}
