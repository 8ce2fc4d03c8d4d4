//! What every handler shares: the store, the cache and the scheduler.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use axum::response::Redirect;
use tokio::sync::Semaphore;

use super::cache::{Cache, Key};
use super::connections::Connections;
use super::monitor::Metrics;
use super::upload::MAX_UPLOADS;
use super::{Access, LiveLog, Problem};
use crate::read::Limits;
use crate::scheduler::{Capacity, Scheduler};
use crate::store::{Added, Label, Location, Record, Spooled, Store, StoredTrace, TraceId};

/// What an operator decides.
pub struct Settings {
    pub store: Location,
    pub access: Access,
    pub max_upload: u64,
    pub limits: Limits,
    pub capacity: Capacity,
    pub stall_timeout: Duration,
    pub retention: Option<Duration>,
}

/// One server's state. Nothing in it but the store outlives the process.
pub struct App {
    pub store: Arc<Store>,
    pub access: Access,
    pub live_logs: Vec<LiveLog>,
    pub(super) cache: Arc<Cache>,
    pub(super) metrics: Metrics,
    pub(super) scheduler: Arc<Scheduler>,
    pub(super) connections: Connections,
    pub(super) uploads: Semaphore,
    pub(super) max_upload: u64,
    pub(super) stall_timeout: Duration,
}

impl App {
    pub fn open(settings: Settings, live_logs: Vec<LiveLog>) -> io::Result<Arc<Self>> {
        let scheduler = Scheduler::new(settings.capacity);
        let store =
            Store::open(&settings.store, settings.limits, settings.retention, scheduler.clone())?;
        Ok(Arc::new(Self {
            metrics: Metrics::new(&store.counters),
            store: Arc::new(store),
            access: settings.access,
            cache: Arc::new(Cache::new(settings.capacity.cache)),
            live_logs,
            scheduler,
            connections: Connections::new(),
            uploads: Semaphore::new(MAX_UPLOADS),
            max_upload: settings.max_upload,
            stall_timeout: settings.stall_timeout,
        }))
    }

    /// What every path in a link begins with: nothing, or the path of `--public-url`.
    pub fn prefix(&self) -> &str {
        self.access.prefix()
    }

    /// The path of a trace's page.
    pub fn page_path(&self, record: &Record) -> String {
        format!("{}/traces/{}", self.prefix(), record.id)
    }

    /// To a trace's page, with the query string that it had.
    pub fn back_to(&self, id: TraceId, query: &str) -> Redirect {
        let pairs = form_urlencoded::parse(query.trim_start_matches('?').as_bytes());
        let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish();
        Redirect::to(format!("{}/traces/{id}?{query}", self.prefix()).trim_end_matches('?'))
    }

    /// The trace whose id a URL gives.
    pub async fn trace(&self, id: &str) -> Result<Arc<StoredTrace>, Problem> {
        let id = id.parse().map_err(Problem::not_found)?;
        Ok(match self.live_log(id) {
            Some(log) => Arc::new(StoredTrace { record: log.record(None), request_log: None }),
            None => self.store.trace(id).await?,
        })
    }

    /// Stores an upload, and caches its model for the questions that will follow.
    pub async fn add(
        &self,
        name: &str,
        labels: Vec<Label>,
        content: Spooled,
    ) -> Result<Added, Problem> {
        let added = self.store.add(name, labels, content).await?;
        if let Some(trace) = added.trace.clone() {
            self.cache.insert(Key::of([&*added.record.upload]), trace).await;
        }
        Ok(added)
    }
}
