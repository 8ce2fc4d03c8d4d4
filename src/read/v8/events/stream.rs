//! Cuts a trace-event file into events, holding one block of it at a time.
//!
//! The file is `{"traceEvents":[…],…}` or a bare array, or several of these in a row. Where it is
//! broken, reading goes on from the next `{` that opens an event.

use std::borrow::Cow;
use std::io::Read;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::event::{Event, Metadata};
use super::parallel;
use super::value::{self, MAX_NESTING, Parsed};
use crate::read::ReadError;

/// One event, or one value beside the array of events.
const MAX_VALUE_BYTES: usize = 128 << 20;
const BLOCK_BYTES: usize = 1 << 20;
/// How often, on average, the search for an event may look at a byte.
const MAX_REREADS: u64 = 8;

/// What a file held besides its events.
#[derive(Debug, Default)]
pub struct Outcome {
    pub cpus: Option<u32>,
    /// Where the value starts that the file ends in.
    pub cut_at: Option<u64>,
    pub breaks: u64,
    pub first_break: u64,
}

impl Outcome {
    fn note_break(&mut self, at: u64) {
        if self.breaks == 0 {
            self.first_break = at;
        }
        self.breaks += 1;
    }
}

/// Calls `each` with every readable event and the number of breaks before it.
pub fn read(
    input: impl Read,
    mut each: impl FnMut(&Event, u64) + Send,
) -> Result<Outcome, ReadError> {
    let mut stream = Stream {
        input,
        buffer: Vec::new(),
        at: 0,
        dropped: 0,
        ended: false,
        is_fresh: false,
        reread: 0,
        outcome: Outcome::default(),
    };
    let mut state = State::Between;
    while let Some(byte) = stream.peek()? {
        state = match (state, byte) {
            (State::Between, b'{') => stream.step(State::Object),
            (State::Between, b'[') => stream.step(State::Array { is_bare: true }),
            (State::Object | State::Array { .. }, b',') => stream.step(state),
            (State::Object, b'"') => stream.member()?,
            (State::Object, b'}') | (State::Array { is_bare: true }, b']') => {
                stream.step(State::Between)
            }
            (State::Array { .. }, b']') => stream.step(State::Object),
            (State::Array { .. }, b'{') if stream.is_fresh => {
                let (block, breaks) = (&stream.buffer[stream.at..], stream.outcome.breaks);
                stream.at += parallel::read(block, |event| each(event, breaks));
                stream.is_fresh = false;
                state
            }
            (State::Array { .. } | State::Searching, b'{') => stream.event(state, &mut each)?,
            _ => stream.resynchronize(state),
        };
    }
    if matches!(state, State::Array { .. }) {
        stream.outcome.cut_at = Some(stream.position());
    }
    Ok(stream.outcome)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    /// Outside any document.
    Between,
    /// Among the members of the outer object.
    Object,
    Array {
        is_bare: bool,
    },
    /// After a break.
    Searching,
}

struct Stream<R> {
    input: R,
    buffer: Vec<u8>,
    at: usize,
    /// Bytes that came before the buffer.
    dropped: u64,
    ended: bool,
    /// Whether the block has yet to be tried on all cores.
    is_fresh: bool,
    reread: u64,
    outcome: Outcome,
}

impl<R: Read> Stream<R> {
    fn event(
        &mut self,
        state: State,
        each: &mut impl FnMut(&Event, u64),
    ) -> Result<State, ReadError> {
        loop {
            match self.parse::<Event>(0)? {
                Parsed::Whole(event, length) => {
                    let is_found = state == State::Searching && !event.ph.is_empty();
                    each(&event, self.outcome.breaks);
                    self.at += length;
                    if let Some(at) = self.outcome.cut_at.take_if(|_| is_found) {
                        self.outcome.note_break(at);
                    }
                    return Ok(if is_found { State::Array { is_bare: false } } else { state });
                }
                Parsed::Broken(length) => {
                    self.count_rereading(length)?;
                    return Ok(self.resynchronize(state));
                }
                Parsed::Unfinished => {}
            }
            if !self.read_more()? {
                return self.cut();
            }
        }
    }

    /// Reads a member of the outer object, or enters it if it holds the events.
    fn member(&mut self) -> Result<State, ReadError> {
        loop {
            match self.parse_member()? {
                Parsed::Whole((state, cpus), length) => {
                    self.outcome.cpus = self.outcome.cpus.or(cpus);
                    self.at += length;
                    return Ok(state);
                }
                Parsed::Broken(length) => {
                    self.count_rereading(length)?;
                    return Ok(self.resynchronize(State::Object));
                }
                Parsed::Unfinished if self.read_more()? => {}
                Parsed::Unfinished => return self.cut(),
            }
        }
    }

