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

use crate::model::Trace;
use crate::read::{self, Limits};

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
        let read = async { self.read_record(id).await?.ok_or(StoreError::NoSuchTrace(id)) };
        self.recent.try_get_with(id, Box::pin(read)).await.map_err(Arc::unwrap_or_clone)
    }

    /// The upload, byte for byte.
    pub async fn upload(
        &self,
        record: &Record,
    ) -> Result<BoxStream<'static, io::Result<Bytes>>, StoreError> {
        Ok(backend::stream(self.find_upload(record).await?))
    }

    /// The model, from its snapshot if that is sound and from the upload if not.
    pub async fn model(&self, record: &Record) -> Result<Arc<Trace>, StoreError> {
        let slot = self.openings.slot().await?;
        let stored = match self.backend.read(&record.snapshot).await? {
            Some(bytes) => slot.run(move || snapshot::decode(&bytes)).await?,
            None => {
                drop(slot);
                None
            }
        };
        let Some(trace) = stored else { return self.rebuild(record).await };
        self.counters.snapshots_read.inc();
        Ok(Arc::new(trace))
    }

    pub async fn delete(&self, id: TraceId) -> Result<(), StoreError> {
        let record = match self.read_record(id).await {
            Ok(None) => return Err(StoreError::NoSuchTrace(id)),
            // The sweep takes whatever a damaged record named.
            Err(StoreError::Damaged(..)) => None,
            found => found?,
        };
        self.backend.delete(&id.record_key()).await?;
        self.recent.invalidate(&id).await;
        self.catalog.changed();
        if let Some(record) = record {
            self.backend.discard(&[&record.upload, &record.snapshot]).await;
        }
        Ok(())
    }

    /// The record as the store has it now.
    async fn read_record(&self, id: TraceId) -> Result<Option<Arc<Record>>, StoreError> {
        let Some(json) = self.backend.read_small(&id.record_key()).await? else { return Ok(None) };
        self.counters.records_read.inc();
        Ok(Some(Arc::new(Record::from_json(id, &json)?)))
    }

    async fn find_upload(&self, record: &Record) -> Result<object_store::GetResult, StoreError> {
        if let Some(upload) = self.backend.get(&record.upload).await? {
            return Ok(upload);
        }
        Err(match self.read_record(record.id).await? {
            Some(now) if now.upload == record.upload => {
                StoreError::Damaged(record.id, "its upload is missing".to_owned())
            }
            _ => StoreError::NoSuchTrace(record.id),
        })
    }

    async fn rebuild(&self, record: &Record) -> Result<Arc<Trace>, StoreError> {
        tracing::info!(id = %record.id, "the snapshot is missing, stale or damaged: rebuilding it");
        let slot = self.parses.slot().await?;
        let upload = backend::reader(self.find_upload(record).await?);
        // It was accepted once, so a limit lowered since then does not shut it out.
        let max_unpacked = self.limits.max_unpacked.max(record.max_unpacked);
        self.counters.parses.inc();
        let (trace, snapshot) = slot.run(move || parse(upload, Limits { max_unpacked })).await??;
        if let Err(error) = self.backend.write_cache(&record.snapshot, snapshot).await {
            tracing::warn!(id = %record.id, %error, "the rebuilt snapshot was not kept");
        }
        Ok(trace)
    }
}

/// An upload's model, and the snapshot of it.
fn parse(upload: impl io::Read + Send, limits: Limits) -> Result<(Arc<Trace>, Bytes), StoreError> {
    let trace = read::trace(upload, limits)?;
    let snapshot = snapshot::encode(&trace).map_err(StoreError::internal)?;
    Ok((Arc::new(trace), snapshot.into()))
}
