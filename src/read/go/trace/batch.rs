//! What is inside one batch of the formats of Go 1.22 and later.
//!
//! A batch is decoded knowing nothing of any other, so any number can be decoded at once. Ids and
//! arguments are those of `internal/trace/tracev2/events.go`.

use super::event::{Event, EventFilter, Kind};
use super::generation::{Call, Clock, Tables, read_stack, read_string};
use super::wire::{Cursor, WireError};
use crate::model::Nanos;

pub const LONGEST_BATCH: usize = 64 << 10;

const STACKS: u8 = 2;
const STACK: u8 = 3;
const STRINGS: u8 = 4;
const STRING: u8 = 5;
const CPU_SAMPLES: u8 = 6;
const FREQUENCY: u8 = 8;
const PROCS_CHANGE: u8 = 9;
const PROC_START: u8 = 10;
const PROC_STOP: u8 = 11;
const PROC_STEAL: u8 = 12;
const PROC_STATUS: u8 = 13;
const GO_CREATE: u8 = 14;
const GO_CREATE_SYSCALL: u8 = 15;
const GO_START: u8 = 16;
const GO_DESTROY: u8 = 17;
const GO_DESTROY_SYSCALL: u8 = 18;
const GO_STOP: u8 = 19;
const GO_BLOCK: u8 = 20;
const GO_UNBLOCK: u8 = 21;
const GO_SYSCALL_BEGIN: u8 = 22;
const GO_SYSCALL_END: u8 = 23;
const GO_SYSCALL_END_BLOCKED: u8 = 24;
const GO_STATUS: u8 = 25;
const STW_BEGIN: u8 = 26;
const STW_END: u8 = 27;
const GC_ACTIVE: u8 = 28;
const GC_BEGIN: u8 = 29;
const GC_END: u8 = 30;
const GC_SWEEP_ACTIVE: u8 = 31;
const GC_SWEEP_BEGIN: u8 = 32;
const GC_SWEEP_END: u8 = 33;
const GC_MARK_ASSIST_ACTIVE: u8 = 34;
const GC_MARK_ASSIST_BEGIN: u8 = 35;
const GC_MARK_ASSIST_END: u8 = 36;
const HEAP_ALLOC: u8 = 37;
const HEAP_GOAL: u8 = 38;
const GO_LABEL: u8 = 39;
const USER_TASK_BEGIN: u8 = 40;
const USER_TASK_END: u8 = 41;
const USER_REGION_BEGIN: u8 = 42;
const USER_REGION_END: u8 = 43;
const USER_LOG: u8 = 44;
const GO_SWITCH: u8 = 45;
const GO_SWITCH_DESTROY: u8 = 46;
const GO_CREATE_BLOCKED: u8 = 47;
const GO_STATUS_STACK: u8 = 48;
const SYNC: u8 = 50;
const CLOCK_SNAPSHOT: u8 = 51;

const PROC_RUNNING: u64 = 1;
const PROC_IN_SYSCALL: u64 = 3;
const GO_RUNNING: u64 = 2;
const GO_IN_SYSCALL: u64 = 3;

/// Reasons to block that no assist has, with their ids in the string table.
///
/// The table comes too late to look them up. But the runtime enters its reasons first and in a
/// fixed order, and [`has_usual_reasons`] checks that afterwards.
pub const WAITS_OUTSIDE_ASSISTS: [(u32, &str); 6] = [
    (7, "network"),
    (8, "select"),
    (9, "sync.(*Cond).Wait"),
    (11, "chan send"),
    (12, "chan receive"),
    (19, "sleep"),
];

/// Whether it was right to filter a generation's events by [`WAITS_OUTSIDE_ASSISTS`].
pub fn has_usual_reasons(tables: &Tables) -> bool {
    WAITS_OUTSIDE_ASSISTS.iter().all(|&(id, usual)| tables.string(id).is_none_or(|it| it == usual))
}

