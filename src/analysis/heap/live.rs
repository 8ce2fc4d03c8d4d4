//! The live size: what is left once the garbage of every generation is gone.
//!
//! A young collection leaves the old generation's garbage, and concurrent marking frees it only in
//! the collections that follow. So each collection of the old generation gives one point: the
//! runtime's own figure, what a full collection left, or the least in use until the next.

use serde::Serialize;
use utoipa::ToSchema;

use crate::analysis::Selection;
use crate::model::{Collection, CollectionKind, Nanos};

/// The live size at one time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct LivePoint {
    pub at_ns: Nanos,
    pub bytes: u64,
    /// Whether it may include garbage.
    pub is_upper_bound: bool,
}

pub fn is_young(kind: CollectionKind) -> bool {
    matches!(kind, CollectionKind::Young | CollectionKind::ConcurrentYoung)
}

fn marks_old(collection: &Collection) -> bool {
    !is_young(collection.kind) && collection.kind != CollectionKind::Mixed
}

fn left_by(collection: &Collection) -> Option<LivePoint> {
    let live = collection.live.get().filter(|_| marks_old(collection));
    Some(LivePoint {
        at_ns: collection.end,
        bytes: live.or(collection.heap.map(|heap| heap.after))?,
        is_upper_bound: live.is_none() && collection.kind != CollectionKind::Full,
    })
}

pub fn lowest(points: &[LivePoint]) -> Option<LivePoint> {
    points.iter().copied().min_by_key(|point| point.bytes)
}

/// In time order.
pub fn points(selection: &Selection<'_>) -> Vec<LivePoint> {
    let cycles = selection.collections().chunk_by(|_, next| !marks_old(next));
    let point = |cycle: &[Collection]| {
        let exact = left_by(&cycle[0]).filter(|point| !point.is_upper_bound);
        exact.or_else(|| cycle.iter().filter_map(left_by).min_by_key(|point| point.bytes))
    };
    let mut points: Vec<_> = cycles.filter(|it| marks_old(&it[0])).filter_map(point).collect();
    points.sort_by_key(|point| point.at_ns);
    // A program that ends, or dies for want of memory, drops all that it had.
    let ending = selection.track.duration - Nanos(selection.track.duration.0 / 100);
    while let [.., before, last] = points[..]
        && last.at_ns >= ending
        && last.bytes < before.bytes / 2
    {
        points.pop();
    }
    points
}

/// The live size at the end of the range.
pub fn live_size(selection: &Selection<'_>) -> Option<LivePoint> {
    match points(selection)[..] {
        [] => selection.collections().iter().rev().find_map(left_by),
        // The range may end before the last marking's garbage is freed.
        [.., before, last] if last.is_upper_bound => lowest(&[before, last]),
        [.., last] => Some(last),
    }
}
