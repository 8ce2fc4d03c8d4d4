//! Tells an isolate's next record from a repeated one, and from the first of a new run.
//!
//! A crash block repeats the last records, on standard error, so it may even arrive before them.
//! And in a container a restarted process can have the same pid and address. Both turn the clock
//! back, but only the repeat says again what has been said.

use std::collections::VecDeque;

use crate::model::{HeapChange, Nanos};
use crate::read::v8::report::Report;

/// More records than a crash block holds.
const REMEMBERED: usize = 16;
const TIMESTAMP_STEP: Nanos = Nanos::from_millis(1);

pub enum Arrival {
    Next,
    Repeat,
    Restart,
}

#[derive(Clone, Default)]
pub struct History {
    recent: VecDeque<(Nanos, Nanos, Option<HeapChange>)>,
    /// The latest timestamp outside a crash block.
    logged_until: Option<Nanos>,
    /// The number of the crash block that ended this run.
    crash: Option<u64>,
    /// Whether the previous record was a repeat.
    repeating: bool,
}

impl History {
    /// `crash` is the number of the crash block that holds the record, if one does.
    pub fn place(&mut self, timestamp: Nanos, report: &Report, crash: Option<u64>) -> Arrival {
        let goes_back = self.logged_until.is_some_and(|latest| timestamp < latest);
        // Two brief scavenges within one millisecond can print the very same line.
        let may_be_twin = report.pause < TIMESTAMP_STEP
            && !(goes_back || self.repeating || crash.or(self.crash).is_some());
        self.repeating =
            !may_be_twin && self.recent.contains(&(timestamp, report.pause, report.figures.heap));
        let crashes_again = crash.zip(self.crash).is_some_and(|(this, earlier)| this != earlier);
        if self.repeating {
            self.crash = self.crash.or(crash);
            Arrival::Repeat
        } else if crashes_again || goes_back && crash.is_none() {
            Arrival::Restart
        } else {
            Arrival::Next
        }
    }

    pub fn note(&mut self, timestamp: Nanos, report: &Report, crash: Option<u64>) {
        if self.recent.len() == REMEMBERED {
            self.recent.pop_front();
        }
        self.recent.push_back((timestamp, report.pause, report.figures.heap));
        match crash {
            Some(_) => self.crash = crash,
            None => self.logged_until = Some(timestamp),
        }
    }

    pub fn is_only_a_crash(&self) -> bool {
        self.logged_until.is_none()
    }
}