/// A decoded batch.
#[derive(Debug)]
pub enum Contents {
    Events {
        events: Box<[Event]>,
        last_ticks: u64,
    },
    /// Strings are written as their generation closes, or earlier if they fill a batch.
    Strings {
        strings: Vec<(u32, Box<str>)>,
        may_be_early: bool,
    },
    Stacks(Vec<(u32, Box<[Call]>)>),
    Clock {
        clock: Clock,
        wall_clock: Option<(u64, Nanos)>,
    },
    Nothing,
}

/// Decodes the `bytes` of a batch that `thread` began at `ticks`.
pub fn decode(bytes: &[u8], thread: u64, ticks: u64) -> Result<Contents, WireError> {
    let mut cursor = Cursor(bytes);
    match cursor.byte().ok() {
        Some(STACKS) => table(cursor, STACK, read_stack).map(Contents::Stacks),
        Some(STRINGS) => {
            let strings = table(cursor, STRING, |entry| read_string(entry, LONGEST_BATCH))?;
            Ok(Contents::Strings { strings, may_be_early: bytes.len() > LONGEST_BATCH / 2 })
        }
        Some(FREQUENCY) => {
            Ok(Contents::Clock { clock: Clock::read(&mut cursor)?, wall_clock: None })
        }
        Some(SYNC) => clocks(cursor, ticks),
        Some(CPU_SAMPLES) | None => Ok(Contents::Nothing),
        Some(_) => events(Cursor(bytes), thread, ticks),
    }
}

fn table<Entry>(
    mut cursor: Cursor,
    tag: u8,
    read: fn(&mut Cursor) -> Result<Entry, WireError>,
) -> Result<Vec<Entry>, WireError> {
    let mut entries = Vec::new();
    while let Ok(found) = cursor.byte() {
        if found != tag {
            return Err(WireError::UnknownType(found));
        }
        entries.push(read(&mut cursor)?);
    }
    Ok(entries)
}

fn clocks(mut cursor: Cursor, ticks: u64) -> Result<Contents, WireError> {
    let (mut clock, mut wall_clock) = (None, None);
    while let Ok(id) = cursor.byte() {
        match id {
            FREQUENCY => clock = Some(Clock::read(&mut cursor)?),
            CLOCK_SNAPSHOT => {
                let at = ticks.wrapping_add(cursor.number()?);
                let _monotonic = cursor.number()?;
                let since_epoch = Nanos::from_secs(cursor.number()?) + Nanos(cursor.number()?);
                wall_clock = Some((at, since_epoch));
            }
            _ => return Err(WireError::UnknownType(id)),
        }
    }
    Ok(Contents::Clock { clock: clock.ok_or(WireError::Frequency)?, wall_clock })
}

fn events(mut cursor: Cursor, thread: u64, mut ticks: u64) -> Result<Contents, WireError> {
    let mut filter = EventFilter::default();
    while let Ok(id) = cursor.byte() {
        ticks = ticks.wrapping_add(cursor.number()?);
        match id {
            GO_START => {
                filter.run(ticks, cursor.number()?);
                cursor.skip_numbers(1)?;
            }
            GO_BLOCK => {
                let (reason, stack) = (cursor.id()?, cursor.id()?);
                if WAITS_OUTSIDE_ASSISTS.iter().any(|&(id, _)| id == reason) {
                    filter.stop_outside_assist(ticks);
                } else {
                    filter.keep(ticks, Kind::Block { reason, stack });
                }
            }
            GO_UNBLOCK | GO_CREATE | GO_CREATE_BLOCKED => cursor.skip_numbers(3)?,
            GO_DESTROY | GO_DESTROY_SYSCALL | GO_SYSCALL_END_BLOCKED => {
                filter.stop_outside_assist(ticks);
            }
            GO_SYSCALL_BEGIN => {
                filter.syscall(ticks);
                cursor.skip_numbers(2)?;
            }
            GO_SYSCALL_END | PROC_STOP => {}
            GO_SWITCH | GO_SWITCH_DESTROY => {
                filter.stop_outside_assist(ticks);
                filter.run(ticks, cursor.number()?);
                cursor.skip_numbers(1)?;
            }
            _ => {
                let kind;
                (kind, cursor) = other_event(id, cursor, thread)?;
                kind.into_iter().for_each(|kind| filter.keep(ticks, kind));
            }
        }
    }
    Ok(Contents::Events { events: filter.finish(), last_ticks: ticks })
}

