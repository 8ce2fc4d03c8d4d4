//! The rules about pauses: they never overlap, and other work is counted only outside them.

use rustc_hash::FxHashMap;

use super::{TrackBuilder, sort_by_time};
use crate::model::{Category, Nanos, Placement, Span};

/// More spans than ever run across one pause. Past that, spans stay whole and count for too much.
const MAX_CUTS_PER_PAUSE: usize = 64;

impl TrackBuilder {
    /// Resolves overlapping pauses, and gives the end of the last that had to move.
    ///
    /// A pause inside another is a part of it, and is dropped. Of two that overlap otherwise, the
    /// later starts when the earlier ends. It keeps its end if timestamps are exact, and its length
    /// if they are coarse: rounding must not make two pauses count as one.
    pub(super) fn separate_pauses(&mut self) -> Nanos {
        if self.spans_of(Category::Stw).flat_map(|pause| [pause.start, pause.end]).is_sorted() {
            return Nanos::ZERO;
        }
        let is_exact = self.placement == Placement::Exact;
        let margin = if is_exact { Nanos::ZERO } else { Placement::ROUNDING };
        let holds = |outer: &Span, inner: &Span| {
            let is_inside = outer.start + margin <= inner.start && inner.end + margin <= outer.end;
            is_inside && outer.start < inner.end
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
        let (mut free_from, mut moves) = (Nanos::ZERO, Vec::new());
        for pause in &mut self.spans[first..] {
            let old = *pause;
            pause.start = old.start.max(free_from);
            pause.end =
                if is_exact { old.end.max(pause.start) } else { pause.start + old.length() };
            moves.extend((pause.start != old.start).then_some((old, *pause)));
            free_from = pause.end;
        }
        self.follow_moved_pauses(&moves);
        moves.last().map_or(Nanos::ZERO, |(_, new)| new.end)
    }

    /// Moves what belongs to each pause with it: its collection, phases and heap samples.
    fn follow_moved_pauses(&mut self, moves: &[(Span, Span)]) {
        let (mut by_collection, mut samples) = (FxHashMap::default(), FxHashMap::default());
        for &(old, new) in moves {
            let Some(id) = old.collection else { continue };
            by_collection.insert(Some(id), (old, new));
            let collection = &mut self.collections[id.index()];
            if collection.start == old.start {
                collection.start = new.start;
            }
            collection.end = collection.end.max(new.end);
            if let Some(heap) = collection.heap {
                samples.insert((old.start, heap.before), new.start);
                samples.insert((old.end, heap.after), new.end);
            }
        }
        for timing in &mut self.phases.timings {
            if let Some((old, new)) = by_collection.get(&timing.collection)
                && (old.start..old.end).contains(&timing.at)
            {
                timing.at += new.start - old.start;
            }
        }
        for sample in &mut self.heap {
            sample.at = samples.get(&(sample.at, sample.used)).copied().unwrap_or(sample.at);
        }
    }

    /// Adds the parts of the waiting spans that lie between the pauses, which are in order by now.
    pub(super) fn cut_out_pauses(&mut self) {
        let waiting = std::mem::take(&mut self.state.outside_pauses);
        if waiting.is_empty() {
            return;
        }
        // Indexes, and not a copy: a month of pauses is most of an upload's memory.
        let is_pause = |&index: &u32| self.spans[index as usize].category == Category::Stw;
        let pauses: Vec<u32> = (0..self.spans.len() as u32).filter(is_pause).collect();
        let mut cuts_left = MAX_CUTS_PER_PAUSE * pauses.len();
        for (span, total) in waiting {
            let (first, mut start) = (self.spans.len(), span.start);
            let pause = |&index: &u32| &self.spans[index as usize];
            let later = &pauses[pauses.partition_point(|it| pause(it).end <= span.start)..];
            let cuts =
                later.iter().take(cuts_left).take_while(|it| pause(it).start < span.end).count();
            cuts_left -= cuts;
            for &index in &later[..cuts] {
                let Span { start: end, end: next_start, .. } = self.spans[index as usize];
                self.spans.extend((start < end).then_some(Span { start, end, ..span }));
                start = next_start;
            }
            self.spans.extend((start < span.end).then_some(Span { start, ..span }));
            if let Some(total) = total {
                let parts = &mut self.spans[first..];
                let share = total.share_of(parts.iter().map(Span::length).sum());
                parts.iter_mut().for_each(|part| part.intensity = share.unwrap_or(0.0) as f32);
            }
        }
    }
}
