//! Verdicts against measured requests.
