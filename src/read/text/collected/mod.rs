//! Logs as log collectors export them: behind prefixes, in CSV or JSON, with several writers, or
//! newest line first. No collector is known by name.
//!
//! 1. [`envelope`], [`table`] or [`json`] turns the file into [records](record) of named fields.
//! 2. The first few megabytes of those give a [`Schema`]: which field is the text, which the time,
//!    which name the writer, and what order the records are in.
//! 3. From then on records stream through it, and come out as blocks of each writer's own lines.

mod envelope;
mod json;
mod logfmt;
mod output;
mod prefix;
mod record;
mod schema;
mod table;
#[cfg(test)]
mod tests;
mod timestamp;
mod writers;

use std::collections::VecDeque;
use std::io::Read;

use envelope::Unwrapper;
use json::Walker;
use output::Output;
use record::{Each, Record, within_limit};
use schema::Schema;
pub use writers::writer_names;

use super::blocks::{BLOCK_SIZE, Sink, Summary};
use super::clean::lines;
use crate::read::ReadError;
use crate::read::format::LogFormat;

/// The bytes of records that a schema is learnt from.
const SAMPLE_SIZE: usize = 16 << 20;
/// The GC lines that show whether a log is plain.
const PROBE_LINES: usize = 64;

/// How a file is divided into records.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Layout {
    /// One on each line, which may be JSON.
    Lines,
    Table {
        delimiter: u8,
    },
    /// JSON that is not divided by lines.
    Document,
}

impl Layout {
    /// The layout that a file's first bytes give away. Any file may be made of lines.
    pub fn of(head: &[u8]) -> Option<Self> {
        let table = || table::delimiter(head).map(|delimiter| Self::Table { delimiter });
        json::is_document(head).then_some(Self::Document).or_else(table)
    }
}

#[derive(Clone)]
pub struct Collected<'a> {
    unwrapper: Unwrapper,
    sampler: Sampler<'a>,
}

impl<'a> Collected<'a> {
    pub fn new(formats: &'a [LogFormat]) -> Self {
        let sampler =
            Sampler { formats, sample: VecDeque::new(), size: 0, has_gc: false, output: None };
        Self { unwrapper: Unwrapper::default(), sampler }
    }

    /// Reads a table or a document to its end.
    pub fn read(
        mut self,
        text: &mut dyn Read,
        layout: Layout,
        sink: Sink,
    ) -> Result<Summary, ReadError> {
        let parse = |text: &mut dyn Read, each: Each| match layout {
            Layout::Table { delimiter } => table::read(text, delimiter, each).map(|()| None),
            _ => json::read(text, each),
        };
        let damage = within_limit(text, &mut |record| self.sampler.add(record, sink), parse)??;
        let mut summary = self.finish(layout, sink)?;
        summary.warnings.extend(damage);
        Ok(summary)
    }

    pub fn add_lines(&mut self, chunk: &str, sink: Sink) -> Result<(), ReadError> {
        let mut each = |record: &Record| self.sampler.add(record, sink);
        let mut walker = Walker::new(&mut each);
        lines(chunk).try_for_each(|line| self.unwrapper.add(line, &mut walker))
    }

    pub fn finish(self, layout: Layout, sink: Sink) -> Result<Summary, ReadError> {
        let Self { unwrapper, mut sampler } = self;
        unwrapper.finish(&mut Walker::new(&mut |record| sampler.add(record, sink)))?;
        let output = sampler.output.take().unwrap_or_else(|| sampler.learn());
        Ok(Summary { layout: Some(layout), ..output.finish(sink)? })
    }
}

/// Holds records back until there are enough to learn from.
#[derive(Clone)]
struct Sampler<'a> {
    formats: &'a [LogFormat],
    sample: VecDeque<Record>,
    size: usize,
    has_gc: bool,
    output: Option<Output>,
}

impl Sampler<'_> {
    fn add(&mut self, record: &Record, sink: Sink) -> Result<(), ReadError> {
        if let Some(output) = &mut self.output {
            output.add(record);
            return output.flush_if_full(sink);
        }
        self.has_gc = self.has_gc || record.gc_line(self.formats).is_some();
        self.size += record.size();
        self.sample.push_back(record.clone());
        // What lies just before the first GC line may be the log's header.
        while !self.has_gc && self.size > BLOCK_SIZE {
            self.size -= self.sample.pop_front().map_or(self.size, |oldest| oldest.size());
        }
        if self.size > SAMPLE_SIZE {
            self.output = Some(self.learn());
        }
        Ok(())
    }

    fn learn(&mut self) -> Output {
        let sample = Vec::from(std::mem::take(&mut self.sample));
        let mut output = Output::new(Schema::learn(&sample, self.formats));
        sample.into_iter().for_each(|record| output.add(&record));
        output
    }
}

/// Tells from its first GC lines whether a log of lines is as the runtime wrote it.
#[derive(Clone)]
pub struct Probe<'a> {
    formats: &'a [LogFormat],
    unwrapper: Unwrapper,
    records: Vec<Record>,
}

impl<'a> Probe<'a> {
    pub fn new(formats: &'a [LogFormat]) -> Self {
        Self { formats, unwrapper: Unwrapper::default(), records: Vec::new() }
    }

    pub fn add(&mut self, chunk: &str) -> Result<(), ReadError> {
        let (formats, is_full) = (self.formats, std::cell::Cell::new(false));
        let mut each = |record: &Record| {
            if !is_full.get() && record.gc_line(formats).is_some() {
                self.records.push(record.clone());
                is_full.set(self.records.len() >= PROBE_LINES);
            }
            Ok(())
        };
        let mut walker = Walker::new(&mut each);
        let mut lines = lines(chunk).take_while(|_| !is_full.get());
        lines.try_for_each(|line| self.unwrapper.add(line, &mut walker))
    }

    pub fn is_empty(&self) -> bool {
        self.records.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.records.len() >= PROBE_LINES
    }

    /// What reads the log, unless it is plain.
    pub fn collected(&self) -> Option<Collected<'a>> {
        let schema = Schema::learn(&self.records, self.formats);
        let is_collected =
            schema.is_wrapped || schema.order.newest_first || self.unwrapper.has_pieces();
        is_collected.then(|| Collected::new(self.formats))
    }
}
