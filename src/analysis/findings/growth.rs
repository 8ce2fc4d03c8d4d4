//! A live heap that keeps growing.
//!
//! What one collection leaves includes garbage that it did not look at. So only collections of the
//! old generation count, and the measure is the least that they left in each quarter of the time
//! from the first to the last. A cache that fills and then levels off fails in the later quarters.

use super::rule::RuleInput;
use super::symptom::Weight;
use super::{Problem, Symptom};
use crate::analysis::TimeRange;
use crate::model::{CollectionKind, Nanos, Size};

const PARTS: usize = 4;
/// With fewer, a steady rise could be chance.
const LEAST_COLLECTIONS: usize = 6;
/// Each quarter's floor over that of the quarter before.
const LEAST_STEP: f64 = 1.05;
const LEAST_BYTES: u64 = 8 << 20;

pub fn growing_heap(input: &RuleInput<'_>) -> Option<Symptom> {
    let (window, floors) = floors(input)?;
    let [first, .., last] = floors;
    let keeps_growing = floors.windows(2).all(|pair| pair[1] as f64 >= LEAST_STEP * pair[0] as f64);
    (keeps_growing && last >= first.saturating_add(LEAST_BYTES)).then(|| Symptom {
        problem: Problem::GrowingHeap,
        evidence: format!(
            "Quarter by quarter, the least that a collection left was {}.",
            floors.map(|floor| Size(floor).to_string()).join(", then ")
        ),
        window,
        // It will cost everything in the end.
        weight: Weight::of_share(1.0),
    })
}

fn floors(input: &RuleInput<'_>) -> Option<(TimeRange, [u64; PARTS])> {
    let is_young = |kind| matches!(kind, CollectionKind::Young | CollectionKind::ConcurrentYoung);
    let of_old = input.selection.collections().iter().filter(|it| !is_young(it.kind));
    let left: Vec<(Nanos, u64)> = of_old
        .filter_map(|it| Some((it.start, it.live.or(it.heap.map(|heap| heap.after))?)))
        .collect();
    let window = TimeRange { from: left.first()?.0, to: left.last()?.0 };
    let mut floors = [u64::MAX; PARTS];
    for &(at, bytes) in &left {
        let place = (at - window.from).share_of(window.length())?;
        let floor = &mut floors[((place * PARTS as f64) as usize).min(PARTS - 1)];
        *floor = bytes.min(*floor);
    }
    (left.len() >= LEAST_COLLECTIONS && !floors.contains(&u64::MAX)).then_some((window, floors))
}
