//! Where the time goes inside collections: a tree of named phases, and each time one ran.

use std::fmt;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::limits::{MAX_DEPTH, MAX_PHASES};
use super::{Category, CollectionId, LimitExceeded, NameId, Nanos, PhaseId};

/// A track's phase tree and its timings.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Phases {
    /// In order of first appearance, so a parent precedes its children.
    nodes: Vec<Phase>,
    #[serde(skip)]
    children: FxHashMap<(Option<PhaseId>, NameId), PhaseId>,
    pub timings: Vec<PhaseTiming>,
    /// Per-worker figures, each with the index of its timing, in ascending order.
    pub workers: Vec<(usize, Workers)>,
    /// For phases that the file gives only as a summary of the whole run.
    pub totals: Vec<PhaseTotal>,
}

/// A node of the tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Phase {
    pub parent: Option<PhaseId>,
    pub name: NameId,
    pub role: PhaseRole,
    /// 0 for a root.
    pub depth: u8,
}

/// What a phase's time is, and so what it may be added to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum PhaseRole {
    /// Wall time of a net pause, or of a part of one.
    Pause,
    /// A pause with the time to stop and restart the threads; never added to its net sibling.
    GrossPause,
    /// Time during which the program runs too.
    Concurrent,
    /// Time that application threads spent on the collector's work or waiting for it.
    Application,
    /// A sum over parallel workers, which can exceed its parent.
    WorkerSum,
}

impl PhaseRole {
    /// The category that it is most like.
    pub fn category(self) -> Option<Category> {
        match self {
            Self::Pause => Some(Category::Stw),
            Self::GrossPause => Some(Category::Safepoint),
            Self::Concurrent => Some(Category::Background),
            Self::Application => Some(Category::Assist),
            Self::WorkerSum => None,
        }
    }
}

impl fmt::Display for PhaseRole {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Pause => "pause",
            Self::GrossPause => "gross pause",
            Self::Concurrent => "concurrent",
            Self::Application => "application",
            Self::WorkerSum => "worker sum",
        })
    }
}

/// One run of a phase.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PhaseTiming {
    pub phase: PhaseId,
    pub collection: Option<CollectionId>,
    /// Its start; where the file gives it no position, that of its pause or collection.
    pub at: Nanos,
    pub duration: Nanos,
}

/// How one run of a phase was shared among parallel workers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Workers {
    /// The file gives only the workers' time added up, as a parallelism factor does.
    Together { busy: Nanos },
    /// The file gives each worker's time, or their range.
    Each { count: u32, busy: Nanos, shortest: Nanos, longest: Nanos },
}

/// The runtime's own summary of a phase over the whole run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PhaseTotal {
    pub phase: PhaseId,
    pub count: u64,
    pub total: Nanos,
    /// Minimum, the three quartiles and maximum.
    pub levels: Option<[Nanos; 5]>,
}

impl Phases {
    /// The node called `name` under `parent`, which is added with this `role` if it is new.
    pub fn node(
        &mut self,
        parent: Option<PhaseId>,
        name: NameId,
        role: PhaseRole,
    ) -> Result<PhaseId, LimitExceeded> {
        if let Some(&known) = self.children.get(&(parent, name)) {
            return Ok(known);
        }
        let depth = parent.map_or(0, |parent| self.nodes[parent.index()].depth + 1);
        if self.nodes.len() >= MAX_PHASES || depth >= MAX_DEPTH {
            return Err(LimitExceeded::Phases);
        }
        let id = PhaseId::from(self.nodes.len());
        self.nodes.push(Phase { parent, name, role, depth });
        self.children.insert((parent, name), id);
        Ok(id)
    }

    pub fn nodes(&self) -> &[Phase] {
        &self.nodes
    }

    pub fn record(&mut self, timing: PhaseTiming, workers: Option<Workers>) {
        self.workers.extend(workers.map(|workers| (self.timings.len(), workers)));
        self.timings.push(timing);
    }
}

impl PartialEq for Phases {
    fn eq(&self, other: &Self) -> bool {
        (&self.nodes, &self.timings, &self.workers, &self.totals)
            == (&other.nodes, &other.timings, &other.workers, &other.totals)
    }
}
