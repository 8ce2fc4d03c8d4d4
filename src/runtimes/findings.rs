//! Whether the GC is why requests miss their budget, and what to do about it.

pub use crate::analysis::findings::{Finding, Findings, FindingsQuery};
