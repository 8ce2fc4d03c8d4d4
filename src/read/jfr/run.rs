//! Gathers what the events of one JVM's run say. They arrive in no order, so nothing is joined yet.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::coverage::EventSettings;
use super::jvm::Jvm;
use super::kind::{EventKind, Level};
use super::record::Record;
use super::split::Header;
use super::stalls::Stalls;
use crate::model::{HeapSample, Interner, NameId, Nanos};
use crate::read::hotspot::vocabulary;

/// Kept in all runs together. A busy gigabyte holds about ten million.
pub const MAX_EVENTS: usize = 50_000_000;

#[derive(Default)]
pub struct Run {
    pub names: Interner<NameId>,
    pub phases: Vec<PhaseEvent>,
    /// By `gcId`.
    pub cycles: BTreeMap<u32, Cycle>,
    pub heap: Vec<HeapSample>,
    pub stalls: Stalls,
    /// By `safepointId`.
    pub safepoints: FxHashMap<u64, SafepointEvents>,
    pub settings: EventSettings,
    pub jvm: Jvm,
    /// Bytes of events that the JVM could not write in time.
    pub lost_bytes: u64,
}

#[derive(Clone, Copy)]
pub struct PhaseEvent {
    pub cycle: u32,
    pub start: Nanos,
    pub end: Nanos,
    pub name: NameId,
    pub level: Level,
    /// Which worker, if it is one's.
    pub worker: u32,
}

/// What the events with one `gcId` say.
#[derive(Default)]
pub struct Cycle {
    pub time: Option<(Nanos, Nanos)>,
    /// The sum of its pauses.
    pub paused: Option<Nanos>,
    pub longest_pause: Option<Nanos>,
    /// When it reported the heap beforehand. All else is written only at its end.
    pub began: Option<Nanos>,
    pub name: Option<NameId>,
    pub cause: Option<NameId>,
    /// `Normal`, `Mixed` and so on.
    pub g1_type: Option<NameId>,
    pub before: Sizes,
    pub after: Sizes,
    pub copied: Option<u64>,
    pub regions_collected: Option<u64>,
    pub copying_failed: bool,
}

#[derive(Default)]
pub struct Sizes {
    pub used: Option<u64>,
    pub committed: Option<u64>,
    pub reserved: Option<u64>,
    pub metaspace: Option<u64>,
    pub regions: Option<u64>,
    pub eden: Option<u64>,
    pub survivors: Option<u64>,
    pub old: Option<u64>,
}

/// A safepoint. Settings can leave out any of its events.
pub struct SafepointEvents {
    pub start: Nanos,
    pub end: Nanos,
    pub reaching: Option<Nanos>,
    pub operation: Option<NameId>,
}

impl Run {
    pub fn add(
        &mut self,
        kind: EventKind,
        event: &Record,
        (start, end): (Nanos, Nanos),
        header: &Header,
    ) {
        self.settings.note_event(kind);
        if self.stalls.take(kind, event, (start, end), &mut self.names) {
            return;
        }
        match kind {
            EventKind::Phase(level) => self.phase(level, event, start, end),
            EventKind::SafepointBegin | EventKind::SafepointEnd | EventKind::Operation => {
                self.safepoint(kind, event, start, end);
            }
            EventKind::Jvm(kind) => self.jvm.add(kind, event),
            EventKind::Setting => self.settings.note_setting(event),
            EventKind::DataLoss => {
                self.lost_bytes =
                    self.lost_bytes.saturating_add(event.integer("amount").unwrap_or(1));
            }
            _ => self.cycle(kind, event, (start, end), header),
        }
    }

    pub fn events_kept(&self) -> usize {
        self.phases.len()
            + self.cycles.len()
            + self.heap.len()
            + self.stalls.len()
            + self.safepoints.len()
    }

    /// The start of the earliest cycle that had not ended when the recording did.
    pub fn unfinished_since(&self) -> Option<Nanos> {
        let open = self.cycles.values().filter(|it| it.time.is_none() && it.after.used.is_none());
        open.filter_map(|cycle| cycle.began).min()
    }

