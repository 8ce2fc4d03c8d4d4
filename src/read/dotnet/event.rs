//! The runtime's events that tell of its collector.
//!
//! Their metadata has no names or fields, so they are known by provider and id. Later runtimes
//! append fields, so a payload is read for as long as it lasts.

use super::wire::Cursor;
use crate::model::Nanos;

/// Generations 0, 1 and 2, large objects, and pinned objects.
pub const GENERATIONS: usize = 5;
const GC_KEYWORD: u64 = 1;
/// Most payloads hold the runtime's instance somewhere, as a `u16`.
const INSTANCE: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provider {
    Runtime,
    Private,
    /// Written when the session ends, which may be long after the program's last work.
    Rundown,
    Other,
}

/// What a metadata id stands for.
#[derive(Clone, Copy, Debug)]
pub struct EventType {
    pub provider: Provider,
    id: u64,
    /// Whether only a session that records the collector would have it.
    pub is_gc: bool,
}

#[derive(Clone, Debug)]
pub enum Event {
    /// One of the steps of a suspension or of a thread's work, which pair up on their thread.
    Thread(ThreadEvent),
    Collection(CollectionEvent),
    Version {
        major: u16,
        minor: u16,
    },
    /// Zero stands for what is not set.
    Settings {
        hard_limit: u64,
        gen0_size: u64,
        gen0_max_budget: u64,
    },
}

#[derive(Clone, Copy, Debug)]
pub enum ThreadEvent {
    SuspendBegin { reason: u32 },
    SuspendEnd,
    RestartEnd,
    Begin(Activity),
    End(Activity),
}

/// What the private provider times.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    BackgroundMark,
    BackgroundSweep,
    AllocationWait,
}

#[derive(Clone, Debug)]
pub enum CollectionEvent {
    Start {
        number: u32,
        generation: u32,
        reason: u32,
        is_background: bool,
    },
    End {
        number: u32,
    },
    /// Follows `End`.
    Stats(Box<HeapStats>),
    /// Comes before a `Heap` for each heap.
    History(Box<History>),
    Heap(HeapHistory),
}

/// Bytes by generation, after a collection.
#[derive(Clone, Copy, Debug, Default)]
pub struct HeapStats {
    pub size: [u64; GENERATIONS],
    pub survived: [u64; GENERATIONS],
}

#[derive(Clone, Debug, Default)]
pub struct History {
    pub heaps: u32,
    pub is_background: bool,
    /// Of its phases, from .NET 6 on.
    pub times: Vec<Nanos>,
}

/// The bytes in each generation of one heap, before a collection.
pub type HeapHistory = [u64; GENERATIONS];

impl EventType {
    pub fn new(provider: &str, id: u64, keywords: u64) -> Self {
        let provider = match provider {
            "Microsoft-Windows-DotNETRuntime" => Provider::Runtime,
            "Microsoft-Windows-DotNETRuntimePrivate" => Provider::Private,
            "Microsoft-Windows-DotNETRuntimeRundown" => Provider::Rundown,
            _ => Provider::Other,
        };
        // Version 6 may leave the keywords out.
        let is_gc = provider == Provider::Runtime && (keywords & GC_KEYWORD != 0 || id <= 9);
        Self { provider, id, is_gc }
    }

    /// `None` for an event of no interest, or one that is too short.
    #[inline]
    pub fn decode(self, mut payload: Cursor<'_>, pointer: usize) -> Option<Event> {
        use Activity::{AllocationWait, BackgroundMark, BackgroundSweep};
        use Event::{Collection, Thread};
        use Provider::{Private, Rundown, Runtime};
        Some(match (self.provider, self.id) {
            (Runtime, 9) => Thread(ThreadEvent::SuspendBegin { reason: payload.u32()? }),
            (Runtime, 8) => Thread(ThreadEvent::SuspendEnd),
            (Runtime, 3) => Thread(ThreadEvent::RestartEnd),
            (Private, 12) => Thread(ThreadEvent::Begin(BackgroundMark)),
            (Private, 13) => Thread(ThreadEvent::End(BackgroundMark)),
            (Private, 16) => Thread(ThreadEvent::Begin(BackgroundSweep)),
            (Private, 17) => Thread(ThreadEvent::End(BackgroundSweep)),
            (Private, 23) => Thread(ThreadEvent::Begin(AllocationWait)),
            (Private, 24) => Thread(ThreadEvent::End(AllocationWait)),
            (Runtime, 1) => Collection(CollectionEvent::Start {
                number: payload.u32()?,
                generation: payload.u32()?,
                reason: payload.u32()?,
                is_background: payload.u32()? == 1,
            }),
            (Runtime, 2) => Collection(CollectionEvent::End { number: payload.u32()? }),
            (Runtime, 4) => Collection(CollectionEvent::Stats(Box::new(heap_stats(payload)?))),
            (Runtime, 205) => Collection(CollectionEvent::History(Box::new(history(payload)?))),
            (Runtime, 204) => Collection(CollectionEvent::Heap(heap_history(payload, pointer)?)),
            (Runtime | Rundown, 187) => {
                Event::Version { major: payload.skip(INSTANCE + 10)?.u16()?, minor: payload.u16()? }
            }
            (Rundown, 10) => Event::Settings {
                hard_limit: payload.u64()?,
                gen0_size: payload.skip(16)?.u64()?,
                gen0_max_budget: payload.u64()?,
            },
            _ => return None,
        })
    }
}

fn heap_stats(mut payload: Cursor<'_>) -> Option<HeapStats> {
    let mut stats = HeapStats::default();
    for generation in 0..4 {
        (stats.size[generation], stats.survived[generation]) = (payload.u64()?, payload.u64()?);
    }
    if let Some(pinned) = payload.skip(28 + INSTANCE) {
        (stats.size[4], stats.survived[4]) = pinned.u64().zip(pinned.u64()).unwrap_or_default();
    }
    Some(stats)
}

fn history(mut payload: Cursor<'_>) -> Option<History> {
    const CONCURRENT: u32 = 1;
    const MAX_TIMES: u32 = 8;
    let heaps = payload.skip(8)?.u32()?;
    let is_background = payload.skip(12)?.u32()? & CONCURRENT != 0;
    let mut times = || -> Option<Vec<Nanos>> {
        let count = payload.skip(INSTANCE + 16)?.u32().filter(|&count| count <= MAX_TIMES)?;
        (0..count).map(|_| Some(Nanos::from_micros(payload.u32()?.into()))).collect()
    };
    Some(History { heaps, is_background, times: times().unwrap_or_default() })
}

fn heap_history(mut payload: Cursor<'_>, pointer: usize) -> Option<HeapHistory> {
    let count = payload.skip(INSTANCE + 7 * pointer + 24)?.u32()?;
    let mut before = HeapHistory::default();
    for size in before.iter_mut().take(count as usize) {
        *size = payload.take(10 * pointer)?.pointer(pointer)?;
    }
    Some(before)
}
