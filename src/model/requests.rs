//! Requests that were measured outside the recording.

use jiff::Timestamp;

use super::{Interner, NameId, Nanos};

/// What a load generator, a proxy or a tracer wrote down about each request.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RequestLog {
    /// What the file turned out to be, for people: `k6 CSV`.
    pub format: String,
    /// At least one, in the order of their starts.
    pub requests: Vec<LoggedRequest>,
    pub names: Interner<NameId>,
    /// The date from which the requests' starts count. `None` if the file has only offsets.
    pub origin: Option<Timestamp>,
    /// Set if the timestamps are whole seconds. Requests are then spread evenly over their second,
    /// in the file's order.
    pub whole_seconds: Option<Edge>,
    /// The date of the track's start, where the user gave it along with this log.
    pub track_started: Option<Timestamp>,
    /// What was skipped or assumed, in whole sentences.
    pub notes: Vec<String>,
}

/// One request, as its client or a proxy timed it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LoggedRequest {
    pub start: Nanos,
    pub duration: Nanos,
    pub name: NameId,
}

/// The end of a request that a timestamp marks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edge {
    Start,
    End,
}

impl RequestLog {
    /// How far from its true time a request may be placed.
    pub fn precision(&self) -> Nanos {
        Nanos::from_secs(self.whole_seconds.is_some().into())
    }

    /// About how much memory it holds, for the cache's budget.
    pub fn size_in_bytes(&self) -> usize {
        size_of_val(&*self.requests) + self.names.values().iter().map(String::len).sum::<usize>()
    }
}

impl LoggedRequest {
    pub fn end(&self) -> Nanos {
        self.start + self.duration
    }
}
