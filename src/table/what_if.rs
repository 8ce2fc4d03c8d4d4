//! The rows of `what-if`.
