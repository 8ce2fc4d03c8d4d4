//! `mmuscope compare`: recordings side by side.

use std::path::PathBuf;

use clap::Args;

use super::input::{Input, Inputs};
use super::output::Output;
use crate::analysis::compare::{CompareQuery, Comparison, Run};
use crate::answers::{Format, Rendered};

#[derive(Debug, Args)]
pub struct CompareArgs {
    #[command(flatten)]
    inputs: Inputs,
    /// A run of the first side; repeat it for several. The other files are then the second side's runs
    #[arg(long, value_name = "FILE")]
    baseline: Vec<PathBuf>,
    #[command(flatten)]
    query: CompareQuery,
    /// The form of the answer
    #[arg(long, default_value = "table")]
    format: Format,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: &CompareArgs) -> anyhow::Result<()> {
    let (baselines, others) =
        (args.baseline.iter().map(|it| Input::from(&**it)), args.inputs.all());
    let sides: Vec<Vec<Input>> = if args.baseline.is_empty() {
        others.into_iter().map(|input| vec![input]).collect()
    } else {
        vec![baselines.collect(), others]
    };
    Comparison::admit(&sides.iter().map(Vec::len).collect::<Vec<_>>()).map_err(|error| {
        anyhow::anyhow!("{error}; name a FILE for each side, or --baseline FILE... and the rest")
    })?;
    let load = |input: &Input| Ok(Run { source: input.load()?, track: None });
    let sides: anyhow::Result<Vec<Vec<Run>>> =
        sides.iter().map(|side| side.iter().map(load).collect()).collect();
    let comparison = Comparison::compute(&sides?, &args.query)?;
    args.output.show(Rendered::new(args.format, &comparison))
}
