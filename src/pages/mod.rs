//! Answers to HTML. The same templates make the site and the one-file report.
//!
//! Every page is whole without JavaScript, and everything about a view is in its URL. The scripts
//! in `static` only fetch those same pages and swap them in.

mod address;
mod assets;
mod card;
mod collections;
mod compare;
mod context;
mod curve;
mod fields;
mod findings;
mod heading;
mod home;
mod key_figures;
mod moment;
mod notices;
mod parameters;
mod phases;
mod prose;
mod run;
mod sections;
mod summary;
mod timeline;
mod timestamp;
mod trace;
mod tracks;
mod trend;
mod units;
mod worst;

pub use assets::asset;
pub use compare::{compare, pick};
pub use home::{Listed, Listing, home};
pub use notices::{error, sign_in};
pub use parameters::{check_query, report_arguments};
pub use trace::{report, trace};
pub use trend::trend;

/// What every page needs to know of its server and its visitor.
#[derive(Clone, Debug, Default)]
pub struct Site {
    /// What every path begins with: nothing, or the path of `--public-url`.
    pub prefix: String,
    pub may_write: bool,
    /// Whether the visitor has signed in, and so can sign out.
    pub signed_in: bool,
}
