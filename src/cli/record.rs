//! `mmuscope record`: from a program to a recording and its verdict.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Context;
use clap::{ArgGroup, Args};

use crate::analysis::findings::counted;
use crate::analysis::verdict::{Judgement, VerdictQuery};
use crate::analysis::{Scope, Source, parameters};
use crate::model::{Nanos, Trace};
use crate::record::{self, Scratch};

#[derive(Debug, Args)]
#[command(group(ArgGroup::new("program").required(true).args(["command", "pid", "url"])))]
#[command(override_usage = "mmuscope record -o FILE -- COMMAND...\n       \
    mmuscope record -o FILE --pid PID [--duration TIME]\n       \
    mmuscope record -o FILE URL [--duration TIME]")]
pub struct RecordArgs {
    /// Where the recording goes
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// A JVM that is already running
    #[arg(long)]
    pid: Option<u32>,
    /// The address at which a Go service serves net/http/pprof
    url: Option<String>,
    /// How long to record a JVM or a Go service [default: 30s for --pid, 10s for a URL]
    #[arg(long, value_name = "TIME", value_parser = parameters::length, conflicts_with = "command")]
    duration: Option<Nanos>,
    #[command(flatten)]
    verdict: VerdictQuery,
    /// A Go, Java, Node or .NET program, or a script that starts one. Its exit status is passed on
    #[arg(last = true)]
    command: Vec<OsString>,
}

pub fn run(args: &RecordArgs) -> anyhow::Result<ExitCode> {
    args.verdict.budget()?;
    check_writable(&args.output)?;
    let mut scratch = Scratch::new()?;
    let duration = |usual| Duration::from_nanos(args.duration.unwrap_or(Nanos::from_secs(usual)).0);
    let mut status = None;
    match (args.pid, &args.url) {
        (Some(pid), _) => record::attach(pid, duration(30), &mut scratch)?,
        (_, Some(url)) => record::fetch(url, duration(10), &mut scratch)?,
        _ => status = Some(record::run(&args.command, &mut scratch)?),
    }
    let saved =
        scratch.save(&args.output).and_then(|it| it.with_context(|| nothing_recorded(args)));
    match saved.and_then(|trace| summary(trace, args)) {
        Ok(summary) => _ = writeln!(io::stderr(), "{summary}"),
        Err(error) if status.is_some() => record::say(format!("{error:#}")),
        Err(error) => return Err(error),
    }
    Ok(status.map_or(ExitCode::SUCCESS, ExitCode::from))
}

/// So that a long run is not lost to a mistyped path.
fn check_writable(path: &Path) -> anyhow::Result<()> {
    let opened = match File::create_new(path) {
        Ok(_) => fs::remove_file(path),
        Err(_) if path.exists() => File::options().append(true).open(path).map(drop),
        Err(error) => Err(error),
    };
    opened.with_context(|| format!("cannot write {}", path.display()))
}

fn nothing_recorded(args: &RecordArgs) -> String {
    let why = match args.command.is_empty() {
        true => "Record for longer.",
        false => {
            "Either no Go, Java, Node or .NET process collected garbage, or a script sent Go's \
             output to a file, chose Java 8 by itself, or overrode the GC log's flags."
        }
    };
    let old = format!(" {} is from an earlier run.", args.output.display());
    format!("nothing was recorded. {why}{}", if args.output.is_file() { &old } else { "" })
}

fn summary(trace: Trace, args: &RecordArgs) -> anyhow::Result<String> {
    let file = args.output.display().to_string();
    let source = Source::local(&file, trace);
    let (trace, selection) = (&source.trace, source.select(Scope::default())?);
    let collections: usize = trace.tracks.iter().map(|track| track.collections.len()).sum();
    let judgement = Judgement::of(&selection, &args.verdict)?;
    let (tracks, about) = match trace.tracks.len() {
        1 => (String::new(), String::new()),
        count => (format!(" on {count} tracks"), format!("{}: ", selection.track.name)),
    };
    let mut lines = vec![
        format!("\nRecorded {}{tracks} ({}).", counted(collections, "collection"), trace.format),
        match collections {
            0 => "That gives no verdict. Record for longer, or under load.".to_owned(),
            _ => format!("{about}{}. {}", judgement.headline, judgement.explanation),
        },
    ];
    lines.extend(trace.warnings.iter().map(|warning| format!("Warning: {}", warning.message)));
    if args.verdict.budget.is_none() && collections > 0 {
        lines.push("Give your own latency budget as --budget.".to_owned());
    }
    let is_plain = file.chars().all(|c| c.is_alphanumeric() || "./_-".contains(c));
    let quoted = if is_plain { file } else { format!("'{}'", file.replace('\'', r"'\''")) };
    lines.push(format!("Open it with: mmuscope {quoted}"));
    Ok(lines.join("\n"))
}
