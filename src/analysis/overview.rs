//! What the GC did, without a budget to judge it by.
