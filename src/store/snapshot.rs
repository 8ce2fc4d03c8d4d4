//! A model as bytes: the readers' version, a BLAKE3 checksum, then the model in postcard.
//!
//! Postcard decodes most damage without complaint, and the ids inside a model are used as indexes
//! unchecked. So nothing is decoded unless both the version and the checksum match.

use std::fs::File;
use std::io::{self, Seek, Write};

use super::spool::write_hashed;
use crate::model::Trace;
use crate::read;

const VERSION: [u8; 4] = read::VERSION.to_le_bytes();

/// Straight to a file, since a snapshot in memory would add half to a parse's peak.
pub fn write(trace: &Trace, mut file: &File) -> io::Result<()> {
    file.write_all(&[0; VERSION.len() + blake3::OUT_LEN])?;
    let model = write_hashed(file, |out| {
        // Postcard drops a write's error, but the buffer still holds those bytes, and fails again.
        let encoded = postcard::to_io(trace, &mut *out).map(drop);
        out.flush().and(encoded.map_err(io::Error::other))
    })?;
    file.rewind()?;
    file.write_all(&[&VERSION[..], model.finalize().as_bytes()].concat())
}

/// `None` if the snapshot is from another version of the readers, or damaged.
pub fn decode(snapshot: &[u8]) -> Option<Trace> {
    let (checksum, model) = snapshot.strip_prefix(&VERSION)?.split_first_chunk()?;
    if blake3::hash(model) != *checksum {
        return None;
    }
    postcard::from_bytes(model).ok()
}
