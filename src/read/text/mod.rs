//! The text front end, which every log format shares.
//!
//! A reader is fed clean text: UTF-8 in lines that end in `\n`, none blank or longer than
//! [`MAX_LINE`](super::limits::MAX_LINE), with no white space at their ends, no colour codes or
//! NULs, and nothing left of what a log collector put around them. Where a log mixes the output of
//! several containers or services, each has a reader of its own.

mod blocks;
mod clean;
mod decimal;
mod dispatch;
mod envelope;
mod merge;
mod scanner;
#[cfg(test)]
mod tests;
mod unparsed;

use std::io::Read;
use std::sync::mpsc;
use std::thread;

pub use blocks::{Block, Blocks};
pub use decimal::{Decimal, take_integer};
use dispatch::Dispatch;
pub use dispatch::format_of;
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
    read_blocks(Blocks::new(text), formats)
}

/// One thread unpacks and cleans the next block while this one parses the last.
fn read_blocks(
    mut blocks: Blocks<impl Read + Send>,
    formats: &[LogFormat],
) -> Result<Option<Trace>, ReadError> {
    let mut dispatch = Dispatch::new(formats);
    thread::scope(|scope| {
        let (send_full, full) = mpsc::sync_channel(1);
        let (send_spare, spare) = mpsc::channel();
        let blocks = &mut blocks;
        thread::Builder::new().name("text".to_owned()).spawn_scoped(scope, move || {
            while let Some(block) = blocks.next(spare.try_recv().unwrap_or_default()).transpose() {
                if send_full.send(block).is_err() {
                    break;
                }
            }
        })?;
        // Sending fails only after the last block, when no spare is wanted.
        full.into_iter().try_for_each(|block| dispatch.feed(block?).map(|b| _ = send_spare.send(b)))
    })?;
    let mut trace = dispatch.finish()?;
    if let Some(trace) = &mut trace {
        trace.warnings.extend(blocks.warning());
    }
    Ok(trace)
}
