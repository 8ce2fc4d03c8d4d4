//! Turns text as it was saved into blocks of lines as the runtime wrote them.

use std::io::{self, Read, Seek, SeekFrom, Write};

use serde::{Deserialize, Serialize};
use tempfile::SpooledTempFile;

use super::chunks::Chunks;
use super::collected::{Collected, Layout};
use super::lines::LineStream;
use crate::model::{Nanos, Warning};
use crate::read::format::LogFormat;
use crate::read::unpack::peek;
use crate::read::{HEAD, ReadError};

pub const BLOCK_SIZE: usize = 1 << 20;

/// A log that has to wait stays in memory up to this size.
const IN_MEMORY: usize = 16 << 20;

/// About a megabyte of a log.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Block {
    pub writers: Vec<Lines>,
    /// Whether the next block is older than this one.
    pub newest_first: bool,
}

impl Block {
    pub fn into_spare(mut self) -> String {
        self.writers.pop().unwrap_or_default().text
    }
}

/// Takes a block, and gives back memory to use for another.
pub type Sink<'a> = &'a mut dyn FnMut(Block) -> Result<String, ReadError>;

/// Clean lines of one writer, oldest first.
#[derive(Clone, Default, Serialize, Deserialize)]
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

/// Reads decoded text to its end, `chunk_size` bytes at a time. Blocks come oldest first.
pub fn read(
    text: impl Read + Send,
    formats: &[LogFormat],
    chunk_size: usize,
    sink: Sink,
) -> Result<Summary, ReadError> {
    let (mut waiting, mut lengths) = (SpooledTempFile::new(IN_MEMORY), Vec::new());
    let summary = read_as_saved(text, formats, chunk_size, &mut |block| {
        if !block.newest_first {
            return sink(block);
        }
        let bytes = postcard::to_stdvec(&block).map_err(io::Error::other)?;
        waiting.write_all(&bytes)?;
        lengths.push(bytes.len());
        Ok(block.into_spare())
    })?;
    let mut position = waiting.stream_position()?;
    for length in lengths.into_iter().rev() {
        let mut bytes = vec![0; length];
        position = waiting.seek(SeekFrom::Start(position - length as u64))?;
        waiting.read_exact(&mut bytes)?;
        sink(postcard::from_bytes(&bytes).map_err(io::Error::other)?)?;
    }
    Ok(summary)
}

fn read_as_saved(
    text: impl Read + Send,
    formats: &[LogFormat],
    chunk_size: usize,
    sink: Sink,
) -> Result<Summary, ReadError> {
    let (head, mut text) = peek(text, HEAD)?;
    if let Some(layout) = Layout::of(&head) {
        return Collected::new(formats).read(&mut text, layout, sink);
    }
    let (mut chunks, mut stream) = (Chunks::default(), LineStream::new(formats));
    let mut spare = String::new();
    while let Some(chunk) = chunks.read(&mut text, chunk_size, spare)? {
        spare = stream.add(chunk, sink)?;
    }
    stream.finish(chunks.last_line(), sink)
}
