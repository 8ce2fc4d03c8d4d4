//! The library's whole public surface, apart from the command: read a recording, and ask it what
//! the routes answer.

use std::fmt;
use std::io::Read;

use crate::analysis::Source;
use crate::answers::{ANSWERS, Format, query};
use crate::read::{self, Limits};

/// A parsed trace, log or recording, which keeps the utilization functions that it builds.
///
/// ```
/// use mmuscope::{Format, Recording};
///
/// let recording = Recording::read("sample", std::fs::File::open("testdata/go/sample.trace.gz")?)?;
/// let csv = recording.answer("mmu", "include=stw&windows=1ms,10ms", Format::Csv)?;
/// assert!(csv.starts_with(b"window_ns,mmu\n1000000,"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Recording(Source);

/// Why a file could not be read, or a question not answered, in words for the user.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl Recording {
    /// Reads any of the formats, compressed or archived or not. `name` goes into titles.
    pub fn read(name: &str, input: impl Read + Send) -> Result<Self, Error> {
        let trace =
            read::trace(input, Limits::default()).map_err(|error| Error(error.to_string()))?;
        Ok(Self(Source::local(name, trace)))
    }

    /// What the route `/api/traces/{id}/{question}?{query}` answers, in the given form.
    pub fn answer(&self, question: &str, query: &str, format: Format) -> Result<Vec<u8>, Error> {
        let unknown = || {
            Error(format!(
                "`{question}` is none of {}",
                Self::questions().collect::<Vec<_>>().join(", ")
            ))
        };
        let entry = ANSWERS.iter().find(|entry| entry.name == question).ok_or_else(unknown)?;
        let answer = query::matches(entry.arguments, query)
            .and_then(|matches| (entry.answer)(&self.0, &matches, format))
            .map_err(|error| Error(error.to_string()))?;
        let mut body = Vec::new();
        answer.body.write_to(&mut body).map_err(|error| Error(error.to_string()))?;
        Ok(body)
    }

    /// The names that [`Self::answer`] takes: `mmu`, `worst` and the rest.
    pub fn questions() -> impl Iterator<Item = &'static str> {
        ANSWERS.iter().map(|entry| entry.name)
    }
}

impl fmt::Debug for Recording {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recording").field("name", &self.0.name).finish_non_exhaustive()
    }
}
