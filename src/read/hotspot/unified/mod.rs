//! Unified logging: what `-Xlog:gc*` writes from JDK 9 on.
//!
//! A line means the same wherever it stands, so pieces of a block are read in parallel. Only
//! their entries are then applied in order.

pub mod figures;
mod line;
pub mod message;
mod rows;
pub mod settings;
pub mod stalls;

use std::mem;

use rayon::prelude::*;

use self::line::LineReader;
use super::event::{Clock, Entry, Event, Setting};
use super::log::{Format, Log, process_of};
use crate::model::Trace;
use crate::read::ReadError;
use crate::read::format::{LogReader, Mark};

/// Bytes that one thread reads at a time, and pieces in a round. A round's entries fit a cache.
const PIECE: usize = 24 * 1024;
const ROUND: usize = 6;

pub fn recognises(text: &str) -> bool {
    let mut is_recognised = false;
    LineReader::default().read(text, |entry| {
        let decorated = entry.timestamp.clock != Clock::None;
        is_recognised |= match entry.event {
            Event::Setting(Setting::Collector(_) | Setting::Starting) => true,
            Event::Pause(_) | Event::Concurrent { .. } | Event::CycleEnded { .. } => true,
            Event::Safepoint(stop) => decorated || stop.operation.is_some(),
            Event::Setting(Setting::Flag("G1HeapRegionSize", _)) | Event::Stall(_) => decorated,
            Event::PauseBegan | Event::CycleBegan(_) => decorated,
            _ => false,
        };
    });
    is_recognised
}

pub fn mark(text: &str) -> Option<Mark> {
    let (decorators, message) = line::split(text);
    let setting = settings::read(message.trim_ascii_end());
    let mark = Mark {
        wall_clock: line::timestamp(decorators).wall_clock(),
        uptime: line::uptime(decorators),
        cycle: message::without_id(message).0,
        opens_run: matches!(setting, Some(Setting::Collector(_))),
        process: process_of(line::writer_of(decorators)),
    };
    (mark != Mark::default()).then_some(mark)
}

#[derive(Clone)]
pub struct Reader {
    log: Log,
    /// Empty, and kept for their memory: one round's pieces, and the next's.
    buffers: [Vec<Vec<Entry<'static>>>; 2],
    /// The decorators of the latest line that had a timestamp. The run lasted so long.
    last_decorators: String,
}

impl Reader {
    pub fn boxed() -> Box<dyn LogReader> {
        let log = Log::new(Format::Unified);
        Box::new(Self { log, buffers: Default::default(), last_decorators: String::new() })
    }

    /// Applies each round's entries while the next round is being read.
    fn read(&mut self, pieces: &[&str]) -> Result<(), ReadError> {
        let [mut ready, mut next] = mem::take(&mut self.buffers).map(emptied);
        for round in pieces.chunks(ROUND).chain([&[][..]]) {
            next.resize_with(ROUND, Vec::new);
            let apply = || ready.iter().flatten().try_for_each(|entry| self.log.apply(entry));
            let read =
                || round.par_iter().zip(&mut next).for_each(|(text, into)| entries(text, into));
            rayon::join(apply, read).0?;
            ready.iter_mut().for_each(Vec::clear);
            mem::swap(&mut ready, &mut next);
        }
        self.buffers = [ready, next].map(emptied);
        Ok(())
    }
}

impl LogReader for Reader {
    fn feed(&mut self, lines: &str) -> Result<(), ReadError> {
        // The scope moves to the pool once, where each `join` would otherwise do so.
        rayon::scope(|_| self.read(&pieces(lines)))?;
        let mut decorators = lines.lines().rev().map(|text| line::split(text).0);
        if let Some(last) = decorators.find(|text| line::timestamp(text).clock != Clock::None) {
            last.clone_into(&mut self.last_decorators);
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<Trace, ReadError> {
        self.log.lasted_until(line::timestamp(&self.last_decorators));
        self.log.finish()
    }
}

/// Divides `lines` between lines.
fn pieces(mut lines: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    while !lines.is_empty() {
        let beyond = lines.as_bytes().get(PIECE..).unwrap_or_default();
        let length = memchr::memchr(b'\n', beyond).map_or(lines.len(), |at| PIECE + at + 1);
        let piece;
        (piece, lines) = lines.split_at(length);
        pieces.push(piece);
    }
    pieces
}

fn entries<'a>(lines: &'a str, into: &mut Vec<Entry<'a>>) {
    // Taken out, since the other threads' buffers have their lengths in the same cache line.
    let mut entries = mem::take(into);
    let (mut start, mut reader) = (0, LineReader::default());
    for end in memchr::memchr_iter(b'\n', lines.as_bytes()) {
        reader.read(&lines[start..end], |entry| entries.push(entry));
        start = end + 1;
    }
    *into = entries;
}

/// The same buffers, free to borrow from other text. `collect` keeps each one's allocation.
fn emptied<'a>(buffers: Vec<Vec<Entry>>) -> Vec<Vec<Entry<'a>>> {
    buffers.into_iter().map(|buffer| buffer.into_iter().map_while(|_| None).collect()).collect()
}
