//! Lines made of nothing but pairs: `time=2026-03-14T09:26:53Z pod=web-1 msg="Using G1"`.

use std::borrow::Cow;

/// `None` unless the whole line is such pairs. Quoted values are escaped as in JSON.
pub fn parse(line: &str) -> Option<Vec<(&str, Cow<'_, str>)>> {
    let (mut pairs, mut rest) = (Vec::new(), line.trim_ascii());
    while !rest.is_empty() {
        let length = rest.find(|it: char| !it.is_ascii_alphanumeric() && !"_.-@".contains(it))?;
        let (key, text) = (&rest[..length], rest[length..].strip_prefix('=')?);
        let (value, length) = if text.starts_with('"') {
            let mut values = serde_json::Deserializer::from_str(text).into_iter();
            (values.next()?.ok()?, values.byte_offset())
        } else {
            let length = text.find(' ').unwrap_or(text.len());
            (text[..length].into(), length)
        };
        pairs.push((key, value));
        rest = text[length..].trim_ascii_start();
    }
    (pairs.len() > 1).then_some(pairs)
}
