//! Sorts events by thread as they stream past, keeping only the collector's.

use rustc_hash::FxHashMap;

use super::event::{Event, Id, Micros};
use super::scope::{Names, Scope};
use crate::model::{HeapChange, NameId, Nanos};
use crate::read::v8::nvp;
use crate::read::v8::report::Figures;

/// How far back an `E` looks for its `B`, past others whose own `E` was lost.
const UNCLOSED_TOLERATED: usize = 16;

#[derive(Default)]
pub struct Threads {
    pub threads: Vec<Thread>,
    indexes: FxHashMap<(Id, Id), usize>,
    /// The thread of the latest event, which is mostly that of the next.
    latest: usize,
    pub names: Names,
    pub process_names: FxHashMap<Id, String>,
    pub node_version: Option<String>,
    pub cpus: Option<u32>,
    pub has_cpu_times: bool,
    pub event_count: u64,
}

#[derive(Default)]
pub struct Thread {
    pub pid: Id,
    pub tid: Id,
    pub name: Option<String>,
    /// From its first event to its last, the collector's or not.
    pub lifetime: Option<(Nanos, Nanos)>,
    pub scopes: Vec<Scope>,
    pub annotations: Vec<(Nanos, Annotation)>,
    begun: Vec<OpenScope>,
}

/// What an event's arguments say of the collection under way or just over.
pub enum Annotation {
    Summary { cause: Option<NameId>, heap: Option<HeapChange> },
    Figures(Box<Figures>),
    HeapAfter(Box<HeapStatistics>),
    MarkCompactSpeed(f64),
}

/// What `V8.GC_Heap_Stats` says of the heap after a collection, in bytes.
pub struct HeapStatistics {
    pub used: u64,
    pub committed: Option<u64>,
    pub limit: Option<u64>,
    pub young: Option<u64>,
    pub large_objects: Option<u64>,
}

/// A `B` that awaits its `E`.
struct OpenScope {
    name: Option<NameId>,
    start: Nanos,
    cause: Option<NameId>,
    before: Option<u64>,
    breaks: u64,
}

impl Threads {
    /// `breaks` counts the places where the file was broken before this event.
    pub fn add(&mut self, event: &Event, breaks: u64) {
        self.event_count += u64::from(!event.ph.is_empty());
        match (&*event.ph, event.ts.map(Micros::nanos)) {
            ("M", _) => self.metadata(event),
            ("X", Some(at)) => self.whole(event, at),
            ("B", Some(at)) => {
                let begun = self.begin(event, at, breaks);
                self.thread_alive(event, at, at).begun.push(begun);
            }
            ("E", Some(at)) => self.end(event, at, breaks),
            ("I" | "i", Some(at)) => {
                self.thread_alive(event, at, at)
                    .annotations
                    .extend(note(event).map(|note| (at, note)));
            }
            // Asynchronous and flow events only repeat the spans.
            _ => {}
        }
    }

    /// Whether some GC work began and never ended.
    pub fn has_unfinished_work(&self) -> bool {
        self.threads.iter().flat_map(|thread| &thread.begun).any(|begun| begun.name.is_some())
    }

    fn metadata(&mut self, event: &Event) {
        let args = event.args();
        match (&*event.name, args.name) {
            ("thread_name", name) => self.thread(event).name = name,
            ("process_name", Some(name)) => _ = self.process_names.insert(event.pid.clone(), name),
            ("version", _) => self.node_version = args.node,
            ("num_cpus", _) => self.cpus = args.number,
            _ => {}
        }
    }

    fn whole(&mut self, event: &Event, start: Nanos) {
        let begun = self.begin(event, start, 0);
        let Some(length) = event.dur.map(Micros::nanos) else {
            // Chromium leaves out the length of what was still running.
            self.thread_alive(event, start, start).begun.extend(begun.name.map(|_| begun));
            return;
        };
        let cpu_time = event.tdur.map(Micros::nanos);
        self.has_cpu_times |= cpu_time > Some(Nanos::ZERO);
        let busy = cpu_time.and_then(|time| time.share_of(length)).map_or(1.0, |it| it.min(1.0));
        self.close(event, &begun, start + length, busy as f32);
    }

    fn begin(&mut self, event: &Event, start: Nanos, breaks: u64) -> OpenScope {
        let name = self.names.intern(&event.name);
        let mut begun = OpenScope { name, start, cause: None, before: None, breaks };
        if name.is_some_and(|name| self.names.kind(name).is_wrapper()) {
            let args = event.args();
            begun.cause = self.names.intern_cause(&args.cause);
            begun.before = args.before;
        }
        begun
    }

    fn end(&mut self, event: &Event, end: Nanos, breaks: u64) {
        let name = self.names.intern(&event.name);
        let open = &mut self.thread_alive(event, end, end).begun;
        let mut latest = open.iter().rev().take(UNCLOSED_TOLERATED);
        let Some(depth) = latest.position(|begun| event.name.is_empty() || begun.name == name)
        else {
            return;
        };
        let begun = open.remove(open.len() - 1 - depth);
        // Across a break, this `E` may belong to a later `B` that was lost.
        if begun.breaks == breaks {
            self.close(event, &begun, end.max(begun.start), 1.0);
        }
    }

    fn close(&mut self, event: &Event, begun: &OpenScope, end: Nanos, busy: f32) {
        let is_wrapper = begun.name.is_some_and(|name| self.names.kind(name).is_wrapper());
        let start = begun.start;
        let thread = self.thread_alive(event, start, end);
        thread.scopes.extend(begun.name.map(|name| Scope { start, end, name, busy }));
        if is_wrapper {
            let sizes = begun.before.zip(event.args().after);
            let heap = sizes.map(|(before, after)| HeapChange { before, after });
            thread.annotations.push((start, Annotation::Summary { cause: begun.cause, heap }));
        }
    }

    /// The event's thread, now known to have lived from `start` to `end`.
    fn thread_alive(&mut self, event: &Event, start: Nanos, end: Nanos) -> &mut Thread {
        let thread = self.thread(event);
        let (first, last) = thread.lifetime.unwrap_or((start, end));
        thread.lifetime = Some((first.min(start), last.max(end)));
        thread
    }

    fn thread(&mut self, event: &Event) -> &mut Thread {
        if self
            .threads
            .get(self.latest)
            .is_some_and(|it| it.tid == event.tid && it.pid == event.pid)
        {
            return &mut self.threads[self.latest];
        }
        let key = (event.pid.clone(), event.tid.clone());
        self.latest = *self.indexes.entry(key).or_insert_with_key(|(pid, tid)| {
            self.threads.push(Thread { pid: pid.clone(), tid: tid.clone(), ..Thread::default() });
            self.threads.len() - 1
        });
        &mut self.threads[self.latest]
    }
}

fn note(event: &Event) -> Option<Annotation> {
    match &*event.name {
        "V8.GCTraceGCNVP" => {
            Some(Annotation::Figures(Box::new(nvp::from_json(&event.args().value?)?.figures)))
        }
        "V8.GC_Heap_Stats" => {
            let args = event.args();
            let used_in = |space| args.statistic(&[space, "used_size"]);
            Some(Annotation::HeapAfter(Box::new(HeapStatistics {
                used: args.statistic(&["used_heap_size"])?,
                committed: args.statistic(&["total_heap_size"]),
                limit: args.statistic(&["heap_size_limit"]),
                young: used_in("\"new_space"),
                large_objects: used_in("\"large_object_space"),
            })))
        }
        "V8.GCSpeedSummary" => event.args().old_generation_speed.map(Annotation::MarkCompactSpeed),
        _ => None,
    }
}
