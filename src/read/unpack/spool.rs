//! One scratch file for all of an archive's files, so that thousands need only one descriptor.

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Mutex, PoisonError};

use tempfile::SpooledTempFile;

use super::UnpackContext;

/// Small archives never touch the disk.
const IN_MEMORY: usize = 16 << 20;

pub struct Spool<'a> {
    file: Mutex<SpooledTempFile>,
    context: &'a UnpackContext,
}

/// A reader of one file in the spool. Copies read independently.
#[derive(Clone)]
pub struct Spooled<'a> {
    spool: &'a Spool<'a>,
    start: u64,
    position: u64,
    pub length: u64,
    pub checksum: u32,
}

impl<'a> Spool<'a> {
    pub fn new(context: &'a UnpackContext) -> Self {
        Self { file: Mutex::new(SpooledTempFile::new(IN_MEMORY)), context }
    }

    /// Copies `input` to the spool's end. It may itself be reading from the spool.
    pub(super) fn append(&self, mut input: impl Read) -> io::Result<Spooled<'_>> {
        let start = self.at(SeekFrom::End(0), Seek::stream_position)?;
        let (mut length, mut crc) = (0, flate2::Crc::new());
        let mut chunk = Vec::new();
        while input.by_ref().take(1 << 20).read_to_end(&mut chunk)? > 0 {
            self.at(SeekFrom::End(0), |file| file.write_all(&chunk))?;
            length += chunk.len() as u64;
            crc.update(&chunk);
            chunk.clear();
        }
        Ok(Spooled { spool: self, start, position: 0, length, checksum: crc.sum() })
    }

    fn at<T>(
        &self,
        position: SeekFrom,
        act: impl FnOnce(&mut SpooledTempFile) -> io::Result<T>,
    ) -> io::Result<T> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        let result = file.seek(position).and_then(|_| act(&mut file));
        result.map_err(|error| self.context.fail(error.into()))
    }
}

impl Read for Spooled<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let left = self.length.saturating_sub(self.position);
        if left == 0 {
            return Ok(0);
        }
        let position = SeekFrom::Start(self.start + self.position);
        let length = self.spool.at(position, |file| file.take(left).read(buffer))?;
        self.position += length as u64;
        Ok(length)
    }
}

impl Seek for Spooled<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.length.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
