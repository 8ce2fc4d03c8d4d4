//! The go readers.

#![allow(unused_imports)]
use super::ReadError;
use super::format::{FileFormat, LogFormat};
pub const TRACE: FileFormat =
    FileFormat { recognises: |_| false, read: |_| Err(ReadError::Unusable(String::new())) };
pub const GCTRACE: LogFormat =
    LogFormat { recognises: |_| false, mark: |_| None, reader: || unreachable!() };
