//! Logs that are still being written. They are served like stored traces, but are not in the store.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use axum::http::StatusCode;
use jiff::Timestamp;

use super::{App, Problem};
use crate::follow::Followed;
use crate::model::Trace;
use crate::store::{Record, StoreError, TraceId};

/// A file given with `--follow`.
pub struct LiveLog {
    /// A hash of its path, so that its link outlasts a restart.
    id: TraceId,
    log: Arc<Followed>,
    followed_since: Timestamp,
    /// Of the model that was built last; 0 before the first.
    model_bytes: AtomicU64,
}

impl LiveLog {
    /// Reads what the file holds so far, and follows it from there.
    pub fn start(path: &Path) -> anyhow::Result<Self> {
        let absolute = std::path::absolute(path)?;
        let mut hasher = blake3::Hasher::new_derive_key("mmuscope 1 followed path");
        let id = TraceId::of(hasher.update(absolute.as_os_str().as_encoded_bytes()));
        let log = Followed::start(path)?;
        Ok(Self { id, log, followed_since: Timestamp::now(), model_bytes: 0.into() })
    }

    pub fn size(&self) -> u64 {
        self.log.size()
    }

    /// The log as it is now. Only the list needs the fields that come from the `model`.
    pub fn record(&self, model: Option<&Trace>) -> Arc<Record> {
        let model_bytes = Some(self.model_bytes.load(Ordering::Relaxed)).filter(|&it| it > 0);
        let mut record = Record::live(self.id, self.log.name(), self.size(), model);
        (record.uploaded_at, record.model_bytes) = (self.followed_since, model_bytes);
        Arc::new(record)
    }

    pub async fn model(&self) -> Result<Arc<Trace>, StoreError> {
        let log = self.log.clone();
        let model = tokio::task::spawn_blocking(move || log.trace()).await??;
        self.model_bytes.store(model.size_in_bytes() as u64, Ordering::Relaxed);
        Ok(model)
    }
}

impl App {
    pub fn live_log(&self, id: TraceId) -> Option<&LiveLog> {
        self.live_logs.iter().find(|log| log.id == id)
    }

    /// The id that a URL gives, for a route that needs the store.
    pub fn stored_id(&self, text: &str) -> Result<TraceId, Problem> {
        let id = text.parse().map_err(Problem::not_found)?;
        let detail =
            "this log is followed, and not stored; upload the file to keep, label or fetch it";
        self.live_log(id).map_or(Ok(id), |_| Err(Problem::new(StatusCode::CONFLICT, detail)))
    }
}
