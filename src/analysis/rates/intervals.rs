//! What was allocated and promoted from the end of one collection to the end of the next.

use crate::analysis::running::RunningClock;
use crate::analysis::{Selection, cancel};
use crate::model::{Collection, CollectionKind, Copying, Nanos, Track};

#[derive(Clone, Copy, Debug)]
pub struct Interval {
    pub start: Nanos,
    pub end: Nanos,
    /// Its length without the pauses.
    pub running: Nanos,
    pub allocated: Option<u64>,
    /// The part of `allocated` that went to the young generation.
    pub young: Option<u64>,
    pub promoted: Option<u64>,
    /// Whether the heap's sizes hide what was allocated while a concurrent cycle freed memory.
    pub undercounted: bool,
}

/// One for each collection in the range that has sizes, and follows another that has.
pub fn intervals(selection: &Selection<'_>, clock: &RunningClock) -> Vec<Interval> {
    let track = selection.track;
    if !track.is_placed() {
        return Vec::new();
    }
    let has_sizes = |collection: &&Collection| {
        collection.heap.is_some()
            || collection.allocated.get().is_some()
            || track.details(collection).copying.is_some()
    };
    let sized: Vec<&Collection> = selection.track.collections.iter().filter(has_sizes).collect();
    // Young collections go on during a long old one, and take up the count when they start.
    let end_of = |index: usize| {
        sized.get(index + 1).map_or(sized[index].end, |next| next.start.min(sized[index].end))
    };
    let mut intervals = Vec::with_capacity(selection.collections().len());
    for index in (1..sized.len()).filter(|&index| selection.holds(sized[index].start)) {
        cancel::checkpoint();
        let (previous, collection) = (sized[index - 1], sized[index]);
        let (start, end) = (end_of(index - 1), end_of(index));
        let copying = track.details(collection).copying.unwrap_or_default();
        let young = allocated_young(track, previous, &copying);
        let allocated = allocated(previous, collection, young);
        intervals.push(Interval {
            start,
            end,
            running: clock.at(end) - clock.at(start),
            allocated,
            young: young.min(allocated),
            promoted: copying.promoted,
            undercounted: collection.allocated.get().is_none() && is_concurrent(collection, clock),
        });
    }
    intervals
}

/// Whether the program ran for some of the collection.
pub fn is_concurrent(collection: &Collection, clock: &RunningClock) -> bool {
    use CollectionKind::{Concurrent, ConcurrentYoung, Degenerated};
    matches!(collection.kind, Concurrent | ConcurrentYoung | Degenerated)
        && clock.at(collection.end) > clock.at(collection.start)
}

/// The bytes allocated from the end of one collection to the end of the next.
pub fn allocated_between(track: &Track, previous: &Collection, next: &Collection) -> Option<u64> {
    let copying = track.details(next).copying.unwrap_or_default();
    allocated(previous, next, allocated_young(track, previous, &copying))
}

fn allocated(previous: &Collection, next: &Collection, young: Option<u64>) -> Option<u64> {
    let growth = || Some(next.heap?.before.saturating_sub(previous.heap?.after));
    // Old regions freed between two young pauses hide some of the growth, but none of eden.
    next.allocated.get().or_else(|| growth().max(young))
}

/// `copying` is that of the collection after `previous`.
fn allocated_young(track: &Track, previous: &Collection, copying: &Copying) -> Option<u64> {
    let eden = copying.eden?;
    // Where eden is the whole young generation, it still holds what survived the last time.
    let stayed = || {
        let before =
            (copying.young_before == Some(eden)).then(|| track.details(previous).copying)??;
        Some(before.copied?.saturating_sub(before.promoted?))
    };
    Some(eden.saturating_sub(stayed().unwrap_or(0)))
}
