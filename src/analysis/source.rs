//! A parsed trace, and what is kept with it between questions.

use std::sync::Arc;

use super::{
    AnswerError, FunctionCache, FunctionKey, IncludeFlags, LocalCache, Selection, Utilization,
};
use crate::model::Trace;

/// A parsed trace, with its name and the cache of its utilization functions.
#[derive(Clone)]
pub struct Source {
    pub name: String,
    /// The path of its page, where a server has one.
    pub url: Option<String>,
    pub trace: Arc<Trace>,
    pub functions: Arc<dyn FunctionCache>,
}

impl Source {
    /// A trace that no server holds.
    pub fn local(name: impl Into<String>, trace: Trace) -> Self {
        Self {
            name: name.into(),
            url: None,
            trace: Arc::new(trace),
            functions: Arc::new(LocalCache::default()),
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
        self.source.functions.get_or_build(key, &|| Utilization::build(self.track, key))
    }
}
