//! HotSpot's GC logs.
//!
//! [`unified`] and [`legacy`] turn lines into the same [`event`]s. [`log`] divides those into runs
//! of the JVM, and [`run`] builds a track from each.

mod event;
pub(super) mod flags;
mod legacy;
mod log;
mod measures;
mod run;
#[cfg(test)]
mod tests;
mod unified;
pub(super) mod vocabulary;

use super::format::LogFormat;

/// JDK 9 and later.
pub const UNIFIED: LogFormat = LogFormat {
    recognises: unified::recognises,
    mark: unified::mark,
    reader: unified::Reader::boxed,
};

/// JDK 8 and before.
pub const LEGACY: LogFormat =
    LogFormat { recognises: legacy::recognises, mark: legacy::mark, reader: legacy::Reader::boxed };
