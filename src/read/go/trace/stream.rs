//! Reads a trace of Go 1.22 or later, a generation at a time.
//!
//! While the pool decodes one chunk's batches, this thread stores the chunk before and reads
//! the chunk after. So only two chunks of the file are ever in memory.
//!
//! Only whole generations are used. A broken one lacks the latest events of some threads, and
//! would flatter the curve.

use std::ops::ControlFlow;
use std::{io, mem};

use super::HEADER_LENGTH;
use super::batch::{Contents, has_usual_reasons};
use super::chunk::{Chunk, Decoded, Record};
use super::generation::Generation;
use super::replay::Replay;
use super::wire::{Damage, Source, WireError};
use crate::model::{Percent, Size, Warning, WarningCode};
use crate::read::ReadError;

/// The first format that marks the end of each generation.
const FIRST_WITH_END_MARKS: u32 = 26;

pub fn read(
    mut source: Source,
    version: u32,
    replay: &mut Replay,
) -> Result<Vec<Warning>, ReadError> {
    let mut stream = Stream::new(version, replay);
    let (mut chunk, mut next) = (Chunk::before(HEADER_LENGTH as u64), Chunk::default());
    let mut decoded = Vec::new();
    loop {
        let earlier = mem::take(&mut decoded);
        let flow = rayon::in_place_scope(|scope| {
            scope.spawn(|_| decoded = chunk.decode());
            let flow = stream.add_all(earlier)?;
            if flow.is_continue() && !chunk.is_last() {
                next.follow(&chunk, &mut source)?;
            }
            Ok::<_, ReadError>(flow)
        })?;
        if let ControlFlow::Break(broken) = flow {
            let unread = io::copy(source.input, &mut io::sink())?;
            return stream.finish(Some(broken), chunk.end().max(next.end()) + unread);
        }
        if chunk.is_last() {
            let broken = stream.add_all(decoded)?.break_value();
            return stream.finish(broken, chunk.end());
        }
        mem::swap(&mut chunk, &mut next);
    }
}

/// Gathers batches into generations, and replays each whole one.
struct Stream<'a> {
    replay: &'a mut Replay,
    has_end_marks: bool,
    open: Option<OpenGeneration>,
    last_number: Option<u64>,
    /// The offset of the latest record.
    offset: u64,
    /// The offset of the first record that is in no whole generation.
    used: u64,
    whole_generations: u64,
    has_unusual_reasons: bool,
}

#[derive(Default)]
struct OpenGeneration {
    generation: Generation,
    has_strings: bool,
    /// Whether a table has come that follows the last event of every thread.
    is_closing: bool,
}

impl OpenGeneration {
    fn add(&mut self, thread: u64, contents: Contents) {
        let generation = &mut self.generation;
        match contents {
            Contents::Events { events, last_ticks } => {
                generation.add_events(thread, events, last_ticks);
            }
            Contents::Strings { strings, may_be_early } => {
                self.has_strings = true;
                self.is_closing |= !may_be_early;
                strings.into_iter().for_each(|string| generation.add_string(string));
            }
            Contents::Stacks(stacks) => {
                self.is_closing = true;
                stacks.into_iter().for_each(|stack| generation.add_stack(stack));
            }
            Contents::Clock { clock, wall_clock } => {
                (generation.clock, generation.wall_clock) = (Some(clock), wall_clock);
            }
            Contents::Nothing => {}
        }
    }

    fn has_tables(&self) -> bool {
        self.has_strings && self.is_closing
    }
}

/// Why no more records can be added.
enum StreamError {
    Wire(WireError),
    Read(ReadError),
}

impl<'a> Stream<'a> {
    fn new(version: u32, replay: &'a mut Replay) -> Self {
        Self {
            replay,
            has_end_marks: version >= FIRST_WITH_END_MARKS,
            open: None,
            last_number: None,
            offset: HEADER_LENGTH as u64,
            used: HEADER_LENGTH as u64,
            whole_generations: 0,
            has_unusual_reasons: false,
        }
    }

