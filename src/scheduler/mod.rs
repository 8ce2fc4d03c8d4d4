//! Admits work by its memory and its queue.
