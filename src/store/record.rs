//! The small JSON object that makes an upload a trace.
//!
//! Records are the user's data: a later release may add optional fields, and must read every
//! earlier record. `testdata/store-v1` holds it to that. A record names no collector or warning,
//! so that new ones need no new format.

use std::fmt;
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Labels, StoreError, TraceId};
use crate::analysis::Source;
use crate::analysis::tracks::KeyFigures;
use crate::analysis::trend::{PointFigures, TrendQuery};
use crate::model::{Nanos, Runtime, Trace};
use crate::read;

/// What a model takes for each byte of a compressed upload, at the most that is usual.
const MODEL_BYTES_PER_BYTE: u64 = 8;

/// A record's runtime, which a later release may have written.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum StoredRuntime {
    Known(Runtime),
    Unknown(String),
}

impl fmt::Display for StoredRuntime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Known(runtime) => runtime.fmt(f),
            Self::Unknown(name) => name.fmt(f),
        }
    }
}

/// What the list and a trend show of a trace without opening it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StoredFigures {
    /// Of the track with most GC time.
    #[serde(flatten)]
    pub key: KeyFigures,
    /// Whether GC work may be missing from them.
    pub incomplete: bool,
    readers_version: u32,
}

impl StoredFigures {
    pub(super) fn of(trace: Arc<Trace>) -> Self {
        let PointFigures { key, incomplete, .. } =
            PointFigures::of(&Source::local("", trace), &TrendQuery::default());
        Self { key, incomplete, readers_version: read::VERSION }
    }

    /// Whether this release's readers would find the same.
    pub fn is_current(&self) -> bool {
        self.readers_version == read::VERSION
    }
}

/// One stored trace: where it is, and enough about it for a list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub(super) version: u32,
    pub id: TraceId,
    pub name: String,
    #[serde(default)]
    pub labels: Labels,
    pub uploaded_at: Timestamp,
    /// The start of its earliest track, where the file gives dates.
    pub recorded_at: Option<Timestamp>,
    /// The upload's length in bytes.
    pub size: u64,
    pub runtime: StoredRuntime,
    pub format: String,
    pub track_count: usize,
    /// The length of the longest track.
    #[serde(rename = "duration_ns")]
    pub duration: Nanos,
    pub figures: Option<StoredFigures>,
    /// The memory that its model took, where the release that stored it wrote that down.
    pub model_bytes: Option<u64>,
    /// The limit that the upload was accepted under.
    pub(super) max_unpacked: u64,
    /// The upload's key, which tells it from an earlier or later upload of the same content.
    pub upload: String,
    pub(super) snapshot: String,
}

impl Record {
    /// Raised only by a change that an earlier release would misread. Version 2 allows any runtime.
    const VERSION: u32 = 2;

    /// The first release takes a version 1 record with another runtime for damaged, and deletes it
    /// when the file is uploaded again. One of a later version it leaves alone.
    pub(super) fn version_for(runtime: Runtime) -> u32 {
        let first_release = [Runtime::Go, Runtime::Jvm, Runtime::V8, Runtime::Ark];
        if first_release.contains(&runtime) { 1 } else { Self::VERSION }
    }

    /// A record of the first release has none.
    pub fn key_figures(&self) -> KeyFigures {
        self.figures.as_ref().map(|figures| figures.key).unwrap_or_default()
    }

    /// A generous guess at the memory that its model takes.
    pub fn estimated_model_bytes(&self) -> u64 {
        self.size.saturating_mul(MODEL_BYTES_PER_BYTE)
    }

    pub(super) fn from_json(id: TraceId, json: &[u8]) -> Result<Self, StoreError> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }

        let damaged =
            |error| StoreError::Damaged(id, format!("its record is unreadable ({error})"));
        if serde_json::from_slice::<Versioned>(json).map_err(damaged)?.version > Self::VERSION {
            return Err(StoreError::FromLaterRelease(id));
        }
        serde_json::from_slice(json).map_err(damaged)
    }
}
