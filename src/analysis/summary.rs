//! What a trace holds, track by track.

use serde::Serialize;
use utoipa::ToSchema;

use super::{Scope, Selection, Source, View};
use crate::model::{Collector, Fidelity, Nanos, PerCategory, Runtime, Warning};

/// What a trace holds.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Summary {
    pub runtime: Runtime,
    /// What the file turned out to be, for people.
    pub format: String,
    /// The track that answers are about unless `track` is given: the one with most GC time.
    pub default_track: usize,
    pub tracks: Vec<TrackSummary>,
    pub warnings: Vec<Warning>,
}

/// One heap over one run.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct TrackSummary {
    pub index: usize,
    pub name: String,
    pub collector: Collector,
    pub duration_ns: Nanos,
    /// The track's start in RFC 3339 form, where the file gives it.
    pub started_at: Option<String>,
    pub cpus: Option<u32>,
    pub fidelity: PerCategory<Fidelity>,
    /// How to record each category better, where that is possible.
    pub advice: PerCategory<Option<String>>,
    /// Why the track has no curve, if it has none.
    pub no_curve: Option<String>,
    pub collections: usize,
    pub pauses: usize,
    pub pause_total_ns: Nanos,
    pub pause_max_ns: Option<Nanos>,
}

impl Summary {
    /// `cpus` is the user's count, which can make an absent category known.
    pub fn of(source: &Source, cpus: Option<u32>) -> Self {
        let trace = &source.trace;
        let scopes = (0..trace.tracks.len()).map(|index| Scope {
            track: Some(index),
            cpus,
            ..Scope::default()
        });
        Self {
            runtime: trace.runtime,
            format: trace.format.clone(),
            default_track: source.busiest_track(),
            tracks: scopes
                .flat_map(|scope| source.select(scope))
                .map(|selection| TrackSummary::of(&selection))
                .collect(),
            warnings: trace.warnings.clone(),
        }
    }
}

impl TrackSummary {
    pub fn of(selection: &Selection<'_>) -> Self {
        let track = selection.track;
        let coverage = PerCategory::from_fn(|category| selection.coverage(category, View::System));
        let pauses: Vec<Nanos> = selection.pause_lengths().collect();
        Self {
            index: selection.index,
            name: track.name.clone(),
            collector: track.collector,
            duration_ns: track.duration,
            started_at: selection.clock.rfc3339(Nanos::ZERO),
            cpus: selection.cpu_count(),
            fidelity: PerCategory::from_fn(|category| coverage[category].fidelity),
            advice: PerCategory::from_fn(|category| coverage[category].advice.clone()),
            no_curve: selection.require_placed_pauses().err().map(|error| error.to_string()),
            collections: selection.collections().len(),
            pauses: pauses.len(),
            pause_total_ns: pauses.iter().copied().sum(),
            pause_max_ns: pauses.into_iter().max(),
        }
    }
}
