//! Flattens JSON of any shape into records, as it streams past.
//!
//! Each object or array in a list is a record. Its keys are paths, such as `.kubernetes.pod_name`,
//! and it inherits the fields that came before it in the objects around it. So do the strings of
//! a list of lines. A string that holds JSON is flattened in its place.

use std::fmt::{self, Write};
use std::io::{self, BufRead, BufReader, Read};

use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::record::{Each, Field, Record};
use crate::model::{Warning, WarningCode};
use crate::read::ReadError;

/// Values at a longer path are skipped, which also limits how deep the walk goes.
const MAX_PATH: usize = 200;
/// Lines that may stand above a document, such as the command that printed it.
const TITLE_LINES: usize = 3;

/// Whether these first bytes are of JSON whose first value is not a line of its own.
pub fn is_document(mut head: &[u8]) -> bool {
    if skip_title(&mut head).is_err() || !opens_value(head) {
        return false;
    }
    let mut values = serde_json::Deserializer::from_slice(head).into_iter::<IgnoredAny>();
    match values.next() {
        Some(Ok(_)) => {
            let first = head[..values.byte_offset()].trim_ascii();
            let is_json = |value: serde_json::Result<_>| value.err().is_none_or(|it| it.is_eof());
            memchr::memchr2(b'\n', b'\r', first).is_some()
                && (first.len() > head.len() / 2 || values.all(is_json))
        }
        // Damage far into a document is reported. Any other error shows that this is none.
        Some(Err(error)) => {
            error.is_eof() || error.line() > (memchr::memchr_iter(b'\n', head).count() / 2).max(8)
        }
        None => false,
    }
}

fn opens_value(text: &[u8]) -> bool {
    matches!(text.trim_ascii_start(), [b'{' | b'[', ..])
}

fn skip_title(text: &mut impl BufRead) -> io::Result<()> {
    for _ in 0..TITLE_LINES {
        if !opens_value(text.fill_buf()?) {
            text.skip_until(b'\n')?;
        }
    }
    Ok(())
}

/// Reads one document after another. Warns if one is cut off or damaged.
pub fn read(text: &mut dyn Read, each: Each) -> Result<Option<Warning>, ReadError> {
    let (mut text, mut walker) = (BufReader::new(text), Walker::new(each));
    skip_title(&mut text)?;
    let mut result = Ok(());
    while result.is_ok() && has_next_value(&mut text)? {
        let mut document = serde_json::Deserializer::from_reader(&mut text);
        result = Value { walker: &mut walker, position: Position::Root }.deserialize(&mut document);
    }
    let (code, message) = match (walker.failure, result) {
        (Some(failure), _) => return Err(failure),
        (_, Ok(())) => return Ok(None),
        (_, Err(error)) if error.is_io() => return Err(ReadError::Io(error.into())),
        (_, Err(error)) if error.is_eof() => {
            (WarningCode::CutOff, "The JSON is cut off. Every whole record was read.".to_owned())
        }
        (_, Err(error)) => (
            WarningCode::Damaged,
            format!("The JSON is damaged ({error}). The records from there on are missing."),
        ),
    };
    Ok(Some(Warning::new(code, message)))
}

fn has_next_value(text: &mut impl BufRead) -> io::Result<bool> {
    while !text.fill_buf()?.is_empty() && !matches!(text.fill_buf()?, [b'{' | b'[', ..]) {
        text.consume(1);
    }
    Ok(!text.fill_buf()?.is_empty())
}

/// Builds records field by field, and hands each one on.
pub struct Walker<'a> {
    pub record: Record,
    path: String,
    /// The numbers of the current list. The journal writes a line with control codes as bytes.
    bytes: Vec<u8>,
    each: Each<'a>,
    failure: Option<ReadError>,
}

impl<'a> Walker<'a> {
    pub fn new(each: Each<'a>) -> Self {
        let (record, path, bytes) = Default::default();
        Self { record, path, bytes, each, failure: None }
    }

    /// Adds a field to the record, or the fields of the JSON that it holds.
    pub fn add(&mut self, key: &str, value: &str) {
        key.clone_into(&mut self.path);
        self.add_text(value);
    }

    /// Hands on the record that was built, and starts another.
    pub fn end_record(&mut self) -> Result<(), ReadError> {
        self.emit_from(0);
        self.failure.take().map_or(Ok(()), Err)
    }

    fn add_text(&mut self, text: &str) {
        let (fields, path) = (self.record.len(), self.path.len());
        let is_json = matches!(
            text.trim_ascii().as_bytes(),
            [b'{', .., b'}'] | [b'[', b'{' | b'[' | b'"', .., b']']
        ) && {
            let mut json = serde_json::Deserializer::from_str(text);
            let value = Value { walker: self, position: Position::Member };
            value.deserialize(&mut json).and_then(|()| json.end()).is_ok()
        };
        if !is_json {
            self.record.truncate(fields);
            self.path.truncate(path);
            self.record.push(&self.path, text);
        }
    }

