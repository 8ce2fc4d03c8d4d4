//! A trace's name and labels, which a user can change.
//!
//! The record has those of the first upload. A change writes both anew into an object beside it.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::keys::EDITS;
use super::{Record, Store, StoreError, TraceId};
use crate::model::clean_name;

const MAX_LABELS: usize = 32;
const MAX_KEY_CHARS: usize = 63;
const MAX_TEXT_CHARS: usize = 255;

pub type Labels = BTreeMap<String, String>;

/// A valid `KEY=VALUE`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    key: String,
    value: String,
}

impl Label {
    pub fn new(key: &str, value: &str) -> Result<Self, String> {
        let (key, value) = (key.trim(), value.trim());
        let is_allowed = |letter: char| letter.is_alphanumeric() || "_-./".contains(letter);
        if !(1..=MAX_KEY_CHARS).contains(&key.chars().count()) || !key.chars().all(is_allowed) {
            return Err(format!("a label's key is 1 to {MAX_KEY_CHARS} letters, digits or _-./"));
        }
        if !(1..=MAX_TEXT_CHARS).contains(&value.chars().count()) || clean_name(value) != value {
            return Err(format!("a label's value is 1 to {MAX_TEXT_CHARS} printable characters"));
        }
        Ok(Self { key: key.to_owned(), value: value.to_owned() })
    }

    pub(super) fn is_among(&self, labels: &Labels) -> bool {
        labels.get(&self.key) == Some(&self.value)
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.key, self.value)
    }
}

impl FromStr for Label {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (key, value) = text.split_once('=').ok_or("expected KEY=VALUE, such as build=1042")?;
        Self::new(key, value)
    }
}

/// What to change. Whatever it does not mention stays.
#[derive(Debug, Default)]
pub struct Edit {
    pub name: Option<String>,
    /// The keys of the labels to remove.
    pub remove: Vec<String>,
    pub set: Vec<Label>,
}

impl Edit {
    pub(super) fn apply_to(&self, labels: &Labels) -> Result<Labels, StoreError> {
        let mut labels = labels.clone();
        labels.retain(|key, _| !self.remove.contains(key));
        labels.extend(self.set.iter().map(|label| (label.key.clone(), label.value.clone())));
        if labels.len() > MAX_LABELS {
            return Err(StoreError::Invalid(format!(
                "a trace can have at most {MAX_LABELS} labels"
            )));
        }
        Ok(labels)
    }
}

/// Like a record, it may gain optional fields and must stay readable.
#[derive(PartialEq, Serialize, Deserialize)]
struct Edited {
    name: String,
    labels: Labels,
}

impl Edited {
    /// What the stored object says, or else the record.
    fn of(record: &Record, json: Option<Bytes>) -> Self {
        let warn = |error: &serde_json::Error| {
            tracing::warn!(id = %record.id, %error, "a trace's edits are damaged, and ignored");
        };
        json.and_then(|json| serde_json::from_slice(&json).inspect_err(warn).ok())
            .unwrap_or_else(|| Self { name: record.name.clone(), labels: record.labels.clone() })
    }
}

impl Store {
    /// When this returns, the change is durable.
    pub async fn edit(&self, id: TraceId, edit: &Edit) -> Result<(), StoreError> {
        let _lock = self.locks.lock(id).await;
        self.write_edit(self.require_record(id).await?, edit).await
    }

    pub(super) async fn write_edit(
        &self,
        record: Arc<Record>,
        edit: &Edit,
    ) -> Result<(), StoreError> {
        let change = |json: Option<Bytes>| {
            let old = Edited::of(&record, json);
            let name = edit.name.as_deref().map_or(old.name.clone(), valid_name);
            let new = Edited { name, labels: edit.apply_to(&old.labels)? };
            Ok(Some(new).filter(|new| *new != old))
        };
        let written = self.backend.update(&record.side_key(EDITS), change).await;
        self.forget_records();
        self.catalog.changed();
        written
    }

    /// The record with its present name and labels.
    pub(super) async fn with_edits(&self, record: Arc<Record>) -> Result<Arc<Record>, StoreError> {
        let Some(json) = self.backend.read_small(&record.side_key(EDITS)).await? else {
            return Ok(record);
        };
        let Edited { name, labels } = Edited::of(&record, Some(json));
        Ok(Arc::new(Record { name, labels, ..Record::clone(&record) }))
    }
}

/// A name fit for a list: one short line, and never empty.
pub(super) fn valid_name(name: &str) -> String {
    match clean_name(name).chars().take(MAX_TEXT_CHARS).collect::<String>().trim() {
        "" => "unnamed".to_owned(),
        name => name.to_owned(),
    }
}
