//! Which goroutines are inside an assist, and how much each has lost to assists so far.
//!
//! The totals only grow, so what a goroutine lost during a task is the difference of two
//! of them, however many tasks it serves at once. Times here are on the clock that stands still
//! while the world is stopped.

use rustc_hash::FxHashMap;

use crate::model::{Nanos, StackId};

#[derive(Default)]
pub struct Assists(FxHashMap<u64, Goroutine>);

/// A goroutine's totals at some time.
#[derive(Clone, Copy, Debug, Default)]
pub struct Totals {
    pub running: Nanos,
    pub waiting: Nanos,
    finished: u64,
}

/// One assist: its length, running or not, and where it began.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Assist {
    pub length: Nanos,
    pub stack: Option<StackId>,
}

/// When, on the trace's clock, and in what code an assist began.
#[derive(Clone, Copy)]
pub struct Origin {
    pub time: Nanos,
    pub stack: Option<StackId>,
    pub is_runtime_only: bool,
}

/// Why an assist left its processor. One that did so for both reasons counts as parked.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Suspension {
    Preempted,
    Parked,
}

#[derive(Default)]
struct Goroutine {
    totals_so_far: Totals,
    current: Option<Current>,
    /// The finished assists that no later one outlasts, each with its place among them all. So
    /// the longest from any place on is the first of these at or after it.
    maxima: Vec<(u64, Assist)>,
}

#[derive(Clone, Copy)]
struct Current {
    start: Nanos,
    origin: Origin,
    suspension: Option<Suspension>,
    is_running: bool,
    /// When the totals were last brought up to date.
    updated_at: Nanos,
}

impl Current {
    fn until(self, now: Nanos) -> Assist {
        Assist { length: now - self.start, stack: self.origin.stack }
    }
}

impl Goroutine {
    fn totals(&self, now: Nanos) -> Totals {
        let mut totals = self.totals_so_far;
        match self.current {
            Some(current) if current.is_running => totals.running += now - current.updated_at,
            Some(current) => totals.waiting += now - current.updated_at,
            None => {}
        }
        totals
    }
}

impl Assists {
    /// The goroutine enters an assist, in which it waits until told otherwise.
    pub fn begin(&mut self, goroutine: u64, origin: Origin, now: Nanos) {
        let current =
            Current { start: now, origin, suspension: None, is_running: false, updated_at: now };
        self.0.entry(goroutine).or_default().current.get_or_insert(current);
    }

    /// Notes that the goroutine stops for this reason, or with `None` that it runs. Returns the
    /// assist that it is in.
    pub fn set_state(
        &mut self,
        goroutine: u64,
        reason: Option<Suspension>,
        now: Nanos,
    ) -> Option<Assist> {
        let state = self.0.get_mut(&goroutine)?;
        let current = state.current?;
        state.totals_so_far = state.totals(now);
        let (suspension, is_running) = (current.suspension.max(reason), reason.is_none());
        state.current = Some(Current { suspension, is_running, updated_at: now, ..current });
        Some(current.until(now))
    }

    /// The goroutine's current assist, if it has left its processor and held up the program.
    pub fn delay(&self, goroutine: u64) -> Option<(Origin, Suspension)> {
        let Current { origin, suspension, .. } = self.0.get(&goroutine)?.current?;
        Some((origin, suspension?)).filter(|_| !origin.is_runtime_only)
    }

    pub fn goroutines(&self) -> Vec<u64> {
        self.0.keys().copied().collect()
    }

    pub fn end(&mut self, goroutine: u64, now: Nanos) {
        let Some(state) = self.0.get_mut(&goroutine) else { return };
        state.totals_so_far = state.totals(now);
        let Some(assist) = state.current.take().map(|current| current.until(now)) else { return };
        while state.maxima.pop_if(|(_, earlier)| earlier.length <= assist.length).is_some() {}
        state.maxima.push((state.totals_so_far.finished, assist));
        state.totals_so_far.finished += 1;
    }

    pub fn totals(&self, goroutine: u64, now: Nanos) -> Totals {
        self.0.get(&goroutine).map(|state| state.totals(now)).unwrap_or_default()
    }

    /// The goroutine's longest assist since it had these totals.
    pub fn longest(&self, goroutine: u64, since: Totals, now: Nanos) -> Option<Assist> {
        let state = self.0.get(&goroutine)?;
        let first = state.maxima.partition_point(|&(place, _)| place < since.finished);
        let finished = state.maxima.get(first).map(|&(_, assist)| assist);
        finished.max(state.current.map(|current| current.until(now)))
    }

    /// Ends the goroutine's assist and drops its totals. No earlier ones may be used again.
    pub fn forget(&mut self, goroutine: u64) {
        self.0.remove(&goroutine);
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }
}
