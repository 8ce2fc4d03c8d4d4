//! A trace's id, and the keys of its objects.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::Record;

pub(super) const RECORDS: &str = "records";
pub(super) const UPLOADS: &str = "uploads";
pub(super) const SNAPSHOTS: &str = "snapshots";
// The first release sweeps only the folders above, so it leaves these alone.
pub(super) const REQUEST_LOGS: &str = "request-logs";
pub(super) const EDITS: &str = "edits";
pub(super) const RENEWALS: &str = "renewals";
pub(super) const SIGN_OUTS: &str = "sign-outs";

/// The folders whose objects belong to a record.
pub(super) const TRACE_FOLDERS: [&str; 5] = [UPLOADS, SNAPSHOTS, REQUEST_LOGS, EDITS, RENEWALS];

/// The first 128 bits of the upload's BLAKE3 hash, written in lower-case hex.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct TraceId(u128);

impl TraceId {
    pub fn of(content: &blake3::Hasher) -> Self {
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

    /// An `ID-NONCE` that nothing else will ever have.
    pub(super) fn new_stem(self) -> String {
        format!("{self}-{}", uuid::Uuid::new_v4().simple())
    }

    /// The trace that a file was written for, if we could have made its name.
    pub(super) fn of_object_file(name: &str) -> Option<Self> {
        let (stem, ending) = name.split_once('.').unwrap_or((name, "json"));
        let (id, nonce) =
            stem.split_once('-').filter(|_| ending == "json" || hex_number(ending).is_some())?;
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

impl Record {
    /// `ID-NONCE`, with which the names of its objects begin.
    pub(super) fn stem(&self) -> &str {
        self.upload.rsplit('/').next().unwrap_or_default()
    }

    /// The key of what is added to a trace later. The record itself is never rewritten, since that
    /// could undo a delete on another server.
    pub(super) fn side_key(&self, folder: &str) -> String {
        format!("{folder}/{}.json", self.stem())
    }

    pub(super) fn new_request_log_key(&self) -> String {
        format!("{REQUEST_LOGS}/{}.{}", self.stem(), uuid::Uuid::new_v4().simple())
    }
}

/// The `ID-NONCE` of an object's name.
pub(super) fn stem_of(name: &str) -> &str {
    name.split('.').next().unwrap_or_default()
}
