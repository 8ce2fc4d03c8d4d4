//! Bytes and LEB128 numbers, which all trace formats are made of.

use std::fmt;
use std::io::{self, Read};

use crate::model::{ProcessorCount, Warning, WarningCode};
use crate::read::fill::fill;

/// The bytes that a 64-bit number can take. The runtime pads some numbers to this length.
const LONGEST_NUMBER: usize = 10;

/// Something that no runtime writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum WireError {
    #[error("a record that ends too soon")]
    Short,
    #[error("an event that runs past its stated length")]
    Overrun,
    #[error("a number of more than {LONGEST_NUMBER} bytes")]
    LongNumber,
    #[error("a record of impossible length")]
    LongRecord,
    #[error("a record of unknown type {0}")]
    UnknownType(u8),
    #[error("an impossible number of processors")]
    Processors,
    #[error("a clock that does not tick")]
    Frequency,
    #[error("a generation out of sequence")]
    GenerationOrder,
    #[error("a generation without its tables")]
    NoTables,
}

impl WireError {
    /// This error, found in a record that is all there: running out of bytes is then no cut.
    pub fn within_record(self) -> Self {
        if self == Self::Short { Self::Overrun } else { self }
    }
}

/// Where a file is cut off or damaged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Damage {
    pub offset: u64,
    pub error: WireError,
}

impl Damage {
    /// A warning of this damage, and of its `consequence`.
    pub fn warning(self, consequence: &str) -> Warning {
        let code =
            if self.error == WireError::Short { WarningCode::CutOff } else { WarningCode::Damaged };
        Warning::new(code, format!("The trace {self}. {consequence}"))
    }
}

/// Completes "the trace …".
impl fmt::Display for Damage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.error {
            WireError::Short => write!(f, "is cut off after byte {}", self.offset),
            error => write!(f, "is damaged at byte {} ({error})", self.offset),
        }
    }
}

/// A place in some bytes.
#[derive(Clone, Copy)]
pub struct Cursor<'a>(pub &'a [u8]);

impl<'a> Cursor<'a> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline(always)]
    pub fn byte(&mut self) -> Result<u8, WireError> {
        self.0.split_off_first().copied().ok_or(WireError::Short)
    }

    /// Reading a trace is mostly this, so the short cases are spelled out. Masking a whole word
    /// avoids the branches but is slower: each number must then wait for the one before.
    #[inline(always)]
    pub fn number(&mut self) -> Result<u64, WireError> {
        let low = |byte: &u8| u64::from(byte & 0x7f);
        let number;
        (number, self.0) = match self.0 {
            [a @ ..0x80, rest @ ..] => (low(a), rest),
            [a, b @ ..0x80, rest @ ..] => (low(a) | low(b) << 7, rest),
            [a, b, c @ ..0x80, rest @ ..] => (low(a) | low(b) << 7 | low(c) << 14, rest),
            bytes => long_number(bytes)?,
        };
        Ok(number)
    }

    #[inline(always)]
    pub fn skip_numbers(&mut self, count: u8) -> Result<(), WireError> {
        for _ in 0..count {
            self.number()?;
        }
        Ok(())
    }

    /// The id of a string or a stack. They count up from 1, so one past 32 bits names nothing.
    #[inline(always)]
    pub fn id(&mut self) -> Result<u32, WireError> {
        Ok(u32::try_from(self.number()?).unwrap_or(0))
    }

    #[inline(always)]
    pub fn processor(&mut self) -> Result<u32, WireError> {
        let processor = u32::try_from(self.number()?).ok();
        processor.filter(|&index| index < ProcessorCount::MAX).ok_or(WireError::Processors)
    }

    #[inline(always)]
    pub fn processor_count(&mut self) -> Result<u32, WireError> {
        let count = u32::try_from(self.number()?).ok();
        count.filter(|count| (1..=ProcessorCount::MAX).contains(count)).ok_or(WireError::Processors)
    }

    /// A length of at most `longest`, and then that many bytes.
    pub fn bytes(&mut self, longest: usize) -> Result<&'a [u8], WireError> {
        let length = usize::try_from(self.number()?).ok().filter(|&length| length <= longest);
        self.0.split_off(..length.ok_or(WireError::LongRecord)?).ok_or(WireError::Short)
    }
}

fn long_number(bytes: &[u8]) -> Result<(u64, &[u8]), WireError> {
    let mut number = 0;
    for (index, &byte) in bytes.iter().enumerate().take(LONGEST_NUMBER) {
        number |= u64::from(byte & 0x7f) << (7 * index);
        if byte < 0x80 {
            return Ok((number, &bytes[index + 1..]));
        }
    }
    Err(if bytes.len() < LONGEST_NUMBER { WireError::Short } else { WireError::LongNumber })
}

/// A file, read a chunk at a time.
pub struct Source<'a> {
    pub input: &'a mut dyn Read,
    pub chunk_size: usize,
}

impl Source<'_> {
    /// Puts the next chunk after the first `kept` of `bytes`, and says whether more may follow.
    pub fn read_after(&mut self, kept: usize, bytes: &mut Vec<u8>) -> io::Result<bool> {
        bytes.resize(kept + self.chunk_size, 0);
        let read = fill(&mut *self.input, &mut bytes[kept..])?;
        bytes.truncate(kept + read);
        Ok(read == self.chunk_size)
    }
}
