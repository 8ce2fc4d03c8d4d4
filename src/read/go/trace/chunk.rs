//! Finds the batches in a stretch of a trace of Go 1.22 or later. Each states its length.

use std::io;
use std::ops::Range;

use rayon::prelude::*;

use super::batch::{self, Contents, LONGEST_BATCH};
use super::wire::{Cursor, Source, WireError};

const BATCH: u8 = 1;
const EXPERIMENTAL_BATCH: u8 = 49;
const END_OF_GENERATION: u8 = 52;

/// Batches to decode at a time: tiny ones take far more room decoded than they do in the file.
const MAX_RECORDS: usize = 4096;

/// What a trace is a list of. A batch's `Body` is where its bytes are, and later what they say.
#[derive(Debug)]
pub enum Record<Body> {
    Batch { generation: u64, thread: u64, body: Body },
    EndOfGeneration,
    Invalid(WireError),
}

/// A decoded record, and its offset in the file.
pub type Decoded = (u64, Record<Contents>);

/// A batch's starting time, and its place in a chunk.
type Undecoded = (u64, Range<usize>);

/// Some whole records, and the bytes that were read beyond them.
#[derive(Default)]
pub struct Chunk {
    bytes: Vec<u8>,
    /// The offset of `bytes` in the file.
    offset: u64,
    records: Vec<(u64, Record<Undecoded>)>,
    /// How many of `bytes` the records take.
    used: usize,
    is_last: bool,
}

impl Chunk {
    /// An empty chunk that ends at `offset`.
    pub fn before(offset: u64) -> Self {
        Self { offset, ..Self::default() }
    }

    /// How far the file has been read.
    pub fn end(&self) -> u64 {
        self.offset + self.bytes.len() as u64
    }

    pub fn is_last(&self) -> bool {
        self.is_last
    }

    /// Becomes the chunk after `previous`.
    pub fn follow(&mut self, previous: &Self, source: &mut Source) -> io::Result<()> {
        self.offset = previous.offset + previous.used as u64;
        let (rest, has_backlog) =
            (&previous.bytes[previous.used..], previous.records.len() == MAX_RECORDS);
        let more_to_come = if has_backlog {
            self.bytes.resize(rest.len(), 0);
            true
        } else {
            source.read_after(rest.len(), &mut self.bytes)?
        };
        self.bytes[..rest.len()].copy_from_slice(rest);
        self.find_records(more_to_come);
        Ok(())
    }

    fn find_records(&mut self, more_to_come: bool) {
        self.records.clear();
        self.used = 0;
        while self.used < self.bytes.len() && self.records.len() < MAX_RECORDS {
            let offset = self.offset + self.used as u64;
            match next_record(&self.bytes, &mut self.used) {
                Ok(record) => self.records.push((offset, record)),
                Err(WireError::Short) if more_to_come => break,
                Err(error) => {
                    self.records.push((offset, Record::Invalid(error)));
                    self.is_last = true;
                    return;
                }
            }
        }
        self.is_last = !more_to_come && self.used == self.bytes.len();
    }

    pub fn decode(&self) -> Vec<Decoded> {
        let decode = |record: &Record<Undecoded>| match *record {
            Record::Batch { generation, thread, body: (ticks, ref place) } => {
                match batch::decode(&self.bytes[place.clone()], thread, ticks) {
                    Ok(body) => Record::Batch { generation, thread, body },
                    Err(error) => Record::Invalid(error.within_record()),
                }
            }
            Record::EndOfGeneration => Record::EndOfGeneration,
            Record::Invalid(error) => Record::Invalid(error),
        };
        self.records.par_iter().map(|(offset, record)| (*offset, decode(record))).collect()
    }
}

/// The record at `position` in `bytes`. Moves `position` past it, if it is whole.
fn next_record(bytes: &[u8], position: &mut usize) -> Result<Record<Undecoded>, WireError> {
    let mut cursor = Cursor(&bytes[*position..]);
    let id = cursor.byte()?;
    match id {
        BATCH => {}
        EXPERIMENTAL_BATCH => _ = cursor.byte()?,
        END_OF_GENERATION => {
            *position += 1;
            return Ok(Record::EndOfGeneration);
        }
        _ => return Err(WireError::UnknownType(id)),
    }
    let (generation, thread, ticks) = (cursor.number()?, cursor.number()?, cursor.number()?);
    let length = cursor.bytes(LONGEST_BATCH)?.len();
    *position = bytes.len() - cursor.0.len();
    // Only its own experiment can read an experimental batch, so it passes for an empty one.
    let start = if id == BATCH { *position - length } else { *position };
    Ok(Record::Batch { generation, thread, body: (ticks, start..*position) })
}
