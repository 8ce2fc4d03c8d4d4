//! Logs of measured requests.
