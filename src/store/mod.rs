//! Uploads, kept safely in a folder or an S3 bucket and parsed once.
//!
//! ```text
//! uploads/ID-NONCE      the upload, byte for byte
//! snapshots/ID-NONCE    its model: only a cache, rebuilt from the upload when stale or damaged
//! records/ID.json       names the other two
//! ```
//!
//! The record is written last, only if there is none, and deleted first. So a trace is wholly
//! there or not at all, and servers that share a store need no other agreement. The nonce gives
//! each attempt its own keys: cleaning up after one never touches another of the same content.

mod add;
mod backend;
mod catalog;
mod error;
mod model;
mod pool;
mod record;
mod snapshot;
mod spool;
mod sweep;

use std::io;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures::stream::BoxStream;
use prometheus_client::metrics::counter::Counter;

pub use add::Added;
use backend::Backend;
pub use backend::Location;
use catalog::Catalog;
pub use catalog::Cursor;
pub use error::StoreError;
pub use pool::{Pool, processors};
pub use record::{Record, TraceId};
pub use spool::Spooled;

use crate::read::Limits;

/// How long what a server has seen of the records is believed. A delete on another server takes
/// at most this long to show.
const FRESH_FOR: Duration = Duration::from_secs(2);

/// A folder or bucket of traces.
pub struct Store {
    backend: Backend,
    catalog: Catalog,
    /// The records in use, so that a busy trace costs the store one read every [`FRESH_FOR`].
    recent: moka::future::Cache<TraceId, Arc<Record>>,
    turns: add::Turns,
    limits: Limits,
    parses: Pool,
    /// Apart from the parses, so that a stored trace opens while large uploads are read.
    openings: Pool,
    pub counters: Counters,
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
    pub fn open(location: &Location, limits: Limits, max_parses: usize) -> io::Result<Self> {
        Ok(Self {
            backend: Backend::open(location)?,
            catalog: Catalog::default(),
            recent: moka::future::Cache::builder().time_to_live(FRESH_FOR).build(),
            turns: add::Turns::default(),
            limits,
            parses: Pool::new("parses", max_parses),
            openings: Pool::new("stored traces to open", processors()),
            counters: Counters::default(),
        })
    }

    /// Whether the folder or bucket can be reached.
    pub async fn check(&self) -> Result<(), StoreError> {
        self.backend.check().await
    }

    pub async fn record(&self, id: TraceId) -> Result<Arc<Record>, StoreError> {
        if let Some(record) = self.recent.get(&id).await {
            return Ok(record);
        }
        let read = Box::pin(self.require_record(id));
        self.recent.try_get_with(id, read).await.map_err(Arc::unwrap_or_clone)
    }

    /// The upload, byte for byte.
    pub async fn upload(
        &self,
        record: &Record,
    ) -> Result<BoxStream<'static, io::Result<Bytes>>, StoreError> {
        Ok(backend::stream(self.find_upload(record).await?))
    }

    pub async fn delete(&self, id: TraceId) -> Result<(), StoreError> {
        self.delete_if(id, |_| true).await.map(drop)
    }

    /// Says whether the trace was `unwanted`, and so is gone.
    async fn delete_if(
        &self,
        id: TraceId,
        unwanted: impl FnOnce(&Record) -> bool,
    ) -> Result<bool, StoreError> {
        let _turn = self.turns.wait(id).await;
        let record = match self.require_record(id).await {
            Ok(record) if !unwanted(&record) => return Ok(false),
            // The sweep takes whatever a damaged record named.
            Err(StoreError::Damaged(..)) => None,
            found => Some(found?),
        };
        self.backend.delete(&id.record_key()).await?;
        self.recent.invalidate(&id).await;
        self.catalog.changed();
        if let Some(record) = record {
            self.backend.discard(&[&record.upload, &record.snapshot]).await;
        }
        Ok(true)
    }

    /// The record as the store has it now.
    async fn read_record(&self, id: TraceId) -> Result<Option<Arc<Record>>, StoreError> {
        let Some(json) = self.backend.read_small(&id.record_key()).await? else { return Ok(None) };
        self.counters.records_read.inc();
        Ok(Some(Arc::new(Record::from_json(id, &json)?)))
    }

    /// The record as the store has it now, or why there is none.
    async fn require_record(&self, id: TraceId) -> Result<Arc<Record>, StoreError> {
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
