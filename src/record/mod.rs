//! Makes a recording of a program: one that it starts, a running JVM, or a Go service.
//!
//! Each way leaves a file for each process in a scratch folder, and [`Scratch::save`] makes one
//! recording of them. Only the command uses this: no route starts a program or fetches a URL.

mod attach;
mod capture;
mod command;
mod descendants;
mod pprof;
mod signals;

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use tempfile::TempDir;

pub use attach::attach;
pub use command::run;
pub use pprof::fetch;

use crate::model::{Trace, Track};
use crate::read::{self, Limits, Manifest};

/// The folder that the processes write into. It is removed when this is dropped.
pub struct Scratch {
    folder: TempDir,
    /// Of the machine that they run on.
    cpus: Option<u32>,
}

impl Scratch {
    pub fn new() -> io::Result<Self> {
        let folder = tempfile::Builder::new().prefix("mmuscope-").tempdir()?;
        fs::create_dir(folder.path().join("files"))?;
        let cpus = std::thread::available_parallelism().ok();
        Ok(Self { folder, cpus: cpus.and_then(|count| count.get().try_into().ok()) })
    }

    /// Where the recordings go.
    fn files(&self) -> PathBuf {
        self.folder.path().join("files")
    }

    /// Writes one recording: the runtime's own file where that says it all, or else an archive.
    pub fn save(self, output: &Path) -> anyhow::Result<Trace> {
        let (mut usable, mut faults) = (Vec::new(), Vec::new());
        for (name, path) in read::folder_files(&self.files())? {
            match read::trace(File::open(&path)?, Limits::default()) {
                Ok(trace) => usable.push((name, path, trace)),
                Err(fault) => faults.push(format!("{name}: {fault}")),
            }
        }
        // Wrapper scripts start short processes of their own, such as `java -version`.
        let collected = |trace: &Trace| trace.tracks.iter().any(|it| !it.collections.is_empty());
        if usable.iter().any(|(.., trace)| collected(trace)) {
            usable.retain(|(.., trace)| collected(trace));
        }
        let is_complete = |it: &Track| it.wall_clock_start.is_some() && !it.processors.is_empty();
        let mut file = match &usable[..] {
            [] if faults.is_empty() => bail!("no Go, Java, Node or .NET process collected garbage"),
            [] => bail!("{}", faults.join("\n")),
            [(_, path, trace)] if trace.tracks.iter().all(is_complete) => File::open(path)?,
            _ => self.archive(usable.into_iter().map(|(name, path, _)| (name, path)).collect())?,
        };
        let unwritable = || format!("cannot write {}", output.display());
        let mut output = File::create(output).with_context(unwritable)?;
        io::copy(&mut file, &mut output).with_context(unwritable)?;
        io::Seek::rewind(&mut file)?;
        Ok(read::trace(file, Limits::default())?)
    }

    fn archive(&self, mut files: Vec<(String, PathBuf)>) -> anyhow::Result<File> {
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
