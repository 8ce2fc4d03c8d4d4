//! A stored trace's model: from its snapshot if that is sound, and from its upload if not.

use std::io::{self, Read};
use std::sync::Arc;

use bytes::Bytes;

use super::{Record, Store, StoreError, TraceId, backend, snapshot};
use crate::model::Trace;
use crate::read::{self, Limits, ReadWith};

impl Store {
    pub async fn model(self: &Arc<Self>, record: &Record) -> Result<Arc<Trace>, StoreError> {
        if let Some(trace) = self.open_snapshot(record).await? {
            return Ok(trace);
        }
        // In a task of its own, so that a parse that outlasts its client is still kept.
        let (store, record) = (self.clone(), record.clone());
        let rebuild = async move {
            let _turn = store.turns.wait(record.id).await;
            match store.open_snapshot(&record).await? {
                Some(rebuilt_meanwhile) => Ok(rebuilt_meanwhile),
                None => store.rebuild(&record).await,
            }
        };
        tokio::spawn(rebuild).await?
    }

    async fn open_snapshot(&self, record: &Record) -> Result<Option<Arc<Trace>>, StoreError> {
        let slot = self.openings.slot().await?;
        let bytes = match self.backend.read(&record.snapshot).await {
            Ok(Some(bytes)) => bytes,
            Ok(None) => return Ok(None),
            // Unless the whole store is away, the upload may still be readable.
            Err(_) => return self.check().await.map(|()| None),
        };
        let trace = slot.run(move || snapshot::decode(&bytes)).await?;
        self.counters.snapshots_read.inc_by(trace.is_some().into());
        Ok(trace.map(Arc::new))
    }

    async fn rebuild(&self, record: &Record) -> Result<Arc<Trace>, StoreError> {
        tracing::info!(id = %record.id, "the snapshot is missing, stale or damaged: rebuilding it");
        let slot = self.parses.slot().await?;
        let (id, upload) = (record.id, backend::reader(self.find_upload(record).await?));
        // It was accepted once, so a limit lowered since then does not shut it out.
        let limits = Limits { max_unpacked: self.limits.max_unpacked.max(record.max_unpacked) };
        self.counters.parses.inc();
        let (trace, snapshot) = slot.run(move || parse_stored(id, upload, limits)).await??;
        if let Err(error) = self.backend.write_cache(&record.snapshot, snapshot).await {
            tracing::warn!(id = %record.id, %error, "the rebuilt snapshot was not kept");
        }
        Ok(trace)
    }
}

/// A model, and the snapshot of it.
type Parsed = (Arc<Trace>, Bytes);

pub(super) fn parse(upload: impl Read + Send, limits: Limits) -> Result<Parsed, StoreError> {
    let trace = read::trace(upload, limits)?;
    let snapshot = snapshot::encode(&trace).map_err(StoreError::internal)?;
    Ok((Arc::new(trace), snapshot.into()))
}

/// Readers make the best of damage, so only the hash tells that this is what was uploaded.
fn parse_stored(
    id: TraceId,
    mut upload: impl Read + Send,
    limits: Limits,
) -> Result<Parsed, StoreError> {
    let mut hasher = blake3::Hasher::new();
    let mut hashed = ReadWith(|buffer| {
        let length = upload.read(buffer)?;
        hasher.update(&buffer[..length]);
        Ok(length)
    });
    let parsed = parse(&mut hashed, limits);
    if !matches!(parsed, Err(StoreError::Away(_))) {
        io::copy(&mut hashed, &mut io::sink())?;
        if TraceId::of(&hasher) != id {
            return Err(StoreError::Damaged(id, "its upload has changed".to_owned()));
        }
    }
    parsed
}
