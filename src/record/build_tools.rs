//! Finds out which recordings are of a build tool, which may collect more than the program it runs.
//!
//! A GC log does not say what its process ran, so that is looked up while the process lives.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use super::descendants::Descendants;
use crate::runtimes;
use crate::runtimes::launch::GcLines;

/// For each file that has been seen, the tool that writes it, if any.
#[derive(Default)]
pub struct BuildTools(HashMap<String, Option<&'static str>>);

impl BuildTools {
    /// Files of `captured` lines are numbered in turn, and the others by their process's id.
    pub fn look_up(&mut self, folder: &Path, captured: &[GcLines], descendants: &mut Descendants) {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            self.0.entry(entry.file_name().to_string_lossy().into()).or_insert_with_key(|file| {
                if captured.iter().any(|lines| file.starts_with(lines.name)) {
                    return None;
                }
                let pid = file.trim_matches(|it: char| !it.is_ascii_digit()).parse().ok()?;
                runtimes::build_tool(&descendants.command_line(pid)?)
            });
        }
    }

    pub fn writer_of(&self, file: &str) -> Option<&'static str> {
        *self.0.get(file)?
    }
}
