//! Each format, as its tool writes it.
