//! Model to answers: pure functions, one module an answer, each a serialisable struct.

pub mod assists;
mod attribution;
#[cfg(test)]
mod brute_force;
pub mod cache;
pub mod cancel;
pub mod causes;
pub mod check;
pub mod collections;
pub mod compare;
mod error;
pub mod findings;
mod function;
pub mod heap;
pub mod latency;
mod lengths;
mod metadata;
pub mod mmu;
pub mod overhead;
pub mod overview;
pub mod parameters;
pub mod pauses;
pub mod phases;
pub mod prediction;
pub mod rates;
pub mod requests;
mod running;
mod selection;
mod significance;
mod source;
mod summary;
#[cfg(test)]
pub mod testing;
mod time_point;
pub mod timeline;
pub mod tracks;
pub mod trend;
mod utilization;
pub mod verdict;
pub mod what_if;
pub mod worst;

pub use error::AnswerError;
pub use lengths::Lengths;
pub use metadata::AnswerMetadata;
pub use parameters::{IncludeFlags, Scope, View};
pub use selection::{Selection, TimeRange};
pub use source::{Source, with_build};
pub use summary::Summary;
pub use time_point::{TimePoint, timestamp};
pub use utilization::Utilization;

/// A question about one track, and the struct that answers it.
pub trait Answer: serde::Serialize + utoipa::ToSchema + Sized {
    /// The last part of its route, and its command.
    const NAME: &str;
    /// One sentence, for the help and the API's description.
    const ABOUT: &str;
    /// Its own parameters, which are both the URL's and the command's flags.
    type Query: clap::Args;

    fn compute(selection: &Selection<'_>, query: &Self::Query) -> Result<Self, AnswerError>;
}
