//! Divides text into chunks of whole lines, in bounded memory however long a line is.

use std::io::{self, Read};
use std::mem;

use crate::read::fill::fill;
use crate::read::limits::MAX_RECORD;

/// Holds the start of a line that the last chunk left unfinished.
#[derive(Clone, Default)]
pub struct Chunks(Vec<u8>);

impl Chunks {
    /// The next lines, about `size` bytes of them, in the memory of a `spare` chunk. `None` when
    /// `input` ends before a line does.
    pub fn read(
        &mut self,
        mut input: impl Read,
        size: usize,
        spare: String,
    ) -> io::Result<Option<String>> {
        let (mut bytes, mut known) = (spare.into_bytes(), self.0.len());
        if bytes.is_empty() {
            bytes = vec![0; known + size]; // zeroed by the system, and only where it is used
        }
        bytes.resize(known + size, 0);
        bytes[..known].copy_from_slice(&mem::take(&mut self.0));
        loop {
            let read = fill(&mut input, &mut bytes[known..])?;
            bytes.truncate(known + read);
            if let Some(last) = memchr::memrchr2(b'\n', b'\r', &bytes[known..]) {
                self.0 = bytes.split_off(known + last + 1);
                return Ok(Some(to_string(bytes)));
            }
            // The cleaner will keep less than this of either end.
            if bytes.len() > MAX_RECORD {
                bytes.drain(MAX_RECORD / 4..bytes.len() - MAX_RECORD / 4);
            }
            if read < size {
                self.0 = bytes;
                return Ok(None);
            }
            known = bytes.len();
            bytes.resize(known + size, 0);
        }
    }

    /// The line that the text ends in, made whole.
    pub fn last_line(mut self) -> String {
        self.0.push(b'\n');
        to_string(self.0)
    }
}

fn to_string(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes)
        .unwrap_or_else(|it| String::from_utf8_lossy(it.as_bytes()).into_owned())
}
