//! Finds out which formats a text holds, and feeds each writer's lines to readers of its own.
//!
//! Two containers in one log are two heaps on two clocks. Read as one, they would give a curve
//! that neither had.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::mem;

use rayon::prelude::*;

use super::blocks::Block;
use super::merge::merge;
use crate::model::Trace;
use crate::read::ReadError;
use crate::read::format::{LogFormat, LogReader};

/// No shorter line gives a format away: `Using G1`.
const SHORTEST_LINE: usize = 8;

/// Once a format is known, only this much of either end of a block is searched for another.
/// That finds any which takes the log over, at a small share of the cost.
const SAMPLE: usize = 4 << 10;
const WORTH_THE_POOL: usize = 64 << 10;

/// The first of `formats` that `line` surely comes from.
pub fn format_of(line: &str, formats: &[LogFormat]) -> Option<usize> {
    if line.len() < SHORTEST_LINE {
        return None;
    }
    formats.iter().position(|format| (format.recognises)(line))
}

pub struct Dispatch<'a> {
    formats: &'a [LogFormat],
    /// Whether the GC lines have labels, decided by the first block that has any such lines.
    /// If they do not, whatever looks like a label is the application's own output.
    by_label: Option<bool>,
    /// A line with no label of its own continues the one before.
    last_label: String,
    /// Kept because a log's header may lie just before the first line that gives it away.
    previous: Block,
    writers: BTreeMap<String, Writer>,
}

/// A container or process that wrote GC lines.
struct Writer {
    /// Its place in the order of appearance.
    rank: usize,
    /// Each with the index of its format.
    readers: Vec<(usize, Box<dyn LogReader>)>,
}

impl<'a> Dispatch<'a> {
    pub fn new(formats: &'a [LogFormat]) -> Self {
        let (last_label, previous, writers) = Default::default();
        Self { formats, by_label: None, last_label, previous, writers }
    }

    /// Takes the next block, and gives back one that is done with.
    pub fn feed(&mut self, block: Block) -> Result<Block, ReadError> {
        let previous = mem::take(&mut self.previous);
        self.by_label = self.by_label.or_else(|| self.gc_lines_have_labels(&block));
        match self.by_label {
            None => {}
            Some(false) => self.feed_writer("", &block.text, || &previous.text)?,
            Some(true) => {
                let earlier =
                    LazyCell::new(|| BTreeMap::from_iter(by_writer(&previous, &mut String::new())));
                for (label, text) in by_writer(&block, &mut self.last_label) {
                    self.feed_writer(&label, &text, || {
                        earlier.get(&label).map_or("", |text| text)
                    })?;
                }
            }
        }
        self.previous = block;
        Ok(previous)
    }

    pub fn finish(self) -> Result<Option<Trace>, ReadError> {
        let mut writers: Vec<_> = self.writers.into_iter().collect();
        writers.sort_by_key(|(_, writer)| writer.rank);
        let results = writers.into_iter().flat_map(|(label, writer)| {
            writer.readers.into_iter().map(move |(_, reader)| (label.clone(), reader.finish()))
        });
        merge(results)
    }

    fn gc_lines_have_labels(&self, block: &Block) -> Option<bool> {
        let is_gc = |line: &&str| format_of(line, self.formats).is_some();
        if !block.is_labelled() {
            return block.text.lines().find(is_gc).map(|_| false);
        }
        let mut counts = [0, 0];
        for (label, text) in block.stretches() {
            counts[usize::from(label.is_empty())] += text.lines().filter(is_gc).count();
        }
        let [with, without] = counts;
        (with + without > 0).then_some(with >= without)
    }

    fn feed_writer<'t>(
        &mut self,
        label: &str,
        text: &str,
        earlier: impl FnOnce() -> &'t str,
    ) -> Result<(), ReadError> {
        let found = self.new_formats(self.writers.get(label), text);
        if !found.is_empty() {
            let rank = self.writers.len();
            crate::model::check_track_count(rank + 1)?;
            let new_writer = Writer { rank, readers: Vec::new() };
            let writer = self.writers.entry(label.to_owned()).or_insert(new_writer);
            let earlier = earlier();
            for format in found {
                let mut reader = (self.formats[format].reader)();
                if !earlier.is_empty() {
                    reader.feed(earlier)?;
                }
                writer.readers.push((format, reader));
            }
        }
        let mut readers = self.writers.get_mut(label).into_iter().flat_map(|w| &mut w.readers);
        readers.try_for_each(|(_, reader)| reader.feed(text))
    }

    /// The formats in `text` for which its writer has no reader yet.
    fn new_formats(&self, writer: Option<&Writer>, text: &str) -> Vec<usize> {
        let format = |line| format_of(line, self.formats);
        let seen: Vec<usize> = match writer {
            Some(_) => sample(text).into_iter().flat_map(str::lines).filter_map(format).collect(),
            None if text.len() < WORTH_THE_POOL => text.lines().filter_map(format).collect(),
            None => text.par_lines().filter_map(format).collect(),
        };
        let has_reader = |format| writer.is_some_and(|w| w.readers.iter().any(|r| r.0 == format));
        let mut found = Vec::new();
        for format in seen {
            if !found.contains(&format) && !has_reader(format) {
                found.push(format);
            }
        }
        found
    }
}

/// Whole lines from the two ends of `text`.
fn sample(text: &str) -> [&str; 2] {
    let next_line = |at: usize| Some(at + memchr::memchr(b'\n', text.as_bytes().get(at..)?)? + 1);
    let head = next_line(SAMPLE).unwrap_or(text.len());
    let tail = memchr::memrchr(b'\n', &text.as_bytes()[..text.len().saturating_sub(SAMPLE)]);
    [&text[..head], &text[tail.map_or(0, |end| end + 1).max(head)..]]
}

/// Each writer's label and lines, in order of appearance.
fn by_writer(block: &Block, last_label: &mut String) -> Vec<(String, String)> {
    let mut writers: Vec<(String, String)> = Vec::new();
    let mut indexes = BTreeMap::new();
    let first_label = || block.stretches().map(|(label, _)| label).find(|label| !label.is_empty());
    let mut current =
        if last_label.is_empty() { first_label().unwrap_or("") } else { &**last_label };
    for (label, text) in block.stretches() {
        if !label.is_empty() {
            current = label;
        }
        let index = *indexes.entry(current).or_insert_with(|| {
            writers.push((current.to_owned(), String::new()));
            writers.len() - 1
        });
        writers[index].1.push_str(text);
    }
    *last_label = current.to_owned();
    writers
}
