//! Finds V8's records in a line, wherever they stand in it.
//!
//! ```text
//! Node 20  [32285:0x19dbd8c0]      198 ms: Mark-Compact …
//! Node 24  [693:0x55a8ba4b6000:0]      287 ms: pause=5.2 …
//! ```
//!
//! Windows writes the address without `0x`. In a crash block a record may be cut short, with the
//! next on the same line.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use crate::model::Nanos;
use crate::read::text::take_integer;

const AFTER_TIMESTAMP: &str = " ms: ";
/// V8 pads its timestamps with spaces to this width.
const TIMESTAMP_WIDTH: usize = 8;
const LONGEST_PREFIX: usize = 48;

static FINDER: LazyLock<Finder> = LazyLock::new(|| Finder::new(AFTER_TIMESTAMP));

/// Something that follows a timestamp: a collection, another message of V8's, or a look-alike.
#[derive(Clone, Copy, Debug)]
pub struct Record<'a> {
    pub writer: Writer<'a>,
    /// The end of the pause, since the isolate started.
    pub timestamp: Nanos,
    pub body: &'a str,
    /// All of it, from the prefix on.
    pub text: &'a str,
}

/// What stands before the timestamp.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Writer<'a> {
    /// `pid:address`.
    Isolate(&'a str),
    /// Only the timestamp's padding, as in Node 6's crash blocks.
    Unnamed,
    Unknown,
}

struct Header<'a> {
    start: usize,
    end: usize,
    writer: Writer<'a>,
    timestamp: Nanos,
}

pub fn records(line: &str) -> impl Iterator<Item = Record<'_>> {
    let mut headers =
        FINDER.find_iter(line.as_bytes()).filter_map(move |at| header(line, at)).peekable();
    std::iter::from_fn(move || {
        let Header { start, end, writer, timestamp } = headers.next()?;
        let stop = headers.peek().map_or(line.len(), |next| next.start.max(end));
        Some(Record { writer, timestamp, body: &line[end..stop], text: &line[start..stop] })
    })
}

/// Reads backwards from the ` ms: ` at `at`.
fn header(line: &str, at: usize) -> Option<Header<'_>> {
    let padded = line[..at].trim_end_matches(|c: char| c.is_ascii_digit());
    let (millis, _) = take_integer(&line[padded.len()..])?;
    let before = padded.trim_end_matches(' ');
    let (start, writer) = match prefix(before) {
        Some((start, isolate)) => (start, Writer::Isolate(isolate)),
        None if before.is_empty() && at >= TIMESTAMP_WIDTH => (0, Writer::Unnamed),
        None => (padded.len(), Writer::Unknown),
    };
    let timestamp = Nanos::from_millis(millis).min(Nanos::LONGEST);
    Some(Header { start, end: at + AFTER_TIMESTAMP.len(), writer, timestamp })
}

/// Where the prefix that ends `text` starts, and its `pid:address`.
fn prefix(text: &str) -> Option<(usize, &str)> {
    let text = text.strip_suffix(']')?;
    let length = text.bytes().rev().take(LONGEST_PREFIX).position(|byte| byte == b'[')?;
    let inside = &text[text.len() - length..];
    let (_, rest) = take_integer(inside)?;
    let address = rest.strip_prefix(':')?;
    let digits = address.strip_prefix("0x").unwrap_or(address);
    let after = digits.trim_start_matches(|c: char| c.is_ascii_hexdigit());
    let is_whole = after.len() < digits.len() && (after.is_empty() || after.starts_with(':'));
    is_whole.then(|| (text.len() - length - 1, &inside[..inside.len() - after.len()]))
}
