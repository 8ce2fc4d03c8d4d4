//! Heap models: what the same allocation would cost under other limits.
//!
//! Each model replays the recorded allocation twice, under the present limits and the new ones,
//! and scales what was measured by the ratio. So an error that the two replays share cancels out.

mod allocation;
mod generational;
mod headroom;
mod limits;
mod outcome;
mod pacer;
mod statistics;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use super::Selection;
use super::cache::Cacheable;
use crate::model::Size;
pub use generational::{Layout, PauseFit, most_eden};
pub use limits::{Growth, Limits};
use outcome::{Costs, Margins};
pub use outcome::{Estimate, Outcome};

/// How a collector decides when to run, which chooses the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HeapKind {
    /// Each cycle aims to end at a goal, which is the marked heap and a percentage more.
    Pacer,
    /// A young generation is collected whenever it is full.
    Generational(Layout),
    /// Concurrent cycles race the program for a heap of fixed size. The first few start early.
    Headroom { warm_up_cycles: u32 },
}

/// Why a model gives no number.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Inapplicable {
    #[error("There is no model of this collector's heap.")]
    NoModel,
    #[error(
        "The model needs {LEAST_COLLECTIONS} intervals between collections with the heap's sizes, \
         and has {0}."
    )]
    TooFewCollections(usize),
    #[error("The file does not show the heap's limit, which the model starts from.")]
    UnknownLimit,
    #[error(
        "Most collections were set off by the program or by a timer, and not by a full heap, so \
         they do not show what the limits do."
    )]
    NotTriggeredByHeap,
    #[error(
        "The live data of {} does not fit these limits with room to collect: the program would \
         run out of memory, or do little but collect.", Size(*.0)
    )]
    BelowLiveSize(u64),
    #[error(
        "The {} that stayed in the heap does not fit these limits, and no collection of the old \
         generation shows how much of it is alive.", Size(*.0)
    )]
    BelowRetainedSize(u64),
    #[error(
        "About {0}% of the allocation went straight into the old generation, so the size of the \
         young one does not decide how often the collector runs."
    )]
    AllocatesOld(u32),
    #[error("With no limit on growth or on memory, the collector never runs.")]
    NeverCollects,
    #[error("The young generation does not fit in the heap, or is too small to hold anything.")]
    BadYoungSize,
}

const LEAST_COLLECTIONS: usize = 3;
const MIB: f64 = bytesize::MIB as f64;

/// One of the models, fitted to a recording.
trait Replay: Send + Sync {
    /// The costs under `limits`. A `bias` of 0 is the best guess at what the recording cannot
    /// show; -1 and 1 are the ends of what is plausible.
    fn predict(&self, limits: &Limits, bias: f64) -> Result<Costs, Inapplicable>;
}

/// A collector's heap, fitted to a stretch of a track.
#[derive(Clone)]
pub struct HeapModel {
    replay: Arc<dyn Replay>,
    recorded: Costs,
    margins: Margins,
    present: Limits,
    inferred: Limits,
    live: u64,
    young_size: Option<u64>,
}

struct Fitted(Result<HeapModel, Inapplicable>);

impl Cacheable for Fitted {
    fn size_in_bytes(&self) -> usize {
        allocation::MAX_BYTES
    }
}

impl HeapModel {
    pub fn new(selection: &Selection<'_>, kind: HeapKind) -> Result<Self, Inapplicable> {
        let fit = || match kind {
            HeapKind::Pacer => pacer::fit(selection),
            HeapKind::Generational(layout) => generational::fit(selection, layout),
            HeapKind::Headroom { warm_up_cycles } => headroom::fit(selection, warm_up_cycles),
        };
        let fitted = selection.cached(selection.range, || Ok(Fitted(fit())));
        fitted.map_or_else(|_| fit(), |fitted| fitted.0.clone())
    }

    /// The limits in force, read from the file or inferred. One that does not bind may be unknown.
    pub fn present(&self) -> Limits {
        self.present
    }

    /// Those of the present limits that the file does not state.
    pub fn inferred(&self) -> Limits {
        self.inferred
    }

    /// The bytes that stay alive.
    pub fn live(&self) -> u64 {
        self.live
    }

    /// The young generation's usual size, whether a limit set it or the collector did.
    pub fn young_size(&self) -> Option<u64> {
        self.young_size
    }

    /// What the recording itself cost.
    pub fn now(&self) -> Outcome {
        Outcome::exactly(&self.recorded)
    }

    /// The smallest heap in which not even the high end of the range has a stall.
    pub fn least_heap_without_stalls(&self) -> Option<u64> {
        self.recorded.stalls?;
        let sizes =
            std::iter::successors(Some(self.live.max(1 << 20)), |size| size.checked_add(size / 16));
        let stalls =
            |heap| self.predict(&Limits { heap: Some(heap), ..Limits::default() }).ok()?.stalls;
        sizes.take(128).find(|&heap| stalls(heap).is_some_and(|stalls| stalls.high == 0.0))
    }

    pub fn predict(&self, limits: &Limits) -> Result<Outcome, Inapplicable> {
        let best = self.replay.predict(limits, 0.0)?;
        let ends = [-1.0, 1.0].map(|bias| self.replay.predict(limits, bias).unwrap_or(best));
        Ok(Outcome::between(&best, &ends, &self.recorded, self.margins))
    }
}
