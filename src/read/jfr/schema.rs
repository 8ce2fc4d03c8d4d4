//! A chunk's metadata: the classes of its events and values. Ids and fields vary with the JDK.
//!
//! The metadata event holds a table of strings and then a tree, whose nodes are a name, attributes
//! and children. What matters of it is `<class id name>` with its `<field name class>` children.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::bytes::{Bytes, DecodeError, MAX_NESTING, Text};
use super::kind::EventKind;

/// Longer ids and field names are of no use, and any number of nodes can refer to the same one.
const MAX_WORD_BYTES: usize = 64;

#[derive(Debug, Default)]
pub struct Schema {
    classes: FxHashMap<u64, Class>,
    /// The class whose pool holds the strings that events share.
    pub string_class: u64,
    /// What it was parsed from.
    source: Vec<u8>,
}

#[derive(Debug)]
pub struct Class {
    pub layout: Layout,
    /// Set if this is an event worth reading.
    pub event: Option<EventKind>,
    /// Whether such events refer to its pool for a name.
    pub is_named: bool,
}

/// How a class's values are written.
#[derive(Debug)]
pub enum Layout {
    Integer,
    Byte,
    Float { bytes: usize },
    Text,
    Fields(Vec<Field>),
}

#[derive(Debug)]
pub struct Field {
    pub name: String,
    pub class: u64,
    /// Whether the value is a key into the class's pool.
    pub is_key: bool,
    pub is_array: bool,
}

impl Schema {
    /// Most chunks repeat the metadata of the one before, whose schema is then shared.
    pub fn parse(mut event: Bytes, before: Option<&Arc<Self>>) -> Result<Arc<Self>, DecodeError> {
        for _start_duration_and_id in 0..3 {
            event.integer()?;
        }
        if let Some(same) = before.filter(|before| before.source == event.0) {
            return Ok(same.clone());
        }
        let schema = Self { source: event.0.to_owned(), ..Self::default() };
        let count = event.count()?;
        let string = |_| match event.text()? {
            Text::Inline(text) => Ok(text),
            Text::Pooled(_) => Err(DecodeError::Malformed),
        };
        let strings = (0..count).map(string).collect::<Result<_, _>>()?;
        let mut tree = Tree { bytes: event, strings, schema };
        tree.node(0)?;
        Ok(tree.schema.into())
    }

    #[inline]
    pub fn class(&self, id: u64) -> Result<&Class, DecodeError> {
        self.classes.get(&id).ok_or(DecodeError::Malformed)
    }

    fn add(&mut self, id: u64, name: &str, fields: Vec<Field>) {
        let layout = match name {
            "long" | "int" | "short" | "char" => Layout::Integer,
            "boolean" | "byte" => Layout::Byte,
            "float" => Layout::Float { bytes: 4 },
            "double" => Layout::Float { bytes: 8 },
            "java.lang.String" => {
                self.string_class = id;
                Layout::Text
            }
            _ => Layout::Fields(fields),
        };
        let is_named = matches!(name, "java.lang.String" | "java.lang.Thread")
            || matches!(
                name.strip_prefix("jdk.types."),
                Some(
                    "GCName"
                        | "GCCause"
                        | "GCWhen"
                        | "G1YCType"
                        | "FlagValueOrigin"
                        | "VMOperationType"
                )
            );
        self.classes.insert(id, Class { layout, event: EventKind::named(name), is_named });
    }
}

struct Tree<'a> {
    bytes: Bytes<'a>,
    strings: Vec<Cow<'a, str>>,
    schema: Schema,
}

impl Tree<'_> {
    /// Reads a node, and returns it if it is a field.
    fn node(&mut self, depth: usize) -> Result<Option<Field>, DecodeError> {
        if depth > MAX_NESTING {
            return Err(DecodeError::TooDeep);
        }
        let element = self.string()?;
        let (mut name, mut id, mut is_key, mut is_array) = (None, None, false, false);
        for _ in 0..self.bytes.count()? {
            let (key, value) = (self.string()?, self.string()?);
            let text = &*self.strings[value];
            match &*self.strings[key] {
                "name" => name = Some(value),
                "id" | "class" if text.len() <= MAX_WORD_BYTES => id = text.parse().ok(),
                "constantPool" => is_key = text == "true",
                "dimension" => is_array = text != "0",
                _ => {}
            }
        }
        let mut fields = Vec::new();
        for _ in 0..self.bytes.count()? {
            fields.extend(self.node(depth + 1)?);
        }
        let name = name.map(|index| &*self.strings[index]);
        match (&*self.strings[element], name, id) {
            ("class", Some(name), Some(id)) => self.schema.add(id, name, fields),
            ("field", Some(name), Some(class)) => {
                let name = if name.len() <= MAX_WORD_BYTES { name } else { "" }.to_owned();
                return Ok(Some(Field { name, class, is_key, is_array }));
            }
            ("class" | "field", ..) => return Err(DecodeError::Malformed),
            _ => {}
        }
        Ok(None)
    }

    /// An index into the table of strings.
    fn string(&mut self) -> Result<usize, DecodeError> {
        let index = usize::try_from(self.bytes.integer()?).ok();
        index.filter(|&index| index < self.strings.len()).ok_or(DecodeError::Malformed)
    }
}
