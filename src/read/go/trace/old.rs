//! Reads a trace of Go 1.11 to 1.21: one stream of events, whose batches state no length.
//!
//! A batch belongs to a processor. The clock's frequency and the stacks come at the very end, so
//! the whole file is one generation. Ids and arguments are those of
//! `internal/trace/internal/tracev1/parser.go`.

use std::mem;

use super::HEADER_LENGTH;
use super::event::{EventFilter, Kind};
use super::generation::{Clock, Generation, read_stack, read_string};
use super::replay::Replay;
use super::wire::{Cursor, Damage, Source, WireError};
use crate::model::{ProcessorCount, Warning};
use crate::read::ReadError;
use crate::read::go::{ASSIST_WAIT, MARK_TERMINATION, SWEEP_TERMINATION};

/// The first format that also records the stops of the world that are not the collector's.
pub const FIRST_WITH_ALL_STOPS: u32 = 21;

/// Go's own parser takes no longer string.
const LONGEST_RECORD: usize = 1_000_000;

const BATCH: u8 = 1;
const FREQUENCY: u8 = 2;
const STACK: u8 = 3;
const GOMAXPROCS: u8 = 4;
const GC_START: u8 = 7;
const GC_DONE: u8 = 8;
const STW_START: u8 = 9;
const STW_DONE: u8 = 10;
const GC_SWEEP_START: u8 = 11;
const GC_SWEEP_DONE: u8 = 12;
const GO_START: u8 = 14;
const GO_END: u8 = 15;
const GO_STOP: u8 = 16;
const GO_SCHED: u8 = 17;
const GO_PREEMPT: u8 = 18;
const GO_SLEEP: u8 = 19;
const GO_BLOCK: u8 = 20;
const GO_BLOCK_SEND: u8 = 22;
const GO_BLOCK_RECV: u8 = 23;
const GO_BLOCK_SELECT: u8 = 24;
const GO_BLOCK_SYNC: u8 = 25;
const GO_BLOCK_COND: u8 = 26;
const GO_BLOCK_NET: u8 = 27;
const GO_SYS_BLOCK: u8 = 30;
const HEAP_ALLOC: u8 = 33;
const HEAP_GOAL: u8 = 34;
const TIMER_GOROUTINE: u8 = 35;
const STRING: u8 = 37;
const GO_START_LOCAL: u8 = 38;
const GO_START_LABEL: u8 = 41;
const GO_BLOCK_GC: u8 = 42;
const GC_MARK_ASSIST_START: u8 = 43;
const GC_MARK_ASSIST_DONE: u8 = 44;
const USER_TASK_CREATE: u8 = 45;
const USER_TASK_END: u8 = 46;
const USER_REGION: u8 = 47;
const USER_LOG: u8 = 48;
const CPU_SAMPLE: u8 = 49;

/// Why the world stops, by Go 1.21's numbers and in later releases' words. Before 1.21 only the
/// collector's two are recorded, as 0 and 1.
const STOP_REASONS: [&str; 12] = [
    "unknown",
    MARK_TERMINATION,
    SWEEP_TERMINATION,
    "write heap dump",
    "goroutine profile",
    "goroutine profile cleanup",
    "all goroutines stack trace",
    "read mem stats",
    "AllThreadsSyscall",
    "GOMAXPROCS",
    "start trace",
    "stop trace",
];

/// The reasons join the string table from this id on, far above the trace's own.
const FIRST_REASON_ID: u32 = u32::MAX - STOP_REASONS.len() as u32;
const ASSIST_WAIT_ID: u32 = FIRST_REASON_ID - 1;

pub fn read(
    mut source: Source,
    version: u32,
    replay: &mut Replay,
) -> Result<Vec<Warning>, ReadError> {
    let mut decoder = Decoder { version, ..Decoder::default() };
    let broken = decoder.decode_all(&mut source)?;
    decoder.end_batch();
    let mut generation = decoder.generation;
    let clock = generation.clock.ok_or_else(|| no_clock(broken))?;
    for (reason, id) in STOP_REASONS.into_iter().zip(FIRST_REASON_ID..) {
        generation.add_string((id, reason.into()));
    }
    generation.add_string((ASSIST_WAIT_ID, ASSIST_WAIT.into()));
    replay.play(generation, clock)?;
    let consequence = "Its events are whole, but some stacks may be missing.";
    Ok(broken.iter().map(|broken| broken.warning(consequence)).collect())
}

fn no_clock(broken: Option<Damage>) -> ReadError {
    let found = broken.map_or("ends too soon".to_owned(), |broken| broken.to_string());
    ReadError::Unusable(format!(
        "this Go trace {found}. Go 1.21 and earlier write the clock's frequency last, so none of \
         it can be timed; record it again, and let trace.Stop return before the program exits"
    ))
}

#[derive(Default)]
struct Decoder {
    version: u32,
    generation: Generation,
    /// The current batch's processor, time and events.
    processor: u64,
    ticks: u64,
    filter: EventFilter,
    /// The time of its latest event. A batch of stacks has a time, but no events.
    last_ticks: u64,
}

impl Decoder {
    fn decode_all(&mut self, source: &mut Source) -> Result<Option<Damage>, ReadError> {
        let (mut bytes, mut offset) = (Vec::new(), HEADER_LENGTH as u64);
        loop {
            let more_to_come = source.read_after(bytes.len(), &mut bytes)?;
            let mut cursor = Cursor(&bytes);
            let mut error = None;
            while error.is_none() && !cursor.is_empty() {
                match self.record(cursor) {
                    Ok(rest) => cursor = rest,
                    Err(found) => error = Some(found),
                }
            }
            let used = bytes.len() - cursor.0.len();
            offset += used as u64;
            if !more_to_come || error.is_some_and(|error| error != WireError::Short) {
                return Ok(error.map(|error| Damage { offset, error }));
            }
            bytes.drain(..used);
            self.end_batch(); // and go on with it, so that an endless one counts toward the limit
            self.generation.check_size()?;
        }
    }

