//! The ark readers.

#![allow(unused_imports)]
use super::ReadError;
use super::format::{FileFormat, LogFormat};
pub const PANDA: LogFormat =
    LogFormat { recognises: |_| false, mark: |_| None, reader: || unreachable!() };
pub const ARKTS: LogFormat =
    LogFormat { recognises: |_| false, mark: |_| None, reader: || unreachable!() };
