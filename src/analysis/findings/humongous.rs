//! Collections set off by objects too large for the young generation.

use super::rule::{Draft, RuleInput};
use crate::model::{Collection, CollectionKind, Size, Trigger};

const LEAST_COUNT: usize = 3;
/// Of the collections that pause the program.
const NOTABLE_SHARE: f64 = 0.05;

pub fn humongous_allocations(input: &RuleInput<'_>) -> Option<Draft> {
    // The marking cycle that such a pause starts may repeat its cause.
    let counts = |collection: &Collection| collection.kind != CollectionKind::Concurrent;
    let tally = input.pauses_of(|it| counts(it) && it.trigger == Trigger::Humongous)?;
    let all = input.pauses_of(counts)?.count;
    if tally.count < LEAST_COUNT || (tally.count as f64) < NOTABLE_SHARE * all as f64 {
        return None;
    }
    let copying = input.track.collections.iter().filter_map(|it| it.copying.as_ref());
    let half_region = copying.filter_map(|it| it.region_size).next().map(|size| size / 2);
    let size = half_region.map(|size| format!(" ({})", Size(size))).unwrap_or_default();
    Some(Draft {
        code: "humongous-allocations",
        title: "Humongous allocations set off collections".to_owned(),
        evidence: format!(
            "Objects of half a region{size} or more set off {} of {all} collections, which paused \
             the program for {}.",
            tally.count,
            input.time_and_share(tally.total)
        ),
        advice:
            "Split or reuse the large arrays, or raise -XX:G1HeapRegionSize to more than twice \
                 their size."
                .to_owned(),
        window: tally.window(),
        opens: "section=timeline",
        weight: input.weigh(&tally),
    })
}
