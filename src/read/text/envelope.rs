//! What log collectors put around a program's lines.
//!
//! Each prefix ends in exactly one space, so the indentation of phase tables survives.

use std::borrow::Cow;

use serde::Deserialize;

/// A line, taken apart.
#[derive(Debug, PartialEq, Eq)]
pub struct Envelope<'a> {
    /// The container or process that wrote it; empty if the line does not say.
    pub label: &'a str,
    pub piece: Option<Piece>,
    pub message: &'a str,
}

/// CRI's note on a record, which may be only a piece of a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    pub is_stderr: bool,
    pub is_last: bool,
}

impl<'a> Envelope<'a> {
    pub fn around(message: &'a str) -> Self {
        Self { label: "", piece: None, message }
    }

    /// `None` for a line with no prefix. A label and a time may come in either order.
    #[inline]
    pub fn open(line: &'a str) -> Option<Self> {
        if line.starts_with('[') && !line.starts_with("[pod/") {
            return None;
        }
        if let Some((label, rest)) = label(line) {
            return Some(Self { label, ..timestamped(rest).unwrap_or(Self::around(rest)) });
        }
        let envelope = timestamped(line)?;
        match label(envelope.message) {
            Some((label, message)) if envelope == Self::around(envelope.message) => {
                Some(Self { label, piece: None, message })
            }
            _ => Some(envelope),
        }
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
        // Without a process id, `CommandLine flags: ` would pass for a host and a program.
        let with_pid = || syslog(rest).filter(|envelope| envelope.label.ends_with(']'));
        return cri(rest).or_else(with_pid).or(Some(Envelope::around(rest)));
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
    Some(Envelope { label: "", piece, message: after_space(&text[8..])? })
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
    let label = &text[..text.len() - rest.len()];
    Some(Envelope { label, piece: None, message: after_space(rest.strip_prefix(':')?)? })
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

/// `{"log":"…\n","stream":"stdout","time":"…"}` from Docker's json-file driver. The other names
/// are those of `journalctl -o json`, Google Cloud Logging and most log shippers.
#[derive(Deserialize)]
pub struct DockerRecord<'a> {
    #[serde(borrow, alias = "MESSAGE", alias = "textPayload", alias = "message")]
    pub log: Cow<'a, str>,
    #[serde(borrow, default)]
    stream: Cow<'a, str>,
}

impl<'a> DockerRecord<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        let is_object = line.starts_with("{\"") && line.trim_ascii_end().ends_with('}');
        is_object.then(|| serde_json::from_str(line).ok())?
    }

    pub fn is_stderr(&self) -> bool {
        self.stream == "stderr"
    }
}
