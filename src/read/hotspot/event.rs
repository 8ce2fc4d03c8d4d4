//! What a log says, whichever format said it. Events borrow their text from the log.

use super::measures::Change;
use crate::model::{AssistKind, Collector, Nanos, Workers};

/// One event, with its time and its collection.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Entry<'a> {
    pub timestamp: Timestamp<'a>,
    /// The `n` of `GC(n)`.
    pub id: Option<u64>,
    pub generation: Option<Generation>,
    pub event: Event<'a>,
    /// The line, to show if it cannot be used.
    pub line: &'a str,
    /// The line without its decorators.
    pub message: &'a str,
    /// Its `hostname`, `pid` and `tid` decorators, with their brackets.
    pub writer: &'a str,
}

impl<'a> Entry<'a> {
    /// An entry of a log that has no decorators.
    pub fn new(timestamp: Timestamp<'a>, id: Option<u64>, event: Event<'a>, line: &'a str) -> Self {
        Self { timestamp, id, generation: None, event, line, message: line, writer: "" }
    }

    /// Whether leaving it out could flatter the curve.
    pub fn takes_time(&self) -> bool {
        matches!(
            self.event,
            Event::Pause(_) | Event::Concurrent { .. } | Event::Stall(_) | Event::Safepoint(_)
        )
    }
}

/// When a line was written, on the best clock that it names.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Timestamp<'a> {
    pub clock: Clock,
    pub time: Nanos,
    /// A date or epoch milliseconds, left as text because a run needs only its first.
    pub wall: &'a str,
}

impl Timestamp<'_> {
    pub fn wall_clock(&self) -> Option<Nanos> {
        if let Some(millis) = self.wall.strip_suffix("ms") {
            return millis.parse().ok().map(Nanos::from_millis);
        }
        let instant: jiff::Timestamp = self.wall.parse().ok()?;
        instant.as_nanosecond().try_into().ok().map(Nanos)
    }
}

/// The clocks, worst first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Clock {
    #[default]
    None,
    /// Truncated to milliseconds, and it can jump.
    Wall,
    /// `[225ms]`
    UptimeTruncated,
    /// `[0.226s]`
    UptimeRounded,
    /// Since the start, or since any origin: the two look alike.
    Nanoseconds,
}

/// ZGC's `y:`, `Y:` and `O:`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Generation {
    YoungAlone,
    YoungOfMajor,
    Old,
}

/// A duration is that of something which ends at the timestamp.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event<'a> {
    Setting(Setting<'a>),
    /// Nothing but that the JVM still ran.
    Running,
    PauseBegan,
    Pause(Timed<'a>),
    /// The start of a concurrent phase, or of a step.
    Began(&'a str),
    /// `busy` is the share of the time that its threads worked.
    Concurrent {
        phase: Timed<'a>,
        busy: f32,
    },
    /// A part of a pause or phase, written after any parts of its own.
    Step {
        name: &'a str,
        duration: Nanos,
    },
    /// A part of a pause, written before its own parts, which are indented further.
    Row(Row<'a>),
    /// The start of one of ZGC's cycles.
    CycleBegan(&'a str),
    CycleEnded {
        title: &'a str,
        heap: Option<Change>,
        duration: Option<Nanos>,
        /// The heap's use beforehand, in percent of its maximum.
        percent: Option<u32>,
    },
    /// Why Shenandoah starts its next cycle.
    Trigger(&'a str),
    Figure(Figure),
    /// Threads for concurrent phases from here on.
    Workers {
        count: u32,
        old: bool,
    },
    Stall(Stall<'a>),
    Locker(Locker<'a>),
    Table(Table<'a>),
    /// The operation of the next safepoint, where that line does not name it.
    Operation(&'a str),
    Safepoint(SafepointLine<'a>),
    /// So many lines were never written.
    Dropped(u64),
    /// A line that should have been one of the above.
    Unparsed,
}

/// What the JVM says of itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Setting<'a> {
    Starting,
    Collector(Collector),
    Version(&'a str),
    Cpus(u32),
    Memory(u64),
    Generational,
    Workers {
        parallel: u32,
        concurrent: u32,
    },
    /// The value that the flag of this name has.
    Flag(&'static str, u64),
    CommandLine(&'a str),
}

impl Setting<'_> {
    /// Whether it shows that a JVM is starting. Others come again later, or could be anyone's
    /// words.
    pub fn is_of_startup(self) -> bool {
        match self {
            Self::Flag(name, _) => name == "G1HeapRegionSize",
            Self::Memory(_) | Self::Generational => false,
            _ => true,
        }
    }
}

/// The time that one thread waited.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stall<'a> {
    pub kind: AssistKind,
    pub name: &'a str,
    pub thread: &'a str,
    pub duration: Nanos,
}

/// The GCLocker, which defers a collection while native code is in a JNI critical section.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Locker<'a> {
    Deferred,
    /// This thread cannot allocate until the collection has run.
    Stalled(&'a str),
    Released,
}

/// A pause or a concurrent phase.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Timed<'a> {
    pub title: &'a str,
    pub heap: Option<Change>,
    pub duration: Nanos,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Row<'a> {
    pub indent: usize,
    pub name: &'a str,
    /// For a row with each worker's time, their sum.
    pub duration: Nanos,
    pub workers: Option<Workers>,
}

/// A figure of one collection.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Figure {
    /// G1's, in regions.
    Regions {
        space: Space,
        before: u64,
        after: u64,
    },
    /// G1's in JDK 8, in bytes.
    Bytes {
        space: Space,
        before: u64,
        after: u64,
    },
    /// One of two generations, in bytes. Its name shows the collector.
    Generation {
        collector: Collector,
        young: bool,
        change: Change,
        eden: Option<u64>,
    },
    /// Metaspace, or the permanent generation.
    Metadata(Change),
    RegionSize(u64),
    PauseGoal(Nanos),
    Copied(u64),
    /// What generational Shenandoah sets out to move.
    Evacuated {
        copied: u64,
        promoted: u64,
    },
    /// Terms of G1's prediction, and old regions chosen. Both add up over a pause's lines.
    Plan {
        predicted: Nanos,
        old_regions: Option<u64>,
        goal: Option<Nanos>,
    },
    EvacuationFailed,
    /// Rows of ZGC's heap table.
    Capacity(u64),
    Used {
        at_start: u64,
        at_end: u64,
    },
    Live(u64),
    Allocated(u64),
    Promoted(u64),
    Compacted(u64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Eden,
    Survivor,
    Old,
    Humongous,
}

/// Shenandoah's statistics.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Table<'a> {
    Began,
    Row(Row<'a>),
    /// A row of the table written at exit. The levels are microseconds.
    Total {
        indent: usize,
        name: &'a str,
        count: u64,
        total: Nanos,
        levels: Option<[u32; 5]>,
    },
    PacingBegan,
    Paced {
        thread: &'a str,
        delay: Nanos,
        period: Nanos,
    },
}

/// A safepoint line.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SafepointLine<'a> {
    pub operation: Option<&'a str>,
    pub total: Nanos,
    pub reaching: Option<Nanos>,
    /// From the previous safepoint's end to this one's start.
    pub since_last: Option<Nanos>,
    /// Housekeeping between reaching the safepoint and its operation.
    pub cleanup: Nanos,
}
