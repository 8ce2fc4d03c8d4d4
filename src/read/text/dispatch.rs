//! Finds out which formats a text holds, and feeds each writer's lines to readers of its own.
//!
//! Two containers in one log are two heaps on two clocks. Read as one, they would give a curve
//! that neither had.

use std::mem;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::blocks::{Block, Lines, Summary};
use super::collected::writer_names;
use super::feed::{Feed, sample};
use super::merge::merge;
use crate::model::{Trace, check_track_count};
use crate::read::ReadError;
use crate::read::format::LogFormat;

/// No shorter line gives a format away: `Using G1`.
const SHORTEST_LINE: usize = 8;
const WORTH_THE_POOL: usize = 64 << 10;

/// The first of `formats` that `line` surely comes from.
pub fn format_of(line: &str, formats: &[LogFormat]) -> Option<usize> {
    if line.len() < SHORTEST_LINE {
        return None;
    }
    formats.iter().position(|format| (format.recognises)(line))
}

#[derive(Clone)]
pub struct Dispatch<'a> {
    formats: &'a [LogFormat],
    /// Kept because a log's header may lie just before the first line that gives it away.
    previous: Block,
    indexes: FxHashMap<String, usize>,
    /// In order of appearance.
    writers: Vec<Writer<'a>>,
}

/// A container or process that wrote GC lines.
#[derive(Clone)]
struct Writer<'a> {
    label: String,
    /// Each with the index of its format.
    feeds: Vec<(usize, Feed<'a>)>,
}

impl<'a> Dispatch<'a> {
    pub fn new(formats: &'a [LogFormat]) -> Self {
        let (previous, indexes, writers) = Default::default();
        Self { formats, previous, indexes, writers }
    }

    /// Takes the next block, and gives back one that is done with.
    pub fn feed(&mut self, block: Block) -> Result<Block, ReadError> {
        block.writers.iter().try_for_each(|lines| self.feed_writer(lines))?;
        Ok(mem::replace(&mut self.previous, block))
    }

    pub fn finish(self, summary: Summary) -> Result<Option<Trace>, ReadError> {
        let names = writer_names(&self.writers.iter().map(|it| &*it.label).collect::<Vec<_>>());
        let Summary { zone_assumed, warnings, .. } = summary;
        let mut trace = merge(self.writers.into_iter().zip(names).flat_map(|(writer, name)| {
            writer.feeds.into_iter().map(move |(_, feed)| (name.clone(), feed.finish(zone_assumed)))
        }))?;
        if let Some(trace) = &mut trace {
            trace.warnings.extend(warnings);
        }
        Ok(trace)
    }

    fn feed_writer(&mut self, lines: &Lines) -> Result<(), ReadError> {
        let known = self.indexes.get(&lines.writer).copied();
        let found = self.new_formats(known.map(|index| &self.writers[index]), &lines.text);
        let index = match known {
            Some(index) => index,
            None if found.is_empty() => return Ok(()),
            None => {
                check_track_count(self.writers.len() + 1)?;
                self.indexes.insert(lines.writer.clone(), self.writers.len());
                self.writers.push(Writer { label: lines.writer.clone(), feeds: Vec::new() });
                self.writers.len() - 1
            }
        };
        let feeds = &mut self.writers[index].feeds;
        for format in found {
            let mut feed = Feed::new(&self.formats[format]);
            let earlier =
                self.previous.writers.iter().find(|earlier| earlier.writer == lines.writer);
            earlier.map_or(Ok(()), |earlier| feed.add(earlier))?;
            feeds.push((format, feed));
        }
        feeds.iter_mut().try_for_each(|(_, feed)| feed.add(lines))
    }

    /// The formats in `text` for which its writer has no reader yet. Once it has one, a sample
    /// finds any other that takes the log over, at a small share of the cost.
    fn new_formats(&self, writer: Option<&Writer>, text: &str) -> Vec<usize> {
        let format = |line| format_of(line, self.formats);
        let seen: Vec<usize> = match writer {
            Some(_) => sample(text, 0).filter_map(format).collect(),
            None if text.len() < WORTH_THE_POOL => text.lines().filter_map(format).collect(),
            None => text.par_lines().filter_map(format).collect(),
        };
        let has_reader = |format| writer.is_some_and(|w| w.feeds.iter().any(|it| it.0 == format));
        let mut found = Vec::new();
        for format in seen {
            if !found.contains(&format) && !has_reader(format) {
                found.push(format);
            }
        }
        found
    }
}
