//! Gathers each collection's events, which several threads wrote, and words it as .NET does.

use super::event::{CollectionEvent, HeapHistory, HeapStats, History};
use crate::model::{Collection, Copying, Details, Generations, HeapChange, Nanos, Trigger};

/// One collection, as far as its events tell.
pub struct Gathered {
    pub number: u32,
    pub generation: u32,
    reason: u32,
    pub is_background: bool,
    pub start: Nanos,
    pub end: Option<Nanos>,
    pub history: Option<Box<History>>,
    after: Option<Box<HeapStats>>,
    /// Summed over `heaps_seen` heaps.
    before: HeapHistory,
    heaps_seen: u32,
}

pub fn gather(mut events: Vec<(Nanos, CollectionEvent)>) -> Vec<Gathered> {
    events.sort_by_key(|&(at, _)| at);
    let mut all: Vec<Gathered> = Vec::new();
    // Indexes of the latest background collection, and of those that the next figures are about.
    let (mut background, mut ended, mut described) = (None, None, None);
    for (at, event) in events {
        let latest = all.len().checked_sub(1);
        match event {
            CollectionEvent::Start { number, generation, reason, is_background } => {
                background = is_background.then_some(all.len()).or(background);
                all.push(Gathered {
                    number,
                    generation,
                    reason,
                    is_background,
                    start: at,
                    end: None,
                    history: None,
                    after: None,
                    before: HeapHistory::default(),
                    heaps_seen: 0,
                });
            }
            CollectionEvent::End { number } => {
                ended = latest.into_iter().chain(background).find(|&it| all[it].number == number);
                if let Some(index) = ended {
                    all[index].end = Some(at);
                }
            }
            CollectionEvent::Stats(stats) => {
                if let Some(index) = ended.take() {
                    all[index].after = Some(stats);
                }
            }
            CollectionEvent::History(history) => {
                // One that has its history already is not meant: that one's start was lost.
                described = if history.is_background { background } else { latest };
                described = described.filter(|&index| all[index].history.is_none());
                if let Some(index) = described {
                    all[index].history = Some(history);
                }
            }
            CollectionEvent::Heap(heap) => {
                if let Some(index) = described {
                    all[index].add(heap);
                }
            }
        }
    }
    all
}

/// How many numbers are skipped.
pub fn missing(collections: &[Collection]) -> u64 {
    let numbers = || collections.iter().map(|collection| collection.number);
    let range = numbers().min().zip(numbers().max()).map_or(0, |(first, last)| last - first + 1);
    range.saturating_sub(collections.len() as u64)
}

impl Gathered {
    fn add(&mut self, heap: HeapHistory) {
        for (sum, size) in self.before.iter_mut().zip(heap) {
            *sum = sum.saturating_add(size);
        }
        self.heaps_seen += 1;
    }

    pub fn heaps(&self) -> Option<u32> {
        self.history.as_ref().map(|history| history.heaps)
    }

    pub fn cause(&self) -> (String, Trigger) {
        let (name, trigger) = match self.reason {
            0 => ("AllocSmall", Trigger::Ordinary),
            1 => ("Induced", Trigger::Explicit),
            2 => ("LowMemory", Trigger::MemoryPressure),
            4 => ("AllocLarge", Trigger::Humongous),
            5 => ("OutOfSpaceSOH", Trigger::LastResort),
            6 => ("OutOfSpaceLOH", Trigger::LastResort),
            7 => ("InducedNotForced", Trigger::Explicit),
            9 => ("InducedLowMemory", Trigger::MemoryPressure),
            10 => ("InducedCompacting", Trigger::Explicit),
            other => return (format!("Reason {other}"), Trigger::Ordinary),
        };
        (name.to_owned(), trigger)
    }

    /// The sizes before and after, unless some heap's were lost.
    fn sizes(&self) -> Option<(HeapHistory, &HeapStats)> {
        (self.heaps() == Some(self.heaps_seen)).then_some((self.before, self.after.as_deref()?))
    }

    pub fn heap(&self) -> Option<HeapChange> {
        let (before, after) = self.sizes()?;
        Some(HeapChange { before: sum(&before), after: sum(&after.size) })
    }

    /// Only a collection of generation 2 finds all that is alive.
    pub fn live(&self) -> Option<u64> {
        // A background collection's figures for the young generations are stale.
        let from = if self.is_background { 2 } else { 0 };
        Some(sum(&self.after.as_ref()?.survived[from..])).filter(|_| self.generation >= 2)
    }

    pub fn details(&self) -> Details {
        let Some((before, after)) = self.sizes() else { return Details::default() };
        let change = |generations: std::ops::Range<usize>| {
            let before = sum(&before[generations.clone()]);
            Some(HeapChange { before, after: sum(&after.size[generations]) })
        };
        let collected = ..=self.generation as usize;
        let copying = (self.generation < 2).then(|| Copying {
            eden: Some(before[0]),
            young_before: Some(sum(&before[collected])),
            copied: Some(sum(&after.survived[collected])),
            promoted: Some(if self.generation == 1 { after.survived[1] } else { 0 }),
            ..Copying::default()
        });
        let generations = Generations {
            young: change(0..2),
            old: change(2..3),
            large_objects: change(3..5),
            metadata: None,
        };
        Details { copying, generations }
    }

    /// The phases of its pause, or of a background collection's final one.
    pub fn phases(&self) -> impl Iterator<Item = (&'static str, Nanos)> {
        const MARKING: [&str; 6] =
            ["Mark Sized Refs", "Mark Roots", "Short Weak", "Finalization", "Long Weak", "Plan"];
        let times = self.history.as_ref().map_or(&[][..], |history| &history.times);
        let rest: &[_] = if times.len() == 7 { &["Sweep"] } else { &["Relocate", "Compact"] };
        MARKING.iter().chain(rest).copied().zip(times.iter().copied())
    }
}

fn sum(sizes: &[u64]) -> u64 {
    sizes.iter().fold(0, |sum, &size| sum.saturating_add(size))
}
