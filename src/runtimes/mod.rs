//! All that is particular to a runtime: its words, its settings and its advice.

pub mod what_if;
