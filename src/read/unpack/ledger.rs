//! Keeps an upload to its limits, and tells damage in the file from a failure of the machine.
//!
//! Decoders and readers pass errors up as `io::Error`s, which they may wrap or swallow. So a real
//! failure is written down here where it happens, and any other error is the file's own damage:
//! the stream ends there, with a warning.

use std::io::{self, Read};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use bytesize::ByteSize;

use super::ReadWith;
use crate::model::{Trace, Warning};
use crate::read::{Limits, ReadError};

/// A decoder that meets damage drops what it made in the same call, so calls are kept small.
const LARGEST_READ: usize = 32 << 10;

const DAMAGED_FILES_NAMED: usize = 10;

pub struct Ledger {
    limits: Limits,
    unpacked: AtomicU64,
    findings: Mutex<Findings>,
}

#[derive(Default)]
struct Findings {
    failure: Option<ReadError>,
    damage: Vec<Warning>,
}

impl Ledger {
    pub fn new(limits: Limits) -> Self {
        Self { limits, unpacked: AtomicU64::new(0), findings: Mutex::default() }
    }

    /// The upload itself, whose errors are the machine's.
    pub(super) fn upload(&self, mut input: impl Read) -> impl Read {
        let mut total = 0;
        ReadWith(move |buffer| {
            let length = loop {
                match input.read(buffer) {
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                    other => break other.map_err(|error| self.fail(error.into()))?,
                }
            };
            total += length as u64;
            self.within_limit(total).map(|()| length)
        })
    }

    /// A stream that expands. All of these, at every depth, share one allowance.
    pub(super) fn counted(&self, mut input: impl Read) -> impl Read {
        ReadWith(move |buffer| {
            let length = input.read(buffer)?;
            let before = self.unpacked.fetch_add(length as u64, Ordering::Relaxed);
            self.within_limit(before + length as u64).map(|()| length)
        })
    }

    /// A stream that ends where it is damaged.
    pub(super) fn forgiving(&self, name: String, mut input: impl Read) -> impl Read {
        let mut ended = false;
        ReadWith(move |buffer| {
            if ended || buffer.is_empty() {
                return Ok(0);
            }
            let wanted = buffer.len().min(LARGEST_READ);
            input.read(&mut buffer[..wanted]).or_else(|error| {
                self.forgive(&name, error)?;
                ended = true;
                Ok(0)
            })
        })
    }

    /// Turns an error into a warning, unless a real failure caused it.
    pub(super) fn forgive(&self, name: &str, error: io::Error) -> io::Result<()> {
        let mut findings = self.findings();
        if findings.failure.is_some() {
            return Err(error);
        }
        let name = if name.is_empty() { "The file" } else { name };
        let warning = if error.kind() == io::ErrorKind::UnexpectedEof {
            Warning::new(
                "cut-off",
                format!("{name} is cut off. What comes before the cut was read."),
            )
        } else {
            let message = format!(
                "{name} is damaged ({error}). What could be unpacked was read, \
                 but some of it may be missing or wrong."
            );
            Warning::new("damaged", message)
        };
        if findings.damage.len() < DAMAGED_FILES_NAMED && !findings.damage.contains(&warning) {
            findings.damage.push(warning);
        }
        Ok(())
    }

    /// Writes a real failure down, and gives an error that stops the streams above it.
    pub(super) fn fail(&self, failure: ReadError) -> io::Error {
        let error = io::Error::other(failure.to_string());
        self.findings().failure.get_or_insert(failure);
        error
    }

    /// A reader's result, corrected by what happened beneath it.
    pub fn settle(&self, result: Result<Trace, ReadError>) -> Result<Trace, ReadError> {
        let Findings { failure, damage } = std::mem::take(&mut *self.findings());
        match (failure, result, damage.first()) {
            (Some(failure), ..) => Err(failure),
            (None, Err(ReadError::Unusable(reason)), Some(damage)) => {
                let found = damage.message.split(". What").next().unwrap_or_default();
                Err(ReadError::Unusable(format!(
                    "{found}, so copy it again if you can. In what could be unpacked: {reason}"
                )))
            }
            (None, result, _) => result.map(|mut trace| {
                trace.warnings.splice(..0, damage);
                trace
            }),
        }
    }

    fn within_limit(&self, total: u64) -> io::Result<()> {
        if total <= self.limits.max_unpacked {
            return Ok(());
        }
        Err(self.fail(ReadError::PastLimit(format!(
            "the file holds more than {} when unpacked; give a shorter recording, \
             or raise --max-unpacked",
            ByteSize(self.limits.max_unpacked).display().si()
        ))))
    }

    fn findings(&self) -> MutexGuard<'_, Findings> {
        self.findings.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
