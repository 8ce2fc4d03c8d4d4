//! What the collector did in a range, without judging it against a budget.

use super::{Selection, TimeRange};
use crate::model::{Affects, Category, CollectionKind, Fidelity, Nanos, Span};

/// The totals of a range, and its worst moment.
#[derive(Clone, Debug)]
pub struct Overview<'a> {
    pub collections: usize,
    pub full_collections: usize,
    pub pauses: Delays<'a>,
    /// Assists and stalls of single threads, where the file says when each happened.
    pub assists: Delays<'a>,
}

/// Spans of one category that hold the program up.
#[derive(Clone, Copy, Debug, Default)]
pub struct Delays<'a> {
    /// Those that start in the range.
    pub count: usize,
    /// The time inside the range.
    pub total: Nanos,
    /// The longest that overlaps the range.
    pub longest: Option<&'a Span>,
}

impl<'a> Overview<'a> {
    pub fn of(selection: &Selection<'a>) -> Self {
        let collections = selection.collections();
        let assists_are_measured = selection.track.coverage.assist.fidelity == Fidelity::Measured;
        let (mut pauses, mut assists) = (Delays::default(), Delays::default());
        for span in selection.overlapping_spans() {
            match (span.category, span.affects) {
                (Category::Stw, _) => pauses.add(span, selection.range),
                (Category::Assist, Affects::Lane) if assists_are_measured => {
                    assists.add(span, selection.range);
                }
                _ => {}
            }
        }
        Self {
            collections: collections.len(),
            full_collections: collections
                .iter()
                .filter(|it| it.kind == CollectionKind::Full)
                .count(),
            // A pause that a coarse file rounds to zero still counts.
            pauses: Delays { count: selection.spans(Category::Stw).count(), ..pauses },
            assists,
        }
    }

    /// The longest pause, assist or stall.
    pub fn worst(&self) -> Option<&'a Span> {
        self.assists.longest.into_iter().chain(self.pauses.longest).max_by_key(|span| span.length())
    }
}

impl<'a> Delays<'a> {
    fn add(&mut self, span: &'a Span, range: TimeRange) {
        self.count += usize::from(span.start >= range.from);
        self.total += range.overlap(span.start, span.end).map_or(Nanos::ZERO, TimeRange::length);
        if self.longest.is_none_or(|longest| span.length() > longest.length()) {
            self.longest = Some(span);
        }
    }
}
