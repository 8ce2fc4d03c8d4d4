//! Parses a block of events on all cores.
//!
//! Where an event starts cannot be known without reading all that comes before, but it can be
//! guessed. Each part is parsed from such a guess, and is kept only if the part before it ended
//! exactly there. So the result is what one core would have read, and anything unusual is left to
//! the caller.

use std::mem;
use std::ops::Range;

use rayon::prelude::*;

use super::event::Event;
use super::value::nests_too_deep;

const PART_BYTES: usize = 64 << 10;

/// Calls `each` with the unbroken row of events that `text` starts with, or with the first of them.
/// Returns how many bytes they take.
pub fn read(text: &[u8], mut each: impl FnMut(&Event) + Send) -> usize {
    let guesses = text.chunks(PART_BYTES).enumerate().skip(1);
    let guesses = guesses.filter_map(|(n, part)| Some(n * PART_BYTES + likely_start(part)?));
    let edges: Vec<usize> = [0].into_iter().chain(guesses).chain([text.len()]).collect();
    let parts: Vec<_> = edges.array_windows().map(|&[start, end]| start..end).collect();

    // One round's events are handed on while the next round's are parsed.
    let (mut done, mut ready) = (0, Vec::<(usize, (Vec<Event>, usize))>::new());
    rayon::scope(|_| {
        for round in parts.chunks(2 * rayon::current_num_threads()).chain([&[][..]]) {
            let hand_on = || {
                for (start, (events, length)) in mem::take(&mut ready) {
                    if start == done {
                        events.iter().for_each(&mut each);
                        done += length;
                    }
                }
            };
            let parse = |part: &Range<usize>| (part.start, row(&text[part.clone()]));
            ready = rayon::join(hand_on, || round.par_iter().map(parse).collect()).1;
        }
    });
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
    // Checking it all at once saves checking each string.
    let text = str::from_utf8(text).or_else(|error| str::from_utf8(&text[..error.valid_up_to()]));
    let text = text.unwrap_or_default();
    let (mut events, mut rest) = (Vec::with_capacity(PART_BYTES / 128), text);
    while rest.starts_with('{') {
        let mut values = serde_json::Deserializer::from_str(rest).into_iter();
        let Some(Ok(event)) = values.next() else { break };
        let (json, after) = rest.split_at(values.byte_offset());
        if nests_too_deep(json.as_bytes()) {
            break;
        }
        events.push(event);
        rest = after.trim_ascii_start();
        rest = rest.strip_prefix(',').unwrap_or(rest).trim_ascii_start();
    }
    (events, text.len() - rest.len())
}
