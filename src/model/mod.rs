//! What a collector did, in terms that fit every runtime.
//!
//! Readers produce a [`Trace`]; everything else consumes one and knows no file format.

mod category;
mod collection;
mod date;
mod id;
mod nanos;
mod phase;
mod program;
pub mod requests;
mod span;
mod trace;
mod track;
mod units;

pub use category::{Category, CategorySet, Coverage, Fidelity, PerCategory};
pub use collection::{
    Collection, CollectionKind, Copying, HeapChange, HeapSample, IncrementalMarking, OwnSpeed,
    Speed, Trigger,
};
pub use date::{WallClock, Zone};
pub use id::{CollectionId, Interner, LaneId, NameId, PhaseId, StackId};
pub use nanos::Nanos;
pub use phase::{PhaseRole, PhaseTiming, PhaseTotal, Phases, TooManyPhases, Workers};
pub use program::{Frame, Task};
pub use span::{Affects, Safepoint, Span};
pub use trace::{Collector, Runtime, Trace, Warning};
pub use track::{Application, Placement, ProcessorCount, Track};
pub use units::{Count, Percent, Size};
