//! Runs a command as if nothing stood between it and its terminal.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::OwnedFd;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::ExitStatusExt;
use std::process::Command;
use std::time::Duration;

use anyhow::Context;
use sysinfo::Signal;

use super::capture::Capture;
use super::descendants::Descendants;
use super::signals::Signals;
use super::{Scratch, say};
use crate::runtimes::launch::{Launch, PIPES};

const POLL: Duration = Duration::from_millis(20);

/// Gives the command's exit status, or 128 plus the signal that ended it, as a shell does.
pub fn run(words: &[OsString], scratch: &mut Scratch) -> anyhow::Result<u8> {
    let launch = Launch::prepare(words, scratch.folder.path(), &scratch.files())?;
    let mut command = Command::new(&launch.program);
    command.args(&launch.arguments).envs(launch.environment);
    let (mut pipes, mut captures) = (Vec::new(), Vec::new());
    let mut captured = |output: Box<dyn Write + Send>| {
        let (reader, writer) = io::pipe()?;
        let reader = File::from(OwnedFd::from(reader));
        pipes.push(reader.metadata()?.ino().to_string());
        captures.push(Capture::start(reader, output, &launch.gc_lines, &scratch.files()));
        io::Result::Ok(writer)
    };
    if launch.captures_stdout {
        command.stdout(captured(Box::new(io::stdout()))?);
    }
    if !launch.gc_lines.is_empty() {
        command.stderr(captured(Box::new(io::stderr()))?);
    }
    command.env(PIPES, pipes.join(","));
    let mut descendants = Descendants::of(&mut command)?;
    let signals = Signals::catch()?;
    let mut child =
        command.spawn().with_context(|| format!("cannot run {}", launch.program.display()))?;
    drop(command); // it holds the pipes open

    let mut were_signalled = false;
    let status = loop {
        let status = child.try_wait()?;
        scratch.build_tools.look_up(&scratch.files(), &launch.gc_lines, &mut descendants);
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
    for capture in captures {
        if let Err(error) = capture.finish() {
            say(format!("the recording may be cut short: {error}"));
        }
    }
    if stopped > 0 {
        say(format!("stopped what the command left running (processes: {stopped})"));
    }
    Ok(status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1) as u8)
}
