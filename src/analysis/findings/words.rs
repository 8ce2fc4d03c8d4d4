//! The words that differ from one runtime to the next. Analysis declares them, and `runtimes`
//! supplies them, so that an answer reads naturally without analysis knowing any runtime.

use crate::analysis::Selection;
use crate::model::Track;

/// A runtime's own terms, and how to record it better.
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
