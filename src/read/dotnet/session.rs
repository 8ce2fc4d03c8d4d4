//! Follows a file's blocks: what each id stands for, which events were lost, and whose the rest are.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::blocks::{BlockKind, Layout};
use super::event::{EventType, Provider};
use super::header::Header;
use super::process::Process;
use super::rows::{self, Row};
use super::wire::Cursor;

const FORGET_THREADS: u32 = 1;
const FORGET_METADATA: u32 = 2;

pub struct Session {
    pub header: Header,
    layout: Layout,
    types: FxHashMap<u32, EventType>,
    /// The last sequence number of each capturing thread.
    sequences: FxHashMap<u64, u32>,
    /// Version 6 gives rows an index for their thread.
    threads: FxHashMap<u64, Thread>,
    pub processes: BTreeMap<Option<u64>, Process>,
    pub lost_events: u64,
}

#[derive(Clone, Copy)]
struct Thread {
    pid: Option<u64>,
    id: u64,
}

impl Session {
    pub fn new(header: Header, layout: Layout) -> Self {
        Self {
            header,
            layout,
            types: FxHashMap::default(),
            sequences: FxHashMap::default(),
            threads: FxHashMap::default(),
            processes: BTreeMap::new(),
            lost_events: 0,
        }
    }

    /// `None` if the block is damaged.
    pub fn take(&mut self, kind: BlockKind, mut block: Cursor<'_>) -> Option<()> {
        match (kind, self.layout) {
            (BlockKind::Events, layout) => rows::each(block, layout, |row, payload| {
                self.event(row, payload);
                Some(())
            }),
            (BlockKind::Metadata, Layout::Objects) => {
                rows::each(block, self.layout, |_, mut row| {
                    let (metadata, provider, id) = (row.u32()?, row.utf16()?, row.u32()?);
                    row.utf16()?;
                    self.types.insert(metadata, EventType::new(&provider, id.into(), row.u64()?));
                    Some(())
                })
            }
            (BlockKind::Metadata, Layout::Blocks) => {
                block.sized()?;
                self.each_entry(block, Self::define_type)
            }
            (BlockKind::Threads, _) => self.each_entry(block, Self::define_thread),
            (BlockKind::SequencePoint, _) => self.sequence_point(block),
            (BlockKind::EndedThreads, _) => {
                while !block.is_empty() {
                    let thread = block.varint()?;
                    self.advance(thread, block.varint()? as u32, 0);
                    self.sequences.remove(&thread);
                    self.threads.remove(&thread);
                }
                Some(())
            }
            (BlockKind::Header | BlockKind::Other, _) => Some(()),
        }
    }

    #[inline]
    fn event(&mut self, row: &Row, payload: Cursor<'_>) {
        self.advance(row.capturing_thread, row.sequence, 1);
        let Some(&event_type) = self.types.get(&row.metadata) else {
            self.lost_events += 1;
            return;
        };
        let thread = self.thread(row.thread);
        let process = self.processes.entry(thread.pid).or_default();
        process.records_gc |= event_type.is_gc;
        process.has_private_events |= event_type.provider == Provider::Private;
        if event_type.provider != Provider::Rundown {
            process.last_ticks = process.last_ticks.max(row.ticks);
        }
        if let Some(event) = event_type.decode(payload, self.header.pointer_size) {
            process.take(event, thread.id, self.header.time(row.ticks));
        }
    }

    /// Notes a thread's sequence number, which without losses has grown by `step`.
    #[inline]
    fn advance(&mut self, capturing_thread: u64, sequence: u32, step: u32) {
        let last = self.sequences.entry(capturing_thread).or_default();
        let gap = sequence.wrapping_sub(std::mem::replace(last, sequence)).wrapping_sub(step);
        if gap == 0 {
            return;
        }
        // A number that falls is that of a new thread with the same id.
        self.lost_events += u64::try_from(gap.cast_signed()).unwrap_or(0);
        let thread = self.thread(capturing_thread);
        if let Some(process) = self.processes.get_mut(&thread.pid) {
            process.drop_unfinished(thread.id);
        }
    }

    fn thread(&self, index: u64) -> Thread {
        self.threads.get(&index).copied().unwrap_or(Thread { pid: self.header.pid, id: index })
    }

    fn sequence_point(&mut self, mut block: Cursor<'_>) -> Option<()> {
        block.skip(8)?;
        let flags = if self.layout == Layout::Blocks { block.u32()? } else { 0 };
        for _ in 0..block.u32()? {
            let (thread, sequence) = match self.layout {
                Layout::Objects => (block.u64()?, block.u32()?),
                Layout::Blocks => (block.varint()?, block.varint()? as u32),
            };
            // It is only a lower bound: the thread may have written more by now.
            let last = self.sequences.get(&thread).copied().unwrap_or(0);
            if sequence.wrapping_sub(last).cast_signed() > 0 {
                self.advance(thread, sequence, 0);
            }
        }
        if flags & FORGET_THREADS != 0 {
            self.threads.clear();
            self.sequences.clear();
        }
        if flags & FORGET_METADATA != 0 {
            self.types.clear();
        }
        Some(())
    }

    fn each_entry(
        &mut self,
        mut block: Cursor<'_>,
        define: fn(&mut Self, Cursor<'_>) -> Option<()>,
    ) -> Option<()> {
        while !block.is_empty() {
            define(self, block.sized()?)?;
        }
        Some(())
    }

    fn define_type(&mut self, mut entry: Cursor<'_>) -> Option<()> {
        let (metadata, provider, id) = (entry.varint()?, entry.utf8()?, entry.varint()?);
        let event_type = EventType::new(provider, id, keywords(entry).unwrap_or(0));
        self.types.insert(metadata as u32, event_type);
        Some(())
    }

    fn define_thread(&mut self, mut entry: Cursor<'_>) -> Option<()> {
        let index = entry.varint()?;
        let mut thread = Thread { pid: self.header.pid, id: index };
        while !entry.is_empty() {
            match entry.u8()? {
                1 => _ = entry.utf8()?,
                2 => thread.pid = Some(entry.varint()?),
                3 => thread.id = entry.varint()?,
                4 => _ = (entry.utf8()?, entry.utf8()?),
                _ => break,
            }
        }
        self.threads.insert(index, thread);
        Some(())
    }
}

/// Finds them among the options, behind an event's name and fields.
fn keywords(mut entry: Cursor<'_>) -> Option<u64> {
    entry.utf8()?;
    for _ in 0..entry.u16()? {
        entry.sized()?;
    }
    let mut options = entry.sized()?;
    loop {
        match options.u8()? {
            3 => return options.u64(),
            1 | 8 | 9 => _ = options.u8()?,
            4 | 5 => _ = options.utf8()?,
            6 => _ = (options.utf8()?, options.utf8()?),
            7 => _ = options.take(16)?,
            _ => return None,
        }
    }
}
