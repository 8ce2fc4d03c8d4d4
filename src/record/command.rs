//! Runs a command as if nothing stood between it and its terminal.

use std::ffi::OsString;
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::Context;
use sysinfo::Signal;

use super::Scratch;
use super::capture::Capture;
use super::descendants::Descendants;
use super::signals::Signals;
use crate::runtimes::launch::Launch;

const POLL: Duration = Duration::from_millis(20);

/// Gives the command's exit status, or 128 plus the signal that ended it, as a shell does.
pub fn run(words: &[OsString], scratch: &Scratch) -> anyhow::Result<u8> {
    let launch = Launch::prepare(words, scratch.folder.path(), &scratch.files())?;
    let mut command = Command::new(&launch.program);
    command.args(&launch.arguments).envs(launch.environment);
    let stdio = |is_captured| if is_captured { Stdio::piped() } else { Stdio::inherit() };
    command.stdout(stdio(launch.on_stdout.is_some())).stderr(stdio(launch.on_stderr.is_some()));
    let mut descendants = Descendants::of(&mut command)?;
    let signals = Signals::catch()?;
    let mut child =
        command.spawn().with_context(|| format!("cannot run {}", launch.program.display()))?;
    let captures = [
        (child.stdout.take().zip(launch.on_stdout))
            .map(|(pipe, lines)| Capture::start(pipe, io::stdout(), lines, scratch.files())),
        (child.stderr.take().zip(launch.on_stderr))
            .map(|(pipe, lines)| Capture::start(pipe, io::stderr(), lines, scratch.files())),
    ];

    let mut were_signalled = false;
    let status = loop {
        let status = child.try_wait()?;
        if let Some(caught) = signals.wait(POLL) {
            were_signalled |= !matches!(caught.signal, Signal::User1 | Signal::User2);
            // All get it, as from a terminal: a wrapper script would pass nothing on.
            if !caught.from_keyboard {
                descendants.signal(Some(caught.signal), status.is_none().then(|| child.id()));
            }
        }
        if let Some(status) = status {
            break status;
        }
    };
    let stopped = descendants.stop(were_signalled);
    for capture in captures.into_iter().flatten() {
        if let Err(error) = capture.finish() {
            eprintln!("mmuscope: the recording may be cut short: {error}");
        }
    }
    if stopped > 0 {
        eprintln!("mmuscope: stopped what the command left running (processes: {stopped})");
    }
    Ok(status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1) as u8)
}
