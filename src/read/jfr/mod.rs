//! The jfr readers.

#![allow(unused_imports)]
use super::ReadError;
use super::format::{FileFormat, LogFormat};
pub const RECORDING: FileFormat =
    FileFormat { recognises: |_| false, read: |_| Err(ReadError::Unusable(String::new())) };
