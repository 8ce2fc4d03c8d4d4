//! How much one upload may hold.

/// Processes, isolates or runs in one trace.
pub const MAX_TRACKS: usize = 10_000;

/// The limits that an operator can set.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Bytes after unpacking.
    pub max_unpacked: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { max_unpacked: 16_000_000_000 }
    }
}
