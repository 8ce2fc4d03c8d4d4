//! Stopping work that nobody waits for.
