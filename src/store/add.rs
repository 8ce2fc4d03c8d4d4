//! From a whole upload to a trace: parse it while it is made durable, then write its record.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use bytes::Bytes;
use jiff::Timestamp;
use tokio::sync::{Mutex, OwnedMutexGuard};
use tokio_util::sync::CancellationToken;

use super::model::parse;
use super::{Record, Spooled, Store, StoreError, TraceId, sweep};
use crate::model::Trace;

/// How often to try for the record while another server's write of it is under way.
const COMMIT_ATTEMPTS: u32 = 8;

const MAX_NAME_CHARS: usize = 255;

/// What became of an upload.
pub struct Added {
    pub record: Arc<Record>,
    /// The model if the trace is new, and `None` if the store already had this content.
    pub new: Option<Arc<Trace>>,
}

/// Lets the uploads, rebuilds and deletes of one trace go one at a time, so that it is parsed once.
#[derive(Default)]
pub(super) struct Turns(Mutex<HashMap<TraceId, Weak<Mutex<()>>>>);

impl Turns {
    pub(super) async fn wait(&self, id: TraceId) -> OwnedMutexGuard<()> {
        let mut turns = self.0.lock().await;
        turns.retain(|_, turn| turn.strong_count() > 0);
        let turn = turns.get(&id).and_then(Weak::upgrade).unwrap_or_default();
        turns.insert(id, Arc::downgrade(&turn));
        drop(turns);
        turn.lock_owned().await
    }
}

impl Store {
    /// Keeps the upload if it can be read. When this returns a trace, the trace is durable.
    pub async fn add(self: &Arc<Self>, name: &str, upload: Spooled) -> Result<Added, StoreError> {
        // In a task of its own, so that a client that hangs up cannot stop it half-way.
        let (store, name) = (self.clone(), tidy(name));
        tokio::spawn(async move {
            let _turn = store.turns.wait(upload.id).await;
            let added = match store.whole_trace(upload.id).await? {
                Some(record) => Added { record, new: None },
                None => store.add_new(name, upload).await?,
            };
            store.recent.insert(added.record.id, added.record.clone()).await;
            store.catalog.changed();
            Ok(added)
        })
        .await?
    }

    /// The trace's record, if it has one. A damaged trace is cleared away for the upload to mend.
    async fn whole_trace(&self, id: TraceId) -> Result<Option<Arc<Record>>, StoreError> {
        let whole = async {
            let record = self.read_record(id).await?.ok_or(StoreError::NoSuchTrace(id))?;
            self.find_upload(&record).await.map(|_| record)
        };
        match whole.await {
            Err(StoreError::NoSuchTrace(_)) => Ok(None),
            Err(StoreError::Damaged(..)) => {
                self.backend.delete(&id.record_key()).await.map(|()| None)
            }
            found => found.map(Some),
        }
    }

    async fn add_new(&self, name: String, upload: Spooled) -> Result<Added, StoreError> {
        let (id, size) = (upload.id, upload.size);
        let [upload_key, snapshot_key] = id.new_keys();
        let trace = match self.write_objects(upload, &upload_key, &snapshot_key).await {
            Ok(trace) => trace,
            Err(error) => {
                self.backend.discard(&[&upload_key, &snapshot_key]).await;
                return Err(error);
            }
        };
        let ours = Record {
            version: Record::VERSION,
            id,
            name,
            uploaded_at: Timestamp::now(),
            size,
            runtime: trace.runtime,
            format: trace.format.clone(),
            track_count: trace.tracks.len(),
            duration: trace.tracks.iter().map(|track| track.duration).max().unwrap_or_default(),
            max_unpacked: self.limits.max_unpacked,
            upload: upload_key,
            snapshot: snapshot_key,
        };
        let committed = self.commit(&ours).await;
        let surely_unused = match &committed {
            Ok(record) => record.upload != ours.upload,
            Err(StoreError::Full(_)) => matches!(self.read_record(id).await, Ok(None)),
            // A write that seemed to fail may yet land, so it is for the sweep to decide.
            Err(_) => false,
        };
        if surely_unused {
            self.backend.discard(&[&ours.upload, &ours.snapshot]).await;
        }
        Ok(Added { record: committed?, new: (!surely_unused).then_some(trace) })
    }

    async fn write_objects(
        &self,
        upload: Spooled,
        upload_key: &str,
        snapshot_key: &str,
    ) -> Result<Arc<Trace>, StoreError> {
        let slot = self.parses.slot().await?;
        let started = Instant::now();
        let (content, limits) = (upload.reader()?, self.limits);
        let refused = CancellationToken::new();
        let parsed = async {
            let refuse_on_error = refused.drop_guard_ref();
            self.counters.parses.inc();
            let (trace, snapshot) = slot.run(move || parse(content, limits)).await??;
            self.backend.write_cache(snapshot_key, snapshot).await?;
            refuse_on_error.disarm();
            Ok::<_, StoreError>(trace)
        };
        let (trace, kept) = tokio::join!(parsed, self.backend.keep(upload_key, upload, &refused));
        let trace = trace?;
        kept?;
        // The other half of the grace is for clocks that disagree.
        if started.elapsed() > sweep::GRACE / 2 {
            return Err(StoreError::Away("storing the upload took too long".to_owned()));
        }
        Ok(trace)
    }

    /// Writes the record unless another server got there first, and returns the one that stands.
    async fn commit(&self, ours: &Record) -> Result<Arc<Record>, StoreError> {
        let json = Bytes::from(serde_json::to_vec_pretty(ours).map_err(StoreError::internal)?);
        for attempt in 0..COMMIT_ATTEMPTS {
            if self.backend.create(&ours.id.record_key(), json.clone()).await? {
                return Ok(Arc::new(ours.clone()));
            }
            // This may be ours after all, if the client repeated a request whose answer was lost.
            if let Some(standing) = self.read_record(ours.id).await? {
                return Ok(standing);
            }
            // S3 also answers 409 while a rival write is under way, and that one may fail.
            tokio::time::sleep(Duration::from_millis(20 << attempt)).await;
        }
        Err(StoreError::Busy("uploads of this file"))
    }
}

/// A name fit for a list: one short line, and never empty.
fn tidy(name: &str) -> String {
    let line = name.chars().map(|letter| if letter.is_control() { ' ' } else { letter });
    match line.take(MAX_NAME_CHARS).collect::<String>().trim() {
        "" => "unnamed".to_owned(),
        name => name.to_owned(),
    }
}
