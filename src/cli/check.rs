//! `mmuscope check`: the gate for CI.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{bail, ensure};
use clap::{Args, ValueEnum};

use super::input::{Input, Inputs, RequestFlags};
use super::output::Output;
use crate::analysis::Source;
use crate::analysis::check::{Check, CheckQuery, Status};

#[derive(Debug, Args)]
#[command(mut_arg("track", |track| track.help("Check only the track of this index [default: every track]")))]
pub struct CheckArgs {
    #[command(flatten)]
    inputs: Inputs,
    /// A run that the others must not fall behind; repeatable
    #[arg(long, value_name = "FILE")]
    baseline: Vec<PathBuf>,
    #[command(flatten)]
    query: CheckQuery,
    #[command(flatten)]
    requests: RequestFlags,
    /// The form of the result
    #[arg(long, default_value = "text")]
    format: CheckFormat,
    #[command(flatten)]
    output: Output,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum CheckFormat {
    #[value(alias = "table")]
    Text,
    Json,
    Markdown,
}

pub fn run(args: &CheckArgs) -> anyhow::Result<ExitCode> {
    let runs = args.inputs.all();
    ensure!(!runs.is_empty(), "name a FILE to check, or - for standard input");
    args.query.admit(!args.baseline.is_empty())?;
    let baselines: Vec<Input> = args.baseline.iter().map(|path| Input::from(&**path)).collect();
    if args.requests.requests.is_some() {
        ensure!(args.query.verdict.has_budget(), "--requests applies to --budget");
        ensure!(runs.len() == 1, "--requests is the log of one run; check each run by itself");
    }
    let (mut runs, baselines) = (load(&runs)?, load(&baselines)?);
    runs[0].requests = args.requests.load()?;
    let check = Check::compute(&runs, &baselines, &args.query)?;
    let result = match args.format {
        CheckFormat::Text => check.sheet().to_string(),
        CheckFormat::Json => serde_json::to_string(&check)? + "\n",
        CheckFormat::Markdown => check.sheet().to_markdown(),
    };
    args.output.write(result.as_bytes())?;
    match check.status {
        Status::Pass => Ok(ExitCode::SUCCESS),
        Status::Fail => Ok(ExitCode::FAILURE),
        Status::Undecided => {
            let undecided = check.requirements.iter().find(|it| it.status == Status::Undecided);
            bail!(
                "the check is undecided. {}",
                undecided.and_then(|it| it.remark.as_deref()).unwrap_or_default()
            )
        }
    }
}

fn load(inputs: &[Input]) -> anyhow::Result<Vec<Source>> {
    inputs.iter().map(Input::load).collect()
}
