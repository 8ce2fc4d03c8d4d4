//! User tasks, each with what it lost to its own assists.
//!
//! A task's own goroutines are the one that began it, until it ends, and any other while inside
//! one of its regions.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::ClockReading;
use super::assists::{Assist, Assists, Totals};
use crate::model::{NameId, Nanos, Task};

#[derive(Default)]
pub struct Tasks {
    /// In order of their starts.
    tasks: Vec<Task>,
    open: FxHashMap<u64, OpenTask>,
    lowest_id: Option<u64>,
}

struct OpenTask {
    index: usize,
    start: ClockReading,
    owner: Option<(u64, Totals)>,
    /// The other goroutines: how deep each is in regions, and its totals on entering the first.
    others: FxHashMap<u64, (u64, Totals)>,
    loss: Loss,
}

#[derive(Default)]
struct Loss {
    running: Nanos,
    waiting: Nanos,
    longest: Option<Assist>,
}

impl Loss {
    fn add(&mut self, goroutine: u64, since: Totals, assists: &Assists, now: ClockReading) {
        let totals = assists.totals(goroutine, now.unpaused);
        self.running += totals.running - since.running;
        self.waiting += totals.waiting - since.waiting;
        self.longest = self.longest.max(assists.longest(goroutine, since, now.unpaused));
    }
}

impl Tasks {
    pub fn begin(
        &mut self,
        id: u64,
        name: NameId,
        goroutine: Option<u64>,
        assists: &Assists,
        now: ClockReading,
    ) {
        let owner = goroutine.map(|goroutine| (goroutine, assists.totals(goroutine, now.unpaused)));
        let (others, loss) = Default::default();
        self.open.insert(id, OpenTask { index: self.tasks.len(), start: now, owner, others, loss });
        self.lowest_id = Some(self.lowest_id.unwrap_or(id).min(id));
        self.add_partial(name, now.time, now.time);
    }

    pub fn end(&mut self, id: u64, assists: &Assists, now: ClockReading) {
        if let Some(open) = self.open.remove(&id) {
            self.tasks[open.index].whole = true;
            self.close(open, assists, now);
        }
    }

    /// Whether the task is older than the trace. Ids count up, so any other has been ended before.
    pub fn began_before_trace(&self, id: u64) -> bool {
        self.lowest_id.is_none_or(|lowest| id < lowest)
    }

    /// Adds a task of which the trace holds only one end.
    pub fn add_partial(&mut self, name: NameId, start: Nanos, end: Nanos) {
        let (assist, assist_wait, assist_stack) = Default::default();
        self.tasks.push(Task { name, start, end, whole: false, assist, assist_wait, assist_stack });
    }

    pub fn enter_region(&mut self, id: u64, goroutine: u64, assists: &Assists, now: ClockReading) {
        let Some(open) = self.open.get_mut(&id) else { return };
        if open.owner.is_none_or(|(owner, _)| owner != goroutine) {
            let totals = assists.totals(goroutine, now.unpaused);
            open.others.entry(goroutine).or_insert((0, totals)).0 += 1;
        }
    }

    pub fn leave_region(&mut self, id: u64, goroutine: u64, assists: &Assists, now: ClockReading) {
        let Some(open) = self.open.get_mut(&id) else { return };
        let Entry::Occupied(mut other) = open.others.entry(goroutine) else { return };
        match other.get_mut() {
            (depth @ 2.., _) => *depth -= 1,
            _ => open.loss.add(goroutine, other.remove().1, assists, now),
        }
    }

    fn close(&mut self, mut open: OpenTask, assists: &Assists, now: ClockReading) {
        let others = open.others.into_iter().map(|(other, (_, since))| (other, since));
        for (goroutine, since) in others.chain(open.owner) {
            open.loss.add(goroutine, since, assists, now);
        }
        // Goroutines can assist side by side, but a task cannot lose more time than it took.
        let length = now.unpaused - open.start.unpaused;
        let task = &mut self.tasks[open.index];
        task.end = now.time;
        task.assist = open.loss.running.min(length);
        task.assist_wait = open.loss.waiting.min(length - task.assist);
        task.assist_stack = open.loss.longest.and_then(|assist| assist.stack);
    }

    pub fn none_open(&self) -> bool {
        self.open.is_empty()
    }

    pub fn len(&self) -> usize {
        self.tasks.len()
    }

    pub fn finish(mut self, assists: &Assists, end: ClockReading) -> Vec<Task> {
        for open in std::mem::take(&mut self.open).into_values() {
            self.close(open, assists, end);
        }
        self.tasks.shrink_to_fit();
        self.tasks
    }
}
