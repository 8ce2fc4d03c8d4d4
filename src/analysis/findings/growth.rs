//! A live heap that keeps growing.
//!
//! What one collection leaves includes garbage that it did not look at, so the measure is the least
//! left in each quarter of the range, and every quarter must have collected the old generation.
//! A cache that fills and then levels off fails the test in its later quarters.

use super::inquiry::{Draft, Inquiry, Weight};
use crate::model::{Collection, CollectionKind, Collector};
use crate::table::Cell;

const PARTS: usize = 4;
/// Each quarter's floor over that of the quarter before.
const LEAST_STEP: f64 = 1.05;
const LEAST_BYTES: u64 = 8 << 20;

pub fn growing_heap(inquiry: &Inquiry<'_>) -> Option<Draft> {
    let floors = floors(inquiry)?;
    let [first, .., last] = floors;
    let keeps_growing = floors.windows(2).all(|pair| pair[1] as f64 >= LEAST_STEP * pair[0] as f64);
    (keeps_growing && last >= first.saturating_add(LEAST_BYTES)).then(|| Draft {
        code: "growing-heap",
        title: "The live heap keeps growing".to_owned(),
        evidence: format!(
            "The least that collections left in each quarter of these {} was {}.",
            inquiry.subject.range.length(),
            floors.map(|floor| Cell::Bytes(floor).to_string()).join(", then ")
        ),
        advice: format!(
            "Unless the program is still warming up, this is a leak, and more memory only delays \
             the end. Compare {}.",
            tool(inquiry.track.collector)
        ),
        window: inquiry.subject.range,
        section: "timeline",
        // It will cost everything in the end.
        weight: Weight::of_share(1.0),
    })
}

fn floors(inquiry: &Inquiry<'_>) -> Option<[u64; PARTS]> {
    let mut parts: [Vec<&Collection>; PARTS] = Default::default();
    for collection in inquiry.subject.collections() {
        let place = inquiry.share(collection.start - inquiry.subject.range.from)?;
        parts[((place * PARTS as f64) as usize).min(PARTS - 1)].push(collection);
    }
    let floor = |part: &Vec<&Collection>| {
        let is_young =
            |kind| matches!(kind, CollectionKind::Young | CollectionKind::ConcurrentYoung);
        let of_old = part.iter().filter(|it| !is_young(it.kind));
        of_old.filter_map(|it| it.live.or(it.heap.map(|heap| heap.after))).min()
    };
    parts.iter().map(floor).collect::<Option<Vec<u64>>>()?.try_into().ok()
}

fn tool(collector: Collector) -> &'static str {
    match collector {
        Collector::Go => "two heap profiles with go tool pprof -diff_base",
        Collector::V8 => "two heap snapshots, taken with --heapsnapshot-signal=SIGUSR2",
        Collector::Panda | Collector::ArkTs => "two heap snapshots",
        _ => "two class histograms from jcmd PID GC.class_histogram",
    }
}
