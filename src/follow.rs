//! Reads a log while it is being written, through rotation and truncation.
//!
//! New bytes are parsed as they come. A model is made of them only when someone asks, so a large
//! log that nobody is looking at costs no more than its new lines.

use std::fs::{File, Metadata};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::model::{Trace, Warning, WarningCode, clean_name};
use crate::read::{GrowingLog, ReadError};

const POLL: Duration = Duration::from_millis(200);
const CHUNK: u64 = 1 << 20;
/// How much of what was last read must still be there, for the file to be the same one.
const TAIL: usize = 256;

/// A log that a thread keeps reading, until this is dropped.
pub struct Followed {
    name: String,
    size: AtomicU64,
    state: Mutex<State>,
}

struct State {
    log: GrowingLog,
    /// Of all that has been read.
    model: Option<Arc<Trace>>,
    /// Why reading has stopped.
    fault: Option<String>,
}

impl Followed {
    /// Returns once it has read what the file holds.
    pub fn start(path: &Path) -> Result<Arc<Self>, ReadError> {
        let mut tail = Tail::open(path)?;
        let followed = Arc::new(Self {
            name: clean_name(&path.file_name().unwrap_or(path.as_os_str()).to_string_lossy()),
            size: AtomicU64::new(0),
            state: Mutex::new(State { log: GrowingLog::new(), model: None, fault: None }),
        });
        followed.catch_up(&mut tail)?;
        let weak = Arc::downgrade(&followed);
        std::thread::Builder::new().name("follow".to_owned()).spawn(move || {
            while let Some(followed) = weak.upgrade() {
                if let Err(fault) = followed.catch_up(&mut tail) {
                    followed.stop(&fault);
                    return;
                }
                drop(followed);
                std::thread::sleep(POLL);
            }
        })?;
        Ok(followed)
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// The bytes read so far, from all of its files. It grows whenever the model changes.
    pub fn size(&self) -> u64 {
        self.size.load(Ordering::Acquire)
    }

    /// The model of all that has been read. This blocks while it is made.
    pub fn trace(&self) -> Result<Arc<Trace>, ReadError> {
        let mut state = self.state();
        if let Some(model) = &state.model {
            return Ok(model.clone());
        }
        let stopped = || state.fault.clone().map(ReadError::Unusable);
        let mut trace = state.log.trace().map_err(|error| stopped().unwrap_or(error))?;
        trace.warnings.extend(state.fault.iter().map(|fault| {
            Warning::new(WarningCode::CutOff, format!("The log is no longer followed: {fault}."))
        }));
        Ok(state.model.insert(Arc::new(trace)).clone())
    }

    fn catch_up(&self, tail: &mut Tail) -> Result<(), ReadError> {
        while let Some(bytes) = tail.next()? {
            let mut state = self.state();
            state.model = None;
            state.log.feed(&bytes)?;
            self.size.fetch_add(bytes.len() as u64, Ordering::Release);
        }
        Ok(())
    }

    fn stop(&self, fault: &ReadError) {
        let mut state = self.state();
        (state.model, state.fault) = (None, Some(fault.to_string()));
        self.size.fetch_add(1, Ordering::Release);
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The bytes that are written to a path, whichever file it names at the time.
struct Tail {
    path: PathBuf,
    file: File,
    offset: u64,
    /// What comes just before `offset`.
    last: Vec<u8>,
}

impl Tail {
    fn open(path: &Path) -> io::Result<Self> {
        Ok(Self { path: path.to_owned(), file: File::open(path)?, offset: 0, last: Vec::new() })
    }

    /// `None` when there is nothing new.
    fn next(&mut self) -> io::Result<Option<Vec<u8>>> {
        // Looked at first, so that the old file is read to its very end.
        let replacement = self.replacement();
        let mut bytes = Vec::new();
        self.file.seek(SeekFrom::Start(self.offset - self.last.len() as u64))?;
        (&self.file).take(CHUNK).read_to_end(&mut bytes)?;
        // A size would not show a file that was emptied and has grown again since.
        let Some(new) = bytes.strip_prefix(&*self.last).map(<[u8]>::to_vec) else {
            return Ok(Some(self.start_again()));
        };
        if new.is_empty() {
            return Ok(replacement.map(|file| {
                self.file = file;
                self.start_again()
            }));
        }
        self.offset += new.len() as u64;
        self.last = bytes.split_off(bytes.len().saturating_sub(TAIL));
        Ok(Some(new))
    }

    /// Gives a line end, so that a line which was cut does not run into the next file's first.
    fn start_again(&mut self) -> Vec<u8> {
        (self.offset, self.last) = (0, Vec::new());
        b"\n".to_vec()
    }

    /// Another file at the path, once the writer has moved to it.
    fn replacement(&self) -> Option<File> {
        let file = File::open(&self.path).ok()?;
        let (new, old) = (file.metadata().ok()?, self.file.metadata().ok()?);
        (new.len() > 0 && identity(&new) != identity(&old)).then_some(file)
    }
}

#[cfg(unix)]
fn identity(file: &Metadata) -> impl PartialEq + use<> {
    use std::os::unix::fs::MetadataExt;
    (file.dev(), file.ino())
}

#[cfg(not(unix))]
fn identity(file: &Metadata) -> impl PartialEq + use<> {
    file.created().ok()
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::io::Write;

    use super::*;

    #[test]
    fn every_line_is_read_once_through_rotation_and_truncation() {
        let folder = tempfile::tempdir().unwrap();
        let (path, old) = (folder.path().join("gc.log"), folder.path().join("gc.log.0"));
        let append = |path: &Path, text: &str| {
            let file = File::options().append(true).create(true).open(path);
            file.unwrap().write_all(text.as_bytes()).unwrap();
        };
        append(&path, "one\ntw");
        let mut tail = Tail::open(&path).unwrap();
        let mut read = || {
            let bytes: Vec<u8> = std::iter::from_fn(|| tail.next().unwrap()).flatten().collect();
            String::from_utf8(bytes).unwrap()
        };
        assert_eq!((read(), read()), ("one\ntw".to_owned(), String::new()));

        fs::rename(&path, &old).unwrap();
        append(&old, "o\n");
        assert_eq!(read(), "o\n");
        append(&path, "");
        append(&old, "three\n");
        assert_eq!(read(), "three\n");
        append(&old, "four\n");
        append(&path, "five\n");
        assert_eq!(read(), "four\n\nfive\n");

        fs::write(&path, "six, which is longer\n").unwrap();
        assert_eq!(read(), "\nsix, which is longer\n");
        fs::write(&path, "").unwrap();
        append(&path, "7\n");
        assert_eq!(read(), "\n7\n");
    }
}
