//! Stretches of time that the collector took from the program.

use serde::{Deserialize, Serialize};

use super::{Category, CollectionId, LaneId, NameId, Nanos, StackId};

/// One stretch of GC work.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Span {
    pub start: Nanos,
    pub end: Nanos,
    pub category: Category,
    pub affects: Affects,
    /// The runtime's own word for the work: `Pause Young (Normal)`, `GC (dedicated)`.
    pub label: NameId,
    /// The processor or thread that it ran on. Spans that overlap on one lane take it only once.
    pub lane: Option<LaneId>,
    /// The processors it takes: 1 for one measured thread, total ÷ length for a spread total.
    pub intensity: f32,
    pub collection: Option<CollectionId>,
    /// The code that was made to do the work.
    pub stack: Option<StackId>,
    /// What held the program up, if the category is `assist`.
    pub assist: Option<AssistKind>,
}

/// The ways in which a collector delays one thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum AssistKind {
    /// It marked, to pay for what it allocates.
    Mark,
    /// It owed marking work, and waited for some to do or for a processor.
    WaitForWork,
    /// It waited for a collection to free memory.
    AllocationStall,
    /// It waited for an object to be moved.
    RelocationStall,
    /// It was made to sleep, so that the collector keeps up.
    Pacing,
    /// It waited for native code to leave a critical section, which holds off the collection.
    CriticalSectionStall,
    /// It ran a step of incremental marking.
    IncrementalStep,
}

/// Time that one task spent waiting for the collector. It takes no processor, so it is in no curve.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wait {
    pub start: Nanos,
    pub end: Nanos,
    /// The runtime's own words: `GC mark assist wait for work`.
    pub label: NameId,
    /// `None` where the task chose to wait, as for a collection that it asked for.
    pub assist: Option<AssistKind>,
    pub collection: Option<CollectionId>,
    pub stack: Option<StackId>,
}

/// Whom a span takes time from. The reader decides, so that analysis needs to know no runtime.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Affects {
    /// Everyone: the world is stopped.
    World,
    /// The application on the span's own lane.
    Lane,
    /// All processors evenly, because the file has only a total for all threads.
    Spread,
    /// The machine, but no lane of the application: it counts in the `system` view alone.
    Machine,
}

impl Span {
    /// A span of intensity 1 on no lane; set the rest with `Span { lane, ..Span::new(…) }`.
    pub fn new(
        category: Category,
        affects: Affects,
        label: NameId,
        start: Nanos,
        end: Nanos,
    ) -> Self {
        Self {
            start,
            end,
            category,
            affects,
            label,
            lane: None,
            intensity: 1.0,
            collection: None,
            stack: None,
            assist: None,
        }
    }

    /// A stop-the-world GC pause.
    pub fn pause(label: NameId, start: Nanos, end: Nanos) -> Self {
        Self::new(Category::Stw, Affects::World, label, start, end)
    }

    /// A delay to one thread.
    pub fn assist(kind: AssistKind, label: NameId, start: Nanos, end: Nanos) -> Self {
        Self { assist: Some(kind), ..Self::new(Category::Assist, Affects::Lane, label, start, end) }
    }

    /// This span with `total` of processor time spread evenly over it.
    pub fn holding(self, total: Nanos) -> Self {
        Self { intensity: total.share_of(self.length()).unwrap_or(0.0) as f32, ..self }
    }

    pub fn length(&self) -> Nanos {
        self.end - self.start
    }

    /// Its length times its intensity.
    pub fn processor_time(&self) -> Nanos {
        Nanos::from_f64(self.length().as_f64() * f64::from(self.intensity))
    }
}

/// A stop of the world as the application felt it, from the request to the release.
///
/// The builder turns whatever of it lies outside the GC's own pauses into `safepoint` spans.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Safepoint {
    pub start: Nanos,
    pub end: Nanos,
    /// How long the threads took to stop.
    pub reaching: Option<Nanos>,
    /// The operation: `G1CollectForAllocation`, `ThreadDump`, `read mem stats`.
    pub label: NameId,
    /// Whether it is the collector's, and so the gross time of any pauses in it.
    pub for_gc: bool,
}