    fn add_all(&mut self, records: Vec<Decoded>) -> Result<ControlFlow<Damage>, ReadError> {
        for (offset, record) in records {
            self.offset = offset;
            match self.add(record) {
                Ok(()) => {}
                Err(StreamError::Wire(error)) => {
                    return Ok(ControlFlow::Break(Damage { offset, error }));
                }
                Err(StreamError::Read(error)) => return Err(error),
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    fn add(&mut self, record: Record<Contents>) -> Result<(), StreamError> {
        match record {
            Record::Batch { generation, thread, body } => {
                if self.open.is_none() || self.last_number != Some(generation) {
                    self.start_generation(generation)?;
                }
                let open = self.open.get_or_insert_default();
                open.add(thread, body);
                open.generation.check_size().map_err(StreamError::Read)
            }
            Record::EndOfGeneration => self.close(),
            Record::Invalid(error) => Err(StreamError::Wire(error)),
        }
    }

    /// A flight recorder's snapshot can start at any generation, but none may then be left out.
    fn start_generation(&mut self, number: u64) -> Result<(), StreamError> {
        let is_next = self.last_number.is_none_or(|last| last.checked_add(1) == Some(number));
        if !is_next || (self.has_end_marks && self.open.is_some()) {
            return Err(StreamError::Wire(WireError::GenerationOrder));
        }
        self.last_number = Some(number);
        self.close()
    }

    fn close(&mut self) -> Result<(), StreamError> {
        let Some(open) = self.open.take() else { return Ok(()) };
        let clock = open.generation.clock.filter(|_| open.has_tables());
        let clock = clock.ok_or(StreamError::Wire(WireError::NoTables))?;
        self.used = self.offset + u64::from(self.has_end_marks);
        self.whole_generations += 1;
        self.has_unusual_reasons |= !has_usual_reasons(&open.generation.tables);
        self.replay.play(open.generation, clock).map_err(StreamError::Read)
    }

    fn finish(mut self, broken: Option<Damage>, length: u64) -> Result<Vec<Warning>, ReadError> {
        // Without end marks, only its tables tell that the last generation is whole.
        let is_whole = match (!self.has_end_marks).then(|| self.close()) {
            None => self.open.is_none(),
            Some(Ok(())) => true,
            Some(Err(StreamError::Wire(_))) => false,
            Some(Err(StreamError::Read(error))) => return Err(error),
        };
        let cut = (!is_whole).then_some(Damage { offset: length, error: WireError::Short });
        let broken = broken.or(cut);
        if self.whole_generations == 0 {
            return Err(nothing_whole(broken));
        }
        let dropped_tail = broken.map(|broken| self.dropped_tail(broken, length));
        let unusual = (self.has_unusual_reasons && self.replay.has_assists()).then(unusual_reasons);
        Ok(dropped_tail.into_iter().chain(unusual).collect())
    }

    fn dropped_tail(&self, damage: Damage, length: u64) -> Warning {
        let dropped = length.saturating_sub(self.used);
        let share = Percent(dropped as f64 / length as f64);
        damage.warning(&format!(
            "Its last {} ({share} of the file) are no whole generation of events and were dropped, \
             so the answers cover the first {}. Let trace.Stop return before the program exits.",
            Size(dropped),
            self.replay.duration(),
        ))
    }
}

fn nothing_whole(broken: Option<Damage>) -> ReadError {
    let found = match broken {
        Some(broken) => format!("{broken}, before its first generation of events is complete"),
        None => "has a header but no events".to_owned(),
    };
    ReadError::Unusable(format!(
        "this Go trace {found}; record it again, and let trace.Stop return before the program exits"
    ))
}

fn unusual_reasons() -> Warning {
    let message = "The trace numbers its strings unlike any Go release, so assists that were \
                   suspended more than once may be undercounted.";
    Warning::new(WarningCode::UnusualRuntime, message)
}
