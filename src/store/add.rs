//! From a whole upload to a trace: parse it while it is made durable, then write its record.

use std::sync::Arc;
use std::time::Duration;

use tokio_util::sync::CancellationToken;

use super::backend::{self, Durability};
use super::keys::{SNAPSHOTS, UPLOADS};
use super::model::Input;
use super::record::StoredFigures;
use super::{Edit, Label, Labels, Record, Spooled, Store, StoreError, TraceId, sweep};
use crate::model::Trace;
use crate::read;

/// How often to try for the record while another server's write of it is under way.
const COMMIT_ATTEMPTS: u32 = 8;

/// What became of an upload.
pub struct Added {
    pub record: Arc<Record>,
    /// False if the store already had this content, undamaged.
    pub created: bool,
    /// The model, if this call parsed it.
    pub trace: Option<Arc<Trace>>,
}

impl Store {
    /// Keeps the upload if it can be read. When this returns a trace, the trace is durable. One
    /// that was there already keeps its name, and gains the labels.
    pub async fn add(
        self: &Arc<Self>,
        name: &str,
        labels: Vec<Label>,
        upload: Spooled,
    ) -> Result<Added, StoreError> {
        // In a task of its own, so that a client that hangs up cannot stop it half-way.
        let (store, name, id) = (self.clone(), name.to_owned(), upload.id);
        let edit = Edit { set: labels, ..Edit::default() };
        let labels = edit.apply_to(&Labels::new())?;
        tokio::spawn(async move {
            let _lock = store.locks.lock(id).await;
            let added = match store.read_record(id).await {
                Ok(Some(record)) => store.add_again(record, upload).await,
                Ok(None) => store.add_new(name, labels, upload, None).await,
                Err(StoreError::Damaged(..)) => {
                    let stem = store.stem_of_damaged(id).await?;
                    store.add_new(name, labels, upload, Some(stem)).await
                }
                Err(error) => Err(error),
            };
            store.forget_records();
            store.catalog.changed();
            let added = added?;
            if !edit.set.is_empty() {
                store.write_edit(added.record.clone(), &edit).await?;
            }
            Ok(Added { record: store.with_edits(added.record).await?, ..added })
        })
        .await?
    }

    /// Renews the trace, and repairs its stored copy if that is missing or has changed.
    async fn add_again(&self, record: Arc<Record>, upload: Spooled) -> Result<Added, StoreError> {
        self.renew(&record).await?;
        let is_intact = match self.backend.get(&record.upload).await? {
            Some(stored) => backend::has_hash(stored, record.id).await?,
            None => false,
        };
        if !is_intact {
            let never = CancellationToken::new();
            self.backend.keep(&record.upload, upload.file, Durability::Synced, &never).await?;
            tracing::warn!(id = %record.id, "an upload repaired the trace's damaged copy");
        }
        Ok(Added { record, created: !is_intact, trace: None })
    }

    /// What an unreadable record named. Its replacement takes that, and so keeps the request log.
    async fn stem_of_damaged(&self, id: TraceId) -> Result<String, StoreError> {
        let mut uploads = self.backend.list(UPLOADS).await?;
        uploads.retain(|it| it.location.filename().and_then(TraceId::of_object_file) == Some(id));
        let newest = uploads.iter().max_by_key(|upload| upload.last_modified);
        Ok(newest
            .and_then(|upload| upload.location.filename())
            .map_or_else(|| id.new_stem(), str::to_owned))
    }

    async fn add_new(
        &self,
        name: String,
        labels: Labels,
        upload: Spooled,
        damaged_stem: Option<String>,
    ) -> Result<Added, StoreError> {
        let (id, size, is_repair) = (upload.id, upload.size, damaged_stem.is_some());
        let stem = damaged_stem.unwrap_or_else(|| id.new_stem());
        let keys = [UPLOADS, SNAPSHOTS].map(|folder| format!("{folder}/{stem}"));
        // Another server that makes the same repair uses the same keys.
        let ours_alone = if is_repair { &[] } else { &keys[..] };
        let (trace, figures) = match sweep::within_grace(self.write_objects(upload, &keys)).await {
            Ok(parsed) => parsed,
            Err(error) => {
                self.backend.discard(ours_alone).await;
                return Err(error);
            }
        };
        let ours = Record {
            labels,
            figures: Some(figures),
            max_unpacked: self.limits.max_unpacked,
            upload: keys[0].clone(),
            snapshot: keys[1].clone(),
            ..Record::new(id, &name, size, Some(&trace))
        };
        if is_repair {
            self.backend.delete(&id.record_key()).await?;
        }
        let committed = self.commit(&ours).await;
        let surely_unused = match &committed {
            Ok(record) => record.upload != ours.upload,
            Err(StoreError::Full(_)) => matches!(self.read_record(id).await, Ok(None)),
            // A write that seemed to fail may yet land, so it is for the sweep to decide.
            Err(_) => false,
        };
        if surely_unused {
            self.backend.discard(ours_alone).await;
        }
        let created = !surely_unused;
        Ok(Added { record: committed?, created, trace: created.then_some(trace) })
    }

    async fn write_objects(
        &self,
        upload: Spooled,
        [upload_key, snapshot_key]: &[String; 2],
    ) -> Result<(Arc<Trace>, StoredFigures), StoreError> {
        let permit = self.admit_parse(&upload).await?;
        let (content, limits) = (upload.reader()?, self.limits);
        let refused = CancellationToken::new();
        let parsed = async {
            let refuse_on_error = refused.drop_guard_ref();
            let parse = move |input: &mut Input<'_>| read::trace(input, limits);
            let trace = Arc::new(self.parse(content, &permit, parse).await?);
            let model = trace.clone();
            let figures = tokio::task::spawn_blocking(|| StoredFigures::of(model)).await?;
            permit.release_slot();
            self.write_snapshot(snapshot_key, trace.clone()).await?;
            refuse_on_error.disarm();
            Ok::<_, StoreError>((trace, figures))
        };
        let kept = self.backend.keep(upload_key, upload.file, Durability::Synced, &refused);
        let (parsed, kept) = tokio::join!(parsed, kept);
        parsed.and_then(|parsed| kept.map(|()| parsed))
    }

    /// Writes the record unless another server got there first, and returns the one that stands.
    async fn commit(&self, ours: &Record) -> Result<Arc<Record>, StoreError> {
        for attempt in 0..COMMIT_ATTEMPTS {
            if self.backend.create(&ours.id.record_key(), ours).await? {
                return Ok(Arc::new(ours.clone()));
            }
            // This may be ours after all, if the client repeated a request whose answer was lost.
            if let Some(standing) = self.read_record(ours.id).await? {
                return Ok(standing);
            }
            // S3 also answers 409 while a rival write is under way, and that one may fail.
            tokio::time::sleep(Duration::from_millis(20 << attempt)).await;
        }
        Err(StoreError::Conflict("another server is storing this file"))
    }
}
