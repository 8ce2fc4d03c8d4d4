//! A model as bytes: the readers' version, a BLAKE3 checksum, then the model in postcard.
//!
//! Postcard decodes most damage without complaint, and the ids inside a model are used as indexes
//! unchecked. So nothing is decoded unless both the version and the checksum match.

use crate::model::Trace;
use crate::read;

const STAMP: [u8; 4] = read::VERSION.to_le_bytes();
const HEADER: usize = STAMP.len() + blake3::OUT_LEN;

pub fn encode(trace: &Trace) -> postcard::Result<Vec<u8>> {
    let mut snapshot = postcard::to_extend(trace, vec![0; HEADER])?;
    let (header, model) = snapshot.split_at_mut(HEADER);
    header.copy_from_slice(&[&STAMP[..], blake3::hash(model).as_bytes()].concat());
    Ok(snapshot)
}

/// `None` if the snapshot is from another version of the readers, or damaged.
pub fn decode(snapshot: &[u8]) -> Option<Trace> {
    let (checksum, model) = snapshot.strip_prefix(&STAMP)?.split_first_chunk()?;
    if blake3::hash(model) != *checksum {
        return None;
    }
    postcard::from_bytes(model).ok()
}
