//! Verdicts on made-up tracks.
