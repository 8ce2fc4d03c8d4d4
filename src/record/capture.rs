//! Takes a runtime's GC lines out of the program's own output, and passes the rest on at once.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use jiff::Timestamp;

use crate::runtimes::launch::GcLines;

/// How long output that may begin a GC line is held back. A runtime writes one in several pieces.
const HOLD: Duration = Duration::from_millis(200);
const MAX_LINE: usize = 64 << 10;

pub struct Capture {
    thread: JoinHandle<io::Result<()>>,
    program_ended: Arc<AtomicBool>,
}

impl Capture {
    pub fn start(
        mut pipe: impl Read + Send + 'static,
        output: impl Write + Send + 'static,
        kinds: &[GcLines],
        folder: &Path,
    ) -> Self {
        // A read has no timeout, so it gets a thread of its own.
        let (sender, chunks) = sync_channel(64);
        thread::spawn(move || {
            let mut buffer = vec![0; 64 << 10];
            while let Ok(length @ 1..) = pipe.read(&mut buffer) {
                if sender.send((Timestamp::now(), buffer[..length].to_vec())).is_err() {
                    break;
                }
            }
        });
        let program_ended = Arc::new(AtomicBool::new(false));
        let ended = program_ended.clone();
        let filter = |&lines| Filter {
            lines,
            folder: folder.to_owned(),
            held: Vec::new(),
            processes: Vec::new(),
        };
        let filters = kinds.iter().map(filter).collect();
        Self {
            thread: thread::spawn(move || copy(&chunks, output, filters, &ended)),
            program_ended,
        }
    }

    /// Waits for what is still in the pipe.
    pub fn finish(self) -> io::Result<()> {
        self.program_ended.store(true, Ordering::Relaxed);
        self.thread.join().unwrap_or(Ok(()))
    }
}

