//! How to start a command so that any runtime under it records itself.
//!
//! A wrapper script hides which runtime that is, so every runtime's variables are set.

use std::env;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::PROFILES;

/// The GC lines that a runtime can only write among the program's output.
#[derive(Clone, Copy)]
pub struct GcLines {
    /// Names their files.
    pub name: &'static str,
    /// How they begin. All share their first byte. `#` is a number or an address, and a space is
    /// one or more.
    pub starts: &'static [&'static str],
    /// How they end, where other output can land inside one.
    pub ends: &'static [&'static str],
    /// For lines that do not name their process: the collection's number, and the uptime in seconds.
    pub position: fn(&str) -> Option<(u64, f64)>,
}

/// Lists the inodes of the pipes that GC lines are taken out of, with commas.
pub const PIPES: &str = "MMUSCOPE_PIPES";
/// A process that is not recorded says why in a file with this extension.
pub const NOTE: &str = "note";

/// A command, with what makes it record itself.
pub struct Launch {
    pub program: PathBuf,
    pub arguments: Vec<OsString>,
    pub environment: Vec<(&'static str, OsString)>,
    /// A wrapper may send these to either output.
    pub gc_lines: Vec<GcLines>,
    pub captures_stdout: bool,
    /// For scripts that the runtime is to load.
    scripts: PathBuf,
    /// For a file from each process.
    files: PathBuf,
}

impl Launch {
    pub fn prepare(words: &[OsString], scripts: &Path, files: &Path) -> io::Result<Self> {
        let mut launch = Self {
            program: words.first().map(PathBuf::from).unwrap_or_default(),
            arguments: words.iter().skip(1).cloned().collect(),
            environment: Vec::new(),
            gc_lines: Vec::new(),
            captures_stdout: false,
            scripts: scripts.to_owned(),
            files: files.to_owned(),
        };
        for profile in PROFILES {
            profile.prepare(&mut launch)?;
        }
        Ok(launch)
    }

    /// Whether the command is this program itself, and no wrapper.
    pub fn runs(&self, program: &str) -> bool {
        self.program.file_name() == Some(OsStr::new(program))
    }

    /// Whether the program is known to write no GC lines among its output, which can then stay a
    /// terminal.
    pub fn writes_own_files(&self) -> bool {
        self.runs("java") || self.runs("dotnet")
    }

    pub fn set(&mut self, variable: &'static str, value: impl Into<OsString>) {
        self.environment.push((variable, value.into()));
    }

    /// Adds to what the user has in a variable.
    pub fn append(&mut self, variable: &'static str, separator: &str, value: &str) {
        let own = env::var_os(variable).filter(|own| !own.is_empty());
        let values = Vec::from_iter(own.into_iter().chain([value.into()]));
        self.set(variable, values.join(OsStr::new(separator)));
    }

    pub fn file(&self, name: &str) -> String {
        self.files.join(name).display().to_string()
    }

    pub fn script(&self, name: &str, text: &str) -> io::Result<String> {
        let path = self.scripts.join(name);
        fs::write(&path, text)?;
        Ok(path.display().to_string())
    }
}

/// The words of a command line that are not options, without their folders.
pub fn operands(command: &[String]) -> impl Iterator<Item = &str> {
    command.iter().filter(|word| !word.starts_with('-')).filter_map(|word| word.rsplit('/').next())
}

/// Both of a program's outputs; empty if it cannot be run.
pub fn output_of(program: &Path, arguments: &[&str]) -> String {
    let mut command = Command::new(program);
    // Ctrl-C must not end a jcmd that is putting a JVM's logging back.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    command.args(arguments).output().map_or(String::new(), |it| {
        String::from_utf8_lossy(&[it.stdout, it.stderr].concat()).into()
    })
}
