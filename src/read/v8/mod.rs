//! The v8 readers.

#![allow(unused_imports)]
use super::ReadError;
use super::format::{FileFormat, LogFormat};
pub const TRACE_EVENTS: FileFormat =
    FileFormat { recognises: |_| false, read: |_| Err(ReadError::Unusable(String::new())) };
pub const LOG: LogFormat =
    LogFormat { recognises: |_| false, mark: |_| None, reader: || unreachable!() };
