//! What a file leaves out that could break the budget. While there is any, the GC is not cleared.

use crate::analysis::findings::rule::{RuleInput, Tally};
use crate::model::{Category, CollectionKind, Collector, Fidelity, Nanos};

/// The first gap, as the end of a sentence with its remedy. `spare` is what is left of the budget
/// in the worst case that the file does show.
pub fn first(input: &RuleInput<'_>, spare: Nanos) -> Option<String> {
    let warnings = &input.selection.source.trace.warnings;
    let lossy = warnings.iter().find(|warning| warning.hides_work());
    lossy
        .map(|warning| format!("GC work may be missing from it. {}", warning.message))
        .or_else(|| Category::BY_PRECEDENCE.into_iter().find_map(|it| of(input, it, spare)))
}

fn of(input: &RuleInput<'_>, category: Category, spare: Nanos) -> Option<String> {
    let coverage = &input.track.coverage[category];
    let (work, advice) = (described(category), coverage.advice.as_deref().unwrap_or_default());
    match coverage.fidelity {
        Fidelity::Absent if could_occur(input, category) => {
            Some(format!("it does not record {work}. {advice}"))
        }
        // A total that was spread over its cycle may really have fallen on one request.
        Fidelity::Estimated if category != Category::Background => {
            let spans = input.selection.overlapping_spans();
            let largest = Tally::of(spans.filter(|span| span.category == category))?.longest;
            let at_once = largest.processor_time().min(largest.length());
            (at_once > spare).then(|| {
                format!(
                    "it gives only totals for {work}, and {at_once} may have come at once. {advice}"
                )
            })
        }
        _ => None,
    }
}

fn could_occur(input: &RuleInput<'_>, category: Category) -> bool {
    let is_young = |kind| matches!(kind, CollectionKind::Young);
    match category {
        Category::Stw | Category::Assist => true,
        // Go's pauses include the time to stop the world, so its other stops are never the GC's.
        Category::Safepoint => input.track.collector != Collector::Go && !input.pauses.is_empty(),
        Category::Sweep | Category::Background => {
            !input.track.collections.iter().all(|collection| is_young(collection.kind))
        }
    }
}

fn described(category: Category) -> &'static str {
    match category {
        Category::Stw => "pauses",
        Category::Background => "the collector's own threads",
        Category::Assist => "assists and stalls",
        Category::Sweep => "sweeping",
        Category::Safepoint => "how long threads take to stop",
    }
}
