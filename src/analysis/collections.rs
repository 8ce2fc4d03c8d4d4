//! The list of collections.
