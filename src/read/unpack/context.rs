//! Keeps an upload to its limits, and tells damage in the file from a failure of the machine.
//!
//! Decoders and readers pass errors up as `io::Error`s, which they may wrap or swallow. So a real
//! failure is recorded here where it happens, and any other error is the file's own damage: the
//! stream ends there, with a warning.

use std::io::{self, Read};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use bytesize::ByteSize;

use super::ReadWith;
use crate::model::{Warning, WarningCode};
use crate::read::{Limits, ReadError};

/// A decoder that meets damage drops what it made in the same call, so calls are kept small.
const LARGEST_READ: usize = 32 << 10;

const DAMAGED_FILES_NAMED: usize = 10;

pub struct UnpackContext {
    limits: Limits,
    unpacked: AtomicU64,
    errors: Mutex<Errors>,
}

#[derive(Default)]
struct Errors {
    failure: Option<ReadError>,
    damage: Vec<Damage>,
}

/// A file that could not be unpacked to its end.
#[derive(PartialEq)]
struct Damage {
    name: String,
    /// `None` if it is only cut off.
    error: Option<String>,
}

impl Damage {
    fn describe(&self) -> String {
        let name = if self.name.is_empty() { "The file" } else { &self.name };
        match &self.error {
            None => format!("{name} is cut off"),
            Some(error) => format!("{name} is damaged ({error})"),
        }
    }

    fn warning(&self) -> Warning {
        let (code, effect) = match self.error {
            None => (WarningCode::CutOff, "What comes before the cut was read."),
            Some(_) => (
                WarningCode::Damaged,
                "What could be unpacked was read, but some of it may be missing or wrong.",
            ),
        };
        Warning::new(code, format!("{}. {effect}", self.describe()))
    }
}

impl UnpackContext {
    pub fn new(limits: Limits) -> Self {
        Self { limits, unpacked: AtomicU64::new(0), errors: Mutex::default() }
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

    /// A stream that expands. All of these, at every depth, share one budget.
    pub(super) fn counted(&self, mut input: impl Read) -> impl Read {
        ReadWith(move |buffer| {
            let length = input.read(buffer)?;
            let before = self.unpacked.fetch_add(length as u64, Ordering::Relaxed);
            self.within_limit(before + length as u64).map(|()| length)
        })
    }

    /// A stream that ends where it is damaged.
    pub(super) fn until_damage(&self, name: String, mut input: impl Read) -> impl Read {
        let mut ended = false;
        ReadWith(move |buffer| {
            if ended || buffer.is_empty() {
                return Ok(0);
            }
            let wanted = buffer.len().min(LARGEST_READ);
            input.read(&mut buffer[..wanted]).or_else(|error| {
                self.record_damage(&name, error)?;
                ended = true;
                Ok(0)
            })
        })
    }

    /// Turns an error into a warning, unless a real failure caused it.
    pub(super) fn record_damage(&self, name: &str, error: io::Error) -> io::Result<()> {
        let mut errors = self.errors();
        if errors.failure.is_some() {
            return Err(error);
        }
        let is_cut = error.kind() == io::ErrorKind::UnexpectedEof;
        let damage = Damage { name: name.to_owned(), error: (!is_cut).then(|| error.to_string()) };
        if errors.damage.len() < DAMAGED_FILES_NAMED && !errors.damage.contains(&damage) {
            errors.damage.push(damage);
        }
        Ok(())
    }

    /// Records a real failure, and gives an error that stops the streams above it.
    pub(super) fn fail(&self, failure: ReadError) -> io::Error {
        let error = io::Error::other(failure.to_string());
        self.errors().failure.get_or_insert(failure);
        error
    }

    /// A reader's result, corrected by what happened beneath it, and a warning for any damage.
    pub(super) fn finish<T>(
        &self,
        result: Result<T, ReadError>,
    ) -> Result<(T, Vec<Warning>), ReadError> {
        let Errors { failure, damage } = std::mem::take(&mut *self.errors());
        match (failure, result, damage.first()) {
            (Some(failure), ..) => Err(failure),
            (None, Err(ReadError::Unusable(reason)), Some(damage)) => {
                Err(ReadError::Unusable(format!(
                    "{}, so copy it again if you can. In what could be unpacked: {reason}",
                    damage.describe()
                )))
            }
            (None, result, _) => Ok((result?, damage.iter().map(Damage::warning).collect())),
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

    fn errors(&self) -> MutexGuard<'_, Errors> {
        self.errors.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
