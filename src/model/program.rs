//! What a trace knows about the program itself: its code and its requests.

use serde::{Deserialize, Serialize};

use super::{NameId, Nanos, StackId};

/// One call in a stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Frame {
    pub function: NameId,
    pub file: NameId,
    pub line: u32,
}

/// A request, as the program marked it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Task {
    pub name: NameId,
    pub start: Nanos,
    pub end: Nanos,
    /// Whether the trace holds both its ends. If not, it lasted longer than it seems.
    pub whole: bool,
    /// Time that its own goroutines ran assists, outside pauses.
    pub assist: Nanos,
    /// Time that its own goroutines were parked or preempted inside assists, outside pauses.
    pub assist_wait: Nanos,
    /// Where its longest assist began.
    pub assist_stack: Option<StackId>,
}
