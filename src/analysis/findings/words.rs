//! The words that differ from one runtime to the next. Analysis declares them, and `runtimes`
//! supplies them, so that an answer reads naturally without analysis knowing any runtime.

use crate::analysis::Selection;
use crate::model::Track;

/// A runtime's own terms, what they mean there, and how to record it better.
#[derive(Clone, Copy, Debug)]
pub struct Words {
    /// What runs the program's code, in the singular and in lower case.
    pub thread: &'static str,
    /// A heading for the `assist` category.
    pub assists: &'static str,
    /// A collection of the young generation, capitalised.
    pub young_collection: &'static str,
    /// A collection of the whole heap, capitalised.
    pub full_collection: &'static str,
    /// The space for large objects, capitalised.
    pub large_objects: &'static str,
    /// The space for classes, capitalised.
    pub metadata: &'static str,
    /// Whether `prediction` forecasts the young pauses alone.
    pub forecasts_young_pauses: bool,
    /// How the names of the runtime's own functions begin. Advice never names one.
    pub runtime_code: &'static [&'static str],
    /// Parts of the names of phases that hold no work: waiting, and rows that sum up a worker.
    pub idle_phases: &'static [&'static str],
    /// Whether a pause includes the time to stop the threads.
    pub pauses_include_stopping: bool,
    /// Whether the collector turns to a full collection only when it has failed.
    pub full_collection_is_failure: bool,
    /// How a program marks its requests in the recording, if it can.
    pub mark_requests: Option<&'static str>,
    /// What to record for the heap's sizes, as a sentence. So are the next three.
    pub record_heap_sizes: &'static str,
    pub record_generations: &'static str,
    pub record_phases: &'static str,
    /// `None` for a collector that the model of a young pause does not describe.
    pub record_pause_model: Option<&'static str>,
}

impl Words {
    /// What fits any runtime.
    pub const NEUTRAL: Self = Self {
        thread: "thread",
        assists: "Assists and stalls",
        young_collection: "Young collection",
        full_collection: "Full collection",
        large_objects: "Large objects",
        metadata: "Class metadata",
        forecasts_young_pauses: false,
        runtime_code: &[],
        idle_phases: &[],
        pauses_include_stopping: false,
        full_collection_is_failure: false,
        mark_requests: None,
        record_heap_sizes: "These have none.",
        record_generations: "This runtime does not record them.",
        record_phases: "Record for long enough to hold a collection.",
        record_pause_model: None,
    };
}

/// Implemented in `runtimes`.
pub trait HasWords {
    fn words(&self) -> Words;
}

impl Selection<'_> {
    pub fn words(&self) -> Words {
        <Track as HasWords>::words(self.track)
    }
}
