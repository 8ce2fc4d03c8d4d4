//! Makes one recording of an archive's files: rotated logs, JFR chunks, or one file among others.

mod bounds;
mod order;
#[cfg(test)]
mod tests;

use std::io::{self, Read};
use std::mem;

use bounds::Bounds;

use super::unpack::{Member, ReadWith, Stream, peek};
use super::unsupported::{RECORD_ANY, UnsupportedFormat};
use super::{FILE_FORMATS, HEAD, LOG_FORMATS, ReadError, jfr, plain_file, text, v8};
use crate::model::{Trace, Warning, WarningCode};

const NAMES_SHOWN: usize = 5;

/// An archive's files, sorted by what they hold.
#[derive(Default)]
struct Contents<'a> {
    recordings: Vec<Recording<'a>>,
    logs: Vec<(Bounds, Member<'a>)>,
    skipped: Vec<(UnsupportedFormat, String)>,
}

/// A file in one of the [`FILE_FORMATS`].
struct Recording<'a> {
    format: usize,
    can_join: bool,
    /// What puts it in order, if its name does not.
    start: Option<[u8; 8]>,
    member: Member<'a>,
}

pub fn read(members: Vec<Member>) -> Result<Trace, ReadError> {
    let (members, copies) = without_copies(members)?;
    let mut contents = Contents::default();
    for member in members {
        contents.add(member)?;
    }
    let Contents { recordings, logs, mut skipped } = contents;
    let mut trace = match (recordings.first(), logs.first()) {
        (Some(Recording { member: recording, .. }), Some((_, log))) => {
            return Err(separate_recordings(&recording.name, &log.name));
        }
        (Some(_), None) => read_recordings(recordings)?,
        (None, _) => read_logs(logs)?.ok_or_else(|| nothing_usable(&skipped))?,
    };
    skipped.retain(|(_, name)| !name.to_lowercase().contains("readme"));
    if !skipped.is_empty() {
        let message = format!("Files with no GC records were skipped: {}.", described(&skipped));
        trace.warnings.push(Warning::new(WarningCode::FilesSkipped, message));
    }
    if !copies.is_empty() {
        let message = format!("Files that repeat another were counted once: {}.", listed(copies));
        trace.warnings.push(Warning::new(WarningCode::FilesRepeated, message));
    }
    Ok(trace)
}

impl<'a> Contents<'a> {
    fn add(&mut self, member: Member<'a>) -> Result<(), ReadError> {
        let (head, file) = peek(text::decode(member.content.clone()), HEAD)?;
        if let Some(format) = FILE_FORMATS.iter().position(|format| (format.recognises)(&head)) {
            let is_chunk = (jfr::RECORDING.recognises)(&head);
            let can_join = is_chunk || (v8::TRACE_EVENTS.recognises)(&head);
            // A chunk's header has its start time here, in big-endian order.
            let start = head.get(32..).and_then(<[u8]>::first_chunk).copied().filter(|_| is_chunk);
            self.recordings.push(Recording { format, can_join, start, member });
        } else if let Some(unsupported) = UnsupportedFormat::by_signature(&head) {
            self.skipped.push((unsupported, member.name));
        } else if let Some(bounds) = Bounds::of(file, LOG_FORMATS)? {
            self.logs.push((bounds, member));
        } else {
            self.skipped.push((UnsupportedFormat::without_gc_lines(&head), member.name));
        }
        Ok(())
    }
}

/// Drops empty files, and each file that another starts with: a copy, perhaps taken while the log
/// still grew. Gives the rest in order of name, and the names of the copies.
fn without_copies(members: Vec<Member>) -> io::Result<(Vec<Member>, Vec<String>)> {
    let mut sorted = Vec::new();
    for member in members.into_iter().filter(|member| member.content.length > 0) {
        let (head, _) = peek(member.content.clone(), 1024)?;
        sorted.push(((head, member.content.length, member.content.checksum), member));
    }
    // This puts a file just before the next longer one that starts like it.
    sorted.sort_by(|a, b| a.0.cmp(&b.0).then_with(|| b.1.name.cmp(&a.1.name)));
    let (mut kept, mut copies) = (Vec::<Member>::new(), Vec::new());
    for (_, member) in sorted {
        match kept.last_mut() {
            Some(last) if starts_with(&member, last)? => {
                copies.push(mem::replace(last, member).name)
            }
            _ => kept.push(member),
        }
    }
    kept.sort_by(|a, b| (a.name.len(), &a.name).cmp(&(b.name.len(), &b.name)));
    Ok((kept, copies))
}

