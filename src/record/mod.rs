//! Makes a recording of a program: one that it starts, a running JVM, or a Go service.
//!
//! Each way leaves a file for each process in a scratch folder, and [`Scratch::save`] makes one
//! recording of them. Only the command uses this: no route starts a program or fetches a URL.

mod attach;
mod build_tools;
mod capture;
mod command;
mod descendants;
mod pprof;
mod signals;

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use tempfile::TempDir;

pub use attach::attach;
pub use command::run;
pub use pprof::fetch;

use self::build_tools::BuildTools;
use crate::model::{Trace, Track};
use crate::read::{self, Limits, Manifest, ReadError};
use crate::runtimes::launch::NOTE;

/// One process's file: its name, its path and what it holds.
type Recorded = (String, PathBuf, Trace);

/// Standard output is the program's, and a closed standard error must not cost the recording.
pub fn say(message: String) {
    writeln!(io::stderr(), "mmuscope: {message}").ok();
}

fn has_dates_and_cpus(track: &Track) -> bool {
    track.wall_clock_start.is_some() && !track.processors.is_empty()
}

/// The folder that the processes write into. It is removed when this is dropped.
pub struct Scratch {
    folder: TempDir,
    /// Of the machine that they run on.
    cpus: Option<u32>,
    build_tools: BuildTools,
}

impl Scratch {
    pub fn new() -> io::Result<Self> {
        let folder = tempfile::Builder::new().prefix("mmuscope-").tempdir()?;
        fs::create_dir(folder.path().join("files"))?;
        let cpus = std::thread::available_parallelism().ok();
        let cpus = cpus.and_then(|count| count.get().try_into().ok());
        Ok(Self { folder, cpus, build_tools: BuildTools::default() })
    }

    /// Where the recordings go.
    fn files(&self) -> PathBuf {
        self.folder.path().join("files")
    }

    /// Writes one recording: the runtime's own file where that says it all, or else an archive.
    /// `None` if no process was recorded. After an error, what was recorded is kept.
    pub fn save(mut self, output: &Path) -> anyhow::Result<Option<Trace>> {
        self.write(output).with_context(|| {
            self.folder.disable_cleanup(true);
            format!("the recording is left in {}", self.files().display())
        })
    }

    fn write(&self, output: &Path) -> anyhow::Result<Option<Trace>> {
        let (mut file, trace) = match <[_; 1]>::try_from(self.usable_files()?) {
            Ok([(_, path, trace)]) if trace.tracks.iter().all(has_dates_and_cpus) => {
                (File::open(path)?, Some(trace))
            }
            Ok(one) => (self.archive(one.into())?, None),
            Err(none) if none.is_empty() => return Ok(None),
            Err(several) => (self.archive(several)?, None),
        };
        // A build may have removed the folder, as `mvn clean` does.
        output.parent().map(fs::create_dir_all);
        File::create(output)
            .and_then(|mut output| io::copy(&mut file, &mut output))
            .with_context(|| format!("cannot write {}", output.display()))?;
        file.rewind()?;
        Ok(Some(trace.map_or_else(|| read::trace(file, Limits::default()), Ok)?))
    }

    /// Says which processes are left out, and why.
    fn usable_files(&self) -> anyhow::Result<Vec<Recorded>> {
        let mut usable = Vec::new();
        for (name, path) in read::folder_files(&self.files())? {
            if path.extension().is_some_and(|it| it == NOTE) {
                say(fs::read_to_string(path)?);
            } else if path.metadata()?.len() > 0 {
                match read::trace(File::open(&path)?, Limits::default()) {
                    Ok(trace) => usable.push((name, path, trace)),
                    Err(ReadError::Unusable(why)) => say(format!("{name} is left out: {why}")),
                    Err(error) => return Err(error).context(name),
                }
            }
        }
        // Wrapper scripts start short processes of their own, such as `java -version`.
        let collected = |trace: &Trace| trace.tracks.iter().any(|it| !it.collections.is_empty());
        if usable.iter().any(|(.., trace)| collected(trace)) {
            usable.retain(|(.., trace)| collected(trace));
        }
        Ok(self.without_build_tools(usable))
    }

    /// They stay if nothing else collected, since a build may be what the user wants to measure.
    fn without_build_tools(&self, mut recorded: Vec<Recorded>) -> Vec<Recorded> {
        let tool = |(name, ..): &Recorded| self.build_tools.writer_of(name);
        let tools =
            Vec::from_iter(BTreeSet::from_iter(recorded.iter().filter_map(tool))).join(", ");
        if tools.is_empty() {
            return recorded;
        }
        if recorded.iter().all(|it| tool(it).is_some()) {
            say(format!("this recording is of build tools, since nothing else collected: {tools}"));
        } else {
            say(format!("build tools are left out: {tools}"));
            recorded.retain(|it| tool(it).is_none());
        }
        recorded
    }

    fn archive(&self, recorded: Vec<Recorded>) -> anyhow::Result<File> {
        let mut files: Vec<_> = recorded.into_iter().map(|(name, path, _)| (name, path)).collect();
        let started = |(name, path): &(String, PathBuf)| {
            Some((name.clone(), path.metadata().and_then(|it| it.created()).ok()?.try_into().ok()?))
        };
        let manifest =
            Manifest { cpus: self.cpus, started: files.iter().filter_map(started).collect() };
        let [path, archive] = [Manifest::NAME, "archive"].map(|name| self.folder.path().join(name));
        fs::write(&path, serde_json::to_vec_pretty(&manifest)?)?;
        files.push((Manifest::NAME.to_owned(), path));
        read::bundle(&files, File::create(&archive)?)?;
        Ok(File::open(archive)?)
    }
}
