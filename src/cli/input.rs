//! The recordings named on a command line.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, bail};
use clap::Args;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::analysis::Source;
use crate::model::requests::RequestLog;
use crate::read::{self, Limits};

#[derive(Clone, Debug, Default, Args)]
pub struct Inputs {
    /// A trace, log or recording; a folder or archive of rotated logs; or - for standard input
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Read the files that follow as one rotated log
    #[arg(long, value_name = "FILE", num_args = 1..)]
    join: Vec<PathBuf>,
}

impl Inputs {
    /// One for each trace.
    pub fn all(&self) -> Vec<Input> {
        let joined = (!self.join.is_empty()).then(|| Input { paths: self.join.clone() });
        self.files.iter().map(|path| Input::from(path.as_path())).chain(joined).collect()
    }

    pub fn only(&self) -> anyhow::Result<Input> {
        match self.all().as_slice() {
            [] => bail!("name a FILE to read, or - for standard input"),
            [input] => Ok(input.clone()),
            _ => bail!(
                "this command reads one trace; to read several files as one rotated log, put --join before them"
            ),
        }
    }
}

/// The requests that were measured during a recording.
#[derive(Clone, Debug, Default, Args)]
pub struct RequestFlags {
    /// The requests of the same run: k6, JMeter, hey or vegeta results, an access log, JSON lines, OTLP JSON or CSV
    #[arg(long, value_name = "FILE")]
    pub requests: Option<PathBuf>,
    /// What that file does not tell: nginx's log_format text, or fields such as end=ts,duration=took:ms
    #[arg(long, value_name = "TEXT", requires = "requests", allow_hyphen_values = true)]
    pub requests_format: Option<String>,
}

impl RequestFlags {
    pub fn open(&self) -> anyhow::Result<Option<impl Read + Send + use<>>> {
        self.requests.as_deref().map(|path| Input::from(path).open()).transpose()
    }

    pub fn load(&self) -> anyhow::Result<Option<Arc<RequestLog>>> {
        let (Some(path), Some(bytes)) = (&self.requests, self.open()?) else { return Ok(None) };
        let log = read::requests::read(bytes, self.requests_format.as_deref(), Limits::default());
        Ok(Some(Arc::new(log.with_context(|| file_name(path))?)))
    }
}

/// What makes one trace: a file, standard input, or the parts of a rotated log.
#[derive(Clone, Debug)]
pub struct Input {
    /// Never empty.
    paths: Vec<PathBuf>,
}

impl From<&Path> for Input {
    fn from(path: &Path) -> Self {
        Self { paths: vec![path.to_owned()] }
    }
}

impl Input {
    pub fn name(&self) -> String {
        match self.paths.iter().min() {
            Some(path) if path != Path::new("-") => file_name(path),
            _ => "standard input".to_owned(),
        }
    }

    /// Its bytes, which show a progress bar on a terminal as they are read.
    pub fn open(&self) -> anyhow::Result<impl Read + Send + use<>> {
        let (bytes, bar): (Box<dyn Read + Send>, _) = match self.paths.as_slice() {
            [path] if path == Path::new("-") => (Box::new(io::stdin()), ProgressBar::no_length()),
            _ => {
                let file = self.file()?;
                let length = file.metadata()?.len();
                (Box::new(file), ProgressBar::new(length))
            }
        };
        let style = ProgressStyle::with_template("{msg} {wide_bar} {bytes}/{total_bytes}")?;
        Ok(bar
            .with_style(style)
            .with_message(self.name())
            .with_finish(ProgressFinish::AndClear)
            .wrap_read(bytes))
    }

    pub fn load(&self) -> anyhow::Result<Source> {
        let trace = read::trace(self.open()?, Limits::default()).with_context(|| self.name())?;
        Ok(Source::local(self.name(), trace))
    }

    /// The file itself, or a temporary bundle of several.
    fn file(&self) -> anyhow::Result<File> {
        let unreadable = |path: &Path| format!("cannot read {}", path.display());
        if let [path] = self.paths.as_slice()
            && !path.is_dir()
        {
            return File::open(path).with_context(|| unreadable(path));
        }
        let mut parts = Vec::new();
        for path in &self.paths {
            if path.metadata().with_context(|| unreadable(path))?.is_dir() {
                parts.extend(read::folder_files(path).with_context(|| unreadable(path))?);
            } else {
                parts.push((file_name(path), path.clone()));
            }
        }
        let mut bundle = tempfile::tempfile()?;
        read::bundle(&parts, &mut bundle).context("cannot join the files")?;
        bundle.rewind()?;
        Ok(bundle)
    }
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}
