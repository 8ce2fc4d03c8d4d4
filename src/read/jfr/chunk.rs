//! Reads the events of one chunk.
//!
//! Metadata and pools may follow the events that need them, so a first pass over the sizes finds
//! those, and how far the chunk is sound. The second decodes the few events that matter.

use super::bytes::{Bytes, Fault};
use super::record::Record;
use super::run::Run;
use super::schema::Schema;
use super::split::{HEADER_BYTES, Header};
use crate::model::Nanos;

const METADATA: u64 = 0;
const CHECKPOINT: u64 = 1;
/// An event that ends this long after its chunk is taken for damage.
const SLACK: Nanos = Nanos::from_secs(60);
/// And so is one this long before it. A cycle's phases are all written when the cycle ends.
const LONGEST_CYCLE: Nanos = Nanos::from_secs(6 * 3600);

pub struct Chunk<'a> {
    pub header: Header,
    bytes: &'a [u8],
    /// The whole events at its start.
    events: Bytes<'a>,
    checkpoints: Vec<Bytes<'a>>,
    last_metadata: Option<Bytes<'a>>,
}

/// What came of reading a chunk's events.
pub struct Reading {
    pub is_sound: bool,
    /// The end of the latest event of the collector's.
    pub latest: Nanos,
}

impl<'a> Chunk<'a> {
    /// `bytes` run from the header to the next one.
    pub fn survey(header: Header, bytes: &'a [u8]) -> Self {
        let bytes = bytes.get(..header.size).filter(|_| header.is_finished).unwrap_or(bytes);
        let body = bytes.get(HEADER_BYTES..).unwrap_or_default();
        let (mut rest, mut checkpoints, mut last_metadata) = (Bytes(body), Vec::new(), None);
        while let Ok((class, fields)) = rest.event() {
            match class {
                METADATA => last_metadata = Some(fields),
                CHECKPOINT => checkpoints.push(fields),
                _ => {}
            }
        }
        let events = Bytes(&body[..body.len() - rest.0.len()]);
        Self { header, bytes, events, checkpoints, last_metadata }
    }

    pub fn length(&self) -> usize {
        self.bytes.len()
    }

    /// Whether its end is missing, or was never written.
    pub fn is_cut(&self) -> bool {
        !self.header.is_finished || self.bytes.len() < self.header.size
    }

    /// From the metadata that the header points at, or else the last that is whole.
    pub fn schema(&self) -> Option<Result<Schema, Fault>> {
        let stated = Bytes(self.bytes.get(self.header.metadata_at..).unwrap_or_default()).event();
        let stated = stated.ok().filter(|event| event.0 == METADATA).map(|event| event.1);
        let choices = [stated, self.last_metadata];
        // The header of a chunk in the writing can be a flush behind.
        if self.header.is_finished { choices[0].or(choices[1]) } else { choices[1].or(choices[0]) }
            .map(Schema::parse)
    }

    pub fn read_events(&self, schema: &Schema, run: &mut Run) -> Reading {
        let is_whole = HEADER_BYTES + self.events.0.len() == self.bytes.len();
        let mut reading =
            Reading { is_sound: is_whole || self.is_cut(), latest: self.header.start() };
        let mut record = Record::new(schema);
        for &checkpoint in &self.checkpoints {
            reading.is_sound &= record.read_pools(checkpoint).is_ok() || self.is_cut();
        }
        let mut rest = self.events;
        while let Ok((id, mut fields)) = rest.event() {
            let Ok(class) = schema.class(id) else {
                // A cut chunk may lack the metadata of classes that were loaded late.
                reading.is_sound &= id <= CHECKPOINT || self.is_cut();
                continue;
            };
            let Some(kind) = class.event else { continue };
            let is_exact = record.read(class, &mut fields).is_ok() && fields.0.is_empty();
            match self.time_of(&record).filter(|_| is_exact) {
                Some((start, end)) => {
                    reading.latest = reading.latest.max(end);
                    run.add(kind, &record, start, end, schema);
                }
                None => reading.is_sound = false,
            }
        }
        reading
    }

    fn time_of(&self, event: &Record) -> Option<(Nanos, Nanos)> {
        let header = &self.header;
        let start = header.nanos(event.integer("startTime")?);
        // A duration is signed, and comes out just below zero where the cores' clocks differ.
        let ticks = event.integer("duration").unwrap_or(0).cast_signed().max(0);
        let end = start + header.nanos(ticks.cast_unsigned());
        // A chunk's length is on the wall clock, from which ticks drift.
        let length = if header.is_finished { header.duration } else { Nanos::from_secs(3600) };
        let latest = header.end() + length + SLACK;
        (header.start() - LONGEST_CYCLE..=latest).contains(&end).then_some((start, end))
    }
}
