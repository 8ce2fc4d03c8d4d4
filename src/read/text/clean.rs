//! Turns lines as they were saved back into lines as the runtime wrote them.
//!
//! Most lines need nothing. They are passed over and copied in bulk, and a block made only of
//! them is not copied at all.

use std::mem;

use memchr::{memchr2_iter, memchr3_iter};

use super::blocks::Block;
use super::envelope::{DockerRecord, Envelope};
use crate::read::limits::MAX_LINE;

const ESCAPE: u8 = 0x1b;
const BYTE_ORDER_MARK: char = '\u{feff}';
/// What a log's spaces become in a ticket, mail or web page.
const NO_BREAK_SPACE: &str = "\u{a0}";

/// Docker divides a line into records of this many bytes.
const DOCKER_RECORD: usize = 16 << 10;

#[derive(Default)]
pub struct Cleaner {
    /// The pieces so far of a line that came in several records, on standard output and error.
    unfinished: [String; 2],
    /// Docker keeps each line's `\n` in its record. Shippers that copy its layout do not.
    records_keep_newlines: bool,
    scratch: String,
    pub long_lines: u64,
}

impl Cleaner {
    /// Cleans whole `lines` into the empty `block`, and leaves anything in their place.
    pub fn clean(&mut self, lines: &mut String, block: &mut Block) {
        let bytes = lines.as_bytes();
        let any_codes = has_codes(lines);
        let (mut start, mut copied) = (0, 0);
        for end in memchr2_iter(b'\n', b'\r', bytes) {
            let line = &lines[start..end];
            if bytes[end] == b'\r' || !is_clean(line) || (any_codes && has_codes(line)) {
                if copied < start {
                    block.label("");
                    block.text.push_str(&lines[copied..start]);
                }
                self.line(line, block);
                copied = end + 1;
            }
            start = end + 1;
        }
        if copied == 0 {
            mem::swap(lines, &mut block.text);
        } else if copied < lines.len() {
            block.label("");
            block.text.push_str(&lines[copied..]);
        }
    }

    /// Adds the lines whose last piece never came.
    pub fn flush(&mut self, block: &mut Block) {
        for stream in 0..self.unfinished.len() {
            self.piece(stream, "", true, block);
        }
    }

    fn line(&mut self, line: &str, block: &mut Block) {
        if line.is_empty() {
            return;
        }
        let mut scratch = mem::take(&mut self.scratch);
        let line = without_codes(line, &mut scratch).trim_start_matches(BYTE_ORDER_MARK);
        let envelope = Envelope::open(line).unwrap_or(Envelope::around(line));
        block.label(envelope.label);
        if let Some(record) = DockerRecord::parse(envelope.message) {
            let ends_line = record.log.ends_with('\n');
            self.records_keep_newlines |= ends_line;
            let goes_on = self.records_keep_newlines || record.log.len() >= DOCKER_RECORD;
            self.piece(record.is_stderr().into(), &record.log, ends_line || !goes_on, block);
        } else if let Some(piece) = envelope.piece {
            self.piece(piece.is_stderr.into(), envelope.message, piece.is_last, block);
        } else {
            self.add(envelope.message, block);
        }
        self.scratch = scratch;
    }

    fn piece(&mut self, stream: usize, text: &str, is_last: bool, block: &mut Block) {
        let mut whole = mem::take(&mut self.unfinished[stream]);
        whole.push_str(text);
        if is_last {
            // What JSON had escaped is plain only now.
            let mut scratch = String::new();
            let mut start = 0;
            for end in memchr2_iter(b'\n', b'\r', whole.as_bytes()).chain([whole.len()]) {
                self.add(without_codes(&whole[start..end], &mut scratch), block);
                start = end + 1;
            }
            whole.clear();
        } else if whole.len() > 4 * MAX_LINE {
            let (head, tail) = ends(&whole, MAX_LINE);
            whole.drain(head.len()..whole.len() - tail.len());
        }
        self.unfinished[stream] = whole;
    }

    fn add(&mut self, line: &str, block: &mut Block) {
        let line = line.trim_ascii_end();
        if line.len() > MAX_LINE {
            // A GC line that was written behind the application's output is at the end.
            self.long_lines += 1;
            let (head, tail) = ends(line, MAX_LINE / 4);
            self.add(head, block);
            self.add(tail, block);
        } else if !line.is_empty() {
            block.text.push_str(line);
            block.text.push('\n');
        }
    }
}

#[inline]
fn is_clean(line: &str) -> bool {
    line.as_bytes().last().is_some_and(|last| !last.is_ascii_whitespace())
        && line.len() <= MAX_LINE
        && !line.starts_with([BYTE_ORDER_MARK, '{'])
        && Envelope::open(line).is_none()
}

fn has_codes(text: &str) -> bool {
    let (bytes, space) = (text.as_bytes(), NO_BREAK_SPACE.as_bytes());
    memchr3_iter(ESCAPE, 0, space[0], bytes)
        .any(|at| bytes[at] != space[0] || bytes[at..].starts_with(space))
}

/// One line with plain spaces, and no colour codes or NULs. A code that never ends costs only it.
fn without_codes<'a>(line: &'a str, scratch: &'a mut String) -> &'a str {
    if !has_codes(line) {
        return line;
    }
    scratch.clear();
    scratch.extend(anstream::adapter::strip_str(&line.replace(NO_BREAK_SPACE, " ")));
    scratch
}

/// About `length` bytes from either end of a longer text.
fn ends(text: &str, length: usize) -> (&str, &str) {
    let (head, tail) = (length, text.len() - length);
    (&text[..text.floor_char_boundary(head)], &text[text.floor_char_boundary(tail)..])
}
