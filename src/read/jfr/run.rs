//! Gathers what the events of one JVM's run say. They arrive in no order, so nothing is joined yet.
//!
//! Only the fields named here leave a chunk. A recording also holds environment variables, system
//! properties and the command line, and those must never reach the model.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::kind::{EventKind, Level};
use super::record::Record;
use super::schema::Schema;
use super::settings::Settings;
use crate::model::{Collector, HeapSample, Interner, NameId, Nanos, ProcessorCount};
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
    pub stalls: Vec<Stall>,
    /// By `safepointId`.
    pub stops: FxHashMap<u64, Stop>,
    pub settings: Settings,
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
    pub regions: Option<u64>,
    pub eden: Option<u64>,
    pub survivors: Option<u64>,
    pub old: Option<u64>,
}

pub struct Stall {
    pub start: Nanos,
    pub end: Nanos,
    pub thread: u64,
    pub thread_name: NameId,
}

/// A safepoint. Settings can leave out any of its events.
pub struct Stop {
    pub start: Nanos,
    pub end: Nanos,
    pub reaching: Option<Nanos>,
    pub operation: Option<NameId>,
}

#[derive(Default)]
pub struct Jvm {
    pub collector: Option<Collector>,
    pub version: Option<String>,
    pub pid: Option<u64>,
    pub concurrent_workers: Option<u32>,
    /// As `-XX:ActiveProcessorCount`, the container and the hardware have it, in that precedence.
    pub cpus: [Option<u32>; 3],
}

impl Run {
    pub fn add(
        &mut self,
        kind: EventKind,
        event: &Record,
        start: Nanos,
        end: Nanos,
        schema: &Schema,
    ) {
        self.settings.note_event(kind);
        let count = |field| {
            let count = u32::try_from(event.integer(field)?).ok()?;
            (1..=ProcessorCount::MAX).contains(&count).then_some(count)
        };
        match kind {
            EventKind::Phase(level) => self.phase(level, event, start, end),
            EventKind::Stall => self.stall(event, start, end),
            EventKind::SafepointBegin | EventKind::SafepointEnd | EventKind::Operation => {
                self.stop(kind, event, start, end);
            }
            EventKind::Configuration => {
                self.note_collector(event.text("oldCollector"));
                self.note_collector(event.text("youngCollector"));
                self.jvm.concurrent_workers = count("concurrentGCThreads");
            }
            EventKind::IntFlag if event.text("name") == Some("ActiveProcessorCount") => {
                self.jvm.cpus[0] = count("value");
            }
            EventKind::IntFlag => {}
            EventKind::Container => self.jvm.cpus[1] = count("effectiveCpuCount"),
            EventKind::Cpus => self.jvm.cpus[2] = count("hwThreads"),
            EventKind::Jvm => {
                self.jvm.pid = event.integer("pid");
                self.jvm.version = event.text("jvmVersion").and_then(version).map(str::to_owned);
            }
            EventKind::Setting => self.settings.note_setting(event, schema),
            EventKind::DataLoss => {
                self.lost_bytes =
                    self.lost_bytes.saturating_add(event.integer("amount").unwrap_or(1));
            }
            _ => self.cycle(kind, event, start, end),
        }
    }

    pub fn events_kept(&self) -> usize {
        self.phases.len()
            + self.cycles.len()
            + self.heap.len()
            + self.stalls.len()
            + self.stops.len()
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

    fn stall(&mut self, event: &Record, start: Nanos, end: Nanos) {
        let name = event.text("eventThread").unwrap_or("unnamed thread");
        if !vocabulary::is_collector_thread(name) {
            let thread = event.integer("eventThread").unwrap_or(0);
            self.stalls.push(Stall { start, end, thread, thread_name: self.names.intern(name) });
        }
    }

    fn stop(&mut self, kind: EventKind, event: &Record, start: Nanos, end: Nanos) {
        // A handshake is an operation too, but stops no more than one thread at a time.
        let id = event.integer("safepointId").filter(|_| event.integer("safepoint") != Some(0));
        let Some(id) = id else { return };
        let new = Stop { start, end, reaching: None, operation: None };
        let stop = self.stops.entry(id).or_insert(new);
        (stop.start, stop.end) = (stop.start.min(start), stop.end.max(end));
        if kind == EventKind::SafepointBegin {
            stop.reaching = Some(end - start);
        }
        stop.operation = stop.operation.or(event.text("operation").map(|it| self.names.intern(it)));
    }

    fn cycle(&mut self, kind: EventKind, event: &Record, start: Nanos, end: Nanos) {
        if kind == EventKind::Collection {
            self.note_collector(event.text("name"));
        }
        let mut name = |field| event.text(field).map(|text| self.names.intern(text));
        let cycle = self.cycles.entry(gc_id(event)).or_default();
        match kind {
            EventKind::Collection => {
                (cycle.name, cycle.cause) = (name("name"), name("cause"));
                cycle.time = Some((start, end));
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
            self.heap.push(HeapSample { at: start, used, goal });
        }
    }

    /// Serial gives way to any other, because others borrow it for their full collections.
    fn note_collector(&mut self, name: Option<&str>) {
        let named = name.and_then(vocabulary::collector);
        if self.jvm.collector.is_none_or(|known| known == Collector::Serial) {
            self.jvm.collector = named.or(self.jvm.collector);
        }
    }
}

impl Sizes {
    fn read(&mut self, kind: EventKind, event: &Record) {
        if kind == EventKind::HeapSummary {
            self.used = event.integer("heapUsed");
            self.committed = event.integer_in("heapSpace", "committedSize");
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

/// `17.0.15` of `OpenJDK 64-Bit Server VM (17.0.15+6-Debian-1deb12u1) for linux-amd64 JRE …`.
fn version(description: &str) -> Option<&str> {
    let (_, rest) = description.split_once("JRE (").or(description.split_once('('))?;
    rest.split(['+', '-', ')']).next()
}