/// What an event means to us, if anything, and the bytes after it.
#[inline(always)]
fn other_event(id: u8, mut args: Cursor, thread: u64) -> Result<(Option<Kind>, Cursor), WireError> {
    let (kind, unread) = match id {
        PROCS_CHANGE => (Some(Kind::ProcessorCount(args.processor_count()?)), 1),
        PROC_START => (Some(Kind::OnProcessor(args.processor()?)), 1),
        PROC_STATUS => (processor_status(&mut args)?, 0),
        GO_STATUS => (goroutine_status(&mut args, thread)?, 0),
        GO_STATUS_STACK => (goroutine_status(&mut args, thread)?, 1),
        GO_CREATE_SYSCALL => (Some(Kind::Run { goroutine: args.number()? }), 0),
        GO_STOP => (Some(Kind::Stop), 2),
        GO_LABEL => (Some(Kind::Worker { label: args.id()? }), 0),
        STW_BEGIN => (Some(Kind::StopTheWorld { reason: args.id()? }), 1),
        STW_END => (Some(Kind::StartTheWorld), 0),
        GC_ACTIVE => (Some(Kind::CycleActive), 1),
        GC_BEGIN => {
            args.skip_numbers(1)?;
            (Some(Kind::CycleBegin { stack: args.id()? }), 0)
        }
        GC_END => (Some(Kind::CycleEnd), 1),
        GC_SWEEP_ACTIVE => (Some(Kind::SweepActive { processor: args.processor()? }), 0),
        GC_SWEEP_BEGIN => (Some(Kind::SweepBegin), 1),
        GC_SWEEP_END => (Some(Kind::SweepEnd), 2),
        GC_MARK_ASSIST_ACTIVE => (Some(Kind::AssistActive { goroutine: args.number()? }), 0),
        GC_MARK_ASSIST_BEGIN => (Some(Kind::AssistBegin { stack: args.id()? }), 0),
        GC_MARK_ASSIST_END => (Some(Kind::AssistEnd), 0),
        HEAP_ALLOC => (Some(Kind::HeapUsed(args.number()?)), 0),
        HEAP_GOAL => (Some(Kind::HeapGoal(args.number()?)), 0),
        USER_TASK_BEGIN => {
            let (task, _parent) = (args.number()?, args.number()?);
            (Some(Kind::TaskBegin { task, name: args.id()? }), 1)
        }
        USER_TASK_END => (Some(Kind::TaskEnd { task: args.number()? }), 1),
        USER_REGION_BEGIN => (Some(Kind::RegionBegin { task: args.number()? }), 2),
        USER_REGION_END => (Some(Kind::RegionEnd { task: args.number()? }), 2),
        // The thread that was robbed does no GC work before it starts on another processor.
        PROC_STEAL => (None, 3),
        USER_LOG => (None, 4),
        // Spans, objects and stacks coming and going, under GODEBUG=traceallocfree=1.
        128 | 129 => (None, 3),
        131 | 132 | 134 | 135 => (None, 2),
        130 | 133 | 136 => (None, 1),
        _ => return Err(WireError::UnknownType(id)),
    };
    args.skip_numbers(unread)?;
    Ok((kind, args))
}

/// A processor's status concerns this thread only if it is at work.
#[inline(always)]
fn processor_status(args: &mut Cursor) -> Result<Option<Kind>, WireError> {
    let (processor, status) = (args.processor()?, args.number()?);
    Ok(matches!(status, PROC_RUNNING | PROC_IN_SYSCALL).then_some(Kind::OnProcessor(processor)))
}

/// A thread also reports on goroutines that it merely mentions.
#[inline(always)]
fn goroutine_status(args: &mut Cursor, thread: u64) -> Result<Option<Kind>, WireError> {
    let (goroutine, its_thread, status) = (args.number()?, args.number()?, args.number()?);
    let is_here = status == GO_RUNNING || (status == GO_IN_SYSCALL && its_thread == thread);
    Ok(is_here.then_some(Kind::Run { goroutine }))
}
