//! Divides text into chunks of whole lines, in bounded memory however long a line is.

use std::io::{self, Read};

use crate::read::fill::fill;
use crate::read::limits::MAX_RECORD;

pub struct Chunks<R> {
    input: R,
    size: usize,
    ended: bool,
    /// The start of a line that the last chunk left unfinished.
    carry: Vec<u8>,
}

impl<R: Read> Chunks<R> {
    pub fn new(input: R, size: usize) -> Self {
        Self { input, size, ended: false, carry: Vec::new() }
    }

    /// The next chunk, in the memory of a `spare` one. It ends in `\n` or `\r`.
    pub fn next(&mut self, spare: String) -> io::Result<Option<String>> {
        if self.ended {
            return Ok(None);
        }
        let lines = String::from_utf8(self.whole_lines(spare.into_bytes())?);
        Ok(Some(lines.unwrap_or_else(|it| String::from_utf8_lossy(it.as_bytes()).into_owned())))
    }

    /// The text that is in no chunk yet.
    pub fn into_rest(self) -> impl Read {
        io::Cursor::new(self.carry).chain(self.input)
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
            if bytes.len() > MAX_RECORD {
                bytes.drain(MAX_RECORD / 4..bytes.len() - MAX_RECORD / 4);
            }
            known = bytes.len();
            bytes.resize(known + self.size, 0);
        }
    }
}
