//! Decodes events and pool entries as the schema directs, and looks their fields up by name.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::bytes::{Bytes, DecodeError, MAX_NESTING, Text};
use super::schema::{Class, Field, Layout, Schema};

/// Names are cut here: each of many events can refer to the same one.
const MAX_NAME_BYTES: usize = 256;

/// The names that a chunk's events refer to, by class and key.
#[derive(Default)]
pub struct Pools<'a>(FxHashMap<(u64, u64), Cow<'a, str>>);

enum Value<'a> {
    Integer(u64),
    Text(Cow<'a, str>),
    Key { class: u64, key: u64 },
}

/// The fields of one event or entry, flattened. Arrays and floats are left out.
pub struct Record<'a> {
    pub schema: &'a Schema,
    pools: Pools<'a>,
    /// Each with the name of the field that holds it, if one does, and its own.
    values: Vec<(&'a str, &'a str, Value<'a>)>,
}

impl<'a> Record<'a> {
    pub fn new(schema: &'a Schema) -> Self {
        Self { schema, pools: Pools::default(), values: Vec::new() }
    }

    /// Makes this the value of `class` that comes next in `bytes`.
    pub fn read(&mut self, class: &'a Class, bytes: &mut Bytes<'a>) -> Result<(), DecodeError> {
        self.values.clear();
        self.value(class, ("", ""), bytes, 0)
    }

    /// Learns the names in a checkpoint event.
    pub fn read_pools(&mut self, mut event: Bytes<'a>) -> Result<(), DecodeError> {
        for _start_duration_and_link in 0..3 {
            event.integer()?;
        }
        let _kind = event.byte()?;
        for pools_after in (0..event.count()?).rev() {
            let id = event.integer()?;
            let class = self.schema.class(id)?;
            // Stack traces, the bulk of most recordings, have their events to themselves.
            if !class.is_named && pools_after == 0 {
                break;
            }
            for _ in 0..event.count()? {
                let key = event.integer()?;
                if class.is_named {
                    self.read(class, &mut event)?;
                    let name = self.entry_name();
                    self.pools.0.insert((id, key), name);
                } else {
                    skip(self.schema, class, &mut event, 0)?;
                }
            }
        }
        Ok(())
    }

    pub fn integer(&self, name: &str) -> Option<u64> {
        self.integer_in("", name)
    }

    /// A number inside the field `outer`. Of a key, this is the key itself.
    pub fn integer_in(&self, outer: &str, name: &str) -> Option<u64> {
        match *self.find(outer, name)? {
            Value::Integer(number) | Value::Key { key: number, .. } => Some(number),
            Value::Text(_) => None,
        }
    }

    /// A string, or the name of what a key stands for, without padding.
    pub fn text(&self, name: &str) -> Option<&str> {
        let text = match self.find("", name)? {
            Value::Text(text) => text,
            &Value::Key { class, key } => self.pools.0.get(&(class, key))?,
            Value::Integer(_) => return None,
        };
        Some(text[..text.floor_char_boundary(MAX_NAME_BYTES)].trim()).filter(|it| !it.is_empty())
    }

    fn find(&self, outer: &str, name: &str) -> Option<&Value<'a>> {
        self.values.iter().find(|value| value.1 == name && value.0 == outer).map(|value| &value.2)
    }

    /// A thread's Java name, if it has one; otherwise the entry's first string.
    fn entry_name(&mut self) -> Cow<'a, str> {
        let texts = self.values.drain(..).filter_map(|(_, name, value)| match value {
            Value::Text(text) if !text.is_empty() => Some((name, text)),
            _ => None,
        });
        texts.min_by_key(|(name, _)| *name != "javaName").map(|(_, text)| text).unwrap_or_default()
    }

    fn value(
        &mut self,
        class: &'a Class,
        (outer, name): (&'a str, &'a str),
        bytes: &mut Bytes<'a>,
        depth: usize,
    ) -> Result<(), DecodeError> {
        let value = match &class.layout {
            Layout::Integer => Value::Integer(bytes.integer()?),
            Layout::Byte => Value::Integer(bytes.byte()?.into()),
            Layout::Float { bytes: length } => return bytes.take(*length).map(drop),
            Layout::Text => match bytes.text()? {
                Text::Inline(text) => Value::Text(text),
                Text::Pooled(key) => Value::Key { class: self.schema.string_class, key },
            },
            Layout::Fields(fields) => {
                return checked(fields, depth)?
                    .iter()
                    .try_for_each(|field| self.field(field, name, bytes, depth + 1));
            }
        };
        self.values.push((outer, name, value));
        Ok(())
    }

    fn field(
        &mut self,
        field: &'a Field,
        outer: &'a str,
        bytes: &mut Bytes<'a>,
        depth: usize,
    ) -> Result<(), DecodeError> {
        if field.is_array {
            skip_field(self.schema, field, bytes, depth)
        } else if field.is_key {
            let key = Value::Key { class: field.class, key: bytes.integer()? };
            self.values.push((outer, &field.name, key));
            Ok(())
        } else {
            self.value(self.schema.class(field.class)?, (outer, &field.name), bytes, depth)
        }
    }
}

fn skip(
    schema: &Schema,
    class: &Class,
    bytes: &mut Bytes,
    depth: usize,
) -> Result<(), DecodeError> {
    match &class.layout {
        Layout::Integer => bytes.integer().map(drop),
        Layout::Byte => bytes.byte().map(drop),
        Layout::Float { bytes: length } => bytes.take(*length).map(drop),
        Layout::Text => bytes.skip_text(),
        Layout::Fields(fields) => checked(fields, depth)?
            .iter()
            .try_for_each(|field| skip_field(schema, field, bytes, depth + 1)),
    }
}

fn skip_field(
    schema: &Schema,
    field: &Field,
    bytes: &mut Bytes,
    depth: usize,
) -> Result<(), DecodeError> {
    let count = if field.is_array { bytes.count()? } else { 1 };
    if field.is_key {
        return (0..count).try_for_each(|_| bytes.integer().map(drop));
    }
    let class = schema.class(field.class)?;
    (0..count).try_for_each(|_| skip(schema, class, bytes, depth))
}

/// Refuses a value that takes no bytes, so that no schema can make work out of nothing.
fn checked(fields: &[Field], depth: usize) -> Result<&[Field], DecodeError> {
    match fields {
        [] => Err(DecodeError::Malformed),
        _ if depth >= MAX_NESTING => Err(DecodeError::TooDeep),
        _ => Ok(fields),
    }
}
