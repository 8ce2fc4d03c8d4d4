//! mmuscope shows what garbage collection costs a program.

mod analysis;
mod answers;
mod cli;
mod model;
mod pages;
mod plot;
mod read;
mod server;
mod store;
mod table;

pub use cli::run;