fn starts_with(whole: &Member, start: &Member) -> io::Result<bool> {
    let (mut whole, mut start) = (whole.content.clone(), start.content.clone());
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    while start.by_ref().take(HEAD).read_to_end(&mut theirs)? > 0 {
        whole.by_ref().take(theirs.len() as u64).read_to_end(&mut ours)?;
        if ours != theirs {
            return Ok(false);
        }
        ours.clear();
        theirs.clear();
    }
    Ok(true)
}

/// A flight recording's chunks, and the trace events of several processes or rotations, mean the
/// same end to end. No other recording comes in several files.
fn read_recordings(mut files: Vec<Recording>) -> Result<Trace, ReadError> {
    let other = files.iter().position(|file| file.format != files[0].format);
    if let Some(other) = other.or(Some(1).filter(|_| files.len() > 1 && !files[0].can_join)) {
        return Err(separate_recordings(&files[0].member.name, &files[other].member.name));
    }
    files.sort_by_key(|file| file.start);
    plain_file(concatenate(files.into_iter().map(|file| Box::new(file.member.content) as Stream)))
}

/// The files of each format and layout are one log. Logs of one runtime become one trace.
fn read_logs(mut logs: Vec<(Bounds, Member)>) -> Result<Option<Trace>, ReadError> {
    logs.sort_by_key(|(bounds, _)| (bounds.format, bounds.layout));
    let mut results = Vec::new();
    let mut first_read = None;
    for files in logs.chunk_by(|a, b| (a.0.format, a.0.layout) == (b.0.format, b.0.layout)) {
        let result = read_rotated(files).transpose();
        if let Some(Ok(trace)) = &result {
            let name = &files[0].1.name;
            let (runtime, first_name) = *first_read.get_or_insert((trace.runtime, name));
            if trace.runtime != runtime {
                return Err(separate_recordings(first_name, name));
            }
        }
        results.extend(result.map(|result| (String::new(), result)));
    }
    text::merge(results)
}

fn read_rotated(files: &[(Bounds, Member)]) -> Result<Option<Trace>, ReadError> {
    let parts: Vec<_> = files.iter().map(|(bounds, member)| (&*member.name, bounds)).collect();
    let (mut steps, warnings) = order::order(&parts);
    // Together they must be in the order that each of them is in.
    if files.iter().any(|(bounds, _)| bounds.newest_first) {
        steps.reverse();
    }
    let streams = steps.into_iter().map(|step| {
        let (bounds, member) = &files[step.part];
        // A line that was divided between two files is whole again; one that was cut off is ended.
        let joint: &[u8] = if step.continues && bounds.starts_unmarked && bounds.layout.is_none() {
            b""
        } else {
            b"\n"
        };
        Box::new(joint.chain(text::decode(member.content.clone()))) as Stream
    });
    let mut trace = text::read(concatenate(streams), LOG_FORMATS)?;
    if let Some(trace) = &mut trace {
        trace.warnings.splice(..0, warnings);
    }
    Ok(trace)
}

fn concatenate<'a>(mut streams: impl Iterator<Item = Stream<'a>> + Send) -> impl Read + Send {
    let mut current = streams.next();
    ReadWith(move |buffer| {
        while let Some(stream) = &mut current {
            match stream.read(buffer)? {
                0 if !buffer.is_empty() => current = streams.next(),
                length => return Ok(length),
            }
        }
        Ok(0)
    })
}

fn separate_recordings(one: &str, other: &str) -> ReadError {
    ReadError::Unusable(format!(
        "{one} and {other} are separate recordings, not parts of one rotated log; \
         give each on its own"
    ))
}

fn nothing_usable(skipped: &[(UnsupportedFormat, String)]) -> ReadError {
    match skipped {
        [] => ReadError::Unusable(format!("there are no files, or only empty ones; {RECORD_ANY}")),
        [(unsupported, name)] => unsupported.refusal(name),
        _ => ReadError::Unusable(format!(
            "none of the files is a recording: {}; {RECORD_ANY}",
            described(skipped)
        )),
    }
}

fn described(skipped: &[(UnsupportedFormat, String)]) -> String {
    listed(
        skipped
            .iter()
            .map(|(unsupported, name)| format!("{name} ({})", unsupported.what))
            .collect(),
    )
}

/// The first few of some names, and a count of the rest.
fn listed(names: Vec<String>) -> String {
    match names.split_at_checked(NAMES_SHOWN) {
        Some((shown, rest @ [_, ..])) => format!("{} and {} more", shown.join(", "), rest.len()),
        _ => names.join(", "),
    }
}
