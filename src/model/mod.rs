//! What a collector did, in terms that fit every runtime.
//!
//! Readers produce a [`Trace`]; everything else consumes one and knows no file format.

mod builder;
mod category;
mod collection;
mod date;
mod details;
mod id;
mod limits;
mod name;
mod nanos;
mod phase;
mod program;
pub mod requests;
mod settings;
mod span;
mod trace;
mod track;
mod units;
mod warning;

pub use builder::TrackBuilder;
pub use category::{Category, CategorySet, Coverage, Fidelity, PerCategory};
pub use collection::{
    Collection, CollectionKind, EvacuationFailure, HeapChange, HeapSample, IncrementalMarking,
    OwnSpeed, Speed, Trigger,
};
pub use date::{WallClock, Zone};
pub use details::{Copying, Details, DetailsTable, Generations};
pub use id::{CollectionId, DetailsId, Interner, LaneId, NameId, PhaseId, StackId};
pub use limits::{LimitExceeded, MAX_TRACKS, check_track_count};
pub use name::clean_name;
pub use nanos::Nanos;
pub use phase::{PhaseRole, PhaseTiming, PhaseTotal, Phases, Workers};
pub use program::{Frame, Task};
pub use settings::{Settings, Version};
pub use span::{Affects, AssistKind, Safepoint, Span, Wait};
pub use trace::{Collector, Runtime, Trace};
pub use track::{Application, Placement, ProcessorCount, Track};
pub use units::{Count, Percent, Size};
pub use warning::{Warning, WarningCode};

/// Makes a property test repeatable.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
