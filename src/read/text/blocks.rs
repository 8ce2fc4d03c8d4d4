//! Divides text into blocks of whole, clean lines, in bounded memory however long a line is.

use std::io::{self, Read};
use std::mem;
use std::ops::Range;

use super::clean::Cleaner;
use crate::model::{Warning, WarningCode};
use crate::read::fill::fill;
use crate::read::limits::MAX_LINE;

const BLOCK_SIZE: usize = 1 << 20;

/// Clean lines, and who wrote them.
#[derive(Default)]
pub struct Block {
    pub text: String,
    /// Each place in `text` where the writer changes, with the new writer's place in `labels`.
    changes: Vec<(usize, Range<usize>)>,
    labels: String,
}

impl Block {
    /// Says who wrote the lines that are added from here on; `""` for lines with no label.
    pub(super) fn label(&mut self, label: &str) {
        let current = self.changes.last().map_or("", |(_, label)| &self.labels[label.clone()]);
        if label != current {
            let start = self.labels.len();
            self.labels.push_str(label);
            self.changes.push((self.text.len(), start..self.labels.len()));
        }
    }

    /// The text in stretches of one writer, each with its label.
    pub(super) fn stretches(&self) -> impl Iterator<Item = (&str, &str)> {
        let starts = [(0, 0..0)].into_iter().chain(self.changes.iter().cloned());
        let ends = self.changes.iter().map(|(at, _)| *at).chain([self.text.len()]);
        starts
            .zip(ends)
            .map(|((start, label), end)| (&self.labels[label], &self.text[start..end]))
            .filter(|(_, text)| !text.is_empty())
    }

    pub(super) fn is_labelled(&self) -> bool {
        !self.changes.is_empty()
    }
}

pub struct Blocks<R> {
    input: R,
    size: usize,
    ended: bool,
    /// The start of a line that the last block left unfinished.
    carry: Vec<u8>,
    spare: String,
    cleaner: Cleaner,
}

impl<R: Read> Blocks<R> {
    pub fn new(input: R) -> Self {
        Self::of_size(input, BLOCK_SIZE)
    }

    pub(super) fn of_size(input: R, size: usize) -> Self {
        let (carry, spare) = Default::default();
        Self { input, size, ended: false, carry, spare, cleaner: Cleaner::default() }
    }

    /// The next block, in the memory of one that is done with.
    pub fn next(&mut self, mut block: Block) -> io::Result<Option<Block>> {
        if self.ended {
            return Ok(None);
        }
        let used = mem::replace(&mut block.text, mem::take(&mut self.spare));
        let bytes = self.whole_lines(used.into_bytes()).inspect_err(|_| self.ended = true)?;
        let mut lines = String::from_utf8(bytes)
            .unwrap_or_else(|invalid| String::from_utf8_lossy(invalid.as_bytes()).into_owned());
        block.text.clear();
        block.changes.clear();
        block.labels.clear();
        self.cleaner.clean(&mut lines, &mut block);
        if self.ended {
            self.cleaner.flush(&mut block);
        }
        self.spare = lines;
        Ok(Some(block))
    }

    pub(super) fn warning(&self) -> Option<Warning> {
        let lines = match self.cleaner.long_lines {
            0 => return None,
            1 => "1 line is".to_owned(),
            count => format!("{count} lines are"),
        };
        let message = format!(
            "{lines} longer than {} KiB, which no GC line is. Only the start and the end were read.",
            MAX_LINE >> 10
        );
        Some(Warning::new(WarningCode::LongLines, message))
    }

    /// Writes over whatever is in `bytes`.
    fn whole_lines(&mut self, mut bytes: Vec<u8>) -> io::Result<Vec<u8>> {
        let mut known = self.carry.len();
        bytes.resize(known + self.size, 0);
        bytes[..known].copy_from_slice(&self.carry);
        self.carry.clear();
        loop {
            let read = fill(&mut self.input, &mut bytes[known..])?;
            if read < self.size {
                self.ended = true;
                bytes.truncate(known + read);
                if bytes.last() != Some(&b'\n') {
                    bytes.push(b'\n');
                }
                return Ok(bytes);
            }
            if let Some(last) = memchr::memrchr2(b'\n', b'\r', &bytes[known..]) {
                self.carry.extend(bytes.drain(known + last + 1..));
                return Ok(bytes);
            }
            // The cleaner will keep less than this of either end.
            if bytes.len() > 2 * MAX_LINE {
                bytes.drain(MAX_LINE..bytes.len() - MAX_LINE);
            }
            known = bytes.len();
            bytes.resize(known + self.size, 0);
        }
    }
}
