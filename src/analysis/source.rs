//! A parsed trace, and what is kept with it between questions.

use std::sync::Arc;

use super::cache::{Cache, LocalCache};
use super::{AnswerError, FunctionKey, IncludeFlags, Selection, Utilization};
use crate::model::Trace;
use crate::model::requests::RequestLog;

/// A parsed trace, with its name, its request log and the cache of its intermediate results.
#[derive(Clone)]
pub struct Source {
    pub name: String,
    /// The path of its page, where a server has one.
    pub url: Option<String>,
    pub trace: Arc<Trace>,
    /// The requests that were measured while it was recorded.
    pub requests: Option<Arc<RequestLog>>,
    pub cache: Arc<dyn Cache>,
}

impl Source {
    /// A trace that no server holds.
    pub fn local(name: impl Into<String>, trace: impl Into<Arc<Trace>>) -> Self {
        Self {
            name: name.into(),
            url: None,
            trace: trace.into(),
            requests: None,
            cache: Arc::new(LocalCache::default()),
        }
    }
}

impl Selection<'_> {
    /// The whole track's utilization function, from the cache if it was built before.
    pub fn utilization(&self, flags: &IncludeFlags) -> Result<Arc<Utilization>, AnswerError> {
        self.require_placed_pauses()?;
        let key = FunctionKey {
            track: self.index,
            include: flags.include(),
            view: flags.view,
            cpus: self.cpus,
        };
        let cache = &*self.source.cache;
        cache.get_or_build(key, || Utilization::build(self.track, key, cache))
    }
}
