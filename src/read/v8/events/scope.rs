//! The spans of time that V8 traces, and what their names mean.

use crate::model::{Interner, NameId, Nanos};
use crate::read::v8::{CONCURRENT_MARKING, CONCURRENT_SWEEPING};

/// One traced span of GC work.
#[derive(Clone, Copy, Debug)]
pub struct Scope {
    pub start: Nanos,
    pub end: Nanos,
    /// One of the file's [`Names`].
    pub name: NameId,
    /// CPU time over wall time; 1 where the file has no CPU times.
    pub busy: f32,
}

impl Scope {
    pub fn length(&self) -> Nanos {
        self.end - self.start
    }
}

/// What a scope is, going by its name alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScopeKind {
    /// `MinorGC` and `MajorGC`, which enclose a collection from Node 16 on.
    Wrapper {
        is_young: bool,
    },
    Scavenge,
    /// The pause that ends incremental marking.
    FinalPause,
    /// A full collection in one pause.
    FullPause,
    MarkingStep,
    FinalizationStep,
    /// Other incremental work, such as starting to mark.
    Marking,
    Sweeping,
    Other,
}

impl ScopeKind {
    fn of(name: &str) -> Self {
        match name {
            "MinorGC" => Self::Wrapper { is_young: true },
            "MajorGC" => Self::Wrapper { is_young: false },
            "V8.GCScavenger" | "V8.GCMinorMS" | "V8.GCMinorMC" => Self::Scavenge,
            "V8.GCCompactor" => Self::FullPause,
            "V8.GCIncrementalMarking" => Self::MarkingStep,
            "V8.GCIncrementalMarkingFinalize" => Self::FinalizationStep,
            _ if name.starts_with("V8.GCFinalizeMC") => Self::FinalPause,
            _ if name.contains("SWEEP") => Self::Sweeping,
            _ if name.contains("IncrementalMarking") || name.contains("_INCREMENTAL") => {
                Self::Marking
            }
            _ => Self::Other,
        }
    }

    pub fn is_wrapper(self) -> bool {
        matches!(self, Self::Wrapper { .. })
    }

    pub fn is_collection(self) -> bool {
        matches!(self, Self::Scavenge | Self::FinalPause | Self::FullPause)
    }

    pub fn is_marking(self) -> bool {
        matches!(self, Self::MarkingStep | Self::FinalizationStep | Self::Marking)
    }
}

/// The names of a file's GC scopes, each judged once, and the causes of its collections.
#[derive(Default)]
pub struct Names {
    texts: Interner<NameId>,
    kinds: Vec<(ScopeKind, Option<&'static str>)>,
    causes: Interner<NameId>,
    /// Whether the category `v8` was recorded, which has the marking steps.
    pub has_steps: bool,
    /// Whether `disabled-by-default-v8.gc` was, which has the phases and the helper threads.
    pub has_phases: bool,
}

impl Names {
    /// `None` for a name that is not the collector's, or that only wraps what interrupts did.
    pub fn intern(&mut self, name: &str) -> Option<NameId> {
        let is_gc = name.starts_with("V8.GC") || matches!(name, "MinorGC" | "MajorGC");
        if !is_gc || name == "V8.GCHandleGCRequest" {
            return None;
        }
        let id = self.texts.intern(name);
        if id.index() == self.kinds.len() {
            self.kinds.push((ScopeKind::of(name), helper_group(name)));
            self.has_steps |= name.starts_with("V8.GC");
            self.has_phases |= name.starts_with("V8.GC_");
        }
        Some(id)
    }

    pub fn intern_cause(&mut self, cause: &str) -> Option<NameId> {
        (!cause.is_empty()).then(|| self.causes.intern(cause))
    }

    pub fn cause(&self, id: NameId) -> &str {
        &self.causes[id]
    }

    pub fn text(&self, id: NameId) -> &str {
        &self.texts[id]
    }

    pub fn kind(&self, id: NameId) -> ScopeKind {
        self.kinds[id.index()].0
    }

    /// The kind of work that this is on a helper thread, unless it is none.
    pub fn helper_group(&self, id: NameId) -> Option<&'static str> {
        self.kinds[id.index()].1
    }
}

fn helper_group(name: &str) -> Option<&'static str> {
    Some(match name.strip_prefix("V8.GC_")? {
        "BACKGROUND_UNPARK" | "BACKGROUND_SAFEPOINT" => return None, // waits, not work
        work if work.contains("SWEEP") => CONCURRENT_SWEEPING,
        work if work.contains("MARKING") => CONCURRENT_MARKING,
        work if work.contains("SCAVENGE") => "Parallel scavenging",
        work if work.contains("EVACUATE") => "Parallel evacuation",
        _ => "Other helper work",
    })
}
