//! The phase tree of a Go cycle, which traces and logs fill alike.

use crate::model::{
    CollectionId, LimitExceeded, Nanos, PhaseId, PhaseRole, PhaseTiming, TrackBuilder, Workers,
};

/// A part of a cycle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    SweepTermination,
    ConcurrentMark,
    DedicatedWorkers,
    FractionalWorkers,
    /// A log gives these two as one sum.
    DedicatedAndFractionalWorkers,
    IdleWorkers,
    Assists,
    MarkTermination,
    Sweeping,
}

impl Phase {
    /// Notes that this phase of `collection` began `at` some time and took `duration`.
    pub fn record(
        self,
        track: &mut TrackBuilder,
        collection: CollectionId,
        (at, duration): (Nanos, Nanos),
        workers: Option<Workers>,
    ) -> Result<(), LimitExceeded> {
        if track.phases.nodes().is_empty() {
            // The tree keeps the order of first mention, and a trace can start inside a cycle.
            for root in [Self::SweepTermination, Self::ConcurrentMark, Self::MarkTermination] {
                root.node(track)?;
            }
        }
        let phase = self.node(track)?;
        let timing = PhaseTiming { phase, collection: Some(collection), at, duration };
        track.phases.record(timing, workers);
        Ok(())
    }

    fn node(self, track: &mut TrackBuilder) -> Result<PhaseId, LimitExceeded> {
        let (name, role) = match self {
            Self::SweepTermination => ("Sweep termination", PhaseRole::Pause),
            Self::ConcurrentMark => ("Concurrent mark", PhaseRole::Concurrent),
            Self::DedicatedWorkers => ("Dedicated workers", PhaseRole::WorkerSum),
            Self::FractionalWorkers => ("Fractional workers", PhaseRole::WorkerSum),
            Self::DedicatedAndFractionalWorkers => {
                ("Dedicated and fractional workers", PhaseRole::WorkerSum)
            }
            Self::IdleWorkers => ("Idle workers", PhaseRole::WorkerSum),
            Self::Assists => ("Mark assists", PhaseRole::WorkerSum),
            Self::MarkTermination => ("Mark termination", PhaseRole::Pause),
            Self::Sweeping => ("Sweeping while allocating", PhaseRole::Application),
        };
        let parent = (role == PhaseRole::WorkerSum).then(|| Self::ConcurrentMark.node(track));
        let name = track.names.intern(name);
        track.phases.node(parent.transpose()?, name, role)
    }
}
