//! Cuts a file into blocks. Versions 4 and 5 frame them as named objects, and 6 by a size and kind.

use std::io::{self, Read};

use super::wire::Cursor;
use crate::read::ReadError;
use crate::read::fill::fill;

pub const MAGIC: &[u8] = b"Nettrace";
/// What follows the magic up to version 5, and begins the files of .NET Core 2.
pub const SERIALIZER: &[u8] = b"\x14\0\0\0!FastSerialization.1";
/// The most that version 6 can state. Runtimes write 100 kB.
const MAX_BLOCK: usize = 1 << 24;
const MAX_NAME: usize = 64;
/// The clock, and three numbers.
const TRACE_OBJECT: usize = 48;

const NULL_TAG: u8 = 1;
const BEGIN_TAG: u8 = 5;
const END_TAG: u8 = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// Versions 4 and 5.
    Objects,
    /// Version 6.
    Blocks,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockKind {
    Header,
    Events,
    Metadata,
    SequencePoint,
    Threads,
    EndedThreads,
    Other,
}

/// Why there are no more blocks.
#[derive(Debug)]
pub enum End {
    Complete,
    CutOff,
    Damaged,
    Io(io::Error),
}

pub struct Blocks<R> {
    input: R,
    pub layout: Layout,
    /// How much of the unpacked file has been read.
    pub offset: u64,
    buffer: Vec<u8>,
}

pub fn bad_header() -> ReadError {
    ReadError::Unusable("this .nettrace file ends or is damaged in its header".to_owned())
}

impl<R: Read> Blocks<R> {
    pub fn open(input: R) -> Result<Self, ReadError> {
        let mut blocks = Self { input, layout: Layout::Objects, offset: 0, buffer: Vec::new() };
        let unusable = |why: String| Err(ReadError::Unusable(why));
        match blocks.version() {
            Ok(3) => unusable(
                "this is a .netperf trace of .NET Core 2, which mmuscope does not read; record on \
                 .NET Core 3.1 or later"
                    .to_owned(),
            ),
            Ok(..=5) => Ok(blocks),
            Ok(6) => Ok(Self { layout: Layout::Blocks, ..blocks }),
            Ok(version) => unusable(format!(
                "this .nettrace file has version {version}, and mmuscope reads 4 to 6"
            )),
            Err(End::Io(error)) => Err(error.into()),
            Err(_) => Err(bad_header()),
        }
    }

    fn version(&mut self) -> Result<u32, End> {
        if self.read(MAGIC.len())? != MAGIC {
            return Ok(3);
        }
        if self.number()? == 0 {
            let major = self.number()?;
            self.number()?;
            return Ok(major.max(6));
        }
        let name = &SERIALIZER[4..];
        if self.read(name.len())? == name { Ok(4) } else { Err(End::Damaged) }
    }

    pub fn next(&mut self) -> Result<(BlockKind, Cursor<'_>), End> {
        let (kind, length) = match self.layout {
            Layout::Objects => self.object()?,
            Layout::Blocks => self.block()?,
        };
        Ok((kind, Cursor(&self.buffer[..length])))
    }

    fn object(&mut self) -> Result<(BlockKind, usize), End> {
        match self.read(1)? {
            [NULL_TAG] => return Err(End::Complete),
            [BEGIN_TAG] => {}
            _ => return Err(End::Damaged),
        }
        // The object's type is an object too: two tags, two versions and a name.
        if !self.read(10)?.starts_with(&[BEGIN_TAG, NULL_TAG]) {
            return Err(End::Damaged);
        }
        let name_length = self.length(MAX_NAME)?;
        let kind = match self.read_to_end_tag(name_length)? {
            b"Trace" => BlockKind::Header,
            b"EventBlock" => BlockKind::Events,
            b"MetadataBlock" => BlockKind::Metadata,
            b"SPBlock" => BlockKind::SequencePoint,
            _ => BlockKind::Other,
        };
        let mut length = TRACE_OBJECT;
        if kind != BlockKind::Header {
            length = self.length(MAX_BLOCK)?;
            self.read((self.offset.wrapping_neg() % 4) as usize)?;
        }
        self.read_to_end_tag(length)?;
        Ok((kind, length))
    }

    fn block(&mut self) -> Result<(BlockKind, usize), End> {
        let head = self.number()?;
        let kind = match head >> 24 {
            0 => return Err(End::Complete),
            1 => BlockKind::Header,
            2 => BlockKind::Events,
            3 => BlockKind::Metadata,
            4 => BlockKind::SequencePoint,
            6 => BlockKind::Threads,
            7 => BlockKind::EndedThreads,
            _ => BlockKind::Other,
        };
        Ok((kind, self.read(head as usize % MAX_BLOCK)?.len()))
    }

    fn number(&mut self) -> Result<u32, End> {
        Cursor(self.read(4)?).u32().ok_or(End::CutOff)
    }

    fn length(&mut self, limit: usize) -> Result<usize, End> {
        Some(self.number()? as usize).filter(|&length| length <= limit).ok_or(End::Damaged)
    }

    fn read_to_end_tag(&mut self, length: usize) -> Result<&[u8], End> {
        self.read(length + 1)?.strip_suffix(&[END_TAG]).ok_or(End::Damaged)
    }

    fn read(&mut self, length: usize) -> Result<&[u8], End> {
        if self.buffer.len() < length {
            self.buffer.resize(length, 0);
        }
        let read = fill(&mut self.input, &mut self.buffer[..length]).map_err(End::Io)?;
        self.offset += read as u64;
        if read == length { Ok(&self.buffer[..length]) } else { Err(End::CutOff) }
    }
}
