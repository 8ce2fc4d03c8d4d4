//! What a runtime is given to treat a symptom, and what it hands back.

use crate::analysis::Selection;
use crate::analysis::findings::Problem;
use crate::analysis::what_if::HeapModel;
use crate::model::Nanos;

/// A symptom to treat, in its recording.
pub struct Case<'a> {
    pub selection: &'a Selection<'a>,
    pub problem: &'a Problem,
    /// The longest delay that a request can bear.
    pub slack: Nanos,
    pub model: Option<&'a HeapModel>,
}

/// What to change.
#[derive(Clone, Debug, Default)]
pub struct Treatment {
    /// Where the runtime's users know the problem by another name.
    pub title: Option<&'static str>,
    pub advice: String,
    /// Ready to append to the command line or the environment.
    pub settings: Vec<String>,
}

impl Treatment {
    /// Advice that no setting goes with.
    pub fn advice(advice: impl Into<String>) -> Self {
        Self { advice: advice.into(), ..Self::default() }
    }
}
