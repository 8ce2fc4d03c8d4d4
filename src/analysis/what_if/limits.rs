//! The limits that size a heap, in terms that fit any collector.

/// What decides when a collector runs. Sizes are bytes, and `None` leaves a limit as it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Limits {
    /// How far the heap may grow past what the last cycle marked.
    pub growth: Option<Growth>,
    /// A soft limit on all of the runtime's memory, or [`Limits::NO_MEMORY_LIMIT`].
    pub memory: Option<u64>,
    /// The whole heap.
    pub heap: Option<u64>,
    /// The heap at the start.
    pub initial: Option<u64>,
    /// The young generation; where that is two semi-spaces, one of them.
    pub young: Option<u64>,
    /// The old generation, where it has a limit of its own.
    pub old: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Growth {
    Percent(u32),
    Unlimited,
}

impl Limits {
    pub const NO_MEMORY_LIMIT: u64 = u64::MAX;

    /// These limits, with `other`'s where they have none.
    pub fn or(self, other: Self) -> Self {
        Self {
            growth: self.growth.or(other.growth),
            memory: self.memory.or(other.memory),
            heap: self.heap.or(other.heap),
            initial: self.initial.or(other.initial),
            young: self.young.or(other.young),
            old: self.old.or(other.old),
        }
    }

    /// These limits, less those that `other` has.
    pub fn without(self, other: Self) -> Self {
        Self {
            growth: self.growth.filter(|_| other.growth.is_none()),
            memory: self.memory.filter(|_| other.memory.is_none()),
            heap: self.heap.filter(|_| other.heap.is_none()),
            initial: self.initial.filter(|_| other.initial.is_none()),
            young: self.young.filter(|_| other.young.is_none()),
            old: self.old.filter(|_| other.old.is_none()),
        }
    }
}
