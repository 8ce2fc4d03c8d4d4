//! The server, through a real socket.

#![allow(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

mod access;
mod answers;
#[path = "../common/mod.rs"]
mod common;
mod crashes;
mod curves;
mod follow;
mod go_tool;
mod labels;
mod limits;
mod list;
mod manual;
mod models;
mod operating;
mod pages;
mod proxy;
mod request_log;
mod s3;
mod scheduling;
mod store;
mod support;
mod traces;
