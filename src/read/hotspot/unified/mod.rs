//! Unified logging: what `-Xlog:gc*` writes from JDK 9 on.
//!
//! A line means the same wherever it stands, so pieces of a block are read side by side. Only
//! their entries are then applied in order.

pub mod figures;
mod line;
pub mod message;
mod rows;
pub mod settings;

use rayon::prelude::*;

use super::event::{Clock, Entry, Event, Setting};
use super::log::{Format, Log};
use crate::model::Trace;
use crate::read::ReadError;
use crate::read::format::{LogReader, Mark};

/// Bytes that one thread reads at a time.
const PIECE: usize = 64 * 1024;

pub fn recognises(text: &str) -> bool {
    let mut surely = false;
    line::read(text, |entry| {
        let decorated = entry.stamp.clock != Clock::None;
        surely |= match entry.event {
            Event::Setting(Setting::Collector(_) | Setting::Starting) => true,
            Event::Pause(_) | Event::Concurrent { .. } | Event::CycleEnded { .. } => true,
            Event::Safepoint(stop) => decorated || stop.operation.is_some(),
            Event::Setting(Setting::RegionSize(_)) | Event::Stall { .. } => decorated,
            Event::PauseBegan | Event::CycleBegan(_) => decorated,
            _ => false,
        };
    });
    surely
}

pub fn mark(text: &str) -> Option<Mark> {
    let (decorators, message) = line::split(text);
    let setting = settings::read(message.trim_ascii_end());
    let mark = Mark {
        wall_clock: line::stamp(decorators).wall_clock(),
        uptime: line::uptime(decorators),
        cycle: message::id(message).map(|(id, _)| id),
        opens_run: matches!(setting, Some(Setting::Collector(_))),
    };
    (mark != Mark::default()).then_some(mark)
}

pub struct Reader {
    log: Log,
    /// The decorators of the latest line that had a stamp, whatever it said. The run lasted so long.
    last_decorators: String,
}

impl Reader {
    pub fn boxed() -> Box<dyn LogReader> {
        Box::new(Self { log: Log::new(Format::Unified), last_decorators: String::new() })
    }
}

impl LogReader for Reader {
    fn feed(&mut self, lines: &str) -> Result<(), ReadError> {
        let pieces: Vec<Vec<Entry>> = pieces(lines).into_par_iter().map(entries).collect();
        for entry in pieces.iter().flatten() {
            self.log.apply(entry)?;
        }
        let mut decorators = lines.lines().rev().map(|text| line::split(text).0);
        if let Some(last) = decorators.find(|text| line::stamp(text).clock != Clock::None) {
            last.clone_into(&mut self.last_decorators);
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<Trace, ReadError> {
        self.log.lasted_until(line::stamp(&self.last_decorators));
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

fn entries(lines: &str) -> Vec<Entry<'_>> {
    let mut entries = Vec::with_capacity(lines.len().min(PIECE) / 80);
    let mut start = 0;
    for end in memchr::memchr_iter(b'\n', lines.as_bytes()) {
        line::read(&lines[start..end], |entry| entries.push(entry));
        start = end + 1;
    }
    entries
}
