//! A comparison in a sentence for each side.

use super::figures::MEAN_HEAP;
use super::{FigureUnit, KeyFigure, Outcome, Side};
use crate::model::Size;

/// A smaller change of the heap, as a share of it, would not show in the rounded sizes.
const NOTABLE_HEAP: f64 = 0.05;

/// For each side after the first: what it gains, what it loses, and the heap that it pays.
pub fn of(figures: &[KeyFigure], sides: &[Side]) -> Vec<String> {
    let conclude = |(index, side): (usize, &Side)| {
        let parts_of = |is_named: &dyn Fn(&KeyFigure) -> bool| -> Vec<String> {
            let outcomes = [Outcome::Better, Outcome::Worse, Outcome::NotComparable];
            let part = |outcome: Outcome| {
                let has =
                    |it: &&KeyFigure| it.values[index].and_then(|it| it.outcome) == Some(outcome);
                let named: Vec<_> = figures.iter().filter(|it| is_named(it)).filter(has).collect();
                Some(format!("{} in {}", outcome.words(), listed(&named)?))
            };
            outcomes.into_iter().filter_map(part).collect()
        };
        let parts = parts_of(&|it| it.higher_is_better || it.unit == FigureUnit::Nanoseconds);
        // The other figures explain these, and are named only where they alone differ.
        let parts =
            if parts.is_empty() { parts_of(&|it| it.unit != FigureUnit::Bytes) } else { parts };
        let standing =
            if parts.is_empty() { "within the noise".to_owned() } else { parts.join("; ") };
        let heap = heap_paid(figures, index).unwrap_or_default();
        let is_thin = !parts.is_empty() && (side.runs.len() == 1 || sides[0].runs.len() == 1);
        let doubt = if is_thin { ", going by one run of each" } else { "" };
        let named = [&sides[0], side].into_iter().skip(usize::from(index > 1));
        let budgets: String =
            named.filter_map(|it| Some(format!(" {}", it.budget?.sentence(&it.title)))).collect();
        format!("Against {}, {} is {standing}{doubt}.{heap}{budgets}", sides[0].title, side.title)
    };
    sides.iter().enumerate().skip(1).map(conclude).collect()
}

/// `MMU (10 ms, 1 s), longest pause`
fn listed(figures: &[&KeyFigure]) -> Option<String> {
    let windows: Vec<String> =
        figures.iter().filter_map(|it| Some(it.window_ns?.to_string())).collect();
    let mmu = (!windows.is_empty()).then(|| format!("MMU ({})", windows.join(", ")));
    let others =
        figures.iter().filter(|it| it.window_ns.is_none()).map(|it| it.label.to_lowercase());
    let mut names: Vec<String> = mmu.into_iter().chain(others).collect();
    let last = names.pop()?;
    Some(if names.is_empty() { last } else { format!("{} and {last}", names.join(", ")) })
}

fn heap_paid(figures: &[KeyFigure], side: usize) -> Option<String> {
    let heap = figures.iter().find(|figure| figure.code == MEAN_HEAP)?;
    let (first, this) = (heap.values[0]?, heap.values[side]?);
    let is_notable = this.difference?.abs() >= NOTABLE_HEAP * first.spread.median;
    let more = match this.outcome? {
        Outcome::Worse if is_notable => "more",
        Outcome::Better if is_notable => "less",
        _ => return Some(" It uses about as much heap.".to_owned()),
    };
    let [difference, this, first] =
        [this.difference?.abs(), this.spread.median, first.spread.median]
            .map(|bytes| Size(bytes.round() as u64));
    Some(format!(" It uses {difference} {more} heap on average: {this} against {first}."))
}
