//! What a runtime's folder provides for each format that it reads.

use std::io::Read;

use super::ReadError;
use crate::model::{Nanos, Trace};

/// A format that a file's first bytes give away.
pub struct FileFormat {
    /// Given the first 64 KiB, or all of a shorter file.
    pub recognises: fn(head: &[u8]) -> bool,
    /// Given the unpacked file from its first byte, unbuffered. A cut or damaged archive just ends
    /// early, so an I/O error is never the file's fault: pass it on.
    pub read: fn(input: &mut (dyn Read + Send)) -> Result<Trace, ReadError>,
}

/// A format made of lines. Its functions see only clean text: see [`super::text`].
pub struct LogFormat {
    /// Whether this line surely comes from this format. The first such line decides the format.
    pub recognises: fn(line: &str) -> bool,
    /// Where in its run this line was written, to put lines and rotated files in order.
    pub mark: fn(line: &str) -> Option<Mark>,
    pub reader: fn() -> Box<dyn LogReader>,
}

/// Turns the lines of one log into a trace.
pub trait LogReader: CloneReader + Send {
    /// Takes the next whole lines, each ending in `\n`, about a megabyte at a time. Where the
    /// text is divided must change no result.
    ///
    /// Application output may stand between the log's lines and in front of them, and the first
    /// and the last line may be cut short.
    fn feed(&mut self, lines: &str) -> Result<(), ReadError>;

    fn finish(self: Box<Self>) -> Result<Trace, ReadError>;
}

/// Lets a log that is still growing be finished in a copy.
pub trait CloneReader {
    fn boxed_clone(&self) -> Box<dyn LogReader>;
}

impl<Reader: LogReader + Clone + 'static> CloneReader for Reader {
    fn boxed_clone(&self) -> Box<dyn LogReader> {
        Box::new(self.clone())
    }
}

impl Clone for Box<dyn LogReader> {
    fn clone(&self) -> Self {
        (**self).boxed_clone()
    }
}

/// What a line tells of its place in a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mark {
    /// Since the Unix epoch, or any origin that restarts do not move.
    pub wall_clock: Option<Nanos>,
    /// Since the process started.
    pub uptime: Option<Nanos>,
    /// The runtime's number for the collection.
    pub cycle: Option<u64>,
    /// Stands for the process or isolate, where the line names it and the reader goes by that.
    pub process: Option<u64>,
    /// Whether the runtime writes this line only as it starts.
    pub opens_run: bool,
}
