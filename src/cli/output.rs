//! Where a command's answer goes.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Context;
use clap::Args;

#[derive(Debug, Args)]
pub struct Output {
    /// Write to this file, not to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Output {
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
