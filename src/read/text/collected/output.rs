//! Sorts the lines of records by writer, and hands them on in blocks.

use std::mem;

use rustc_hash::FxHashMap;

use super::record::Record;
use super::schema::{Line, Schema};
use super::writers::SEPARATOR;
use crate::model::Nanos;
use crate::read::ReadError;
use crate::read::text::blocks::{BLOCK_SIZE, Block, Lines, Sink, Summary};
use crate::read::text::clean::Cleaner;

/// Bytes of a value that go into a writer's label.
const MAX_VALUE: usize = 200;

#[derive(Clone, Default)]
pub struct Output {
    schema: Schema,
    cleaner: Cleaner,
    block: Vec<Lines>,
    size: usize,
    indexes: FxHashMap<String, usize>,
    /// Of the latest line. One that has no writer or time of its own continues it.
    writer: String,
    time: Option<Nanos>,
}

impl Output {
    pub fn new(schema: Schema) -> Self {
        Self { schema, ..Self::default() }
    }

    pub fn add(&mut self, record: &Record) {
        for (index, line) in self.schema.lines(record).enumerate() {
            if line.is_wrapped() && (index == 0 || !line.prefix.is_empty()) {
                set_label(&mut self.writer, &self.schema.writer_keys, &line);
                self.time = self.schema.time(&line).or(self.time);
            }
            let place = self.indexes.get(&self.writer).copied().unwrap_or_else(|| {
                self.size += self.writer.len();
                self.indexes.insert(self.writer.clone(), self.block.len());
                self.block.push(Lines { writer: self.writer.clone(), ..Lines::default() });
                self.block.len() - 1
            });
            let Lines { text, records, .. } = &mut self.block[place];
            self.cleaner.add(line.text, text);
            self.size += line.text.len() + 1;
            // The lines of one record keep their order.
            let continues = index > 0 || self.schema.is_wrapped && !line.is_wrapped();
            match records.last_mut() {
                Some((end, time)) if continues && *time == self.time => *end = text.len(),
                _ => records.push((text.len(), self.time)),
            }
        }
    }

    pub fn flush_if_full(&mut self, sink: Sink) -> Result<(), ReadError> {
        if self.size < BLOCK_SIZE { Ok(()) } else { sink(self.take_block()).map(drop) }
    }

    pub fn finish(mut self, sink: Sink) -> Result<Summary, ReadError> {
        sink(self.take_block())?;
        let Schema { order, zone_assumed, .. } = self.schema;
        let warnings = self.cleaner.warning().into_iter().collect();
        Ok(Summary { layout: None, newest_first: order.newest_first, zone_assumed, warnings })
    }

    fn take_block(&mut self) -> Block {
        let (order, mut block) = (self.schema.order, mem::take(&mut self.block));
        self.size = 0;
        self.indexes.clear();
        for lines in block.iter_mut().filter(|_| order != Default::default()) {
            let mut records: Vec<_> = lines.records().collect();
            order.apply(&mut records, |&(_, time)| time);
            let mut text = String::with_capacity(lines.text.len());
            let append = |(record, time)| {
                text.push_str(record);
                (text.len(), time)
            };
            lines.records = records.into_iter().map(append).collect();
            lines.text = text;
        }
        Block { writers: block, newest_first: order.newest_first }
    }
}

fn set_label(label: &mut String, keys: &[String], line: &Line) {
    label.clear();
    for key in keys {
        let value = line.get(key).unwrap_or_default();
        // A bare number says too little.
        if !value.is_empty() && value.bytes().all(|byte| byte.is_ascii_digit()) {
            let name = key.rsplit(['.', '_']).next().unwrap_or_default();
            label.extend(name.chars().filter(|it| it.is_alphabetic()).chain([' ']));
        }
        label.push_str(&value[..value.floor_char_boundary(MAX_VALUE)]);
        label.push(SEPARATOR);
    }
}
