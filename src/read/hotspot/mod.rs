//! The hotspot readers.

#![allow(unused_imports)]
pub(super) mod vocabulary;

use super::ReadError;
use super::format::{FileFormat, LogFormat};
pub const UNIFIED: LogFormat =
    LogFormat { recognises: |_| false, mark: |_| None, reader: || unreachable!() };
pub const LEGACY: LogFormat =
    LogFormat { recognises: |_| false, mark: |_| None, reader: || unreachable!() };
