//! Cuts a stream into chunks, about one at a time.
//!
//! A chunk runs from its header to the next valid one. Its stated size is not trusted for that: it
//! lags behind in a chunk still being written, and overshoots in one that was cut off.

use std::io::Read;

use memchr::memmem;

use crate::model::Nanos;
use crate::read::ReadError;
use crate::read::fill::fill;

pub const MAGIC: &[u8] = b"FLR\0";
pub const HEADER_BYTES: usize = 68;
/// The JVM starts a new chunk after 12 MiB, unless told otherwise.
const MAX_CHUNK_BYTES: usize = 1 << 30;
const BLOCK_BYTES: usize = 256 << 10;
/// Each flush writes a copy of the header as a pool's entry: after its key and its length.
const BEFORE_A_COPY: [u8; 2] = [1, HEADER_BYTES as u8];

#[derive(Clone, Copy, Debug)]
pub struct Header {
    /// 1 in JDK 9 and 10, whose events have other names; 2 since.
    pub version: u8,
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
            version: bytes[5],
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
pub struct RawChunk<'a> {
    /// Its place in the file.
    pub offset: u64,
    /// `None` if the file starts with a damaged one.
    pub header: Option<Header>,
    pub bytes: &'a [u8],
}

/// Some whole chunks, and the bytes that were read beyond them.
#[derive(Default)]
pub struct Batch {
    /// Kept at its full length, which spares zeroing it for each read.
    buffer: Vec<u8>,
    filled: usize,
    /// The buffer's place in the file.
    offset: u64,
    /// Where each chunk ends in the buffer.
    ends: Vec<usize>,
    pub is_last: bool,
}

impl Batch {
    pub fn chunks(&self) -> impl Iterator<Item = RawChunk<'_>> {
        [0].iter().chain(&self.ends).zip(&self.ends).map(|(&start, &end)| {
            let bytes = &self.buffer[start..end];
            RawChunk { offset: self.offset + start as u64, header: Header::parse(bytes), bytes }
        })
    }

    /// Becomes the batch after `previous`.
    pub fn follow(&mut self, previous: &Self, input: &mut dyn Read) -> Result<(), ReadError> {
        let used = previous.ends.last().copied().unwrap_or(0);
        let rest = &previous.buffer[used..previous.filled];
        (self.offset, self.filled) = (previous.offset + used as u64, 0);
        self.room(rest.len()).copy_from_slice(rest);
        self.filled = rest.len();
        self.ends.clear();
        while self.ends.is_empty() && !self.is_last {
            let mut from = self.filled.saturating_sub(HEADER_BYTES).max(1);
            self.read_more(input)?;
            while let Some(at) = next_header(&self.buffer[..self.filled], from) {
                self.ends.push(at);
                from = at + 1;
            }
        }
        self.ends.extend(self.is_last.then_some(self.filled));
        Ok(())
    }

    fn read_more(&mut self, input: &mut dyn Read) -> Result<(), ReadError> {
        if self.filled > MAX_CHUNK_BYTES {
            return Err(ReadError::PastLimit(format!(
                "the chunk at byte {} of the flight recording is larger than {} GiB; record \
                 again with the default -XX:FlightRecorderOptions:maxchunksize",
                self.offset,
                MAX_CHUNK_BYTES >> 30
            )));
        }
        let read = fill(input, self.room(BLOCK_BYTES))?;
        self.filled += read;
        self.is_last = read < BLOCK_BYTES;
        Ok(())
    }

    fn room(&mut self, length: usize) -> &mut [u8] {
        self.buffer.resize(self.buffer.len().max(self.filled + length), 0);
        &mut self.buffer[self.filled..][..length]
    }
}

fn next_header(bytes: &[u8], from: usize) -> Option<usize> {
    memmem::find_iter(bytes.get(from..)?, MAGIC).map(|at| from + at).find(|&at| {
        let (before, header) = bytes.split_at(at);
        !before.ends_with(&BEFORE_A_COPY) && Header::parse(header).is_some()
    })
}
