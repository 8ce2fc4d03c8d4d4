//! The rules about pauses: they never overlap, and other work is counted only outside them.

use super::{TrackBuilder, sort_by_time};
use crate::model::{Affects, Category, CollectionId, Nanos, Placement, Span};

/// The most that two coarse timestamps can be wrong by, together.
const ROUNDING: Nanos = Nanos::from_millis(2);
/// More spans than ever run across one pause. Past that, spans stay whole and count for too much.
const MAX_CUTS_PER_PAUSE: usize = 64;

impl TrackBuilder {
    /// Resolves overlapping pauses, and gives the end of the last that had to move.
    ///
    /// A pause inside another is a part of it, and is dropped. Of two that overlap otherwise, the
    /// later starts when the earlier ends. It keeps its end if timestamps are exact, and its length
    /// if they are coarse: rounding must not make two pauses count as one.
    pub(super) fn separate_pauses(&mut self) -> Nanos {
        let mut moved_until = Nanos::ZERO;
        if self.spans_of(Category::Stw).flat_map(|pause| [pause.start, pause.end]).is_sorted() {
            return moved_until;
        }
        let is_exact = self.placement == Placement::Exact;
        let margin = if is_exact { Nanos::ZERO } else { ROUNDING };
        let holds = |outer: &Span, inner: &Span| {
            let is_inside = outer.start + margin <= inner.start && inner.end + margin <= outer.end;
            is_inside && outer.start < inner.end && inner.start < outer.end
        };
        let mut pauses: Vec<_> =
            self.spans.extract_if(.., |span| span.category == Category::Stw).collect();
        // Pauses are logged as they end, so this keeps the file's order where timestamps are equal.
        sort_by_time(&mut pauses, |pause| pause.end);
        let first = self.spans.len();
        for pause in pauses {
            while self.spans[first..].last().is_some_and(|last| holds(&pause, last)) {
                self.spans.pop();
            }
            if !self.spans[first..].last().is_some_and(|last| holds(last, &pause)) {
                self.spans.push(pause);
            }
        }
        let mut free_from = Nanos::ZERO;
        for pause in &mut self.spans[first..] {
            if pause.start < free_from {
                let end = if is_exact { pause.end } else { free_from + pause.length() };
                if let Some(id) = pause.collection {
                    let collection = &mut self.collections[id.index()];
                    if collection.start == pause.start {
                        collection.start = free_from;
                    }
                    collection.end = collection.end.max(end);
                }
                (pause.start, pause.end, moved_until) = (free_from, end, end);
            }
            pause.end = pause.end.max(pause.start);
            free_from = pause.end;
        }
        moved_until
    }

    /// Adds the parts of the waiting spans that lie between the pauses, which are in order by now.
    pub(super) fn cut_out_pauses(&mut self) {
        let waiting = std::mem::take(&mut self.state.outside_pauses);
        if waiting.is_empty() {
            return;
        }
        let pauses: Vec<_> = self.spans_of(Category::Stw).map(|it| (it.start, it.end)).collect();
        let mut cuts_left = MAX_CUTS_PER_PAUSE * pauses.len();
        for (span, total) in waiting {
            let (first, mut start) = (self.spans.len(), span.start);
            let later = &pauses[pauses.partition_point(|&(_, end)| end <= span.start)..];
            let cuts = later.partition_point(|&(start, _)| start < span.end).min(cuts_left);
            cuts_left -= cuts;
            for &(end, next_start) in later[..cuts].iter().chain([&(span.end, span.end)]) {
                self.spans.extend((start < end).then_some(Span { start, end, ..span }));
                start = next_start;
            }
            if let Some(total) = total {
                let parts = &mut self.spans[first..];
                let share = total.share_of(parts.iter().map(Span::length).sum());
                parts.iter_mut().for_each(|part| part.intensity = share.unwrap_or(0.0) as f32);
            }
        }
    }

    /// Adds a `safepoint` span for each part of a safepoint that no GC pause covers.
    pub(super) fn add_safepoint_spans(&mut self) {
        if self.safepoints.is_empty() {
            return;
        }
        let pauses = self.spans_of(Category::Stw).map(|it| (it.start, it.end, it.collection));
        let mut pauses = pauses.collect::<Vec<_>>().into_iter().peekable();
        let mut done = Nanos::ZERO;
        for stop in &self.safepoints {
            let mut add = |start: Nanos, end: Nanos, collection: Option<CollectionId>| {
                if start < end {
                    let span =
                        Span::new(Category::Safepoint, Affects::World, stop.label, start, end);
                    self.spans
                        .push(Span { collection: collection.filter(|_| stop.for_gc), ..span });
                }
            };
            let mut collection = None;
            done = done.max(stop.start);
            while let Some((start, end, owner)) = pauses.next_if(|&(start, ..)| start < stop.end) {
                collection = owner;
                add(done, start, collection);
                done = done.max(end);
            }
            add(done, stop.end, collection);
            done = done.max(stop.end);
        }
    }
}
