//! What is kept of one process while the file streams past.
//!
//! Only each thread's own events are in order. So begins and ends are paired at once, on their
//! thread, and the events of collections, which come from several threads, are kept to be sorted.

use rustc_hash::FxHashMap;

use super::event::{Activity, CollectionEvent, Event, ThreadEvent};
use crate::model::Nanos;

#[derive(Default)]
pub struct Process {
    pub records_gc: bool,
    pub has_private_events: bool,
    pub last_ticks: u64,
    pub suspensions: Vec<Suspension>,
    pub activities: Vec<Timed>,
    pub collection_events: Vec<(Nanos, CollectionEvent)>,
    pub version: Option<[u16; 2]>,
    pub hard_limit: u64,
    pub gen0_size: u64,
    pub gen0_max_budget: u64,
    unfinished: FxHashMap<u64, Unfinished>,
}

/// From the request to stop the threads until they run again.
#[derive(Clone, Copy, Debug)]
pub struct Suspension {
    pub start: Nanos,
    /// When the last thread had stopped.
    pub suspended: Nanos,
    pub end: Nanos,
    pub reason: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Timed {
    pub activity: Activity,
    pub thread: u64,
    pub start: Nanos,
    pub end: Nanos,
}

/// What a thread has begun.
#[derive(Default)]
struct Unfinished {
    requested: Option<(Nanos, u32)>,
    suspended: Option<Nanos>,
    activity: Option<(Nanos, Activity)>,
}

impl Process {
    pub fn take(&mut self, event: Event, thread: u64, at: Nanos) {
        match event {
            Event::Thread(event) => self.pair(event, thread, at),
            Event::Collection(event) => self.collection_events.push((at, event)),
            Event::Version { major, minor } => self.version = Some([major, minor]),
            Event::Settings { hard_limit, gen0_size, gen0_max_budget } => {
                (self.hard_limit, self.gen0_size) = (hard_limit, gen0_size);
                self.gen0_max_budget = gen0_max_budget;
            }
        }
    }

    /// For a thread that lost events: its next end may belong to a later begin.
    pub fn drop_unfinished(&mut self, thread: u64) {
        self.unfinished.remove(&thread);
    }

    fn pair(&mut self, event: ThreadEvent, thread: u64, at: Nanos) {
        let open = self.unfinished.entry(thread).or_default();
        match event {
            ThreadEvent::SuspendBegin { reason } => {
                (open.requested, open.suspended) = (Some((at, reason)), None);
            }
            ThreadEvent::SuspendEnd => open.suspended = Some(at),
            // A suspension that fails restarts the threads, and tries again.
            ThreadEvent::RestartEnd => {
                if let Some(suspended) = open.suspended.take()
                    && let Some((start, reason)) = open.requested.take()
                {
                    self.suspensions.push(Suspension { start, suspended, end: at, reason });
                }
            }
            ThreadEvent::Begin(activity) => open.activity = Some((at, activity)),
            ThreadEvent::End(activity) => {
                if let Some((start, _)) = open.activity.take_if(|begun| begun.1 == activity) {
                    self.activities.push(Timed { activity, thread, start, end: at });
                }
            }
        }
    }
}
