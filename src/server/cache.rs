//! Models, request logs, intermediate results and finished answers, under one byte budget.
//!
//! Keys name an upload, not a trace's id, so nothing here can outlive a delete and be taken for a
//! later upload's. Entries therefore never need withdrawing: the least recently used make room.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use futures::executor::block_on;
use moka::policy::EvictionPolicy;

use crate::analysis::AnswerError;
use crate::analysis::cache::{self, Build, Cacheable, LocalCache};
use crate::analysis::cancel::{CancelToken, checkpoint};
use crate::store::KeyedLock;

/// Weights are 32 bits, so they count in these.
const KIB: u64 = 1024;

/// The cache's own keeping of one entry, roughly.
const OVERHEAD: usize = 512;

pub struct Cache {
    entries: moka::future::Cache<Key, Arc<dyn Cacheable>>,
    /// Held by whoever computes an entry, so that others who want it wait.
    pub computing: KeyedLock<Key>,
}

/// A hash of all that an entry depends on, which can be long.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key(pub blake3::Hash);

impl Key {
    pub fn of<'a>(parts: impl IntoIterator<Item = &'a str>) -> Self {
        let mut hasher = blake3::Hasher::new();
        for part in parts {
            hasher.update(&part.len().to_le_bytes()).update(part.as_bytes());
        }
        Self(hasher.finalize())
    }
}

impl Cache {
    pub fn new(budget: u64) -> Self {
        let weight = |_: &Key, value: &Arc<dyn Cacheable>| {
            let kibibytes = ((value.size_in_bytes() + OVERHEAD) as u64).div_ceil(KIB);
            u32::try_from(kibibytes).unwrap_or(u32::MAX)
        };
        // The default policy rejects new entries when full, and the newest trace is the one wanted.
        let builder = moka::future::Cache::builder().eviction_policy(EvictionPolicy::lru());
        let entries = builder.max_capacity(budget / KIB).weigher(weight).build();
        Self { entries, computing: KeyedLock::default() }
    }

    pub async fn bytes(&self) -> u64 {
        self.entries.run_pending_tasks().await;
        self.entries.weighted_size() * KIB
    }

    pub async fn get(&self, key: Key) -> Option<Arc<dyn Cacheable>> {
        self.entries.get(&key).await
    }

    /// A value that is larger than the whole budget is not kept.
    pub async fn insert(&self, key: Key, value: Arc<dyn Cacheable>) {
        if self.entries.policy().max_capacity() >= Some(value.size_in_bytes() as u64 / KIB) {
            self.entries.insert(key, value).await;
            self.entries.run_pending_tasks().await; // makes room now, not at some later request
        }
    }

    pub async fn clear(&self) {
        self.entries.invalidate_all();
        self.entries.run_pending_tasks().await;
    }
}

/// The memory that one job may still spend on what is out of proportion to its traces.
pub struct Allowance {
    left: AtomicU64,
    shortfall: AtomicU64,
    pub token: CancelToken,
}

impl Allowance {
    pub fn new(bytes: u64) -> Self {
        Self { left: bytes.into(), shortfall: 0.into(), token: CancelToken::default() }
    }

    /// What the job asked for in vain, if that is why it was cancelled.
    pub fn shortfall(&self) -> u64 {
        self.shortfall.load(Ordering::SeqCst)
    }
}

/// One job's view of one trace's intermediate results.
pub struct TraceCache {
    pub shared: Arc<Cache>,
    /// Names the upload and its request log.
    pub trace: String,
    /// What the job has used, so that it builds nothing twice however small the cache is.
    pub used: LocalCache,
    pub allowance: Arc<Allowance>,
}

impl cache::Cache for TraceCache {
    // Answers are computed on threads that may block.
    fn entry(&self, key: String, build: Build<'_>) -> Result<Arc<dyn Cacheable>, AnswerError> {
        let shared_key = Key::of(["intermediate", &self.trace, &key]);
        let get_or_build = || {
            let _lock = block_on(self.shared.computing.lock(shared_key));
            if let Some(value) = block_on(self.shared.get(shared_key)) {
                return Ok(value);
            }
            checkpoint();
            let value = build()?;
            block_on(self.shared.insert(shared_key, value.clone()));
            Ok(value)
        };
        self.used.entry(key, Box::new(get_or_build))
    }

    fn reserve(&self, bytes: usize) {
        let Allowance { left, shortfall, token } = &*self.allowance;
        let take = |left: u64| left.checked_sub(bytes as u64);
        if left.fetch_update(Ordering::SeqCst, Ordering::SeqCst, take).is_err() {
            shortfall.fetch_add(bytes as u64, Ordering::SeqCst);
            token.cancel();
            checkpoint();
        }
    }
}
