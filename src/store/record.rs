//! The small JSON object that makes an upload a trace, and the keys that go with it.
//!
//! Records are the user's data: a later release may add optional fields, and must read every
//! earlier record. `testdata/store-v1` holds it to that.

use std::fmt;
use std::str::FromStr;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::StoreError;
use crate::model::{Nanos, Runtime};

pub(super) const RECORDS: &str = "records";
pub(super) const UPLOADS: &str = "uploads";
pub(super) const SNAPSHOTS: &str = "snapshots";

/// The first 128 bits of the upload's BLAKE3 hash, written in lower-case hex.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct TraceId(u128);

impl TraceId {
    pub(super) fn of(content: &blake3::Hasher) -> Self {
        let mut bytes = [0; 16];
        content.finalize_xof().fill(&mut bytes);
        Self(u128::from_be_bytes(bytes))
    }

    pub(super) fn record_key(self) -> String {
        format!("{RECORDS}/{self}.json")
    }

    pub(super) fn of_record_file(name: &str) -> Option<Self> {
        name.strip_suffix(".json")?.parse().ok()
    }

    /// Keys for an upload and its snapshot that nothing else will ever have.
    pub(super) fn new_keys(self) -> [String; 2] {
        let nonce = uuid::Uuid::new_v4().simple();
        [UPLOADS, SNAPSHOTS].map(|folder| format!("{folder}/{self}-{nonce}"))
    }

    /// The trace that a file was written for, if [`Self::new_keys`] made its name.
    pub(super) fn of_object_file(name: &str) -> Option<Self> {
        let (id, nonce) = name.split_once('-')?;
        hex_number(nonce).and(hex_number(id)).map(Self)
    }
}

fn hex_number(text: &str) -> Option<u128> {
    let is_digit = |byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f');
    let well_formed = text.len() == 32 && text.bytes().all(is_digit);
    u128::from_str_radix(text, 16).ok().filter(|_| well_formed)
}

impl fmt::Display for TraceId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

impl FromStr for TraceId {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let refusal = || format!("there is no trace {text:?}: an id is 32 lower-case hex digits");
        hex_number(text).map(Self).ok_or_else(refusal)
    }
}

impl From<TraceId> for String {
    fn from(id: TraceId) -> Self {
        id.to_string()
    }
}

impl TryFrom<String> for TraceId {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

/// One stored trace: where it is, and enough about it for a list.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    pub(super) version: u32,
    pub id: TraceId,
    pub name: String,
    pub uploaded_at: Timestamp,
    /// The upload's length in bytes.
    pub size: u64,
    pub runtime: Runtime,
    pub format: String,
    pub track_count: usize,
    /// The length of the longest track.
    #[serde(rename = "duration_ns")]
    pub duration: Nanos,
    /// The limit that the upload was accepted under.
    pub(super) max_unpacked: u64,
    /// The upload's key, which tells it from an earlier or later upload of the same content.
    pub upload: String,
    pub(super) snapshot: String,
}

impl Record {
    /// Raised only by a change that an earlier release would misread.
    pub(super) const VERSION: u32 = 1;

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
