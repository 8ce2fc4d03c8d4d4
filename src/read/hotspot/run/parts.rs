//! Gathers the timed parts of a collection until it is known what they are parts of.
//!
//! A log nests them in two ways. Rows come before their own parts, which are indented. Steps and
//! phases come after theirs, and enclose whatever ended since their start line. Either way the
//! parts are kept in tree order with their depths.

use crate::model::{
    CollectionId, LimitExceeded, NameId, Nanos, PhaseId, PhaseRole, PhaseTiming, Phases, Workers,
};

/// Start lines that may await their end at once. Many lines look like starts and are not.
const MAX_STARTS: usize = 32;

#[derive(Clone, Copy, Debug)]
pub struct Part {
    pub name: NameId,
    pub role: PhaseRole,
    /// `None` for a row, which has no position of its own.
    pub start: Option<Nanos>,
    pub duration: Nanos,
    pub workers: Option<Workers>,
}

/// A start line whose end has not come.
#[derive(Clone)]
struct Start {
    /// A hash of its name, or `None` for a pause.
    name: Option<u64>,
    is_concurrent: bool,
    /// How many parts preceded it.
    preceding: usize,
}

#[derive(Clone, Default)]
pub struct Parts {
    /// Each with its depth.
    parts: Vec<(usize, Part)>,
    starts: Vec<Start>,
    indents: Indents<()>,
    /// The ancestors of the part being recorded, each with its start. Kept for its memory.
    path: Vec<(PhaseId, Nanos)>,
}

impl Parts {
    pub fn len(&self) -> usize {
        self.parts.len()
    }

    pub fn in_concurrent_phase(&self) -> bool {
        self.starts.iter().any(|start| start.is_concurrent)
    }

    /// Notes the start line of `name`, or without one of a pause.
    pub fn began(&mut self, name: Option<&str>) {
        if self.starts.len() == MAX_STARTS {
            self.starts.pop();
        }
        let is_concurrent = name.is_some_and(|name| name.starts_with("Concurrent "));
        self.starts.push(Start { name: name.map(hash), is_concurrent, preceding: self.len() });
    }

    /// Where the parts of what has ended begin, if it had a start line.
    pub fn ended(&mut self, name: Option<&str>) -> Option<usize> {
        let name = name.map(hash);
        let index = self.starts.iter().rposition(|start| start.name == name)?;
        let first = self.starts[index].preceding.min(self.len());
        self.starts.truncate(index);
        Some(first)
    }

    pub fn forget_starts(&mut self) {
        self.starts.clear();
    }

    /// Where the parts begin that follow the last concurrent phase.
    pub fn after_last_concurrent(&self) -> usize {
        let is_phase = |(_, part): &(usize, Part)| part.role == PhaseRole::Concurrent;
        self.parts.iter().rposition(is_phase).map_or(0, |last| last + 1)
    }

    pub fn add_row(&mut self, indent: usize, part: Part) {
        self.indents.parent_of(indent);
        self.parts.push((self.indents.depth(), part));
        self.indents.push(indent, ());
    }

    /// Adds `parent` above the parts from `first` on.
    pub fn enclose(&mut self, first: usize, parent: Part) {
        for (depth, part) in &mut self.parts[first..] {
            *depth += 1;
            if parent.role == PhaseRole::Concurrent && part.role == PhaseRole::Pause {
                part.role = PhaseRole::Concurrent;
            }
        }
        self.parts.insert(first, (0, parent));
        self.indents.clear();
    }

    /// Moves the parts of `other` from `first` on to the end of these.
    pub fn adopt(&mut self, other: &mut Self, first: usize) {
        self.parts.extend(other.parts.drain(first.min(other.parts.len())..));
    }

    /// Forgets the parts from `first` on.
    pub fn truncate(&mut self, first: usize) {
        self.parts.truncate(first);
        self.indents.clear();
    }

    /// Records the parts from `first` on. Those with no position take their parent's, or `at`.
    pub fn record(
        &mut self,
        first: usize,
        phases: &mut Phases,
        collection: Option<CollectionId>,
        at: Nanos,
    ) -> Result<(), LimitExceeded> {
        let path = &mut self.path;
        path.clear();
        for &(depth, Part { name, role, start, duration, workers }) in &self.parts[first..] {
            path.truncate(depth);
            let parent = path.last().copied();
            let phase = phases.node(parent.map(|(parent, _)| parent), name, role)?;
            let earliest = parent.map(|(_, start)| start);
            let at = start.max(earliest).unwrap_or(at);
            phases.record(PhaseTiming { phase, collection, at, duration }, workers);
            path.push((phase, at));
        }
        self.truncate(first);
        Ok(())
    }
}

fn hash(name: &str) -> u64 {
    std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, name)
}

/// The rows above the next one that could be its ancestors, each with its indent.
#[derive(Clone)]
pub struct Indents<T>(Vec<(usize, T)>);

impl<T> Default for Indents<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Copy> Indents<T> {
    /// The nearest row above that is indented less.
    pub fn parent_of(&mut self, indent: usize) -> Option<T> {
        while self.0.pop_if(|(above, _)| *above >= indent).is_some() {}
        self.0.last().map(|&(_, row)| row)
    }

    pub fn push(&mut self, indent: usize, row: T) {
        self.0.push((indent, row));
    }

    pub fn depth(&self) -> usize {
        self.0.len()
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }
}