    /// Hands on the record whose own fields start at `first`, and takes those off.
    fn emit_from(&mut self, first: usize) {
        if self.record.len() > first && self.failure.is_none() {
            self.record.inherited = first;
            self.failure = (self.each)(&self.record).err();
        }
        self.record.truncate(first);
    }
}

/// Where a value stands.
#[derive(Clone, Copy, PartialEq)]
enum Position {
    Root,
    Member,
    InList(usize),
    /// In an array that is itself an element, and so a row: `["1773480413024", "Using G1"]`.
    InRow(usize),
}

struct Value<'w, 'a> {
    walker: &'w mut Walker<'a>,
    position: Position,
}

impl Value<'_, '_> {
    /// Ends an object or an array whose fields start at `first`.
    fn end<E: de::Error>(self, first: usize, is_record: bool) -> Result<(), E> {
        if is_record {
            self.walker.emit_from(first);
        }
        if self.walker.failure.is_some() { Err(E::custom("stopped")) } else { Ok(()) }
    }
}

impl<'de> DeserializeSeed<'de> for Value<'_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        if self.walker.path.len() > MAX_PATH {
            return json.deserialize_ignored_any(IgnoredAny).map(drop);
        }
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Value<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        let (first, path) = (self.walker.record.len(), self.walker.path.len());
        let is_line = text.contains([' ', '{']) && matches!(self.position, Position::InList(_));
        let mut value = text;
        match (self.position, text.split_once(':')) {
            _ if is_line => {}
            // Tags come in no fixed order: `["env:prod", "pod:web-1"]`.
            (Position::InList(_), Some((key, rest))) => {
                self.walker.path.push_str(key);
                value = rest;
            }
            (Position::InList(at) | Position::InRow(at), _) => _ = write!(self.walker.path, "{at}"),
            _ => {}
        }
        self.walker.add_text(value);
        self.walker.path.truncate(path);
        self.end(first, is_line)
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<(), E> {
        match (self.position, u8::try_from(number)) {
            (Position::InList(_), Ok(byte)) => self.walker.bytes.push(byte),
            _ => return self.visit_str(&number.to_string()),
        }
        Ok(())
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<(), E> {
        self.visit_str(&number.to_string())
    }

    fn visit_i64<E>(self, _: i64) -> Result<(), E> {
        Ok(())
    }

    fn visit_bool<E>(self, _: bool) -> Result<(), E> {
        Ok(())
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut array: A) -> Result<(), A::Error> {
        let (first, path) = (self.walker.record.len(), self.walker.path.len());
        let is_row = matches!(self.position, Position::InList(_) | Position::InRow(_));
        self.walker.path.push('.');
        for position in (0..).map(if is_row { Position::InRow } else { Position::InList }) {
            if array.next_element_seed(Value { walker: self.walker, position })?.is_none() {
                break;
            }
        }
        self.walker.path.truncate(path);
        let bytes = std::mem::take(&mut self.walker.bytes);
        self.walker.record.push(&self.walker.path, &String::from_utf8_lossy(&bytes));
        let is_record = self.position != Position::Member;
        self.end(first, is_record)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<(), A::Error> {
        let (first, path) = (self.walker.record.len(), self.walker.path.len());
        let mut is_record = self.position != Position::Member;
        while object.next_key_seed(Key(&mut self.walker.path))?.is_some() {
            let Walker { record, path: key, .. } = self.walker;
            // `{"key": "pod", "value": …}` in a list is a field of the record that has the list.
            let is_pair = &key[path..] == ".value" && record.len() == first + 1;
            let names = |it: &Field| is_pair && matches!(it.0.get(path..), Some(".key" | ".field"));
            let name = record.fields().next_back().filter(names);
            if let Some((_, name)) = name {
                key.replace_range(path + 1.., name);
                record.truncate(first);
                is_record = self.position == Position::Root;
            }
            object.next_value_seed(Value { walker: self.walker, position: Position::Member })?;
            self.walker.path.truncate(path);
        }
        self.end(first, is_record)
    }
}

/// Adds an object's key to a path.
struct Key<'a>(&'a mut String);

impl<'de> DeserializeSeed<'de> for Key<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_str(self)
    }
}

impl Visitor<'_> for Key<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a key")
    }

    fn visit_str<E>(self, key: &str) -> Result<(), E> {
        self.0.extend([".", key]);
        Ok(())
    }
}
