//! Builds the phase tree. An event does not name its parent: that is the phase of the same
//! collection, and of a higher level, during which it starts.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::kind::Level;
use super::run::PhaseEvent;
use crate::model::{
    CollectionId, LimitExceeded, NameId, Nanos, PhaseId, PhaseRole, PhaseTiming, Phases, Workers,
};

/// A concurrent phase that encloses no other of its level, and so counts as background work.
pub struct Leaf {
    pub name: NameId,
    pub start: Nanos,
    pub end: Nanos,
    pub collection: Option<CollectionId>,
    /// Its workers' time added up, where they report it.
    pub busy: Nanos,
}

/// A phase that has started and may not have ended.
#[derive(Clone, Copy)]
struct Open {
    event: PhaseEvent,
    phase: PhaseId,
    role: PhaseRole,
    /// Which of the cycle's events it is.
    index: usize,
}

/// One collection's part of the tree.
pub struct Tree<'a> {
    phases: &'a mut Phases,
    collection: Option<CollectionId>,
    open: Vec<Open>,
    /// The ends and nodes of the phases that each worker is in.
    open_by_worker: FxHashMap<u32, Vec<(Nanos, PhaseId)>>,
    /// Each worker's time in a phase, for each run of the phase around it.
    shares: BTreeMap<(usize, PhaseId), BTreeMap<u32, Nanos>>,
    leaves: BTreeMap<usize, Leaf>,
}

impl<'a> Tree<'a> {
    /// Records the events of one cycle, given in order of their starts, the enclosing ones first.
    pub fn add_cycle(
        phases: &'a mut Phases,
        collection: Option<CollectionId>,
        events: &[PhaseEvent],
    ) -> Result<impl Iterator<Item = Leaf> + use<>, LimitExceeded> {
        let mut tree = Self {
            phases,
            collection,
            open: Vec::new(),
            open_by_worker: FxHashMap::default(),
            shares: BTreeMap::new(),
            leaves: BTreeMap::new(),
        };
        for (index, &event) in events.iter().enumerate() {
            while tree.open.pop_if(|open| !encloses(&open.event, &event)).is_some() {}
            match event.level {
                Level::Worker => tree.add_share(event)?,
                _ => tree.add_phase(index, event)?,
            }
        }
        tree.record_shares(events);
        Ok(tree.leaves.into_values())
    }

    fn add_phase(&mut self, index: usize, event: PhaseEvent) -> Result<(), LimitExceeded> {
        let PhaseEvent { name, start, end, .. } = event;
        let outer = self.open.last().copied();
        let role = match (event.level, outer) {
            (Level::Pause, _) => PhaseRole::Pause,
            (Level::Concurrent, _) => PhaseRole::Concurrent,
            // ZGC reports its driver's sub-phases twice.
            (Level::Thread, Some(outer))
                if (outer.event.name, outer.event.start) == (name, start) =>
            {
                return Ok(());
            }
            (_, Some(outer)) => outer.role,
            // The phase that it is a part of began before the recording, or outlasted it.
            (_, None) => return Ok(()),
        };
        let parent = outer.filter(|_| event.level != Level::Pause);
        let phase = self.phases.node(parent.map(|outer| outer.phase), name, role)?;
        let collection = self.collection;
        self.phases
            .record(PhaseTiming { phase, collection, at: start, duration: end - start }, None);
        if event.level == Level::Concurrent {
            if let Some(outer) = outer {
                self.leaves.remove(&outer.index);
            }
            self.leaves.insert(index, Leaf { name, start, end, collection, busy: Nanos::ZERO });
        }
        self.open.push(Open { event, phase, role, index });
        Ok(())
    }

    fn add_share(&mut self, event: PhaseEvent) -> Result<(), LimitExceeded> {
        let Some(outer) = self.open.last() else { return Ok(()) };
        let own = self.open_by_worker.entry(event.worker).or_default();
        while own.pop_if(|(end, _)| *end <= event.start || *end < event.end).is_some() {}
        let parent = own.last().map_or(outer.phase, |&(_, phase)| phase);
        let phase = self.phases.node(Some(parent), event.name, PhaseRole::WorkerSum)?;
        let length = event.end - event.start;
        *self.shares.entry((outer.index, phase)).or_default().entry(event.worker).or_default() +=
            length;
        if let Some(leaf) = self.leaves.get_mut(&outer.index).filter(|_| own.is_empty()) {
            leaf.busy += length;
        }
        own.push((event.end, phase));
        Ok(())
    }

    fn record_shares(&mut self, events: &[PhaseEvent]) {
        for (&(outer, phase), by_worker) in &self.shares {
            let times = || by_worker.values().copied();
            let busy = times().sum();
            let workers = Workers::Each {
                count: by_worker.len() as u32,
                busy,
                shortest: times().min().unwrap_or_default(),
                longest: times().max().unwrap_or_default(),
            };
            let (collection, at) = (self.collection, events[outer].start);
            self.phases
                .record(PhaseTiming { phase, collection, at, duration: busy }, Some(workers));
        }
    }
}

fn encloses(outer: &PhaseEvent, inner: &PhaseEvent) -> bool {
    let is_during = inner.start < outer.end;
    match (outer.level, inner.level) {
        (Level::Concurrent, Level::Pause) => is_during,
        (Level::Concurrent, Level::Concurrent) | (Level::Thread, Level::Thread) => {
            is_during && inner.end <= outer.end
        }
        (outer, inner) => is_during && outer < inner,
    }
}
