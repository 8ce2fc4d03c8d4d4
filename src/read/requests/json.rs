//! Logs of JSON objects, of which some are requests: one on each line, indented, or in an array.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read};

use serde::Deserialize;
use serde_json::value::RawValue;

use super::builder::{LogBuilder, Record};
use super::fields::{Fields, K6_DURATIONS};
use super::for_each_line;
use super::options::Options;
use crate::read::ReadError;
use crate::read::limits::MAX_LINE;

const MAX_DEPTH: usize = 3;

/// Its values are parsed only when they are wanted.
type Object<'a> = BTreeMap<&'a str, &'a RawValue>;

pub struct Layout {
    /// The path of each field: `data.tags.name`.
    names: Vec<String>,
    fields: Fields,
    /// Otherwise the text is nothing but JSON, and line ends mean nothing.
    is_by_line: bool,
}

impl Layout {
    /// From the line that best names a request: start-up messages have times and durations too.
    pub fn detect(head: &str, options: &Options) -> Result<Option<Self>, ReadError> {
        let (mut seen, mut question) = (BTreeMap::<Vec<String>, usize>::new(), None);
        let is_by_line = !head.trim_start().starts_with("{\n") && !is_array(head);
        for_each_record(head.as_bytes(), is_by_line, |_, text| {
            if let Some(object) = object(text) {
                let mut names = Vec::new();
                add_paths(&object, "", MAX_DEPTH, &mut names);
                *seen.entry(names).or_default() += 1;
            }
            Ok(())
        })?;
        let layouts = seen.into_iter().filter_map(|(names, count)| {
            let fields =
                Fields::among(&names, options).map_err(|open| question = Some(open)).ok()??;
            Some((count, Self { names, fields, is_by_line }))
        });
        let rank = |(count, it): &(usize, Self)| {
            (it.fields.tool.is_some(), it.fields.name.is_some(), *count)
        };
        match (layouts.max_by_key(rank), question) {
            (None, Some(question)) => Err(ReadError::Unusable(question)),
            (best, _) => Ok(best.map(|(_, layout)| layout)),
        }
    }

    pub fn read(&self, text: impl Read, log: &mut LogBuilder) -> Result<&'static str, ReadError> {
        let fields = &self.fields;
        let length_key = self.names[fields.length].rsplit('.').next().unwrap_or_default();
        let sign = memchr::memmem::Finder::new(if fields.metric.is_some() {
            "_req_duration"
        } else {
            length_key
        });
        let broken = for_each_record(text, self.is_by_line, |line, text| {
            if sign.find(text.as_bytes()).is_none() {
                return Ok(());
            }
            let Some(object) = object(text) else {
                if text.starts_with('{') {
                    log.skip(line, || "it is not whole JSON".to_owned());
                }
                return Ok(());
            };
            let field = |at: usize| lookup(&object, &self.names[at]);
            let is_other_metric = |at| field(at).is_none_or(|it| !K6_DURATIONS.contains(&&*it));
            match field(fields.length).filter(|_| !fields.metric.is_some_and(is_other_metric)) {
                Some(length) => {
                    let time = field(fields.time).unwrap_or_default();
                    let name = fields.name.and_then(field).unwrap_or_default();
                    log.add(
                        fields.meaning,
                        &Record { line, time: &time, length: &length, name: &name },
                    )
                }
                None => Ok(()),
            }
        })?;
        if let Some(line) = broken {
            log.note(format!(
                "The request log's JSON breaks off at line {line}, and is read to there."
            ));
        }
        fields.note(&self.names).into_iter().for_each(|note| log.note(note));
        Ok(fields.tool.unwrap_or("JSON lines"))
    }
}

fn is_array(head: &str) -> bool {
    head.trim_start().strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with('{'))
}

/// Gives each line or each object to `read`, with the number of its first line. Returns that of an
/// object which is not whole, after which no other can be found.
fn for_each_record(
    text: impl Read,
    is_by_line: bool,
    mut read: impl FnMut(u64, &str) -> Result<(), ReadError>,
) -> Result<Option<u64>, ReadError> {
    if is_by_line {
        return for_each_line(text, read).map(|()| None);
    }
    let lines = |bytes: &[u8]| memchr::memchr_iter(b'\n', bytes).count() as u64;
    let (mut text, mut line, mut before) = (BufReader::new(text), 1, Vec::new());
    while (&mut text).take(MAX_LINE as u64).read_until(b'{', &mut before)? > 0 {
        line += lines(&before);
        if before.ends_with(b"{") {
            // The parser reads nothing past an object's end.
            let object = b"{".chain((&mut text).take(MAX_LINE as u64));
            match Box::<RawValue>::deserialize(&mut serde_json::Deserializer::from_reader(object)) {
                Ok(object) => {
                    read(line, object.get())?;
                    line += lines(object.get().as_bytes());
                }
                Err(error) if error.is_io() => return Err(std::io::Error::from(error).into()),
                Err(_) => return Ok(Some(line)),
            }
        }
        before.clear();
    }
    Ok(None)
}

/// The line's object, whatever a log collector put before it.
fn object(line: &str) -> Option<Object<'_>> {
    Object::deserialize(&mut serde_json::Deserializer::from_str(&line[line.find('{')?..])).ok()
}

fn inner(value: &RawValue) -> Option<Object<'_>> {
    value.get().starts_with('{').then(|| object(value.get()))?
}

fn add_paths(object: &Object<'_>, prefix: &str, depth: usize, paths: &mut Vec<String>) {
    for (key, value) in object {
        match inner(value) {
            Some(inner) if depth > 1 => {
                add_paths(&inner, &format!("{prefix}{key}."), depth - 1, paths)
            }
            Some(_) => {}
            None => paths.push(format!("{prefix}{key}")),
        }
    }
}

/// A string or a number as text. A key may itself have dots.
fn lookup<'a>(object: &Object<'a>, path: &str) -> Option<Cow<'a, str>> {
    let Some(value) = object.get(path).map(|value| value.get()) else {
        let nested = |(at, _)| lookup(&inner(object.get(&path[..at])?)?, &path[at + 1..]);
        return path.match_indices('.').find_map(nested);
    };
    match value {
        "null" => None,
        _ if value.contains('\\') => serde_json::from_str(value).ok().map(Cow::Owned),
        _ => Some(Cow::Borrowed(value.trim_matches('"'))),
    }
}
