//! Nests a thread's scopes by time into phases, and makes spans of the work outside pauses.
//!
//! Nothing counts twice: time inside a pause is the pause's, and elsewhere the outermost scope that
//! means something decides the category.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::pauses::Pauses;
use super::scope::{Names, Scope, ScopeKind};
use super::threads::Thread;
use crate::model::{
    Affects, Category, CollectionId, CollectionKind, IncrementalMarking, NameId, Nanos, PhaseId,
    PhaseRole, PhaseTiming, Span, TrackBuilder,
};
use crate::read::ReadError;
use crate::read::v8::own_work;

/// The phase name of a `MajorGC` that is no pause.
const WRAPPED_STEP: &str = "MajorGC (marking step)";

/// Adds threads' work to one isolate's track.
pub struct Work<'a> {
    track: &'a mut TrackBuilder,
    pauses: &'a Pauses,
    names: &'a Names,
    /// The phase of a scope's name and role under a parent, which saves interning the name again.
    phases: FxHashMap<(Option<PhaseId>, NameId, bool), PhaseId>,
}

/// A scope that encloses the one at hand.
#[derive(Clone, Copy)]
struct Open {
    end: Nanos,
    phase: PhaseId,
    role: PhaseRole,
    collection: Option<CollectionId>,
}

impl<'a> Work<'a> {
    pub fn new(track: &'a mut TrackBuilder, pauses: &'a Pauses, names: &'a Names) -> Self {
        Self { track, pauses, names, phases: FxHashMap::default() }
    }

    /// The phases, marking steps and sweeping of the isolate's own thread.
    pub fn add_own(&mut self, scopes: &[Scope]) -> Result<(), ReadError> {
        let mut open = Vec::new();
        let mut counted_until = Nanos::ZERO;
        for scope in scopes {
            let (kind, name) = (self.names.kind(scope.name), self.names.text(scope.name));
            if let Some((id, _)) = self.pauses.during(scope.start) {
                self.add_phase(&mut open, scope, name, PhaseRole::Pause, Some(id))?;
                continue;
            }
            let category = match kind {
                ScopeKind::Sweeping => Some(Category::Sweep),
                _ if kind.is_marking() || kind.is_wrapper() => Some(Category::Assist),
                _ => None,
            };
            let served = |category| self.pauses.served(scope.start, category == Category::Sweep);
            let collection = category.and_then(served);
            let name = if kind.is_wrapper() { WRAPPED_STEP } else { name };
            self.add_phase(&mut open, scope, name, PhaseRole::Application, collection)?;
            if let Some(id) = collection.filter(|_| kind.is_marking()) {
                self.count_step(id, scope, kind);
            }
            if let Some(category) = category.filter(|_| scope.start >= counted_until) {
                counted_until = scope.end;
                let span = own_work(self.track, category, name, scope.start, scope.end);
                self.track.add_outside_pauses(Span { collection, ..span });
            }
        }
        Ok(())
    }

    pub fn add_helper_phases(&mut self, helper: &Thread) -> Result<(), ReadError> {
        let mut open = Vec::new();
        for scope in &helper.scopes {
            let name = self.names.text(scope.name);
            let helps_pauses = name.contains("SCAVENGE") || name.contains("EVACUATE");
            let role = if helps_pauses { PhaseRole::WorkerSum } else { PhaseRole::Concurrent };
            self.add_phase(&mut open, scope, name, role, self.served_by_helper(scope))?;
        }
        Ok(())
    }

    /// What a helper does during a pause only helps the pause along, and is left out.
    pub fn add_helper_spans(&mut self, helper: &Thread, has_cpu_times: bool) {
        let mut lane = None;
        let mut counted_until = Nanos::ZERO;
        for scope in &helper.scopes {
            if scope.start < counted_until {
                continue;
            }
            counted_until = scope.end;
            let (start, end) = (scope.start, scope.end);
            let is_in_pause = self.pauses.during(start).is_some_and(|(_, until)| end <= until);
            let Some(group) = self.names.helper_group(scope.name).filter(|_| !is_in_pause) else {
                continue;
            };
            let label = self.track.names.intern(group);
            let name_lane = || self.track.lanes.intern(&format!("helper thread {}", helper.tid));
            let span = Span {
                lane: Some(*lane.get_or_insert_with(name_lane)),
                intensity: if has_cpu_times { scope.busy } else { 1.0 },
                collection: self.served_by_helper(scope),
                ..Span::new(Category::Background, Affects::Machine, label, start, end)
            };
            self.track.add_outside_pauses(span);
        }
    }

    fn served_by_helper(&self, scope: &Scope) -> Option<CollectionId> {
        self.pauses.served(scope.start, self.names.kind(scope.name) == ScopeKind::Sweeping)
    }

    fn add_phase(
        &mut self,
        open: &mut Vec<Open>,
        scope: &Scope,
        name: &str,
        role: PhaseRole,
        collection: Option<CollectionId>,
    ) -> Result<(), ReadError> {
        open.retain(|outer| outer.end > scope.start);
        // A pause is a root, even if a marking step set it off.
        let outer = open.last().copied().filter(|it| it.role == role || role != PhaseRole::Pause);
        let parent = outer.map(|outer| outer.phase);
        let phase = match self.phases.entry((parent, scope.name, role == PhaseRole::Pause)) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(new) => {
                *new.insert(self.track.phases.node(parent, self.track.names.intern(name), role)?)
            }
        };
        let collection = collection.or(outer.and_then(|outer| outer.collection));
        let timing = PhaseTiming { phase, collection, at: scope.start, duration: scope.length() };
        self.track.phases.record(timing, None);
        open.push(Open { end: scope.end, phase, role, collection });
        Ok(())
    }

    /// Counts a scope of marking towards the collection that ends its cycle.
    fn count_step(&mut self, id: CollectionId, scope: &Scope, kind: ScopeKind) {
        let collection = &mut self.track.collections[id.index()];
        let wall_time = Some(collection.end - scope.start);
        collection.kind = CollectionKind::Concurrent;
        let marking = collection.marking.get_or_insert_with(|| {
            Box::new(IncrementalMarking { steps: Some(0), wall_time, ..Default::default() })
        });
        if kind == ScopeKind::MarkingStep {
            marking.duration += scope.length();
            *marking.steps.get_or_insert(0) += 1;
            marking.longest_step = marking.longest_step.max(Some(scope.length()));
        } else if kind == ScopeKind::FinalizationStep {
            *marking.finalization_steps.get_or_insert(0) += 1;
            *marking.finalization_duration.get_or_insert_default() += scope.length();
        }
    }
}
