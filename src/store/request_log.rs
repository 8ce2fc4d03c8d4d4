//! The request log that a user attaches to a trace.
//!
//! Its content is written first, under a key of its own, and then the small object that names it.
//! So replacing a log is one atomic write, and the last writer wins on every replica.

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;

use super::backend::{self, Durability};
use super::edits::valid_name;
use super::keys::REQUEST_LOGS;
use super::model::Input;
use super::{Record, Spooled, Store, StoreError, TraceId, sweep};
use crate::model::requests::RequestLog;
use crate::read::{self, Limits, ReadError};
use crate::scheduler::Permit;

/// What the user says about a request log.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LogOptions {
    pub name: String,
    /// How to read it, where its content cannot tell.
    pub format: Option<String>,
    /// The date of the track's start.
    pub started: Option<Timestamp>,
}

/// An attached log. Like a record, it may gain optional fields and must stay readable.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StoredLog {
    #[serde(flatten)]
    pub options: LogOptions,
    pub uploaded_at: Timestamp,
    pub size: u64,
    /// What the file turned out to be.
    pub detected_format: String,
    pub count: usize,
    /// The memory that it takes once parsed.
    pub model_bytes: u64,
    hash: TraceId,
    max_unpacked: u64,
    /// The content's key, which no other attachment has.
    pub content: String,
}

impl LogOptions {
    fn parser(
        &self,
        limits: Limits,
    ) -> impl FnOnce(&mut Input<'_>) -> Result<RequestLog, ReadError> + use<> {
        let (format, track_started) = (self.format.clone(), self.started);
        move |input| {
            let log = read::requests::read(input, format.as_deref(), limits)?;
            Ok(RequestLog { track_started, ..log })
        }
    }
}

impl Store {
    /// Attaches the upload if it can be read, in place of any earlier log. It is then durable.
    pub async fn attach(
        self: &Arc<Self>,
        id: TraceId,
        options: LogOptions,
        upload: Spooled,
    ) -> Result<(StoredLog, RequestLog), StoreError> {
        // In a task of its own, so that a client that hangs up cannot stop it half-way.
        let store = self.clone();
        tokio::spawn(async move {
            let permit = store.admit_parse(&upload).await?;
            let log = store.parse(upload.reader()?, &permit, options.parser(store.limits)).await?;
            permit.release_slot();

            let _lock = store.locks.lock(id).await;
            let record = store.require_record(id).await?;
            let stored = StoredLog {
                options: LogOptions { name: valid_name(&options.name), ..options },
                uploaded_at: Timestamp::now(),
                size: upload.size,
                detected_format: log.format.clone(),
                count: log.requests.len(),
                model_bytes: log.size_in_bytes() as u64,
                hash: upload.id,
                max_unpacked: store.limits.max_unpacked,
                content: record.new_request_log_key(),
            };
            let never = CancellationToken::new();
            let write =
                store.backend.keep(&stored.content, upload.file, Durability::Synced, &never);
            sweep::within_grace(write).await?;
            store.replace_log(&record, Some(&stored)).await?;
            Ok((stored, log))
        })
        .await?
    }

    /// A trace that has no log is left as it is.
    pub async fn detach(&self, id: TraceId) -> Result<(), StoreError> {
        let _lock = self.locks.lock(id).await;
        self.replace_log(&*self.require_record(id).await?, None).await
    }

    pub(super) async fn replace_log(
        &self,
        record: &Record,
        new: Option<&StoredLog>,
    ) -> Result<(), StoreError> {
        let key = record.side_key(REQUEST_LOGS);
        let old = match self.read_log(record).await {
            Err(StoreError::DamagedLog(_)) => None,
            old => old?,
        };
        let written = match new {
            Some(log) => self.backend.overwrite(&key, log).await,
            None => self.backend.delete(&key).await,
        };
        self.forget_records();
        written?;
        self.backend.discard(old.iter().map(|old| &old.content)).await;
        Ok(())
    }

    pub(super) async fn read_log(&self, record: &Record) -> Result<Option<StoredLog>, StoreError> {
        let json = self.backend.read_small(&record.side_key(REQUEST_LOGS)).await?;
        let log = json.map(|json| serde_json::from_slice(&json)).transpose();
        log.map_err(|_| StoreError::DamagedLog(record.id))
    }

    /// The requests in a trace's log.
    pub async fn request_log(
        &self,
        record: &Record,
        log: &StoredLog,
        permit: &Arc<Permit>,
    ) -> Result<RequestLog, StoreError> {
        let content = backend::reader(self.find_log(record, log).await?);
        let parse = log.options.parser(self.limits_for(log.max_unpacked));
        let parsed = self.parse_stored(content, log.hash, permit, parse).await?;
        parsed.ok_or(StoreError::DamagedLog(record.id))
    }

    /// The log, byte for byte.
    pub async fn raw_request_log(
        &self,
        record: &Record,
        log: &StoredLog,
    ) -> Result<backend::Content, StoreError> {
        if !backend::has_hash(self.find_log(record, log).await?, log.hash).await? {
            return Err(StoreError::DamagedLog(record.id));
        }
        Ok(backend::stream(self.find_log(record, log).await?))
    }

    async fn find_log(
        &self,
        record: &Record,
        log: &StoredLog,
    ) -> Result<object_store::GetResult, StoreError> {
        if let Some(content) = self.backend.get(&log.content).await? {
            return Ok(content);
        }
        self.forget_records();
        Err(match self.read_log(record).await? {
            Some(current) if current == *log => StoreError::DamagedLog(record.id),
            _ => StoreError::Conflict("another server has just changed the request log"),
        })
    }
}
