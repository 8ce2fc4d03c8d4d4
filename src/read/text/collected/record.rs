//! One entry of a collected log: a line or a few, with whatever the collector says of them.

use std::cell::Cell;
use std::io::Read;

use crate::read::format::LogFormat;
use crate::read::limits::MAX_RECORD;
use crate::read::text::clean::{lines, without_codes};
use crate::read::text::format_of;
use crate::read::{ReadError, ReadWith};

// Keys from JSON and CSV start with a full stop. These are for what lines are made of.
pub const LINE: &str = "";
pub const WRITER: &str = "#writer";
pub const TIME: &str = "#time";

/// Any more are dropped.
const MAX_FIELDS: usize = 512;

/// A key, and its value.
pub type Field<'a> = (&'a str, &'a str);

/// What is done with each record.
pub type Each<'a> = &'a mut dyn FnMut(&Record) -> Result<(), ReadError>;

/// Runs `parse` on `text` so that no record can fill the memory: where one grows too long, the
/// text seems to end, and is then refused.
pub fn within_limit<T>(
    mut text: impl Read,
    each: Each,
    parse: impl FnOnce(&mut dyn Read, Each) -> T,
) -> Result<T, ReadError> {
    let length = Cell::new(0);
    let mut limited = ReadWith(|buffer| {
        let read = if length.get() > MAX_RECORD { 0 } else { text.read(buffer)? };
        length.set(length.get() + read);
        Ok(read)
    });
    let result = parse(&mut limited, &mut |record| match length.get() {
        ..=MAX_RECORD => each(record).inspect(|()| length.set(0)),
        _ => Ok(()),
    });
    (length.get() <= MAX_RECORD).then_some(result).ok_or_else(|| {
        ReadError::PastLimit(format!(
            "a record of the export is longer than {} MiB; export the log as plain lines",
            MAX_RECORD >> 20
        ))
    })
}

#[derive(Clone, Debug, Default)]
pub struct Record {
    buffer: String,
    /// Where each key starts, where its value starts, and where that ends.
    fields: Vec<[usize; 3]>,
    /// How many of the fields are those of the JSON objects around it.
    pub inherited: usize,
}

impl Record {
    pub fn push(&mut self, key: &str, value: &str) {
        if !value.is_empty() && self.fields.len() < MAX_FIELDS {
            let start = self.buffer.len();
            self.buffer.push_str(key);
            self.buffer.push_str(&without_codes(value));
            self.fields.push([start, start + key.len(), self.buffer.len()]);
        }
    }

    pub fn truncate(&mut self, fields: usize) {
        self.fields.truncate(fields);
        self.buffer.truncate(self.fields.last().map_or(0, |field| field[2]));
    }

    pub fn len(&self) -> usize {
        self.fields.len()
    }

    /// About how much memory a copy takes.
    pub fn size(&self) -> usize {
        size_of::<Self>() + self.buffer.len() + size_of_val(&*self.fields)
    }

    pub fn fields(&self) -> impl DoubleEndedIterator<Item = Field<'_>> {
        self.fields.iter().map(|bounds| self.field(bounds))
    }

    pub fn own_fields(&self) -> impl Iterator<Item = Field<'_>> {
        self.fields[self.inherited..].iter().map(|bounds| self.field(bounds))
    }

    fn field(&self, &[key, value, end]: &[usize; 3]) -> Field<'_> {
        (&self.buffer[key..value], &self.buffer[value..end])
    }

    /// Its first GC line, with the key of the innermost field that holds one.
    pub fn gc_line(&self, formats: &[LogFormat]) -> Option<Field<'_>> {
        let gc_lines = self.own_fields().filter(|(_, value)| value.contains(' ')).filter_map(
            |(key, value)| {
                let mut lines = lines(value).map(str::trim_ascii_end);
                Some((key, lines.find(|line| format_of(line, formats).is_some())?))
            },
        );
        gc_lines.min_by_key(|(_, line)| line.len())
    }
}
