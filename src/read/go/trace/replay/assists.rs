//! Which goroutines are inside an assist, and how much each has lost to assists so far.
//!
//! The totals only grow, so what a goroutine lost during a task is the difference of two
//! readings, however many tasks it serves at once. Times here are on the clock that stands still
//! while the world is stopped.

use rustc_hash::FxHashMap;

use crate::model::{Nanos, StackId};

#[derive(Default)]
pub struct Assists(FxHashMap<u64, Account>);

/// A goroutine's totals at some moment.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reading {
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

#[derive(Default)]
struct Account {
    settled: Reading,
    current: Option<Current>,
    /// The finished assists that no later one outlasts, each with its place among them all. So
    /// the longest from any place on is the first of these at or after it.
    unbeaten: Vec<(u64, Assist)>,
}

#[derive(Clone, Copy)]
struct Current {
    start: Nanos,
    stack: Option<StackId>,
    is_running: bool,
    /// When the totals were last brought up to date.
    settled_at: Nanos,
}

impl Current {
    fn until(self, now: Nanos) -> Assist {
        Assist { length: now - self.start, stack: self.stack }
    }
}

impl Account {
    fn reading(&self, now: Nanos) -> Reading {
        let mut reading = self.settled;
        match self.current {
            Some(current) if current.is_running => reading.running += now - current.settled_at,
            Some(current) => reading.waiting += now - current.settled_at,
            None => {}
        }
        reading
    }
}

impl Assists {
    /// The goroutine enters an assist, in which it waits until told otherwise.
    pub fn begin(&mut self, goroutine: u64, stack: Option<StackId>, now: Nanos) {
        let current = Current { start: now, stack, is_running: false, settled_at: now };
        self.0.entry(goroutine).or_default().current.get_or_insert(current);
    }

    /// Notes that the goroutine starts or stops running, and returns the assist that it is in.
    pub fn set_running(&mut self, goroutine: u64, is_running: bool, now: Nanos) -> Option<Assist> {
        let account = self.0.get_mut(&goroutine)?;
        let current = account.current?;
        account.settled = account.reading(now);
        account.current = Some(Current { is_running, settled_at: now, ..current });
        Some(current.until(now))
    }

    pub fn end(&mut self, goroutine: u64, now: Nanos) {
        let Some(account) = self.0.get_mut(&goroutine) else { return };
        account.settled = account.reading(now);
        let Some(assist) = account.current.take().map(|current| current.until(now)) else { return };
        while account.unbeaten.pop_if(|(_, earlier)| earlier.length <= assist.length).is_some() {}
        account.unbeaten.push((account.settled.finished, assist));
        account.settled.finished += 1;
    }

    pub fn reading(&self, goroutine: u64, now: Nanos) -> Reading {
        self.0.get(&goroutine).map(|account| account.reading(now)).unwrap_or_default()
    }

    /// The goroutine's longest assist since an earlier reading.
    pub fn longest(&self, goroutine: u64, since: Reading, now: Nanos) -> Option<Assist> {
        let account = self.0.get(&goroutine)?;
        let first = account.unbeaten.partition_point(|&(place, _)| place < since.finished);
        let finished = account.unbeaten.get(first).map(|&(_, assist)| assist);
        finished.max(account.current.map(|current| current.until(now)))
    }

    /// Ends the goroutine's assist and drops its totals. No earlier reading may be used again.
    pub fn forget(&mut self, goroutine: u64) {
        self.0.remove(&goroutine);
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }
}
