//! Bytes to model: unpacks an upload, recognises it by content and hands it to its reader.

mod ark;
mod bundle;
#[cfg(test)]
mod damaged;
mod dotnet;
mod error;
mod fill;
mod format;
mod go;
mod hotspot;
mod jfr;
mod join;
mod limits;
mod manifest;
pub mod requests;
#[cfg(test)]
mod testing;
mod text;
mod unpack;
mod unsupported;
mod v8;
#[cfg(test)]
mod version_test;

use std::io::{self, Read};

pub use bundle::{bundle, folder_files};
pub use error::ReadError;
use format::{FileFormat, LogFormat};
pub use limits::Limits;
pub use manifest::Manifest;
pub use text::GrowingLog;
pub use unpack::ReadWith;
use unpack::Unpacked;
use unsupported::UnsupportedFormat;

use crate::model::{Trace, Warning};

/// Raise this with any change to the model or to what a reader makes of a file: stored snapshots
/// of another version are then rebuilt from their uploads.
pub const VERSION: u32 = 2;

/// Formats that a file's first bytes give away.
const FILE_FORMATS: &[FileFormat] =
    &[go::TRACE, jfr::RECORDING, dotnet::NETTRACE, v8::TRACE_EVENTS];

/// Formats made of lines, which may be mixed with any other text.
const LOG_FORMATS: &[LogFormat] =
    &[go::GCTRACE, hotspot::UNIFIED, hotspot::LEGACY, v8::LOG, ark::PANDA, ark::ARKTS];

/// How much of a file is shown to [`FileFormat::recognises`].
const HEAD: u64 = 64 << 10;

/// Reads a recording in any of the formats, compressed or archived or not.
///
/// After an error, some of `input` may be left unread.
pub fn trace(input: impl Read + Send, limits: Limits) -> Result<Trace, ReadError> {
    let (mut trace, damage) = unpack::unpack(input, limits, |unpacked| match unpacked {
        Unpacked::File(file) => plain_file(file),
        Unpacked::Archive(members) if manifest::is_among(&members) => manifest::read(members),
        Unpacked::Archive(members) => join::read(members),
    })?;
    trace.warnings.splice(..0, damage);
    Ok(trace)
}

/// Unpacks an upload, and gives each of its files to `read` as UTF-8, with its name in the
/// archive (empty for a single file). Returns a warning for each damaged file.
fn for_each_text_file(
    input: impl Read + Send,
    limits: Limits,
    mut read: impl FnMut(&str, &mut (dyn Read + Send)) -> Result<(), ReadError>,
) -> Result<Vec<Warning>, ReadError> {
    let result = unpack::unpack(input, limits, |unpacked| match unpacked {
        Unpacked::File(file) => read("", &mut text::decode(file)),
        Unpacked::Archive(members) => (members.into_iter())
            .try_for_each(|member| read(&member.name, &mut text::decode(member.content))),
    });
    result.map(|((), damage)| damage)
}

fn plain_file(file: impl Read + Send) -> Result<Trace, ReadError> {
    let (head, mut file) = unpack::peek(text::decode(file), HEAD)?;
    if let Some(format) = FILE_FORMATS.iter().find(|format| (format.recognises)(&head)) {
        let trace = (format.read)(&mut file)?;
        // A compressed file's checksum is at its very end.
        io::copy(&mut file, &mut io::sink())?;
        return Ok(trace);
    }
    if let Some(unsupported) = UnsupportedFormat::by_signature(&head) {
        return Err(unsupported.refusal("the file"));
    }
    let trace = text::read(file, LOG_FORMATS)?;
    trace.ok_or_else(|| UnsupportedFormat::without_gc_lines(&head).refusal("the file"))
}
