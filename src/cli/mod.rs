//! The command line: flags in, one call, answer out.

mod answer;
mod check;
mod compare;
mod input;
mod output;
#[cfg(unix)]
mod record;
mod report;
mod serve;

use std::process::ExitCode;

use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::answers::ANSWERS;

/// The exit status for bad usage or unreadable input, as clap's own is.
const EXIT_ERROR: u8 = 2;

/// Shows what garbage collection costs a Go, Java, Node, .NET or Ark program.
///
/// Given only files, it serves them and opens the browser. It keeps a copy of each in --store: delete
/// the trace on the home page, or remove that folder.
#[derive(Debug, Parser)]
#[command(
    name = "mmuscope",
    version,
    arg_required_else_help = true,
    args_conflicts_with_subcommands = true
)]
#[command(after_help = "Exit status: 0 fine, 1 a check failed, 2 bad usage or unreadable input.")]
struct Cli {
    #[command(flatten)]
    open: serve::OpenArgs,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Record a command, a running JVM or a Go service, with the right flags
    #[cfg(unix)]
    Record(Box<record::RecordArgs>),
    /// Run the web server
    Serve(Box<serve::ServeArgs>),
    /// Put recordings side by side, and say which differences are real
    Compare(Box<compare::CompareArgs>),
    /// Exit 0 if a server on this machine answers, for a container's health check
    Health(serve::HealthArgs),
    /// Hold recordings to limits or to baselines, for CI
    Check(Box<check::CheckArgs>),
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

/// Runs the `mmuscope` command on this process's arguments.
pub fn run() -> ExitCode {
    dispatch(&command().get_matches()).unwrap_or_else(|error| {
        eprintln!(
            "mmuscope: {}",
            format!("{error:#}").replace(|c: char| c.is_control() && c != '\n', " ")
        );
        ExitCode::from(EXIT_ERROR)
    })
}

fn command() -> clap::Command {
    Cli::command().subcommands(ANSWERS.iter().map(answer::command)).subcommand(report::command())
}

fn dispatch(matches: &ArgMatches) -> anyhow::Result<ExitCode> {
    if let Some((name, matches)) = matches.subcommand()
        && let Some(entry) = ANSWERS.iter().find(|entry| entry.name == name)
    {
        return answer::run(entry, matches).map(|()| ExitCode::SUCCESS);
    }
    if let Some(matches) = matches.subcommand_matches("report") {
        return report::run(matches).map(|()| ExitCode::SUCCESS);
    }
    let cli = Cli::from_arg_matches(matches)?;
    match cli.command {
        Some(Command::Completions { shell }) => {
            // It panics if it cannot write, as to a closed pipe.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut command(), "mmuscope", &mut script);
            output::Output::default().write(&script)?;
        }
        Some(Command::Check(args)) => return check::run(&args),
        #[cfg(unix)]
        Some(Command::Record(args)) => return record::run(&args),
        Some(Command::Compare(args)) => compare::run(&args)?,
        Some(Command::Serve(args)) => serve::serve(&args)?,
        Some(Command::Health(args)) => return Ok(serve::health(&args)),
        None => serve::open(cli.open)?,
    }
    Ok(ExitCode::SUCCESS)
}

#[test]
fn the_flags_are_consistent() {
    command().debug_assert();
}
