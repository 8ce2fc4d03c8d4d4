//! How much one upload may hold.

/// Files and folders in an upload's archives, all levels together.
pub const MAX_ENTRIES: usize = 10_000;

/// Layers of compression and archive. A zip of a `.tar.gz` of `.gz` files has four.
pub const MAX_LAYERS: usize = 6;

/// A zstd window of 128 MiB, which `--long` and `--ultra -22` both keep to.
pub const MAX_ZSTD_WINDOW_LOG: u32 = 27;

/// Bytes in a line of text. Of a longer line only the two ends are read.
pub const MAX_LINE: usize = 256 << 10;

/// Bytes in one record of a collected log, which may hold many lines.
pub const MAX_RECORD: usize = 64 << 20;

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
