//! Parses a block of events on all cores.
//!
//! Where an event starts cannot be known without reading all that comes before, but it can be
//! guessed. Each part is parsed from such a guess, and is kept only if the part before it ended
//! exactly there. So the result is what one core would have read, and anything unusual is left to
//! the caller.

use rayon::prelude::*;

use super::event::Event;
use super::value::{self, Parsed};

const PART_BYTES: usize = 64 << 10;

/// Calls `each` with the unbroken row of events that `text` starts with, or with the first of them.
/// Returns how many bytes they take.
pub fn read(text: &[u8], mut each: impl FnMut(&Event)) -> usize {
    let guesses = text.chunks(PART_BYTES).enumerate().skip(1);
    let guesses = guesses.filter_map(|(n, part)| Some(n * PART_BYTES + likely_start(part)?));
    let edges: Vec<usize> = [0].into_iter().chain(guesses).chain([text.len()]).collect();
    let parts: Vec<_> = edges.par_windows(2).map(|edges| row(&text[edges[0]..edges[1]])).collect();

    let mut done = 0;
    for ((events, length), &start) in parts.iter().zip(&edges) {
        if start != done {
            break;
        }
        events.iter().for_each(&mut each);
        done += length;
    }
    done
}

/// The first `{` between a `},` and a key. In V8's strings of JSON, that key's quote is escaped.
fn likely_start(text: &[u8]) -> Option<usize> {
    memchr::memchr_iter(b'{', text).find(|&at| {
        let before = text[..at].trim_ascii_end().strip_suffix(b",");
        before.is_some_and(|before| before.ends_with(b"}"))
            && text[at + 1..].trim_ascii_start().starts_with(b"\"")
    })
}

/// The events at the start of `text`, and the bytes that they and their commas take.
fn row(text: &[u8]) -> (Vec<Event<'_>>, usize) {
    let (mut events, mut rest) = (Vec::with_capacity(PART_BYTES / 128), text);
    while rest.starts_with(b"{")
        && let Some(Parsed::Whole(event, length)) = value::parse(rest)
    {
        events.push(event);
        rest = rest[length..].trim_ascii_start();
        rest = rest.strip_prefix(b",").unwrap_or(rest).trim_ascii_start();
    }
    (events, text.len() - rest.len())
}
