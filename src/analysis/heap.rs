//! The heap over time, its live size, and its growth.
