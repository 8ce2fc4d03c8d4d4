//! A run laid out by bytes allocated and not by time, since that is what other limits keep.

use super::{Inapplicable, LEAST_COLLECTIONS};
use crate::analysis::rates::allocated_between;
use crate::analysis::{Selection, TimeRange, heap};
use crate::model::CollectionKind::{ConcurrentYoung, Young};
use crate::model::{Collection, HeapChange};

/// A longer run is sampled, so that a prediction takes a fixed time.
const MAX_SAMPLES: usize = 4096;
/// A replay takes about this many steps at most. Past that, each stands for several collections.
const MAX_STEPS: f64 = 2048.0;
/// An upper bound on the memory of a fitted model.
pub const MAX_BYTES: usize = MAX_SAMPLES * 256;

/// A collection, with the allocation that led to it.
#[derive(Clone, Copy)]
pub struct Interval<'a> {
    pub collection: &'a Collection,
    pub heap: HeapChange,
    /// `None` for the program's first.
    pub previous: Option<&'a Collection>,
    pub allocated: f64,
    /// How many collections it stands for.
    pub weight: f64,
}

/// The indices of the range's collections or of an even sample, and how many each stands for.
pub fn sample(selection: &Selection<'_>) -> (impl Iterator<Item = usize> + use<>, f64) {
    let first = selection.track.collections.partition_point(|it| it.start < selection.range.from);
    let count = selection.collections().len();
    let weight = (count as f64 / MAX_SAMPLES as f64).max(1.0);
    let index = move |sample: usize| {
        // A fixed stride could keep step with a pattern in the collections; the golden ratio cannot.
        let jitter = if weight > 1.0 { (sample as f64 * 0.618_033_988_75).fract() } else { 0.0 };
        first + (((sample as f64 + jitter) * weight) as usize).min(count - 1)
    };
    ((0..count.min(MAX_SAMPLES)).map(index), weight)
}

/// Those of the [`sample`] that have sizes and are `wanted`.
pub fn intervals<'a>(
    selection: &Selection<'a>,
    wanted: impl Fn(&Collection) -> bool,
) -> Result<Vec<Interval<'a>>, Inapplicable> {
    let (all, (indices, weight)) = (&selection.track.collections, sample(selection));
    let is_sized = |collection: &&Collection| collection.heap.is_some() && wanted(collection);
    let interval = |index: usize| {
        let collection = Some(&all[index]).filter(is_sized)?;
        let (heap, previous) = (collection.heap?, all[..index].iter().rev().find(is_sized));
        let allocated = match previous {
            Some(previous) => allocated_between(selection.track, previous, collection)?,
            None => {
                // A recording that began with much of that in use began after the program did.
                let first = selection.track.heap.first().filter(|it| it.at < collection.start);
                let began_empty = first.is_none_or(|first| first.used < heap.before / 4);
                Some(heap.before).filter(|_| collection.number <= 1 && began_empty)?
            }
        };
        Some(Interval { collection, heap, previous, allocated: allocated as f64, weight })
    };
    let intervals: Vec<_> = indices.filter_map(interval).collect();
    match intervals.iter().filter(|interval| interval.allocated > 0.0).count() {
        few @ ..LEAST_COLLECTIONS => Err(Inapplicable::TooFewCollections(few)),
        _ => Ok(intervals),
    }
}

/// What a model knows of each stretch of allocation.
pub struct AllocationProfile<T> {
    /// Each with the bytes allocated up to its end.
    stretches: Vec<(f64, T)>,
}

impl<T> AllocationProfile<T> {
    /// `intervals` are as [`intervals`] gives them, so there are some.
    pub fn new(intervals: &[Interval<'_>], mut describe: impl FnMut(&Interval<'_>) -> T) -> Self {
        let mut end = 0.0;
        let stretch = |interval: &Interval<'_>| {
            end += interval.allocated * interval.weight;
            (end, describe(interval))
        };
        Self { stretches: intervals.iter().map(stretch).collect() }
    }

    pub fn total(&self) -> f64 {
        self.stretches.last().map_or(0.0, |stretch| stretch.0)
    }

    pub fn values(&self) -> impl DoubleEndedIterator<Item = &T> + ExactSizeIterator + Clone {
        self.stretches.iter().map(|stretch| &stretch.1)
    }

    fn index(&self, bytes: f64) -> usize {
        self.stretches.partition_point(|stretch| stretch.0 <= bytes).min(self.stretches.len() - 1)
    }

    /// The stretch that follows the first `bytes` of allocation.
    pub fn at(&self, bytes: f64) -> &T {
        &self.stretches[self.index(bytes)].1
    }

    /// A level that is known at each stretch's end, and is `initial` before the first.
    pub fn level(&self, bytes: f64, initial: f64, level: impl Fn(&T) -> f64) -> f64 {
        let index = self.index(bytes);
        let point = |(end, value): &(f64, T)| (*end, level(value));
        let (start, from) = self.stretches[..index].last().map_or((0.0, initial), point);
        let (end, to) = point(&self.stretches[index]);
        if bytes >= end { to } else { from + (to - from) * (bytes - start) / (end - start) }
    }

    /// Goes through the allocation, one collection at a time.
    pub fn steps(&self) -> Steps {
        Steps { position: 0.0, total: self.total() }
    }
}

/// A replay's place in the allocation.
pub struct Steps {
    pub position: f64,
    total: f64,
}

impl Steps {
    pub fn remain(&self) -> bool {
        self.position < self.total
    }

    /// Moves on by a collection that follows `bytes` of allocation, and says how many it stands
    /// for: a fraction at the end, and several in a long run.
    pub fn advance(&mut self, bytes: f64) -> f64 {
        let bytes = bytes.max(1.0);
        let end = (self.position + bytes.max(self.total / MAX_STEPS)).min(self.total);
        (end - std::mem::replace(&mut self.position, end)) / bytes
    }
}

/// The bytes that stay alive.
#[derive(Clone, Copy)]
pub struct LiveSize {
    pub bytes: f64,
    /// Whether no collection of the old generation shows it, so that it may hold garbage.
    pub is_upper_bound: bool,
}

pub fn live_size(selection: &Selection<'_>) -> LiveSize {
    let collections = selection.collections();
    let until = |quarters: usize| {
        let to = collections
            .get(collections.len() * quarters / 4)
            .map_or(selection.range.to, |it| it.end);
        let part = Selection { range: TimeRange { to, ..selection.range }, ..*selection };
        heap::live_size(&part)
            .map_or((0.0, true), |point| (point.bytes as f64, point.is_upper_bound))
    };
    if collections.iter().all(|it| matches!(it.kind, Young | ConcurrentYoung)) {
        // Garbage has piled up all along, so the middle is nearer to the truth than the end.
        return LiveSize { bytes: until(2).0, is_upper_bound: true };
    }
    // A program may drop its data as it exits, so an earlier figure counts too, unless it may be
    // garbage that a later cycle freed.
    let ((earlier, is_doubtful), (last, _)) = (until(3), until(4));
    let bytes = if is_doubtful && last > earlier / 8.0 { last } else { last.max(earlier) };
    LiveSize { bytes, is_upper_bound: false }
}
