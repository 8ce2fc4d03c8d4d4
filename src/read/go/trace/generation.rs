//! A generation: about a second of trace, with its own clock, strings and stacks.
//!
//! The tables come after the events that use them, and a thread's events can come long after
//! another's, so nothing can be interpreted until the generation is whole. An old trace is a
//! single generation.

use std::cmp::Reverse;
use std::collections::binary_heap::PeekMut;
use std::collections::{BTreeMap, BinaryHeap};

use rustc_hash::FxHashMap;

use super::event::Event;
use super::wire::{Cursor, WireError};
use crate::model::Nanos;
use crate::read::ReadError;

/// What a generation's events and tables may take in memory. A very busy one takes 100 MB.
const MAX_HELD: usize = 2 << 30;

/// Roughly what an entry of a map and its allocation take, beyond its contents.
const ENTRY_SIZE: usize = 64;

#[derive(Debug, Default)]
pub struct Generation {
    pub threads: Threads,
    pub tables: Tables,
    pub clock: Option<Clock>,
    /// The time since the Unix epoch at some tick.
    pub wall_clock: Option<(u64, Nanos)>,
    /// The time of the latest event, whether it was kept or not.
    pub last_ticks: u64,
    held: usize,
}

impl Generation {
    pub fn add_events(&mut self, thread: u64, events: Box<[Event]>, last_ticks: u64) {
        self.last_ticks = self.last_ticks.max(last_ticks);
        if !events.is_empty() {
            self.held += ENTRY_SIZE + size_of_val(&*events);
            self.threads.0.entry(thread).or_default().push(events);
        }
    }

    pub fn add_string(&mut self, (id, text): (u32, Box<str>)) {
        self.held += ENTRY_SIZE + text.len();
        self.tables.strings.insert(id, text);
    }

    pub fn add_stack(&mut self, (id, calls): (u32, Box<[Call]>)) {
        self.held += ENTRY_SIZE + size_of_val(&*calls);
        self.tables.stacks.insert(id, calls);
    }

    pub fn check_size(&self) -> Result<(), ReadError> {
        if self.held <= MAX_HELD {
            return Ok(());
        }
        Err(ReadError::PastLimit(format!(
            "one generation of the trace needs over {} GiB of memory; record a shorter trace",
            MAX_HELD >> 30
        )))
    }
}

/// Each thread's batches, in the order written. In an old trace, processors stand in for threads.
#[derive(Debug, Default)]
pub struct Threads(BTreeMap<u64, Vec<Box<[Event]>>>);

impl Threads {
    pub fn ids(&self) -> impl Iterator<Item = u64> {
        self.0.keys().copied()
    }

    /// Every event with its thread's place among the [`ids`](Self::ids). Each thread keeps its
    /// order, and the clock decides the rest.
    pub fn merge(&self) -> impl Iterator<Item = (usize, &Event)> {
        let mut threads: Vec<_> =
            self.0.values().map(|it| it.iter().flatten().peekable()).collect();
        let mut earliest: BinaryHeap<_> = (threads.iter_mut().enumerate())
            .filter_map(|(index, events)| Some(Reverse((events.peek()?.ticks, index))))
            .collect();
        std::iter::from_fn(move || {
            let mut top = earliest.peek_mut()?;
            let thread = top.0.1;
            let events = &mut threads[thread];
            let event = events.next()?;
            match events.peek() {
                Some(next) => top.0.0 = next.ticks,
                None => _ = PeekMut::pop(top),
            }
            Some((thread, event))
        })
    }
}

/// The strings and stacks that events name by id.
#[derive(Debug, Default)]
pub struct Tables {
    strings: FxHashMap<u32, Box<str>>,
    stacks: FxHashMap<u32, Box<[Call]>>,
}

impl Tables {
    pub fn string(&self, id: u32) -> Option<&str> {
        self.strings.get(&id).map(|text| &**text)
    }

    /// Innermost call first; empty if there is no such stack.
    pub fn stack(&self, id: u32) -> &[Call] {
        self.stacks.get(&id).map_or(&[], |calls| calls)
    }
}

/// A frame of a stack, with ids for its strings.
#[derive(Clone, Copy, Debug)]
pub struct Call {
    pub function: u32,
    pub file: u32,
    pub line: u32,
}

/// An entry of the string table, which every format writes alike.
pub fn read_string(cursor: &mut Cursor, longest: usize) -> Result<(u32, Box<str>), WireError> {
    Ok((cursor.id()?, String::from_utf8_lossy(cursor.bytes(longest)?).into()))
}

/// An entry of the stack table, which every format writes alike.
pub fn read_stack(cursor: &mut Cursor) -> Result<(u32, Box<[Call]>), WireError> {
    let id = cursor.id()?;
    let calls = (0..cursor.number()?).map(|_| {
        let _program_counter = cursor.number()?;
        Ok(Call { function: cursor.id()?, file: cursor.id()?, line: cursor.id()? })
    });
    Ok((id, calls.collect::<Result<_, _>>()?))
}

/// Turns ticks into time.
#[derive(Clone, Copy, Debug)]
pub struct Clock {
    /// With 32 bits of fraction, which saves a division for every event.
    nanos_per_tick: u128,
}

impl Clock {
    /// From a number of ticks a second.
    pub fn read(cursor: &mut Cursor) -> Result<Self, WireError> {
        let nanos_per_tick = (1_000_000_000_u128 << 32).checked_div(cursor.number()?.into());
        Ok(Self { nanos_per_tick: nanos_per_tick.ok_or(WireError::Frequency)? })
    }

    pub fn time(self, ticks: u64) -> Nanos {
        Nanos(u64::try_from((u128::from(ticks) * self.nanos_per_tick) >> 32).unwrap_or(u64::MAX))
    }
}
