//! Chooses which of any number of events a plot shows, in one pass.
//!
//! The longest overall and the longest in each column of time are always kept. The rest are sorted
//! into bins by kind and length, and each bin gives evenly spaced events in proportion to the square
//! root of its count. So the usual lengths look dense, and the rare ones are still there.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::Columns;
use crate::analysis::TimeRange;
use crate::analysis::cancel::checkpoint;
use crate::model::Nanos;

/// Up to this many events are all kept; of more, the bins give about as many.
const SAMPLED: usize = 900;
const LONGEST: usize = 100;
const COLUMNS: u16 = 120;
const BINS_PER_DOUBLING: f64 = 2.0;

/// What sampling needs to know of an event. There should be few groups.
#[derive(Clone, Copy)]
pub struct Key {
    pub group: usize,
    pub start: Nanos,
    pub length: Nanos,
}

/// Every `stride`th of `count` events.
struct Bin<T> {
    count: usize,
    stride: usize,
    kept: Vec<T>,
}

/// In the order of their starts.
pub fn sample<T: Copy>(range: TimeRange, events: impl Iterator<Item = (Key, T)>) -> Vec<T> {
    let columns = Columns::new(range, COLUMNS);
    let mut by_column = vec![None::<(usize, Key, T)>; columns.count()];
    let mut longest = Vec::new();
    let keep_longest = |longest: &mut Vec<(usize, Key, T)>| {
        longest.sort_by_key(|(_, key, _)| Reverse(key.length));
        longest.truncate(LONGEST);
    };
    let mut least_long = Nanos::ZERO;
    let mut bins: FxHashMap<(usize, u32), Bin<_>> = FxHashMap::default();
    for (place, (key, event)) in events.enumerate() {
        checkpoint();
        let entry = (place, key, event);
        let slot = &mut by_column[columns.index_of(key.start)];
        if slot.is_none_or(|(_, other, _)| key.length > other.length) {
            *slot = Some(entry);
        }
        if key.length > least_long {
            longest.push(entry);
            if longest.len() == 2 * LONGEST {
                keep_longest(&mut longest);
                least_long = longest[LONGEST - 1].1.length;
            }
        }
        let bin = (key.group, (key.length.as_f64().log2() * BINS_PER_DOUBLING) as u32);
        bins.entry(bin).or_insert(Bin { count: 0, stride: 1, kept: Vec::new() }).add(entry);
    }
    keep_longest(&mut longest);

    let is_few = bins.values().map(|bin| bin.count).sum::<usize>() <= SAMPLED;
    let weights: usize = bins.values().map(|bin| bin.count.isqrt()).sum();
    let quota = |bin: &Bin<_>| (bin.count.isqrt() * SAMPLED).div_ceil(weights);
    let sampled =
        bins.values().flat_map(|bin| bin.spaced(if is_few { SAMPLED } else { quota(bin) }));
    let mut kept: Vec<_> = sampled.chain(longest).chain(by_column.into_iter().flatten()).collect();
    kept.sort_unstable_by_key(|&(place, key, _)| (key.start, place));
    kept.dedup_by_key(|(place, ..)| *place);
    kept.into_iter().map(|(.., event)| event).collect()
}

impl<T: Copy> Bin<T> {
    fn add(&mut self, event: T) {
        if self.count.is_multiple_of(self.stride) {
            self.kept.push(event);
        }
        self.count += 1;
        if self.kept.len() == 2 * SAMPLED {
            self.kept = self.kept.iter().copied().step_by(2).collect();
            self.stride *= 2;
        }
    }

    fn spaced(&self, most: usize) -> impl Iterator<Item = T> {
        let count = most.min(self.kept.len());
        (0..count).map(move |index| self.kept[(2 * index + 1) * self.kept.len() / (2 * count)])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// One event a second, as `(second, length)`.
    fn sampled(count: u64, length: impl Fn(u64) -> u64) -> Vec<(u64, u64)> {
        let event = |second| {
            let key =
                Key { group: 0, start: Nanos::from_secs(second), length: Nanos(length(second)) };
            (key, (second, length(second)))
        };
        sample(TimeRange { from: Nanos::ZERO, to: Nanos::from_secs(count) }, (0..count).map(event))
    }

    #[test]
    fn a_few_are_all_kept() {
        assert_eq!(sampled(900, |second| second % 7).len(), 900);
    }

    #[test]
    fn two_long_neighbours_and_a_short_one_are_kept_among_many() {
        let kept = sampled(200_000, |second| match second {
            77_777 | 77_778 => 9_000_000,
            123_456 => 10,
            _ => 1_000 + second * 7919 % 3_000,
        });
        assert!((900..1_200).contains(&kept.len()) && kept.is_sorted(), "{}", kept.len());
        for rare in [(77_777, 9_000_000), (77_778, 9_000_000), (123_456, 10)] {
            assert!(kept.contains(&rare), "{rare:?}");
        }
    }
}
