//! `mmuscope report`: a trace's page as one file.

use clap::{ArgMatches, Args, Command, FromArgMatches};

use super::input::{Inputs, RequestFlags};
use super::output::Output;
use crate::answers::query;
use crate::pages;

#[derive(Debug, Args)]
struct Files {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    requests: RequestFlags,
    #[command(flatten)]
    output: Output,
}

pub fn command() -> Command {
    let about = "Write every answer into one HTML file that needs no server";
    Files::augment_args(pages::report_arguments(Command::new("report")))
        .about(about)
        .long_about(None)
}

pub fn run(matches: &ArgMatches) -> anyhow::Result<()> {
    let files = Files::from_arg_matches(matches)?;
    let mut source = files.inputs.only()?.load()?;
    source.requests = files.requests.load()?;
    files.output.write(
        pages::report(&source, &query::of_flags(pages::report_arguments, matches))?.as_bytes(),
    )
}
