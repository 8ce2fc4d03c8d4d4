//! A parsed trace, and what is kept with it between questions.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::cache::{Cache, LocalCache};
use super::utilization::{FunctionKey, mean_and_mmu};
use super::{AnswerError, IncludeFlags, Selection, Utilization, View};
use crate::model::requests::RequestLog;
use crate::model::{Nanos, Trace};

/// A parsed trace, with its name, its request log and the cache of its intermediate results.
#[derive(Clone)]
pub struct Source {
    pub name: String,
    /// The path of its page, where a server has one.
    pub url: Option<String>,
    pub labels: BTreeMap<String, String>,
    pub trace: Arc<Trace>,
    /// The requests that were measured while it was recorded.
    pub requests: Option<Arc<RequestLog>>,
    /// For a log that is being followed: the bytes read so far, which its summary gives as `size_bytes`.
    pub live_size: Option<u64>,
    pub cache: Arc<dyn Cache>,
}

/// A trace's name and its `build` label, since a CI job gives every build's file one name.
pub fn with_build(name: &str, labels: &BTreeMap<String, String>) -> String {
    labels.get("build").map_or(name.to_owned(), |build| format!("{name} (build {build})"))
}

impl Source {
    /// A trace that no server holds.
    pub fn local(name: impl Into<String>, trace: impl Into<Arc<Trace>>) -> Self {
        Self {
            name: crate::model::clean_name(&name.into()),
            url: None,
            labels: BTreeMap::new(),
            trace: trace.into(),
            requests: None,
            live_size: None,
            cache: Arc::new(LocalCache::default()),
        }
    }
}

impl Selection<'_> {
    /// The whole track's utilization function, from the cache if it was built before.
    pub fn utilization(&self, flags: &IncludeFlags) -> Result<Arc<Utilization>, AnswerError> {
        let key = self.function_key(flags)?;
        self.cached(key, || Utilization::build(self.track, key, &*self.source.cache))
    }

    /// The range's mean utilization and its MMU at one window, in little memory.
    pub fn mean_and_mmu(
        &self,
        flags: &IncludeFlags,
        window: Nanos,
    ) -> Result<(f64, f64), AnswerError> {
        const EDGES_PER_PART: usize = 1 << 16;
        if flags.view == View::System {
            let key = self.function_key(flags)?;
            return Ok(mean_and_mmu(self.track, key, self.range, window, EDGES_PER_PART));
        }
        let function = self.utilization(flags)?;
        Ok((function.mean(self.range), function.mmu(self.range, &[window])[0]))
    }

    fn function_key(&self, flags: &IncludeFlags) -> Result<FunctionKey, AnswerError> {
        self.require_placed_pauses()?;
        Ok(FunctionKey { include: flags.include(), view: flags.view, cpus: self.scope.cpus })
    }
}
