//! GC time against memory.
