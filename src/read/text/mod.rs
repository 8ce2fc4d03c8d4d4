//! The text front end, which every log format shares.
//!
//! A reader is fed clean text: UTF-8 in lines that end in `\n`, none blank or longer than
//! [`MAX_LINE`](super::limits::MAX_LINE), with no white space at their ends, no colour codes or
//! NULs, and nothing left of what a log collector put around them. The lines come oldest first and
//! once each. Where a log mixes the output of several processes, each has a reader of its own.

mod blocks;
mod chunks;
mod clean;
mod collected;
mod continuity;
mod dates;
mod decimal;
mod dispatch;
mod feed;
mod growing;
mod lines;
mod merge;
mod repeats;
mod scanner;
#[cfg(test)]
mod tests;
mod unparsed;

use std::io::{self, Read};
use std::sync::mpsc;
use std::thread;

use blocks::BLOCK_SIZE;
pub use blocks::Summary;
pub use collected::Layout;
pub use decimal::{Decimal, take_integer};
use dispatch::Dispatch;
pub use dispatch::format_of;
pub use growing::GrowingLog;
pub use merge::merge;
pub use scanner::{Scanner, find, has};
pub use unparsed::UnparsedLines;

use super::ReadError;
use super::format::LogFormat;
use crate::model::Trace;

/// Takes off a byte order mark, and turns UTF-16 into UTF-8. Anything else passes unchanged.
pub fn decode(input: impl Read + Send) -> impl Read + Send {
    encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input)
}

/// Reads decoded text to its end. `None` if no line of it is in any of the `formats`.
pub fn read(text: impl Read + Send, formats: &[LogFormat]) -> Result<Option<Trace>, ReadError> {
    read_in_chunks(text, formats, BLOCK_SIZE)
}

/// Gives `each` the clean text that [`read`] would feed its readers, a block at a time.
pub fn scan(
    text: impl Read + Send,
    formats: &[LogFormat],
    mut each: impl FnMut(&str),
) -> Result<Summary, ReadError> {
    blocks::read(text, formats, BLOCK_SIZE, &mut |block| {
        block.writers.iter().for_each(|lines| each(&lines.text));
        Ok(block.into_spare())
    })
}

/// One thread unpacks and cleans the next block while this one parses the last.
fn read_in_chunks(
    text: impl Read + Send,
    formats: &[LogFormat],
    chunk_size: usize,
) -> Result<Option<Trace>, ReadError> {
    let mut dispatch = Dispatch::new(formats);
    let summary = thread::scope(|scope| {
        let (send_full, full) = mpsc::sync_channel(1);
        let (send_spare, spare) = mpsc::sync_channel(2);
        let cleaning =
            thread::Builder::new().name("text".to_owned()).spawn_scoped(scope, move || {
                blocks::read(text, formats, chunk_size, &mut |block| {
                    // This fails only after a reader has, whose error is the one reported.
                    send_full
                        .send(block)
                        .map_err(|_| io::Error::from(io::ErrorKind::BrokenPipe))?;
                    Ok(spare.try_recv().unwrap_or_default())
                })
            })?;
        for block in full {
            _ = send_spare.try_send(dispatch.feed(block)?.into_spare());
        }
        cleaning.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })?;
    dispatch.finish(summary)
}