fn copy(
    chunks: &Receiver<(Timestamp, Vec<u8>)>,
    mut output: impl Write,
    mut filters: Vec<Filter>,
    program_ended: &AtomicBool,
) -> io::Result<()> {
    let mut written = Ok(());
    loop {
        let (at, mut passed, is_last) = match chunks.recv_timeout(HOLD) {
            Ok((at, chunk)) => (Some(at), chunk, false),
            // A process that was not found may hold the pipe open for good.
            Err(RecvTimeoutError::Timeout) => {
                (None, Vec::new(), program_ended.load(Ordering::Relaxed))
            }
            Err(RecvTimeoutError::Disconnected) => (None, Vec::new(), true),
        };
        for filter in &mut filters {
            filter.held.append(&mut passed);
            let Some(at) = at else {
                passed = std::mem::take(&mut filter.held);
                continue;
            };
            let taken;
            (passed, taken) = filter.lines.split(&mut filter.held);
            written = written.and_then(|()| taken.iter().try_for_each(|it| filter.add(at, it)));
        }
        // Returning closes the pipe, so the program too learns that nobody reads its output.
        if output.write_all(&passed).and_then(|()| output.flush()).is_err() || is_last {
            return written;
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Match {
    No,
    /// The text ends before it can tell.
    Maybe,
    Yes,
}

impl GcLines {
    /// Takes the program's own output and the GC lines out of `text`, and leaves what may yet be one.
    fn split(self, text: &mut Vec<u8>) -> (Vec<u8>, Vec<String>) {
        let (mut passed, mut taken, mut rest) = (Vec::new(), Vec::new(), &text[..]);
        let first = self.starts[0].as_bytes()[0];
        while !rest.is_empty() {
            let start = self.starts.iter().map(|pattern| begins_with(rest, pattern)).max();
            let length = match (start, || memchr::memchr(b'\n', rest)) {
                (Some(Match::No), _) => {
                    1 + memchr::memchr(first, &rest[1..]).unwrap_or(rest.len() - 1)
                }
                (Some(Match::Yes), end) if let Some(end) = end() => {
                    let line = String::from_utf8_lossy(&rest[..end]);
                    if self.ends.iter().any(|ending| line.ends_with(ending)) {
                        taken.push(line.into_owned());
                        rest = &rest[end + 1..];
                        continue;
                    }
                    end + 1
                }
                _ if rest.len() > MAX_LINE => rest.len(),
                _ => break,
            };
            passed.extend(rest.split_off(..length).unwrap_or_default());
        }
        text.drain(..text.len() - rest.len());
        (passed, taken)
    }
}

fn begins_with(mut text: &[u8], pattern: &str) -> Match {
    for wanted in pattern.bytes() {
        let length = match wanted {
            b'#' => {
                text.iter().take_while(|it| it.is_ascii_hexdigit() || b"x:.".contains(it)).count()
            }
            b' ' => text.iter().take_while(|&&byte| byte == b' ').count(),
            _ => usize::from(text.first() == Some(&wanted)),
        };
        if length == 0 {
            return if text.is_empty() { Match::Maybe } else { Match::No };
        }
        text = &text[length..];
    }
    Match::Yes
}

/// Writes one runtime's lines to a file for each process, each behind the date on which it came.
struct Filter {
    lines: GcLines,
    folder: PathBuf,
    /// Output that may yet turn out to be one.
    held: Vec<u8>,
    processes: Vec<Process>,
}

struct Process {
    file: File,
    last_collection: u64,
    /// Seconds since the Unix epoch.
    started: f64,
}

impl Filter {
    fn add(&mut self, at: Timestamp, line: &str) -> io::Result<()> {
        let (number, uptime) = (self.lines.position)(line).unwrap_or((u64::MAX, 0.0));
        let started = at.as_duration().as_secs_f64() - uptime;
        // The line continues a process that is not yet as far, and that started when it did.
        let earlier = self
            .processes
            .iter()
            .enumerate()
            .filter(|(_, it)| it.last_collection < number || number == u64::MAX);
        let nearest = earlier.min_by(|(_, a), (_, b)| {
            let distance =
                |it: &Process| (it.last_collection != number - 1, (it.started - started).abs());
            distance(a).partial_cmp(&distance(b)).unwrap_or(std::cmp::Ordering::Equal)
        });
        let index = nearest.map_or(self.processes.len(), |(index, _)| index);
        if index == self.processes.len() {
            let file = self.new_file()?;
            self.processes.push(Process { file, last_collection: number, started });
        }
        let process = &mut self.processes[index];
        (process.last_collection, process.started) = (number, process.started.min(started));
        process.file.write_all(format!("{at:.6} {line}\n").as_bytes())
    }

    /// Both outputs number their processes in one folder.
    fn new_file(&self) -> io::Result<File> {
        let mut number = self.processes.len();
        loop {
            number += 1;
            match File::create_new(self.folder.join(format!("{}-{number}.log", self.lines.name))) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                file => return file,
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LINES: GcLines =
        GcLines { name: "test", starts: &["gc # @#s "], ends: &[" P"], position: |_| None };

    #[test]
    fn where_the_output_is_divided_changes_nothing() {
        let text = "log\nwaiting...gc 1 @0.5s 4 P\ngc is good\ngc 2 @0.7s 4a log line\n P\nend\n";
        for size in 1..=text.len() {
            let (mut held, mut passed, mut taken) = (Vec::new(), Vec::new(), Vec::new());
            for chunk in text.as_bytes().chunks(size) {
                held.extend(chunk);
                let split = LINES.split(&mut held);
                passed.extend(split.0);
                taken.extend(split.1);
            }
            assert_eq!(taken, ["gc 1 @0.5s 4 P"]);
            assert_eq!(String::from_utf8(passed).unwrap(), text.replace("gc 1 @0.5s 4 P\n", ""));
        }
    }

    #[test]
    fn a_prompt_is_not_held_back() {
        assert_eq!(LINES.split(&mut b"Go on? ".to_vec()).0, b"Go on? ");
    }
}