    /// Takes in one record and returns what follows. After [`WireError::Short`] it can be tried again.
    fn record<'a>(&mut self, mut cursor: Cursor<'a>) -> Result<Cursor<'a>, WireError> {
        let first = cursor.byte()?;
        let (id, count) = (first & 0x3f, (first >> 6) + 1);
        if !(BATCH..=CPU_SAMPLE).contains(&id) {
            return Err(WireError::UnknownType(id));
        }
        if id == STRING {
            self.generation.add_string(read_string(&mut cursor, LONGEST_RECORD)?);
            return Ok(cursor);
        }
        // Up to three numbers are counted; more than that are measured in bytes.
        let args = if count <= 3 {
            let args = cursor.0;
            cursor.skip_numbers(count)?;
            &args[..args.len() - cursor.0.len()]
        } else {
            cursor.bytes(LONGEST_RECORD)?
        };
        if id == USER_LOG {
            cursor.bytes(LONGEST_RECORD)?;
        }
        self.interpret(id, Cursor(args)).map_err(WireError::within_record)?;
        Ok(cursor)
    }

    fn interpret(&mut self, id: u8, mut args: Cursor) -> Result<(), WireError> {
        match id {
            BATCH => self.begin_batch(args.number()?, args.number()?),
            FREQUENCY => self.generation.clock = Some(Clock::read(&mut args)?),
            STACK => self.generation.add_stack(read_stack(&mut args)?),
            TIMER_GOROUTINE | CPU_SAMPLE => {}
            _ => {
                // A processor that moves to a core whose clock is behind writes a negative step.
                self.ticks = self.ticks.wrapping_add(args.number()?);
                self.last_ticks = self.ticks;
                self.event(id, args)?;
            }
        }
        Ok(())
    }

    fn begin_batch(&mut self, processor: u64, ticks: u64) {
        self.end_batch();
        (self.processor, self.ticks) = (processor, ticks);
        // Events that happen on no processor have a batch of their own.
        if let Ok(processor @ ..ProcessorCount::MAX) = u32::try_from(processor) {
            self.filter.keep(ticks, Kind::OnProcessor(processor));
        }
    }

    fn end_batch(&mut self) {
        let events = mem::take(&mut self.filter).finish();
        self.generation.add_events(self.processor, events, self.last_ticks);
    }

    fn event(&mut self, id: u8, mut args: Cursor) -> Result<(), WireError> {
        match id {
            GO_START | GO_START_LOCAL => self.filter.run(self.ticks, args.number()?),
            GO_START_LABEL => {
                self.filter.run(self.ticks, args.number()?);
                args.skip_numbers(1)?;
                self.filter.keep(self.ticks, Kind::Worker { label: args.id()? });
            }
            GO_END | GO_SLEEP | GO_BLOCK_SEND | GO_BLOCK_RECV | GO_BLOCK_SELECT | GO_BLOCK_COND
            | GO_BLOCK_NET | GO_SYS_BLOCK => self.filter.stop_outside_assist(self.ticks),
            _ => {
                if let Some(kind) = self.other_event(id, args)? {
                    self.filter.keep(self.ticks, kind);
                }
            }
        }
        Ok(())
    }

    fn other_event(&self, id: u8, mut args: Cursor) -> Result<Option<Kind>, WireError> {
        Ok(Some(match id {
            GOMAXPROCS => Kind::ProcessorCount(args.processor_count()?),
            GO_STOP | GO_SCHED | GO_PREEMPT | GO_BLOCK | GO_BLOCK_SYNC => Kind::Stop,
            GO_BLOCK_GC => Kind::Block { reason: ASSIST_WAIT_ID, stack: args.id()? },
            GC_START => {
                args.skip_numbers(1)?;
                Kind::CycleBegin { stack: args.id()? }
            }
            GC_DONE => Kind::CycleEnd,
            STW_START => Kind::StopTheWorld { reason: self.reason_id(args.id()?) },
            STW_DONE => Kind::StartTheWorld,
            GC_SWEEP_START => Kind::SweepBegin,
            GC_SWEEP_DONE => Kind::SweepEnd,
            GC_MARK_ASSIST_START => Kind::AssistBegin { stack: args.id()? },
            GC_MARK_ASSIST_DONE => Kind::AssistEnd,
            HEAP_ALLOC => Kind::HeapUsed(args.number()?),
            HEAP_GOAL => Kind::HeapGoal(args.number()?),
            USER_TASK_CREATE => {
                let (task, _parent) = (args.number()?, args.number()?);
                Kind::TaskBegin { task, name: args.id()? }
            }
            USER_TASK_END => Kind::TaskEnd { task: args.number()? },
            USER_REGION => match (args.number()?, args.number()?) {
                (task, 0) => Kind::RegionBegin { task },
                (task, _) => Kind::RegionEnd { task },
            },
            _ => return Ok(None),
        }))
    }

    fn reason_id(&self, number: u32) -> u32 {
        let first = FIRST_REASON_ID + u32::from(self.version < FIRST_WITH_ALL_STOPS);
        first.saturating_add(number)
    }
}
