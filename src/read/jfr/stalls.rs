//! The time that single threads were made to wait, by ZGC or by the GCLocker: `assist` spans.

use rustc_hash::FxHashMap;

use super::coverage::EventSettings;
use super::kind::{EventKind, Level};
use super::record::Record;
use crate::model::{
    AssistKind, Collector, Coverage, Fidelity, Interner, LaneId, NameId, Nanos, Span, TrackBuilder,
    Trigger,
};
use crate::read::hotspot::vocabulary::{self, ALLOCATION_STALL, LOCKER_STALL};

/// Of the threads that one `jdk.GCLocker` counts. More add nothing: all CPUs are idle by then.
const MAX_LOCKED_OUT: u64 = 256;

#[derive(Default)]
pub struct Stalls {
    /// `jdk.ZAllocationStall`, which JDK 15 added.
    allocation: Vec<Stall>,
    /// `jdk.ZThreadPhase`, which has every kind of stall, but is off by default from JDK 15 on.
    thread_phases: Vec<Stall>,
    /// When each collection was deferred, when it could run, and how many threads waited.
    locker: Vec<(Nanos, Nanos, u64)>,
    locked_out: usize,
}

struct Stall {
    span: Span,
    thread: u64,
    thread_name: NameId,
}

impl Stalls {
    pub fn len(&self) -> usize {
        self.allocation.len() + self.thread_phases.len() + self.locker.len() + self.locked_out
    }

    /// Takes the event if it is a stall.
    pub fn take(
        &mut self,
        kind: EventKind,
        event: &Record,
        (start, end): (Nanos, Nanos),
        names: &mut Interner<NameId>,
    ) -> bool {
        let (list, name) = match kind {
            EventKind::AllocationStall => (&mut self.allocation, ALLOCATION_STALL),
            EventKind::Phase(Level::Thread) => {
                (&mut self.thread_phases, event.text("name").unwrap_or_default())
            }
            EventKind::Locker => {
                let threads = event.integer("stallCount").unwrap_or(0).min(MAX_LOCKED_OUT);
                self.locker.push((start, end, threads));
                self.locked_out += threads as usize;
                return true;
            }
            _ => return false,
        };
        let Some(kind) = vocabulary::stall(name) else { return false };
        let thread_name = event.text("eventThread").unwrap_or("unnamed thread");
        if !vocabulary::is_collector_thread(thread_name) {
            let span = Span::assist(kind, names.intern(name), start, end);
            let thread = event.integer("eventThread").unwrap_or(0);
            list.push(Stall { span, thread, thread_name: names.intern(thread_name) });
        }
        true
    }

    /// Adds the spans to a track that has its collections, and says how complete they are.
    pub fn add_to(self, track: &mut TrackBuilder, settings: &EventSettings) {
        track.coverage.assist = match track.collector {
            Collector::Zgc => self.add_zgc_stalls(track, settings),
            Collector::HotSpot if !track.settings.native_image => {
                self.add_zgc_stalls(track, settings)
            }
            Collector::Shenandoah => Coverage::absent(
                "Flight recordings do not show pacing. Record a log with -Xlog:gc*,gc+stats.",
            ),
            _ => self.add_locker_stalls(track),
        };
    }

    fn add_zgc_stalls(mut self, track: &mut TrackBuilder, settings: &EventSettings) -> Coverage {
        let of_all = settings.coverage_of(EventKind::Phase(Level::Thread), "jdk.ZThreadPhase");
        let of_allocation =
            settings.coverage_of(EventKind::AllocationStall, "jdk.ZAllocationStall");
        let is_old = track.settings.version.as_ref().is_some_and(|it| it.release < 15);
        let coverage = if is_old || of_all.fidelity.doubt() < of_allocation.fidelity.doubt() {
            self.allocation.clear();
            of_all
        } else {
            self.thread_phases.retain(|it| it.span.assist != Some(AssistKind::AllocationStall));
            // Relocation stalls grow long only when memory runs out, which stalls allocation too.
            match of_all.fidelity {
                Fidelity::Absent if !self.allocation.is_empty() => Coverage::estimated(
                    "Relocation stalls are missing: record with jdk.ZThreadPhase enabled.",
                ),
                _ => of_allocation,
            }
        };
        let mut lanes: FxHashMap<u64, LaneId> = FxHashMap::default();
        for Stall { span, thread, thread_name } in
            self.allocation.into_iter().chain(self.thread_phases)
        {
            let lane = *lanes.entry(thread).or_insert_with(|| {
                // Threads may share a name, but on one lane their stalls would count only once.
                let (name, known) = (&track.names[thread_name], track.lanes.values().len());
                match track.lanes.intern(name) {
                    lane if lane.index() == known => lane,
                    _ => track.lanes.intern(&format!("{name} ({thread})")),
                }
            });
            track.spans.push(Span { lane: Some(lane), ..span });
        }
        coverage
    }

    /// An event counts its threads and does not say when each arrived, so each gets all its time.
    fn add_locker_stalls(self, track: &mut TrackBuilder) -> Coverage {
        let deferred = track.collections.iter().filter(|it| it.trigger == Trigger::CriticalSection);
        let mut deferred: Vec<Nanos> = deferred.map(|collection| collection.start).collect();
        deferred.sort_unstable();
        for &(start, end, threads) in &self.locker {
            // JDK 21 gives the event no duration. The collection follows at once when it ends.
            let collection = deferred.get(deferred.partition_point(|&at| at < start));
            let end = collection.copied().filter(|_| end == start).unwrap_or(end);
            let label = track.names.intern(LOCKER_STALL);
            for thread in 1..=threads {
                let lane = Some(track.lanes.intern(&format!("stalled thread {thread}")));
                let span = Span::assist(AssistKind::CriticalSectionStall, label, start, end);
                track.spans.push(Span { lane, ..span });
            }
        }
        let advice = "Record with jdk.GCLocker at a threshold of 0 ms, or a log with gc+jni=debug, \
                      to time the GCLocker's stalls.";
        match (self.locker.len(), deferred.len()) {
            (0, 0) => Coverage::NOT_APPLICABLE,
            (0, _) => Coverage::absent(advice),
            (timed, all) if timed < all => Coverage::estimated(advice),
            _ => Coverage::MEASURED,
        }
    }
}
