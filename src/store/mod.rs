//! Uploads, kept safely in a folder or an S3 bucket and parsed once.
//!
//! ```text
//! uploads/ID-NONCE              the upload, byte for byte
//! snapshots/ID-NONCE            its model: only a cache, rebuilt when stale or damaged
//! records/ID.json               names the other two
//! request-logs/ID-NONCE.NONCE   an attached request log, byte for byte
//! request-logs/ID-NONCE.json    names that, and says how to read it
//! edits/ID-NONCE.json           its name and labels, once they have been changed
//! renewals/ID-NONCE.json        when the trace was last uploaded again
//! sign-outs/EXPIRY-NONCE        a session that has been ended
//! ```
//!
//! The record is written last, only if there is none, and deleted first. So a trace is wholly
//! there or not at all, and servers that share a store need no other agreement. The nonce gives
//! each attempt its own keys: cleaning up after one never touches another of the same content.

mod add;
mod backend;
mod catalog;
mod edits;
mod error;
mod keys;
mod lock;
mod model;
mod record;
mod request_log;
mod retention;
mod sign_outs;
mod snapshot;
mod spool;
mod sweep;

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use prometheus_client::metrics::counter::Counter;

pub use add::Added;
use backend::Backend;
pub use backend::{Content, Location};
use catalog::Catalog;
pub use catalog::{Cursor, Filter, Page};
pub use edits::{Edit, Label, Labels};
pub use error::StoreError;
pub use keys::TraceId;
pub use lock::KeyedLock;
pub use record::{Record, StoredRuntime};
pub use request_log::{LogOptions, StoredLog};
pub use sign_outs::SessionId;
pub use spool::Spooled;

use crate::read::Limits;
use crate::scheduler::Scheduler;

/// How long what a server has read of the store is believed. A change on another server takes at
/// most this long to show.
const RECORD_TTL: Duration = Duration::from_secs(2);

/// A folder or bucket of traces.
pub struct Store {
    backend: Backend,
    catalog: Catalog,
    /// The traces in use, so that a busy one is read only once every [`RECORD_TTL`].
    recent: moka::future::Cache<(TraceId, u64), Arc<StoredTrace>>,
    /// Part of the keys of `recent`, so that a read that overlaps a change is not believed.
    changes: AtomicU64,
    sign_outs: moka::future::Cache<SessionId, bool>,
    /// Lets the changes to one trace go one at a time, so that it is parsed once.
    locks: KeyedLock<TraceId>,
    limits: Limits,
    pub retention: Option<Duration>,
    scheduler: Arc<Scheduler>,
    pub counters: Counters,
}

/// A trace with what has been added to it.
pub struct StoredTrace {
    pub record: Arc<Record>,
    pub request_log: Option<StoredLog>,
}

/// What the store has done since it was opened.
#[derive(Default)]
pub struct Counters {
    pub parses: Counter,
    pub snapshots_read: Counter,
    pub records_read: Counter,
}

impl Store {
    /// Opens the store, and makes its folder if it is one. A bucket is not contacted yet.
    pub fn open(
        location: &Location,
        limits: Limits,
        retention: Option<Duration>,
        scheduler: Arc<Scheduler>,
    ) -> io::Result<Self> {
        Ok(Self {
            backend: Backend::open(location)?,
            catalog: Catalog::default(),
            recent: moka::future::Cache::builder().time_to_live(RECORD_TTL).build(),
            changes: AtomicU64::default(),
            sign_outs: moka::future::Cache::builder().time_to_live(RECORD_TTL).build(),
            locks: KeyedLock::default(),
            limits,
            retention,
            scheduler,
            counters: Counters::default(),
        })
    }

    /// Whether the folder or bucket can be reached.
    pub async fn check(&self) -> Result<(), StoreError> {
        self.backend.check().await
    }

    pub async fn trace(&self, id: TraceId) -> Result<Arc<StoredTrace>, StoreError> {
        let key = (id, self.changes.load(Ordering::SeqCst));
        if let Some(trace) = self.recent.get(&key).await {
            return Ok(trace);
        }
        let read = async { self.trace_of(self.require_record(id).await?).await };
        self.recent.try_get_with(key, Box::pin(read)).await.map_err(Arc::unwrap_or_clone)
    }

    pub async fn trace_of(&self, record: Arc<Record>) -> Result<Arc<StoredTrace>, StoreError> {
        let (record, request_log) =
            tokio::try_join!(self.with_edits(record.clone()), self.read_log(&record))?;
        Ok(Arc::new(StoredTrace { record, request_log }))
    }

    /// Makes a change by this server show at once.
    fn forget_records(&self) {
        self.changes.fetch_add(1, Ordering::SeqCst);
    }

    /// The upload, byte for byte. It is read twice, since a response's status comes before its body.
    pub async fn upload(&self, id: TraceId) -> Result<(Arc<Record>, Content), StoreError> {
        let record = self.with_edits(self.require_record(id).await?).await?;
        if !backend::has_hash(self.find_upload(&record).await?, id).await? {
            return Err(StoreError::changed_upload(id));
        }
        let content = backend::stream(self.find_upload(&record).await?);
        Ok((record, content))
    }

    pub async fn delete(self: &Arc<Self>, id: TraceId) -> Result<(), StoreError> {
        // In a task of its own, so that a client that hangs up cannot stop it half-way.
        let store = self.clone();
        tokio::spawn(async move {
            let _lock = store.locks.lock(id).await;
            match store.require_record(id).await {
                // The sweep takes whatever a damaged record named.
                Err(StoreError::Damaged(..)) => store.remove(id, None).await,
                found => store.remove(id, Some(&*found?)).await,
            }
        })
        .await?
    }

    /// Once the record is gone, so is the trace. The sweep takes anything that will not go now.
    async fn remove(&self, id: TraceId, record: Option<&Record>) -> Result<(), StoreError> {
        self.backend.delete(&id.record_key()).await?;
        self.forget_records();
        self.catalog.changed();
        if let Some(record) = record {
            let [edits, renewal] = [keys::EDITS, keys::RENEWALS].map(|it| record.side_key(it));
            self.backend.discard([&record.upload, &record.snapshot, &edits, &renewal]).await;
            self.replace_log(record, None).await.ok();
        }
        Ok(())
    }

    /// The record as the store has it now.
    async fn read_record(&self, id: TraceId) -> Result<Option<Arc<Record>>, StoreError> {
        let Some(json) = self.backend.read_small(&id.record_key()).await? else { return Ok(None) };
        self.counters.records_read.inc();
        Ok(Some(Arc::new(Record::from_json(id, &json)?)))
    }

    /// The record as the store has it now, or why there is none.
    pub async fn require_record(&self, id: TraceId) -> Result<Arc<Record>, StoreError> {
        match self.read_record(id).await? {
            Some(record) => Ok(record),
            // A bucket or folder that is gone has no keys either.
            None => self.check().await.and(Err(StoreError::NoSuchTrace(id))),
        }
    }

    async fn find_upload(&self, record: &Record) -> Result<object_store::GetResult, StoreError> {
        let mut upload = self.backend.get(&record.upload).await?;
        if upload.is_none() {
            // If it was deleted and uploaded again, the new upload has the same content.
            upload = self.backend.get(&self.require_record(record.id).await?.upload).await?;
        }
        let fault = match upload {
            Some(upload) if upload.meta.size == record.size => return Ok(upload),
            Some(upload) => format!("its upload has {} of {} bytes", upload.meta.size, record.size),
            None => "its upload is missing".to_owned(),
        };
        Err(StoreError::Damaged(record.id, fault))
    }
}
