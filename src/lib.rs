//! mmuscope shows what garbage collection costs a program.

mod model;
mod read;
