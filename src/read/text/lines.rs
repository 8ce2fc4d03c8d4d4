//! A log that is made of lines, which are taken as they come.
//!
//! The first GC lines show whether it is plain. If so it is only cleaned, at the speed of a copy.
//! Any other is [collected](super::collected).

use std::mem;

use super::blocks::{BLOCK_SIZE, Block, Lines, Sink, Summary};
use super::clean::Cleaner;
use super::collected::{Collected, Layout, Probe};
use crate::read::ReadError;
use crate::read::format::LogFormat;

/// The most text that waits for enough GC lines.
const MAX_HELD: usize = 4 * BLOCK_SIZE;

#[derive(Clone)]
pub enum LineStream<'a> {
    Undecided { probe: Probe<'a>, held: String },
    Plain(Cleaner),
    Collected(Box<Collected<'a>>),
}

impl<'a> LineStream<'a> {
    pub fn new(formats: &'a [LogFormat]) -> Self {
        Self::Undecided { probe: Probe::new(formats), held: String::new() }
    }

    /// Takes whole lines, and gives back memory to use for more.
    pub fn add(&mut self, chunk: String, sink: Sink) -> Result<String, ReadError> {
        match self {
            Self::Plain(cleaner) => {
                let lines = Lines { text: cleaner.clean(chunk), ..Lines::default() };
                return sink(Block { writers: vec![lines], newest_first: false });
            }
            Self::Collected(collected) => collected.add_lines(&chunk, sink)?,
            Self::Undecided { probe, held } => {
                probe.add(&chunk)?;
                held.push_str(&chunk);
                if probe.is_empty() && held.len() > BLOCK_SIZE {
                    // Only what lies just before the first GC line may be the log's header.
                    let from = held.len() - BLOCK_SIZE / 2;
                    let end = memchr::memchr2(b'\n', b'\r', &held.as_bytes()[from..]);
                    held.drain(..end.map_or(0, |at| from + at + 1));
                } else if probe.is_full() || held.len() > MAX_HELD {
                    self.decide(sink)?;
                }
            }
        }
        Ok(chunk)
    }

    pub fn finish(mut self, last_line: String, sink: Sink) -> Result<Summary, ReadError> {
        self.add(last_line, sink)?;
        self.decide(sink)?;
        match self {
            Self::Collected(collected) => collected.finish(Layout::Lines, sink),
            Self::Plain(cleaner) => {
                Ok(Summary { warnings: Vec::from_iter(cleaner.warning()), ..Summary::default() })
            }
            Self::Undecided { .. } => Ok(Summary::default()),
        }
    }

    fn decide(&mut self, sink: Sink) -> Result<(), ReadError> {
        let Self::Undecided { probe, held } = self else { return Ok(()) };
        let held = mem::take(held);
        *self = probe
            .collected()
            .map_or(Self::Plain(Cleaner::default()), |it| Self::Collected(it.into()));
        self.add(held, sink).map(drop)
    }
}