    fn phase(&mut self, level: Level, event: &Record, start: Nanos, end: Nanos) {
        // Shenandoah and ZGC report their workers, `ZWorkerYoung#0`, as they do the phase itself.
        let on_worker = || event.text("eventThread").is_some_and(|thread| thread.contains('#'));
        let level = match level {
            Level::Concurrent | Level::Thread if on_worker() => Level::Worker,
            level => level,
        };
        let worker = event.integer("gcWorkerId").or(event.integer("eventThread")).unwrap_or(0);
        let name = self.names.intern(event.text("name").unwrap_or("unnamed phase"));
        let cycle = gc_id(event);
        self.phases.push(PhaseEvent { cycle, start, end, name, level, worker: worker as u32 });
    }

    fn safepoint(&mut self, kind: EventKind, event: &Record, start: Nanos, end: Nanos) {
        // A handshake is an operation too, but stops no more than one thread at a time.
        let id = event.integer("safepointId").filter(|_| event.integer("safepoint") != Some(0));
        let Some(id) = id else { return };
        let new = SafepointEvents { start, end, reaching: None, operation: None };
        let safepoint = self.safepoints.entry(id).or_insert(new);
        (safepoint.start, safepoint.end) = (safepoint.start.min(start), safepoint.end.max(end));
        if kind == EventKind::SafepointBegin {
            safepoint.reaching = Some(end - start);
        }
        safepoint.operation =
            safepoint.operation.or(event.text("operation").map(|it| self.names.intern(it)));
    }

    fn cycle(
        &mut self,
        kind: EventKind,
        event: &Record,
        (start, end): (Nanos, Nanos),
        header: &Header,
    ) {
        if kind == EventKind::Collection {
            self.jvm.note_collector(event.text("name"));
            self.jvm.settings.native_image |=
                event.text("cause").is_some_and(vocabulary::is_of_native_image);
        }
        let mut name = |field| event.text(field).map(|text| self.names.intern(text));
        let cycle = self.cycles.entry(gc_id(event)).or_default();
        match kind {
            EventKind::Collection => {
                (cycle.name, cycle.cause) = (name("name"), name("cause"));
                cycle.time = Some((start, end));
                let within = |field| Some(header.nanos(event.integer(field)?).min(end - start));
                (cycle.paused, cycle.longest_pause) =
                    (within("sumOfPauses"), within("longestPause"));
            }
            EventKind::G1Collection => cycle.g1_type = name("type"),
            EventKind::Evacuation => {
                cycle.copied = event.integer("bytesCopied");
                cycle.regions_collected = event.integer("cSetRegions");
            }
            EventKind::CopyingFailed => cycle.copying_failed = true,
            _ => match event.text("when") {
                Some("Before GC") => {
                    cycle.began.get_or_insert(start);
                    cycle.before.read(kind, event);
                }
                Some("After GC") => cycle.after.read(kind, event),
                _ => {}
            },
        }
        if let Some(used) = event.integer("heapUsed") {
            let goal = event.integer_in("heapSpace", "committedSize");
            self.heap.push(HeapSample::new(start, used, goal));
        }
    }
}

impl Sizes {
    pub fn young(&self) -> Option<u64> {
        self.eden?.checked_add(self.survivors?)
    }

    fn read(&mut self, kind: EventKind, event: &Record) {
        if kind == EventKind::HeapSummary {
            self.used = event.integer("heapUsed");
            self.committed = event.integer_in("heapSpace", "committedSize");
            self.reserved = event.integer_in("heapSpace", "reservedSize");
        } else if kind == EventKind::MetaspaceSummary {
            self.metaspace = event.integer_in("metaspace", "used");
        } else {
            let either = |g1, parallel| event.integer(g1).or(event.integer_in(parallel, "used"));
            self.eden = either("edenUsedSize", "edenSpace");
            self.survivors = either("survivorUsedSize", "fromSpace");
            self.old = either("oldGenUsedSize", "oldObjectSpace");
            self.regions = event.integer("numberOfRegions");
        }
    }
}

fn gc_id(event: &Record) -> u32 {
    event.integer("gcId").map_or(u32::MAX, |id| id as u32)
}
