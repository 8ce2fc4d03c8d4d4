//! Where built functions wait for the next question.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use super::Utilization;
use crate::analysis::{AnswerError, View};
use crate::model::CategorySet;

/// Everything that a trace's utilization function depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FunctionKey {
    pub track: usize,
    pub include: CategorySet,
    pub view: View,
    pub cpus: Option<u32>,
}

/// The utilization functions of one trace.
pub trait FunctionCache: Send + Sync {
    /// May block while another thread builds the same function, so call it from no rayon job.
    fn get_or_build(
        &self,
        key: FunctionKey,
        build: &dyn Fn() -> Result<Utilization, AnswerError>,
    ) -> Result<Arc<Utilization>, AnswerError>;
}

/// Keeps every function, which suits a command that soon exits.
#[derive(Default)]
pub struct LocalCache(Mutex<HashMap<FunctionKey, Arc<Utilization>>>);

impl FunctionCache for LocalCache {
    fn get_or_build(
        &self,
        key: FunctionKey,
        build: &dyn Fn() -> Result<Utilization, AnswerError>,
    ) -> Result<Arc<Utilization>, AnswerError> {
        let mut functions = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(function) = functions.get(&key) {
            return Ok(Arc::clone(function));
        }
        let function = Arc::new(build()?);
        functions.insert(key, Arc::clone(&function));
        Ok(function)
    }
}
