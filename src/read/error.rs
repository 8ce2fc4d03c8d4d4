//! Why a file could not be read.

use std::io;

use crate::model::LimitExceeded;

/// Each message says what was found, where, and what to do next.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    /// The content is not a recording, or not one that can be used.
    #[error("{0}")]
    Unusable(String),
    /// The content is past one of the stated limits.
    #[error("{0}")]
    PastLimit(String),
    /// The machine failed, not the file.
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl From<LimitExceeded> for ReadError {
    fn from(error: LimitExceeded) -> Self {
        Self::PastLimit(error.to_string())
    }
}
