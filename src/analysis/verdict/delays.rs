//! Unused: to be deleted with its `mod` line.

pub fn judge() {}
