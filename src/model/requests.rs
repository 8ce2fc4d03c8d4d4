//! Requests that were measured outside the recording.
