//! Where a command's answer goes.

use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Context;
use clap::Args;

use crate::answers::{Format, Rendered};
use crate::table::Cell;

#[derive(Debug, Default, Args)]
pub struct Output {
    /// Write to this file, not to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Output {
    /// Writes an answer, and to standard error the notes that its form has no place for.
    pub fn show(&self, answer: Rendered<'_>) -> anyhow::Result<()> {
        for note in &answer.notes_left_out {
            writeln!(io::stderr(), "{}", Cell::text(note)).ok();
        }
        self.write_with(|out| {
            answer.body.write_to(out)?;
            out.write_all(if answer.format == Format::Json { b"\n" } else { b"" })
        })
    }

    pub fn write(&self, answer: &[u8]) -> anyhow::Result<()> {
        self.write_with(|out| out.write_all(answer))
    }

    fn write_with(
        &self,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> anyhow::Result<()> {
        let Some(path) = &self.output else {
            return match write(&mut io::stdout().lock()) {
                // `head` has seen enough.
                Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
                written => written.context("cannot write the answer"),
            };
        };
        File::create(path)
            .and_then(|mut file| write(&mut file))
            .with_context(|| format!("cannot write {}", path.display()))
    }
}
