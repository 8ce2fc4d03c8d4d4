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
            young: self.young.or(other.young),
            old: self.old.or(other.old),
        }
    }
}
