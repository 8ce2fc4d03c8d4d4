//! Makes a record of each line, and takes off what container runtimes and the system log put
//! around it. Those formats are standards, and some divide a line into pieces, so they are not
//! left to be learnt as other [prefixes](super::prefix) are.
//!
//! Each prefix ends in exactly one space, so the indentation of phase tables survives.

use std::borrow::Cow;
use std::mem;

use serde::Deserialize;

use super::json::Walker;
use super::record::{LINE, TIME, WRITER};
use super::{logfmt, prefix};
use crate::read::ReadError;
use crate::read::limits::MAX_RECORD;
use crate::read::text::clean::{BYTE_ORDER_MARK, without_codes};
use crate::read::text::find;

/// Docker divides a line into records of this many bytes.
const DOCKER_RECORD: usize = 16 << 10;

#[derive(Clone, Default)]
pub struct Unwrapper {
    /// The pieces so far of a line that came in several records, on standard output and error.
    unfinished: [String; 2],
    /// Docker keeps each line's `\n` in its record. Shippers that copy its layout do not.
    records_keep_newlines: bool,
}

impl Unwrapper {
    pub fn add(&mut self, line: &str, walker: &mut Walker) -> Result<(), ReadError> {
        let line = without_codes(line);
        let envelope = Envelope::open(line.trim_start_matches(BYTE_ORDER_MARK));
        let Some(record) = DockerRecord::parse(envelope.message) else {
            return self.add_piece(envelope, walker);
        };
        let ends_line = record.log.ends_with('\n');
        self.records_keep_newlines |= ends_line;
        let goes_on = self.records_keep_newlines || record.log.len() >= DOCKER_RECORD;
        let piece =
            Some(Piece { is_stderr: record.stream == "stderr", is_last: ends_line || !goes_on });
        self.add_piece(
            Envelope { time: record.time, piece, message: &record.log, ..envelope },
            walker,
        )
    }

    pub fn has_pieces(&self) -> bool {
        self.unfinished.iter().any(|pieces| !pieces.is_empty())
    }

    /// Adds the lines whose last piece never came.
    pub fn finish(self, walker: &mut Walker) -> Result<(), ReadError> {
        self.unfinished.iter().try_for_each(|pieces| Envelope::around(pieces).emit(walker))
    }

    fn add_piece(&mut self, envelope: Envelope, walker: &mut Walker) -> Result<(), ReadError> {
        let Some(Piece { is_stderr, is_last }) = envelope.piece else {
            return envelope.emit(walker);
        };
        let pieces = &mut self.unfinished[usize::from(is_stderr)];
        if is_last && pieces.is_empty() {
            return envelope.emit(walker);
        }
        pieces.push_str(envelope.message);
        if is_last || pieces.len() > MAX_RECORD {
            Envelope { message: &mem::take(pieces), ..envelope }.emit(walker)?;
        }
        Ok(())
    }
}

/// A line, taken apart. What it does not say is empty.
#[derive(Clone, Copy, Debug, Default)]
pub struct Envelope<'a> {
    /// The container or process that wrote it.
    pub writer: &'a str,
    pub time: &'a str,
    piece: Option<Piece>,
    pub message: &'a str,
}

/// Where a record belongs that may be only a piece of a line.
#[derive(Clone, Copy, Debug)]
struct Piece {
    is_stderr: bool,
    is_last: bool,
}

impl<'a> Envelope<'a> {
    pub fn around(message: &'a str) -> Self {
        Self { message, ..Self::default() }
    }

    /// A writer and a time may come in either order.
    pub fn open(line: &'a str) -> Self {
        if let Some((writer, rest)) = label(line) {
            return Self { writer, ..timestamped(rest).unwrap_or(Self::around(rest)) };
        }
        let envelope = timestamped(line).unwrap_or(Self::around(line));
        let is_only_a_time = envelope.writer.is_empty() && envelope.piece.is_none();
        match label(envelope.message).filter(|_| is_only_a_time) {
            Some((writer, message)) => Self { writer, message, ..envelope },
            None => envelope,
        }
    }

    fn emit(self, walker: &mut Walker) -> Result<(), ReadError> {
        walker.record.push(WRITER, self.writer);
        walker.record.push(TIME, self.time);
        match logfmt::parse(self.message) {
            Some(pairs) => {
                pairs.iter().for_each(|(key, value)| walker.add(&format!(".{key}"), value))
            }
            None => walker.add(LINE, self.message),
        }
        // JSON behind a prefix may be the collector's or the runtime's, so it is kept both ways.
        let message = self.message.trim_ascii_end();
        if message.ends_with('}')
            && let Some(start @ 1..) = find(message, "{\"")
        {
            prefix::add_fields(&message[..start], |key, value| {
                walker.record.push(&format!(".{key}"), value)
            });
            walker.add(".", &message[start..]);
        }
        walker.end_record()
    }
}

