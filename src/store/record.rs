//! The small JSON object that makes an upload a trace.
//!
//! Records are the user's data: a later release may add optional fields, and must read every
//! earlier record. `testdata/store-v1` holds it to that. A record names no collector or warning,
//! so that new ones need no new format.

use std::fmt;
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::edits::valid_name;
use super::{Labels, StoreError, TraceId};
use crate::analysis::tracks::KeyFigures;
use crate::analysis::trend::{PointFigures, TrendQuery};
use crate::analysis::{Scope, Source};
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
    /// Whether it describes a followed log, and so is in no store.
    #[serde(skip)]
    pub is_live: bool,
}

impl Record {
    /// Raised only by a change that an earlier release would misread. Version 2 allows any runtime.
    const VERSION: u32 = 2;

    /// The first release takes a version 1 record with another runtime for damaged, and deletes it
    /// when the file is uploaded again. One of a later version it leaves alone.
    fn version_for(runtime: Runtime) -> u32 {
        let first_release = [Runtime::Go, Runtime::Jvm, Runtime::V8, Runtime::Ark];
        if first_release.contains(&runtime) { 1 } else { Self::VERSION }
    }

    /// What the model, if there is one, says of a file. It names no objects yet.
    pub(super) fn new(id: TraceId, name: &str, size: u64, model: Option<&Trace>) -> Self {
        let (runtime, tracks) =
            (model.map(|it| it.runtime), model.map_or(&[][..], |it| &it.tracks));
        Self {
            version: runtime.map_or(Self::VERSION, Self::version_for),
            id,
            name: valid_name(name),
            labels: Labels::new(),
            uploaded_at: Timestamp::now(),
            recorded_at: tracks.iter().filter_map(|it| Scope::default().clock(it).start).min(),
            size,
            runtime: runtime.map_or(StoredRuntime::Unknown("unknown".into()), StoredRuntime::Known),
            format: model.map(|it| it.format.clone()).unwrap_or_default(),
            track_count: tracks.len(),
            duration: tracks.iter().map(|track| track.duration).max().unwrap_or_default(),
            figures: None,
            model_bytes: model.map(|it| it.size_in_bytes() as u64),
            max_unpacked: 0,
            upload: String::new(),
            snapshot: String::new(),
            is_live: false,
        }
    }

    /// Of a followed log at one size, which takes the place of an upload's key.
    pub fn live(id: TraceId, name: &str, size: u64, model: Option<&Trace>) -> Self {
        Self {
            upload: format!("live/{id}-{size}"),
            is_live: true,
            ..Self::new(id, name, size, model)
        }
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
