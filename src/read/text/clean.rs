//! Undoes what terminals, editors and copying do to lines.
//!
//! Most lines need nothing. They are passed over and copied in bulk, and a chunk made only of
//! them is not copied at all.

use std::borrow::Cow;
use std::mem;

use memchr::{memchr2_iter, memchr3_iter};

use crate::model::{Warning, WarningCode};
use crate::read::limits::MAX_LINE;

const ESCAPE: u8 = 0x1b;
pub const BYTE_ORDER_MARK: char = '\u{feff}';
/// What a log's spaces become in a ticket, mail or web page.
const NO_BREAK_SPACE: &str = "\u{a0}";

#[derive(Clone, Default)]
pub struct Cleaner {
    spare: String,
    long_lines: u64,
}

impl Cleaner {
    /// Cleans a chunk of whole lines.
    pub fn clean(&mut self, lines: String) -> String {
        let mut clean = mem::take(&mut self.spare);
        clean.clear();
        let (bytes, any_codes) = (lines.as_bytes(), has_codes(&lines));
        let (mut start, mut copied) = (0, 0);
        for end in memchr2_iter(b'\n', b'\r', bytes) {
            let line = &lines[start..end];
            if bytes[end] == b'\r' || !is_clean(line) || (any_codes && has_codes(line)) {
                clean.push_str(&lines[copied..start]);
                self.add(without_codes(line).trim_start_matches(BYTE_ORDER_MARK), &mut clean);
                copied = end + 1;
            }
            start = end + 1;
        }
        if copied == 0 {
            self.spare = clean;
            return lines;
        }
        clean.push_str(&lines[copied..]);
        self.spare = lines;
        clean
    }

    /// Adds a line that has no codes to `text`, unless it is blank.
    pub fn add(&mut self, line: &str, text: &mut String) {
        let line = line.trim_ascii_end();
        if line.len() > MAX_LINE {
            // A GC line that was written behind the application's output is at the end.
            self.long_lines += 1;
            self.add(&line[..line.floor_char_boundary(MAX_LINE / 4)], text);
            self.add(&line[line.floor_char_boundary(line.len() - MAX_LINE / 4)..], text);
        } else if !line.is_empty() {
            text.push_str(line);
            text.push('\n');
        }
    }

    pub fn warning(&self) -> Option<Warning> {
        let lines = match self.long_lines {
            0 => return None,
            1 => "1 line is".to_owned(),
            count => format!("{count} lines are"),
        };
        let message = format!(
            "{lines} longer than {} KiB, which no GC line is. Only the start and the end were read.",
            MAX_LINE >> 10
        );
        Some(Warning::new(WarningCode::LongLines, message))
    }
}

/// The lines of `text` that are not empty, however they end.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    let ends = memchr2_iter(b'\n', b'\r', text.as_bytes()).chain([text.len()]);
    let lines = ends.scan(0, |start, end| Some(&text[mem::replace(start, end + 1)..end]));
    lines.filter(|line| !line.is_empty())
}

/// `text` with plain spaces, and no colour codes or NULs. A code that never ends costs one line.
pub fn without_codes(text: &str) -> Cow<'_, str> {
    if !has_codes(text) {
        return text.into();
    }
    let strip = |line: &str| anstream::adapter::strip_str(line).to_string();
    lines(&text.replace(NO_BREAK_SPACE, " ")).map(strip).collect::<Vec<_>>().join("\n").into()
}

#[inline]
fn is_clean(line: &str) -> bool {
    line.as_bytes().last().is_some_and(|last| !last.is_ascii_whitespace())
        && line.len() <= MAX_LINE
        && !line.starts_with(BYTE_ORDER_MARK)
}

fn has_codes(text: &str) -> bool {
    let (bytes, space) = (text.as_bytes(), NO_BREAK_SPACE.as_bytes());
    memchr3_iter(ESCAPE, 0, space[0], bytes)
        .any(|at| bytes[at] != space[0] || bytes[at..].starts_with(space))
}