/// `[pod/web-6d4cf56db6-x2k9q/app] ` from `kubectl logs --prefix`, or
/// `web-1  | ` from `docker compose logs`.
fn label(line: &str) -> Option<(&str, &str)> {
    if let Some(rest) = line.strip_prefix("[pod/") {
        let (label, rest) = name(rest)?;
        return Some((label, after_space(rest.strip_prefix(']')?)?));
    }
    let (label, rest) = name(line)?;
    let rest = rest.strip_prefix(' ')?.trim_start_matches(' ').strip_prefix('|')?;
    Some((label, after_space(rest)?))
}

/// The prefixes that start with a time:
///
/// ```text
/// 2026-03-14T09:26:53.074700000Z                  kubectl or docker with --timestamps
/// 2026-03-14T09:26:53.074700000Z stdout F         CRI
/// 2026-03-14T09:26:53+00:00 app-1 java[812]:      journalctl -o short-iso, rsyslog
/// Mar 14 09:26:53 app-1 java[812]:                journalctl, syslog
/// ```
fn timestamped(line: &str) -> Option<Envelope<'_>> {
    if let Some(rest) = after_iso_time(line) {
        let time = line[..line.len() - rest.len()].trim_ascii_end();
        // Without a process id, `CommandLine flags: ` would pass for a host and a program.
        let with_pid = || syslog(rest).filter(|envelope| envelope.writer.ends_with(']'));
        return Some(Envelope {
            time,
            ..cri(rest).or_else(with_pid).unwrap_or(Envelope::around(rest))
        });
    }
    syslog(after_syslog_time(line)?)
}

fn cri(text: &str) -> Option<Envelope<'_>> {
    let (is_stderr, is_last) = match text.get(..8)? {
        "stdout F" => (false, true),
        "stdout P" => (false, false),
        "stderr F" => (true, true),
        "stderr P" => (true, false),
        _ => return None,
    };
    let piece = Some(Piece { is_stderr, is_last });
    Some(Envelope { piece, ..Envelope::around(after_space(&text[8..])?) })
}

/// `host program[pid]: `, where the host and the process id may be missing.
fn syslog(text: &str) -> Option<Envelope<'_>> {
    let (_, mut rest) = name(text)?;
    if let Some(program) = rest.strip_prefix(' ') {
        (_, rest) = name(program)?;
    }
    if let Some(pid) = rest.strip_prefix('[') {
        rest = name(pid)?.1.strip_prefix(']')?;
    }
    let writer = &text[..text.len() - rest.len()];
    Some(Envelope { writer, ..Envelope::around(after_space(rest.strip_prefix(':')?)?) })
}

/// JDK 8's own date timestamp is not taken for one, since a colon follows it.
fn after_iso_time(line: &str) -> Option<&str> {
    let rest = after_shape(line, b"0000-00-00T00:00:00")?;
    let length = rest.bytes().take_while(|byte| b"0123456789.,Z+-:".contains(byte)).count();
    if rest[..length].ends_with(':') { None } else { after_space(&rest[length..]) }
}

fn after_syslog_time(line: &str) -> Option<&str> {
    let (month, rest) = line.split_at_checked(3)?;
    let rest = after_shape(rest, b" 00 00:00:00").or_else(|| after_shape(rest, b"  0 00:00:00"))?;
    let rest = rest.trim_start_matches(|c: char| c == '.' || c.is_ascii_digit());
    after_space(rest).filter(|_| month.chars().all(char::is_alphabetic))
}

/// What follows a start of this shape, in which `0` stands for any digit.
fn after_shape<'a>(text: &'a str, shape: &[u8]) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(shape.len())?;
    let fits =
        |(byte, &wanted): (u8, &u8)| byte == wanted || (wanted == b'0' && byte.is_ascii_digit());
    start.bytes().zip(shape).all(fits).then_some(rest)
}

/// The name of a host, container or program, and what follows it.
fn name(text: &str) -> Option<(&str, &str)> {
    let is_part = |byte: &u8| {
        byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | b'.' | b'@' | b'/')
    };
    let length = text.bytes().take(256).take_while(is_part).count();
    (length > 0).then(|| text.split_at(length))
}

/// An empty message may have lost its space.
fn after_space(text: &str) -> Option<&str> {
    if text.is_empty() { Some(text) } else { text.strip_prefix([' ', '\t']) }
}

/// `{"log":"…\n","stream":"stdout","time":"…"}` from Docker's json-file driver.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct DockerRecord<'a> {
    #[serde(borrow)]
    log: Cow<'a, str>,
    stream: &'a str,
    time: &'a str,
}

impl<'a> DockerRecord<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        line.starts_with("{\"log\":").then(|| serde_json::from_str(line).ok())?
    }
}
