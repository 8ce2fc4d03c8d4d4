//! The commands that put one question to one file: `mmu`, `worst`, `pauses` and the rest.

use clap::{ArgMatches, Args, Command, FromArgMatches};

use super::input::Inputs;
use super::output::Output;
use crate::answers::{Entry, Format};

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
    Common::augment_args((entry.arguments)(Command::new(entry.name)))
        .about(entry.about)
        .long_about(None)
}

pub fn run(entry: &Entry, matches: &ArgMatches) -> anyhow::Result<()> {
    let common = Common::from_arg_matches(matches)?;
    let source = common.inputs.only()?.load()?;
    common.output.show((entry.answer)(&source, matches, common.format)?)
}
