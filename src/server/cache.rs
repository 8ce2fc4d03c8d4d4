//! Models, utilization functions and finished answers, under one byte budget.
//!
//! Keys name an upload, not a trace's id, so nothing here can outlive a delete and be taken for a
//! later upload's. Entries therefore never need withdrawing: the least recently used make room.

use std::any::Any;
use std::sync::Arc;

use futures::executor::block_on;
use moka::policy::EvictionPolicy;

use super::Reply;
use crate::analysis::AnswerError;
use crate::analysis::cache::{self, Build, Cacheable};
use crate::model::Trace;
use crate::store::Record;

/// Weights are 32 bits, so they count in these.
const KIB: u64 = 1024;

/// The cache's own keeping of one entry, roughly.
const OVERHEAD: usize = 512;

#[derive(Clone)]
pub struct Cache(moka::future::Cache<Key, Entry>);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    Model(String),
    Function(String, String),
    /// A hash of the uploads and the question, which can be long.
    Reply(blake3::Hash),
}

#[derive(Clone)]
struct Entry {
    value: Arc<dyn Any + Send + Sync>,
    bytes: usize,
}

impl Cache {
    pub fn new(budget: u64) -> Self {
        let weight = |_: &Key, entry: &Entry| {
            u32::try_from(((entry.bytes + OVERHEAD) as u64).div_ceil(KIB)).unwrap_or(u32::MAX)
        };
        // The default policy turns new entries away when full, and the newest trace is the one wanted.
        let builder = moka::future::Cache::builder().eviction_policy(EvictionPolicy::lru());
        Self(builder.max_capacity(budget / KIB).weigher(weight).build())
    }

    pub async fn bytes(&self) -> u64 {
        self.0.run_pending_tasks().await;
        self.0.weighted_size() * KIB
    }

    pub async fn model<E: Clone + Send + Sync + 'static>(
        &self,
        record: &Record,
        load: impl Future<Output = Result<Arc<Trace>, E>>,
    ) -> Result<Arc<Trace>, E> {
        self.get(Key::Model(record.upload.clone()), Trace::size_in_bytes, load).await
    }

    pub fn functions(&self, record: &Record) -> Arc<dyn cache::Cache> {
        Arc::new(Functions { cache: self.clone(), upload: record.upload.clone() })
    }

    pub async fn reply<E: Clone + Send + Sync + 'static>(
        &self,
        records: &[Arc<Record>],
        question: &str,
        work: impl Future<Output = Result<Arc<Reply>, E>>,
    ) -> Result<Arc<Reply>, E> {
        let mut key = blake3::Hasher::new();
        for record in records {
            key.update(record.upload.as_bytes()).update(b"\n");
        }
        let key = Key::Reply(key.update(question.as_bytes()).finalize());
        self.get(key, Reply::size_in_bytes, work).await
    }

    /// Of those who ask for a missing entry at once, one loads it and the rest wait. One that is
    /// larger than the whole budget is handed to them and not kept. Failures are not kept either.
    async fn get<T: Send + Sync + 'static, E: Clone + Send + Sync + 'static>(
        &self,
        key: Key,
        size: fn(&T) -> usize,
        load: impl Future<Output = Result<Arc<T>, E>>,
    ) -> Result<Arc<T>, E> {
        let load = async { load.await.map(|value| Entry { bytes: size(&value), value }) };
        let found =
            self.0.entry(key).or_try_insert_with(load).await.map_err(Arc::unwrap_or_clone)?;
        if found.is_fresh() {
            self.0.run_pending_tasks().await; // makes room now, not at some later request
        }
        let value = found.into_value().value.downcast();
        Ok(value.unwrap_or_else(|_| unreachable!("each kind of key has one type of value")))
    }
}

/// The part of the cache that holds one upload's functions.
struct Functions {
    cache: Cache,
    upload: String,
}

impl cache::Cache for Functions {
    fn entry(&self, key: String, build: Build<'_>) -> Result<Arc<dyn Cacheable>, AnswerError> {
        let key = Key::Function(self.upload.clone(), key);
        let found = block_on(self.cache.0.get(&key)).and_then(|it| it.value.downcast().ok());
        let value: Arc<Arc<dyn Cacheable>> = found.map_or_else(|| build().map(Arc::new), Ok)?;
        let size = |value: &Arc<dyn Cacheable>| value.size_in_bytes();
        block_on(self.cache.get(key, size, async { Ok(value) })).map(Arc::unwrap_or_clone)
    }
}
