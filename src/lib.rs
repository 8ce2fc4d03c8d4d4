//! mmuscope shows what garbage collection costs a program.
//!
//! It is first of all a command and a server. To use it from Rust, start at [`Recording`].

mod analysis;
mod answers;
mod cli;
mod follow;
mod model;
mod pages;
mod plot;
mod read;
#[cfg(unix)]
mod record;
mod recording;
mod runtimes;
mod scheduler;
mod server;
mod store;
mod table;
mod tls;

pub use answers::Format;
pub use cli::run;
pub use recording::{Error, Recording};

/// For `fuzz/`: reads a request log, and says whether it was accepted.
#[cfg(fuzzing)]
pub fn read_request_log(bytes: &[u8], format: Option<&str>) -> bool {
    read::requests::read(bytes, format, read::Limits::default()).is_ok()
}
