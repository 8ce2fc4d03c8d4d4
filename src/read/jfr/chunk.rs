//! Reads the events of one chunk.
//!
//! Pools may follow the events that refer to them. So one pass hops from size to size, reading the
//! pools and marking the few events that matter, and those are decoded afterwards.

use std::sync::Arc;

use super::bytes::{Bytes, DecodeError};
use super::record::Record;
use super::run::{MAX_EVENTS, Run};
use super::schema::{Class, Schema};
use super::split::{HEADER_BYTES, Header};
use crate::model::Nanos;

const METADATA: u64 = 0;
const CHECKPOINT: u64 = 1;
/// An event that ends this long after its chunk is taken for damage.
const TOLERANCE: Nanos = Nanos::from_secs(60);
/// And so is one this long before it. A cycle's phases are all written when the cycle ends.
const MAX_CYCLE_DURATION: Nanos = Nanos::from_secs(6 * 3600);

pub struct Chunk<'a> {
    pub header: Header,
    bytes: &'a [u8],
}

/// The result of reading a chunk's events.
pub struct Outcome {
    pub is_intact: bool,
    /// The end of the latest event of the collector's.
    pub latest: Nanos,
}

impl<'a> Chunk<'a> {
    /// `bytes` run from the header to the next one.
    pub fn new(header: Header, bytes: &'a [u8]) -> Self {
        let bytes = bytes.get(..header.size).filter(|_| header.is_finished).unwrap_or(bytes);
        Self { header, bytes }
    }

    pub fn length(&self) -> usize {
        self.bytes.len()
    }

    /// Whether its end is missing, or was never written.
    pub fn is_cut(&self) -> bool {
        !self.header.is_finished || self.bytes.len() < self.header.size
    }

    /// From the metadata that the header points at, or else the last that is whole.
    pub fn schema(&self, before: Option<&Arc<Schema>>) -> Option<Result<Arc<Schema>, DecodeError>> {
        let metadata = |(class, fields)| (class == METADATA).then_some(fields);
        let stated = || self.bytes_at(self.header.metadata_at).event().ok().and_then(metadata);
        let last = || {
            let mut rest = self.bytes_at(HEADER_BYTES);
            std::iter::from_fn(|| rest.event().ok()).filter_map(metadata).last()
        };
        // The header of a chunk in the writing can be a flush behind.
        let event = if self.header.is_finished { stated().or_else(last) } else { last() };
        event.map(|event| Schema::parse(event, before))
    }

    pub fn read_events(&self, schema: &Schema, run: &mut Run) -> Outcome {
        let mut record = Record::new(schema);
        let (wanted, is_whole) = self.index_events(schema, &mut record);
        // A cut chunk ends in mid-event, and may lack the metadata of classes that came late.
        let mut outcome =
            Outcome { is_intact: is_whole || self.is_cut(), latest: self.header.start() };
        for (id, mut fields) in wanted.into_iter().filter_map(|at| self.bytes_at(at).event().ok()) {
            if run.events_kept() > MAX_EVENTS {
                break; // and the recording is refused
            }
            let Ok(class @ &Class { event: Some(kind), .. }) = schema.class(id) else { continue };
            let is_exact = record.read(class, &mut fields).is_ok() && fields.0.is_empty();
            match self.time_of(&record).filter(|_| is_exact) {
                Some((start, end)) => {
                    outcome.latest = outcome.latest.max(end);
                    run.add(kind, &record, (start, end), &self.header);
                }
                None => outcome.is_intact = false,
            }
        }
        outcome
    }

    /// Gives `record` the pools. Returns where the wanted events are, and whether all could be
    /// decoded.
    fn index_events<'r>(&self, schema: &Schema, record: &mut Record<'r>) -> (Vec<usize>, bool)
    where
        'a: 'r,
    {
        let (mut rest, mut wanted, mut is_intact) = (self.bytes_at(HEADER_BYTES), Vec::new(), true);
        // Spares nearly every event a look-up in the schema. The JDK's own classes have low ids.
        let mut is_unwanted = [false; 1024];
        loop {
            let at = self.bytes.len() - rest.0.len();
            match rest.event() {
                Ok((id, _)) if is_unwanted.get(id as usize) == Some(&true) || id == METADATA => {}
                Ok((CHECKPOINT, fields)) => is_intact &= record.read_pools(fields).is_ok(),
                Ok((id, _)) => match schema.class(id) {
                    Ok(Class { event: Some(_), .. }) => wanted.push(at),
                    Ok(_) => is_unwanted.get_mut(id as usize).into_iter().for_each(|it| *it = true),
                    Err(_) => is_intact = false,
                },
                Err(_) => return (wanted, is_intact && rest.0.is_empty()),
            }
        }
    }

    fn bytes_at(&self, at: usize) -> Bytes<'a> {
        Bytes(self.bytes.get(at..).unwrap_or_default())
    }

    fn time_of(&self, event: &Record) -> Option<(Nanos, Nanos)> {
        let header = &self.header;
        let start = header.nanos(event.integer("startTime")?);
        // A duration is signed, and comes out just below zero where the cores' clocks differ.
        let ticks = event.integer("duration").unwrap_or(0).cast_signed().max(0);
        let end = start + header.nanos(ticks.cast_unsigned());
        // A chunk's length is on the wall clock, from which ticks drift.
        let length = if header.is_finished { header.duration } else { Nanos::from_secs(3600) };
        let latest = header.end() + length + TOLERANCE;
        (header.start() - MAX_CYCLE_DURATION..=latest).contains(&end).then_some((start, end))
    }
}
