//! Joins a track's safepoints to its pauses.

use super::{TrackBuilder, sort_by_time};
use crate::model::{Affects, Category, CollectionId, Nanos, Safepoint, Span};

impl TrackBuilder {
    /// Pauses and safepoints are in order by now.
    pub(super) fn complete_safepoints(&mut self) {
        if !self.safepoints.is_empty() {
            self.add_missing_safepoints();
            self.add_safepoint_spans();
        }
    }

    /// Where a file gives the collector's safepoints, a pause that lacks one stands for its own.
    /// A threshold or a lost line would otherwise leave the gross time below the net time.
    fn add_missing_safepoints(&mut self) {
        let mut stops = self.safepoints.iter().filter(|stop| stop.for_gc).peekable();
        if stops.peek().is_none() {
            return;
        }
        let mut missing = Vec::new();
        for &Span { start, end, label, .. } in self.spans_of(Category::Stw) {
            while stops.next_if(|stop| stop.end <= start && stop.end < end).is_some() {}
            if stops.peek().is_none_or(|stop| stop.start >= end && stop.start > start) {
                missing.push(Safepoint { start, end, reaching: None, label, for_gc: true });
            }
        }
        self.safepoints.append(&mut missing);
        sort_by_time(&mut self.safepoints, |stop| stop.start);
    }

    /// Adds a `safepoint` span for each part of a safepoint that no GC pause covers.
    fn add_safepoint_spans(&mut self) {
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