    /// Where the member leaves the reader, and the CPU count if it gives one.
    fn parse_member(&self) -> Result<Parsed<(State, Option<u32>)>, ReadError> {
        let (key, length) = match self.parse::<Cow<str>>(0)? {
            Parsed::Whole(key, length) => (key, length),
            Parsed::Unfinished => return Ok(Parsed::Unfinished),
            Parsed::Broken(length) => return Ok(Parsed::Broken(length)),
        };
        let rest = &self.buffer[self.at..];
        let value = match rest[length..].trim_ascii_start() {
            [] => return Ok(Parsed::Unfinished),
            [b':', value @ ..] => value.trim_ascii_start(),
            _ => return Ok(Parsed::Broken(length)),
        };
        let offset = rest.len() - value.len();
        if key == "traceEvents" && value.starts_with(b"[") {
            return Ok(Parsed::Whole((State::Array { is_bare: false }, None), offset + 1));
        }
        Ok(match self.parse::<IgnoredAny>(offset)? {
            // A number that touches the buffer's end may go on.
            Parsed::Whole(_, length) if length == value.len() && !self.ended => Parsed::Unfinished,
            Parsed::Whole(_, length) => {
                let cpus = (key == "metadata").then(|| Metadata::cpus(&value[..length])).flatten();
                Parsed::Whole((State::Object, cpus), offset + length)
            }
            Parsed::Unfinished => Parsed::Unfinished,
            Parsed::Broken(length) => Parsed::Broken(offset + length),
        })
    }

    /// The value that starts `offset` bytes ahead.
    fn parse<'a, T: Deserialize<'a>>(&'a self, offset: usize) -> Result<Parsed<T>, ReadError> {
        value::parse(&self.buffer[self.at + offset..])
            .ok_or_else(|| self.refusal(&format!("nests more than {MAX_NESTING} deep")))
    }

    /// The next byte that is not white space.
    fn peek(&mut self) -> Result<Option<u8>, ReadError> {
        loop {
            let rest = self.buffer[self.at..].trim_ascii_start();
            self.at = self.buffer.len() - rest.len();
            if let Some(&byte) = rest.first() {
                return Ok(Some(byte));
            }
            if !self.read_more()? {
                return Ok(None);
            }
        }
    }

    fn step(&mut self, to: State) -> State {
        self.at += 1;
        to
    }

    /// Notes a break, and moves on to the next `{`.
    fn resynchronize(&mut self, from: State) -> State {
        if from != State::Searching {
            self.outcome.note_break(self.position());
        }
        self.search()
    }

    /// The file ends inside a value. That is a cut, unless events turn up in the value.
    fn cut(&mut self) -> Result<State, ReadError> {
        self.outcome.cut_at = self.outcome.cut_at.or(Some(self.position()));
        self.count_rereading(self.buffer.len() - self.at)?;
        Ok(self.search())
    }

    fn search(&mut self) -> State {
        let rest = &self.buffer[self.at + 1..];
        self.at += 1 + memchr::memchr(b'{', rest).unwrap_or(rest.len());
        State::Searching
    }

    /// At least doubles what is at hand, so that a long value is parsed only a few times.
    fn read_more(&mut self) -> Result<bool, ReadError> {
        if self.ended {
            return Ok(false);
        }
        self.buffer.drain(..self.at);
        self.dropped += std::mem::take(&mut self.at) as u64;
        let held = self.buffer.len();
        if held >= MAX_VALUE_BYTES {
            return Err(self.refusal(&format!("is longer than {} MiB", MAX_VALUE_BYTES >> 20)));
        }
        let wanted = held.max(BLOCK_BYTES).min(MAX_VALUE_BYTES - held);
        self.ended = (&mut self.input).take(wanted as u64).read_to_end(&mut self.buffer)? < wanted;
        self.is_fresh = true;
        Ok(true)
    }

    fn count_rereading(&mut self, length: usize) -> Result<(), ReadError> {
        self.reread += length as u64;
        if self.reread / MAX_REREADS > self.dropped + self.buffer.len() as u64 {
            return Err(self.refusal("is broken in too many ways to find the events in it"));
        }
        Ok(())
    }

    fn position(&self) -> u64 {
        self.dropped + self.at as u64
    }

    fn refusal(&self, fault: &str) -> ReadError {
        ReadError::PastLimit(format!(
            "the JSON value at byte {} {fault}; record again with only the categories \
             v8,disabled-by-default-v8.gc",
            self.position()
        ))
    }
}
