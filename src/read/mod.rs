//! Bytes to model: unpacks an upload, recognises it by content and hands it to its reader.

mod ark;
mod bundle;
mod error;
mod format;
mod go;
mod hotspot;
mod jfr;
mod limits;
mod text;
mod v8;

use std::io::{BufRead, BufReader, Read};

pub use bundle::{bundle, folder_files};
pub use error::ReadError;
use format::{FileFormat, LogFormat};
pub use limits::Limits;

use crate::model::Trace;

/// Raise this with any change to the model or to what a reader makes of a file: stored snapshots
/// of another version are then rebuilt from their uploads.
pub const VERSION: u32 = 1;

/// Formats that a file's first bytes give away.
const FILE_FORMATS: &[FileFormat] = &[go::TRACE, jfr::RECORDING, v8::TRACE_EVENTS];

/// Formats made of lines, which may be mixed with any other text.
const LOG_FORMATS: &[LogFormat] =
    &[go::GCTRACE, hotspot::UNIFIED, hotspot::LEGACY, v8::LOG, ark::PANDA, ark::ARKTS];

/// Reads a recording in any of the formats, compressed or archived or not.
pub fn trace(input: impl Read + Send, limits: Limits) -> Result<Trace, ReadError> {
    let _ = limits;
    let mut input = BufReader::with_capacity(1 << 16, input);
    let mut input: Box<dyn Read + Send> = match input.fill_buf()? {
        [0x1f, 0x8b, ..] => Box::new(flate2::read::MultiGzDecoder::new(input)),
        [0x28, 0xb5, 0x2f, 0xfd, ..] => Box::new(zstd::Decoder::new(input)?),
        _ => Box::new(input),
    };
    let mut head = Vec::new();
    input.by_ref().take(1 << 16).read_to_end(&mut head)?;
    let head = &*head;
    let mut input = head.chain(input);
    if let Some(format) = FILE_FORMATS.iter().find(|format| (format.recognises)(head)) {
        return (format.read)(&mut input);
    }
    let mut bytes = Vec::new();
    input.read_to_end(&mut bytes)?;
    let text = String::from_utf8_lossy(&bytes).replace('\r', "") + "\n";
    let format =
        text.lines().find_map(|line| LOG_FORMATS.iter().find(|format| (format.recognises)(line)));
    let mut reader = (format.ok_or_else(|| ReadError::Unusable("unknown format".into()))?.reader)();
    reader.feed(&text)?;
    reader.finish()
}
