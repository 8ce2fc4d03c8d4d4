//! Costly intermediate results of one trace, kept for the next question.

use std::any::{Any, type_name};
use std::collections::HashMap;
use std::fmt::Debug;
use std::sync::{Arc, Mutex, PoisonError};

use super::{AnswerError, Selection};
use crate::model::Trace;
use crate::model::requests::RequestLog;

/// A value worth keeping between questions.
pub trait Cacheable: Any + Send + Sync {
    /// The memory that it holds, which counts toward a server's limit.
    fn size_in_bytes(&self) -> usize;
}

/// Builds a value that a cache does not have.
pub type Build<'a> = Box<dyn FnOnce() -> Result<Arc<dyn Cacheable>, AnswerError> + 'a>;

/// The intermediate results of one trace and its request log. Failures are not kept.
pub trait Cache: Send + Sync {
    fn entry(&self, key: String, build: Build<'_>) -> Result<Arc<dyn Cacheable>, AnswerError>;

    /// Announces an allocation that is out of proportion to the trace. A server may cancel the
    /// work here, and start it again once it has the memory.
    fn reserve(&self, _bytes: usize) {}
}

impl dyn Cacheable {
    /// Only for a value whose key tells its type.
    pub fn downcast<T: Cacheable>(self: Arc<Self>) -> Arc<T> {
        let value: Arc<dyn Any + Send + Sync> = self;
        value.downcast().unwrap_or_else(|_| unreachable!("a key has one type of value"))
    }
}

impl Cacheable for Trace {
    fn size_in_bytes(&self) -> usize {
        Self::size_in_bytes(self)
    }
}

impl Cacheable for RequestLog {
    fn size_in_bytes(&self) -> usize {
        Self::size_in_bytes(self)
    }
}

impl dyn Cache {
    /// The `T` for `key`, whose `Debug` text must hold all else that it depends on.
    ///
    /// This blocks while another thread builds the same value, so call it from no parallel iterator.
    pub fn get_or_build<T: Cacheable>(
        &self,
        key: impl Debug,
        build: impl FnOnce() -> Result<T, AnswerError>,
    ) -> Result<Arc<T>, AnswerError> {
        let key = format!("{} {key:?}", type_name::<T>());
        Ok(self.entry(key, Box::new(|| Ok(Arc::new(build()?))))?.downcast())
    }
}

impl Selection<'_> {
    /// The `T` of this track for `key`. The range and the CPU count are not part of the key, unless
    /// the caller puts them there.
    pub fn cached<T: Cacheable>(
        &self,
        key: impl Debug,
        build: impl FnOnce() -> Result<T, AnswerError>,
    ) -> Result<Arc<T>, AnswerError> {
        self.source.cache.get_or_build((self.index, key), build)
    }
}

/// Keeps every value, which suits a command that soon exits.
#[derive(Default)]
pub struct LocalCache(Mutex<HashMap<String, Arc<Slot>>>);

/// Locked on its own, since one value may be built from another.
type Slot = Mutex<Option<Arc<dyn Cacheable>>>;

impl Cache for LocalCache {
    fn entry(&self, key: String, build: Build<'_>) -> Result<Arc<dyn Cacheable>, AnswerError> {
        let slot =
            self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default().clone();
        let mut slot = slot.lock().unwrap_or_else(PoisonError::into_inner);
        match &*slot {
            Some(value) => Ok(value.clone()),
            None => Ok(slot.insert(build()?).clone()),
        }
    }
}
