//! What the same allocation would cost under other heap limits.
