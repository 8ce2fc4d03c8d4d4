//! Findings and their settings.
