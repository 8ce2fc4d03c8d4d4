//! Reads into memory that is already initialised, where `read_to_end` would zero it first.

use std::io::{self, ErrorKind, Read};

/// Returns how much was read, which is less than `buffer` holds only at the end of `input`.
pub fn fill(mut input: impl Read, buffer: &mut [u8]) -> io::Result<usize> {
    let mut filled = 0;
    while filled < buffer.len() {
        match input.read(&mut buffer[filled..]) {
            Ok(0) => break,
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            read => filled += read?,
        }
    }
    Ok(filled)
}
