//! The text front end, which every log format shares.

mod decimal;
mod puzzles;

pub use decimal::{Decimal, take_integer};
pub use puzzles::Puzzles;
