//! The commands, through the real binary: what they print, and how they exit.

#![allow(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

mod advice;
mod answers;
mod check;
#[path = "../common/mod.rs"]
mod common;
mod compare;
mod dotnet;
mod inputs;
#[cfg(unix)]
mod record;
mod references;
mod requests;
mod shell;
mod snapshots;
mod what_if;
