//! Where a command's answer goes.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Context;
use clap::Args;

use crate::answers::{Format, Rendered};
use crate::table::Cell;

#[derive(Debug, Args)]
pub struct Output {
    /// Write to this file, not to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Output {
    /// Writes an answer, and to standard error the notes that its form has no place for.
    pub fn show(&self, mut answer: Rendered) -> anyhow::Result<()> {
        for note in &answer.notes_left_out {
            writeln!(io::stderr(), "{}", Cell::text(note)).ok();
        }
        answer.body.extend((answer.format == Format::Json).then_some(b'\n'));
        self.write(&answer.body)
    }

    pub fn write(&self, answer: &[u8]) -> anyhow::Result<()> {
        let Some(path) = &self.output else {
            return match io::stdout().write_all(answer) {
                // `head` has seen enough.
                Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
                written => written.context("cannot write the answer"),
            };
        };
        fs::write(path, answer).with_context(|| format!("cannot write {}", path.display()))
    }
}
