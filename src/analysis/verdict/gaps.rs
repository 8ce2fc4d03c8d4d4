//! What a file leaves out that could break the budget. While there is any, the GC is not cleared.

use super::model::Model;
use crate::analysis::Selection;
use crate::model::{Category, CollectionKind, Fidelity, Nanos};

/// The first gap, as the end of a sentence with its remedy. `spare` is what is left of the budget
/// in the worst case that the file does show.
pub fn first(model: &Model<'_>, spare: Nanos) -> Option<String> {
    missing_work(&model.selection)
        .or_else(|| Category::BY_PRECEDENCE.into_iter().find_map(|it| of(model, it, spare)))
}

/// The gap that may hide whole collections.
pub fn missing_work(selection: &Selection<'_>) -> Option<String> {
    let warning = selection.source.trace.warnings.iter().find(|warning| warning.hides_work())?;
    Some(format!("GC work may be missing from it. {}", warning.message))
}

fn of(model: &Model<'_>, category: Category, spare: Nanos) -> Option<String> {
    let coverage = &model.selection.track.coverage[category];
    let (work, advice) = (described(category), coverage.advice.as_deref().unwrap_or_default());
    match coverage.fidelity {
        Fidelity::Absent if could_occur(model, category) => {
            Some(format!("it does not record {work}. {advice}"))
        }
        // A total that was spread over its cycle may really have fallen on one request.
        Fidelity::Estimated if category != Category::Background => {
            let spans = model.selection.overlapping_spans().filter(|it| it.category == category);
            let at_once = spans.map(|span| span.processor_time().min(span.length())).max()?;
            (at_once > spare).then(|| {
                format!(
                    "it gives only totals for {work}, and {at_once} may have come at once. {advice}"
                )
            })
        }
        _ => None,
    }
}

fn could_occur(model: &Model<'_>, category: Category) -> bool {
    let selection = &model.selection;
    match category {
        Category::Stw | Category::Assist => true,
        Category::Safepoint => model.has.stw && !selection.words().pauses_include_stopping,
        Category::Sweep | Category::Background => {
            selection.track.collections.iter().any(|it| it.kind != CollectionKind::Young)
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
