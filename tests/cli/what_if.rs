//! Predictions against second runs.
