//! What every handler shares: the store, the cache, and the way from a URL to its answer.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Semaphore;

use super::cache::Cache;
use super::monitor::Metrics;
use super::upload::MAX_UPLOADS;
use super::{Access, Problem, Reply};
use crate::analysis::Source;
use crate::read::Limits;
use crate::store::{Added, Location, Pool, Record, Spooled, Store, processors};

/// What an operator decides.
pub struct Settings {
    pub store: Location,
    pub access: Access,
    pub max_upload: u64,
    pub limits: Limits,
    pub max_parses: usize,
    pub stall_timeout: Duration,
    pub cache_bytes: u64,
}

/// One server's state. Nothing in it but the store outlives the process.
pub struct App {
    pub store: Arc<Store>,
    pub access: Access,
    pub(super) cache: Cache,
    pub(super) metrics: Metrics,
    /// Apart from the store's parses, so that curves go on being drawn during a long one.
    answers: Pool,
    pub(super) uploads: Semaphore,
    pub(super) max_upload: u64,
    pub(super) stall_timeout: Duration,
}

impl App {
    pub fn open(settings: Settings) -> io::Result<Arc<Self>> {
        let store = Store::open(&settings.store, settings.limits, settings.max_parses)?;
        Ok(Arc::new(Self {
            metrics: Metrics::new(&store.counters),
            store: Arc::new(store),
            access: settings.access,
            cache: Cache::new(settings.cache_bytes),
            answers: Pool::new("answers", 2 * processors()),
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

    /// The trace whose id a URL gives.
    pub async fn record(&self, id: &str) -> Result<Arc<Record>, Problem> {
        Ok(self.store.record(id.parse().map_err(Problem::not_found)?).await?)
    }

    pub async fn delete(&self, id: &str) -> Result<(), Problem> {
        Ok(self.store.delete(id.parse().map_err(Problem::not_found)?).await?)
    }

    /// The reply to a `question` about some traces: from the cache, or else by doing the `work` on
    /// their sources, off the async threads.
    ///
    /// The question must hold everything else that the reply depends on. A URL usually does.
    pub async fn answer(
        &self,
        records: &[Arc<Record>],
        question: &str,
        work: impl FnOnce(&[Source]) -> Result<Reply, Problem> + Send + 'static,
    ) -> Result<Reply, Problem> {
        let compute = async {
            let loads: Vec<_> = records.iter().map(|record| self.source(record)).collect();
            let sources = futures::future::try_join_all(loads).await?;
            self.metrics.answers_computed.inc();
            self.answers.slot().await?.run(move || work(&sources).map(Arc::new)).await?
        };

        let reply = self.cache.reply(records, question, compute).await?;
        Ok(Reply::clone(&reply))
    }

    async fn source(&self, record: &Record) -> Result<Source, Problem> {
        Ok(Source {
            name: record.name.clone(),
            url: Some(self.page_path(record)),
            trace: self.cache.model(record, self.store.model(record)).await?,
            requests: None,
            cache: self.cache.functions(record),
        })
    }

    /// Stores an upload, and keeps its model at hand for the questions that will follow.
    pub async fn keep(&self, name: &str, content: Spooled) -> Result<Added, Problem> {
        let added = self.store.add(name, content).await?;
        if let Some(trace) = added.new.clone() {
            self.cache.model::<Problem>(&added.record, async { Ok(trace) }).await?;
        }
        Ok(added)
    }
}
