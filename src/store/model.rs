//! A stored trace's model: from its snapshot if that is sound, and from its upload if not.

use std::io::{self, Read};
use std::sync::Arc;

use tokio::task::spawn_blocking;
use tokio_util::sync::CancellationToken;

use super::backend::{self, Durability};
use super::record::StoredRuntime;
use super::{Record, Spooled, Store, StoreError, TraceId, snapshot, spool};
use crate::model::Trace;
use crate::read::{self, Limits, ReadError, ReadWith};
use crate::scheduler::{Job, Permit, Queue, Refusal};

/// Files up to this size are parsed in the queue of small jobs.
const SMALL_UPLOAD: u64 = 256 << 10;

/// What a parse holds beside its result.
const PARSE_BUFFERS: u64 = 8 << 20;

impl Store {
    /// `permit` covers the model and as much again, which is enough to decode or to parse it.
    pub async fn model(
        &self,
        record: &Record,
        permit: &Arc<Permit>,
    ) -> Result<Arc<Trace>, StoreError> {
        if let StoredRuntime::Unknown(_) = record.runtime {
            return Err(StoreError::FromLaterRelease(record.id));
        }
        match self.open_snapshot(record).await? {
            Some(trace) => Ok(Arc::new(trace)),
            None => self.rebuild(record, permit).await,
        }
    }

    async fn open_snapshot(&self, record: &Record) -> Result<Option<Trace>, StoreError> {
        let bytes = match self.backend.read(&record.snapshot).await {
            Ok(Some(bytes)) => bytes,
            Ok(None) => return Ok(None),
            // Unless the whole store is unavailable, the upload may still be readable.
            Err(_) => return self.check().await.map(|()| None),
        };
        let trace = spawn_blocking(move || snapshot::decode(&bytes)).await?;
        self.counters.snapshots_read.inc_by(trace.is_some().into());
        Ok(trace)
    }

    async fn rebuild(
        &self,
        record: &Record,
        permit: &Arc<Permit>,
    ) -> Result<Arc<Trace>, StoreError> {
        tracing::info!(id = %record.id, "the snapshot is missing, stale or damaged: rebuilding it");
        let upload = backend::reader(self.find_upload(record).await?);
        let limits = self.limits_for(record.max_unpacked);
        let parse = move |input: &mut Input<'_>| read::trace(input, limits);
        let trace = self.parse_stored(upload, record.id, permit, parse).await?;
        let trace = Arc::new(trace.ok_or_else(|| StoreError::changed_upload(record.id))?);
        if let Err(error) = self.write_snapshot(&record.snapshot, trace.clone()).await {
            tracing::warn!(id = %record.id, %error, "the rebuilt snapshot was not kept");
        }
        Ok(trace)
    }

    /// A file was accepted once, so a limit lowered since then does not shut it out.
    pub(super) fn limits_for(&self, accepted_under: u64) -> Limits {
        Limits { max_unpacked: self.limits.max_unpacked.max(accepted_under) }
    }

    pub(super) async fn write_snapshot(
        &self,
        key: &str,
        trace: Arc<Trace>,
    ) -> Result<(), StoreError> {
        let folder = self.backend.scratch.clone();
        let write = move || {
            let file = spool::scratch_file(&folder)?;
            snapshot::write(&trace, file.as_file()).map(|()| file)
        };
        let file = spawn_blocking(write).await??;
        self.backend.keep(key, file, Durability::Rebuildable, &CancellationToken::new()).await
    }

    /// Waits for room to parse an upload. A model is seldom larger than its file.
    pub(super) async fn admit_parse(&self, upload: &Spooled) -> Result<Arc<Permit>, StoreError> {
        let queue = if upload.size <= SMALL_UPLOAD { Queue::Small } else { Queue::Parse };
        let scratch = upload.size.min(self.scheduler.capacity.for_jobs() / 2) + PARSE_BUFFERS;
        let job = Job { queue, group: None, inputs: Vec::new(), scratch };
        Ok(Arc::new(self.scheduler.admit(job).await?))
    }

    /// Runs a parser on a thread that may block, within the server's memory.
    pub(super) async fn parse<T: Send + 'static>(
        &self,
        input: impl Read + Send + 'static,
        permit: &Arc<Permit>,
        parse: impl FnOnce(&mut Input<'_>) -> Result<T, ReadError> + Send + 'static,
    ) -> Result<T, StoreError> {
        self.counters.parses.inc();
        let permit = permit.clone();
        match spawn_blocking(move || permit.watch_parse(input, parse)).await? {
            Err(refusal @ Refusal::TooLarge(_)) => Err(StoreError::PastLimit(refusal.to_string())),
            parsed => Ok(parsed??),
        }
    }

    /// `None` if the file is not what was uploaded. Readers make the best of damage, so only the
    /// hash can tell.
    pub(super) async fn parse_stored<T: Send + 'static>(
        &self,
        stored: impl Read + Send + 'static,
        hash: TraceId,
        permit: &Arc<Permit>,
        parse: impl FnOnce(&mut Input<'_>) -> Result<T, ReadError> + Send + 'static,
    ) -> Result<Option<T>, StoreError> {
        let parse_and_hash = move |stored: &mut Input<'_>| {
            let mut hasher = blake3::Hasher::new();
            let mut hashed = ReadWith(|buffer: &mut [u8]| {
                let length = stored.read(buffer)?;
                hasher.update(&buffer[..length]);
                Ok(length)
            });
            let parsed = match parse(&mut hashed) {
                Err(error @ ReadError::Io(_)) => return Err(error),
                parsed => parsed,
            };
            io::copy(&mut hashed, &mut io::sink())?;
            (TraceId::of(&hasher) == hash).then_some(parsed).transpose()
        };
        self.parse(stored, permit, parse_and_hash).await
    }
}

pub(super) type Input<'a> = dyn Read + Send + 'a;
