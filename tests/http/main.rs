//! The server, through a real socket.

#[path = "../common/mod.rs"]
mod common;
mod traces;
