//! Cuts a stream into chunks, holding one at a time.
//!
//! A chunk runs from its header to the next valid one. Its stated size is not trusted for that: it
//! lags behind in a chunk still being written, and overshoots in one that was cut off.

use std::io::Read;

use memchr::memmem;

use crate::model::Nanos;
use crate::read::ReadError;

pub const MAGIC: &[u8] = b"FLR\0";
pub const HEADER_BYTES: usize = 68;
/// The JVM starts a new chunk after 12 MiB, unless told otherwise.
const MAX_CHUNK_BYTES: usize = 1 << 30;
const BLOCK_BYTES: usize = 256 << 10;
/// Each flush writes a copy of the header as a pool's entry: after its key and its length.
const BEFORE_A_COPY: [u8; 2] = [1, HEADER_BYTES as u8];

#[derive(Clone, Copy, Debug)]
pub struct Header {
    pub size: usize,
    pub metadata_at: usize,
    /// Since the Unix epoch.
    pub wall_clock: Nanos,
    pub duration: Nanos,
    start_ticks: u64,
    ticks_per_second: u64,
    pub is_finished: bool,
}

impl Header {
    fn parse(bytes: &[u8]) -> Option<Self> {
        let bytes: &[u8; HEADER_BYTES] = bytes.first_chunk()?;
        let word = |index: usize| u64::from_be_bytes(bytes.as_chunks().0[index]);
        let header = Self {
            size: usize::try_from(word(1)).ok()?,
            metadata_at: usize::try_from(word(3)).ok()?,
            wall_clock: Nanos(word(4)),
            duration: Nanos(word(5)),
            start_ticks: word(6),
            ticks_per_second: word(7),
            is_finished: bytes[64] == 0,
        };
        let is_valid = matches!(bytes, [b'F', b'L', b'R', 0, 0, 1 | 2, ..])
            && header.size >= HEADER_BYTES
            && header.ticks_per_second > 0
            && header.duration < Nanos::LONGEST
            && header.start() < Nanos::LONGEST;
        is_valid.then_some(header)
    }

    /// Ticks count on through a JVM's chunks and never jump, which makes them the file's clock.
    #[inline]
    pub fn nanos(&self, ticks: u64) -> Nanos {
        if self.ticks_per_second == 1_000_000_000 {
            return Nanos(ticks);
        }
        let nanos = u128::from(ticks) * 1_000_000_000 / u128::from(self.ticks_per_second);
        Nanos(nanos.try_into().unwrap_or(u64::MAX))
    }

    pub fn start(&self) -> Nanos {
        self.nanos(self.start_ticks)
    }

    pub fn end(&self) -> Nanos {
        self.start() + self.duration
    }
}

/// The bytes from one header to the next.
pub struct Piece<'a> {
    /// Its place in the file.
    pub offset: u64,
    /// `None` if the file starts with a damaged one.
    pub header: Option<Header>,
    pub bytes: &'a [u8],
}

pub struct Splitter<R> {
    input: R,
    buffer: Vec<u8>,
    /// Where the next piece starts in the buffer, and in the file.
    start: usize,
    offset: u64,
    ended: bool,
}

impl<R: Read> Splitter<R> {
    pub fn new(input: R) -> Self {
        Self { input, buffer: Vec::new(), start: 0, offset: 0, ended: false }
    }

    pub fn next_piece(&mut self) -> Result<Option<Piece<'_>>, ReadError> {
        let mut searched = 1;
        let length = loop {
            let held = &self.buffer[self.start..];
            match next_header(held, searched) {
                Some(length) => break length,
                None if self.ended => break held.len(),
                None => searched = held.len().saturating_sub(HEADER_BYTES).max(1),
            }
            self.read_more()?;
        };
        let bytes = &self.buffer[self.start..][..length];
        let piece = Piece { offset: self.offset, header: Header::parse(bytes), bytes };
        self.start += length;
        self.offset += length as u64;
        Ok((length > 0).then_some(piece))
    }

    fn read_more(&mut self) -> Result<(), ReadError> {
        self.buffer.drain(..std::mem::take(&mut self.start));
        if self.buffer.len() > MAX_CHUNK_BYTES {
            return Err(ReadError::PastLimit(format!(
                "the chunk at byte {} of the flight recording is larger than {} GiB; record \
                 again with the default -XX:FlightRecorderOptions:maxchunksize",
                self.offset,
                MAX_CHUNK_BYTES >> 30
            )));
        }
        let read = (&mut self.input).take(BLOCK_BYTES as u64).read_to_end(&mut self.buffer)?;
        self.ended = read < BLOCK_BYTES;
        Ok(())
    }
}

fn next_header(bytes: &[u8], from: usize) -> Option<usize> {
    memmem::find_iter(bytes.get(from..)?, MAGIC).map(|at| from + at).find(|&at| {
        let (before, header) = bytes.split_at(at);
        !before.ends_with(&BEFORE_A_COPY) && Header::parse(header).is_some()
    })
}
