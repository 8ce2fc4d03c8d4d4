//! Parses the JSON value at the start of some bytes, which may hold more than that, or less.

use serde::Deserialize;

pub const MAX_NESTING: usize = 256;

pub enum Parsed<T> {
    /// A value, and its length in bytes.
    Whole(T, usize),
    Unfinished,
    /// The text went wrong after this many bytes.
    Broken(usize),
}

/// `None` if the value nests deeper than [`MAX_NESTING`].
pub fn parse<'a, T: Deserialize<'a>>(text: &'a [u8]) -> Option<Parsed<T>> {
    let mut values = serde_json::Deserializer::from_slice(text).into_iter();
    let parsed = match values.next() {
        Some(Ok(value)) => Parsed::Whole(value, values.byte_offset()),
        Some(Err(error)) if !error.is_eof() => Parsed::Broken(offset_of(&error, text)),
        _ => Parsed::Unfinished,
    };
    let looked_at = match parsed {
        Parsed::Whole(_, length) | Parsed::Broken(length) => &text[..length],
        Parsed::Unfinished => text,
    };
    (!nests_too_deep(looked_at)).then_some(parsed)
}

fn offset_of(error: &serde_json::Error, text: &[u8]) -> usize {
    let newline = error.line().checked_sub(2).and_then(|n| memchr::memchr_iter(b'\n', text).nth(n));
    (newline.map_or(0, |at| at + 1) + error.column()).min(text.len())
}

#[inline]
pub fn nests_too_deep(json: &[u8]) -> bool {
    if json.len() <= MAX_NESTING
        || memchr::memchr2_iter(b'{', b'[', json).nth(MAX_NESTING).is_none()
    {
        return false;
    }
    let (mut depth, mut in_string, mut is_escaped) = (0_usize, false, false);
    json.iter().any(|byte| {
        match (byte, in_string) {
            _ if is_escaped => is_escaped = false,
            (b'\\', true) => is_escaped = true,
            (b'"', _) => in_string = !in_string,
            (b'{' | b'[', false) => depth += 1,
            (b'}' | b']', false) => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth > MAX_NESTING
    })
}
