//! The commands that put one question to one file: `mmu`, `worst`, `pauses` and the rest.

use clap::{ArgMatches, Args, Command, FromArgMatches};

use super::input::{Inputs, RequestFlags};
use super::output::Output;
use crate::answers::{Entry, Format};

/// The answers that a request log changes.
const WITH_REQUESTS: [&str; 3] = ["findings", "requests", "timeline"];

#[derive(Debug, Args)]
struct Common {
    #[command(flatten)]
    inputs: Inputs,
    /// The form of the answer
    #[arg(long, default_value = "table")]
    format: Format,
    #[command(flatten)]
    output: Output,
}

pub fn command(entry: &Entry) -> Command {
    let mut command = (entry.arguments)(Command::new(entry.name));
    if WITH_REQUESTS.contains(&entry.name) {
        command = RequestFlags::augment_args(command);
    }
    Common::augment_args(command).about(entry.about).long_about(None)
}

pub fn run(entry: &Entry, matches: &ArgMatches) -> anyhow::Result<()> {
    let common = Common::from_arg_matches(matches)?;
    let mut source = common.inputs.only()?.load()?;
    if WITH_REQUESTS.contains(&entry.name) {
        source.requests = RequestFlags::from_arg_matches(matches)?.load()?;
    }
    common.output.show((entry.answer)(&source, matches, common.format)?)
}
