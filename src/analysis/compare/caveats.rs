//! What makes a comparison less than fair.

use super::{KeyFigure, Side};
use crate::analysis::Selection;
use crate::model::Category;

/// Where the longest run is this many times the shortest, their minima are not quite alike.
const UNEQUAL_LENGTHS: f64 = 2.0;

pub fn of(
    runs: &[Vec<Selection<'_>>],
    sides: &[Side],
    figures: &[KeyFigure],
    include: &[Category],
) -> Vec<String> {
    let lengths = runs.iter().flatten().map(|run| run.range.length());
    let (shortest, longest) =
        (lengths.clone().min().unwrap_or_default(), lengths.max().unwrap_or_default());
    let mut caveats =
        Vec::from_iter(too_few_runs(sides, figures).into_iter().chain(repeated_run(runs)));
    for &category in include {
        if sides
            .iter()
            .any(|it| it.fidelity[category].doubt() != sides[0].fidelity[category].doubt())
        {
            let each = sides.iter().map(|it| format!("{} in {}", it.fidelity[category], it.title));
            caveats.push(format!(
                "The sides' fidelity differs: {category} is {}. The poorer file's curve looks \
                 better than it is; leave {category} out to compare like with like.",
                each.collect::<Vec<_>>().join(", ")
            ));
        }
    }
    if longest.as_f64() > UNEQUAL_LENGTHS * shortest.as_f64() {
        caveats.push(format!(
            "The runs last from {shortest} to {longest}. Shares and rates allow for that, but a \
             longer run has more chances of a bad minimum or maximum."
        ));
    }
    caveats
}

/// Says how many runs would do, where these cannot tell.
fn too_few_runs(sides: &[Side], figures: &[KeyFigure]) -> Option<String> {
    if sides.iter().any(|side| side.runs.len() == 1) {
        let single = "A single run says nothing of the noise, so a difference may be only that. \
                      Give each side three runs or more.";
        return Some(single.to_owned());
    }
    let needs = figures.iter().flat_map(|figure| {
        figure.values.iter().flatten().filter_map(|value| Some((value.runs_needed?, &figure.label)))
    });
    let are_pairs = sides.iter().any(|side| side.runs.len() == 2);
    match needs.min() {
        Some((runs, label)) => Some(format!(
            "These runs are too few to tell every difference from noise. If the one in \"{label}\" \
             is real, {runs} runs a side would show it."
        )),
        None => are_pairs.then(|| {
            "Two runs tell only a large difference from noise. Give each side three runs or more."
                .to_owned()
        }),
    }
}

fn repeated_run(sides: &[Vec<Selection<'_>>]) -> Option<String> {
    let runs: Vec<_> = sides.iter().flatten().collect();
    let is_repeat = |&index: &usize| runs[..index].iter().any(|it| it.track == runs[index].track);
    Some(format!(
        "The run in {} is here more than once. It says nothing of a change, or of the noise.",
        runs[(0..runs.len()).find(is_repeat)?].source.name
    ))
}
