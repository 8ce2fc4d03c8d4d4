//! Turns text as it was saved into blocks of lines as the runtime wrote them.
//!
//! The first GC lines show whether a log is plain. If so it is only cleaned, at the speed of a
//! copy. Anything else is [`collected`].

use std::io::{self, Read};

use serde::{Deserialize, Serialize};

use super::chunks::Chunks;
use super::clean::Cleaner;
use super::collected::{self, Layout, Probe};
use crate::model::{Nanos, Warning};
use crate::read::format::LogFormat;
use crate::read::unpack::peek;
use crate::read::{HEAD, ReadError};

pub const BLOCK_SIZE: usize = 1 << 20;

/// How far past the first GC line the search for more of them goes.
const PROBE_SIZE: usize = 2 << 20;

/// About a megabyte of a log, by writer.
pub type Block = Vec<Lines>;

/// Takes a block, and gives back memory to use for another.
pub type Sink<'a> = &'a mut dyn FnMut(Block) -> Result<String, ReadError>;

/// Clean lines of one writer, oldest first.
#[derive(Default, Serialize, Deserialize)]
pub struct Lines {
    /// The values of the fields that tell writers apart; empty if none does.
    pub writer: String,
    pub text: String,
    /// The end of each record in `text`, and the collector's timestamp. Empty for a plain log.
    pub records: Vec<(usize, Option<Nanos>)>,
}

impl Lines {
    pub fn records(&self) -> impl Iterator<Item = (&str, Option<Nanos>)> {
        let record = |start: &mut usize, &(end, time): &(usize, _)| {
            Some((&self.text[std::mem::replace(start, end)..end], time))
        };
        self.records.iter().scan(0, record)
    }
}

/// What a text turned out to be.
#[derive(Debug, Default)]
pub struct Summary {
    /// `None` for a plain log.
    pub layout: Option<Layout>,
    pub newest_first: bool,
    /// Whether the collector's timestamps have no time zone.
    pub zone_assumed: bool,
    pub warnings: Vec<Warning>,
}

/// Reads decoded text to its end, `chunk_size` bytes at a time.
pub fn read(
    text: impl Read + Send,
    formats: &[LogFormat],
    chunk_size: usize,
    sink: Sink,
) -> Result<Summary, ReadError> {
    let (head, mut text) = peek(text, HEAD)?;
    if let Some(layout) = Layout::of(&head) {
        return collected::read(&mut text, layout, formats, sink);
    }
    let mut chunks = Chunks::new(&mut text, chunk_size);
    let (first, is_plain) = probe(&mut chunks, formats)?;
    if !is_plain {
        let mut text = io::Cursor::new(first).chain(chunks.into_rest());
        return collected::read(&mut text, Layout::Lines, formats, sink);
    }
    let (mut cleaner, mut chunk) = (Cleaner::default(), Some(first));
    while let Some(lines) = chunk {
        let spare = sink(vec![Lines { text: cleaner.clean(lines), ..Lines::default() }])?;
        chunk = chunks.next(spare)?;
    }
    Ok(Summary { warnings: cleaner.warning().into_iter().collect(), ..Summary::default() })
}

/// The text around the first GC lines, and whether they are plain. What lies far before them is
/// dropped; what lies just before may be the log's header.
fn probe(
    chunks: &mut Chunks<impl Read>,
    formats: &[LogFormat],
) -> Result<(String, bool), ReadError> {
    let (mut probe, mut text) = (Probe::new(formats), String::new());
    while text.len() < BLOCK_SIZE + PROBE_SIZE
        && !probe.is_full()
        && let Some(chunk) = chunks.next(String::new())?
    {
        probe.add(&chunk)?;
        if probe.is_empty() && text.len() + chunk.len() > BLOCK_SIZE {
            let from = text.len().saturating_sub(BLOCK_SIZE / 2);
            let cut = memchr::memchr2(b'\n', b'\r', &text.as_bytes()[from..]);
            text.drain(..cut.map_or(0, |at| from + at + 1));
        }
        // One long line must not end the search.
        if !probe.is_empty() || chunk.len() < PROBE_SIZE {
            text.push_str(&chunk);
        }
    }
    Ok((text, probe.is_plain()))
}
