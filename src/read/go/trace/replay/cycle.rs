//! One cycle of a trace: its collection, and its timings in the phase tree.
//!
//! A cycle stays the current one until the next begins, since the sweeping that follows it is its
//! work too.

use rustc_hash::FxHashMap;

use super::work::Work;
use crate::model::{
    Collection, CollectionId, CollectionKind, HeapChange, LaneId, LimitExceeded, Nanos,
    TrackBuilder, Trigger, Workers,
};
use crate::read::go::CYCLE;
use crate::read::go::phases::Phase;

pub struct Cycle {
    pub id: CollectionId,
    /// The end of the first pause and the start of the last, where the trace holds them.
    mark_start: Option<Nanos>,
    mark_end: Option<Nanos>,
    has_ended: bool,
    /// For each kind of work, each processor's time outside pauses.
    busy: [FxHashMap<LaneId, Nanos>; Work::ALL.len()],
}

impl Cycle {
    /// A cycle that began before the trace did has no known `cause`.
    pub fn begin(track: &mut TrackBuilder, start: Nanos, cause: Option<(&str, Trigger)>) -> Self {
        let number = track.collections.len() as u64 + 1;
        let name = track.names.intern(CYCLE);
        let collection = Collection {
            cause: cause.map(|(cause, _)| track.names.intern(cause)),
            trigger: cause.map_or(Trigger::Ordinary, |(_, trigger)| trigger),
            ..Collection::new(number, CollectionKind::Concurrent, name, start, start)
        };
        let id = track.add_collection(collection);
        Self { id, mark_start: None, mark_end: None, has_ended: false, busy: Default::default() }
    }

    pub fn add_work(&mut self, work: Work, lane: LaneId, time: Nanos) {
        *self.busy[work as usize].entry(lane).or_default() += time;
    }

    /// Mark termination can come more than once, if it finds that marking is not done after all.
    pub fn add_pause(
        &mut self,
        track: &mut TrackBuilder,
        phase: Phase,
        (start, end): (Nanos, Nanos),
    ) -> Result<(), LimitExceeded> {
        match phase {
            Phase::SweepTermination => self.mark_start = Some(end),
            _ => self.mark_end = Some(start),
        }
        track.collections[self.id.index()].end = end;
        phase.record(track, self.id, (start, end - start), None)
    }

    /// Marking is done: it found `live` bytes, of the `peak` that the heap had reached.
    pub fn end(
        &mut self,
        track: &mut TrackBuilder,
        now: Nanos,
        (peak, live): (Option<u64>, Option<u64>),
    ) {
        self.has_ended = true;
        let index = self.id.index();
        // The runtime counts the heap up from what was last marked, whatever has been swept.
        let previous_live =
            index.checked_sub(1).and_then(|before| track.collections[before].live.get());
        let collection = &mut track.collections[index];
        collection.end = now;
        collection.live = live.into();
        collection.heap = peak.zip(live).map(|(before, after)| HeapChange { before, after });
        collection.allocated =
            peak.zip(previous_live).map(|(peak, live)| peak.saturating_sub(live)).into();
    }

    /// Records the phases beside the program. Marking that the trace holds only part of is left
    /// out, as it would pass for a short one.
    pub fn finish(self, track: &mut TrackBuilder, now: Nanos) -> Result<(), LimitExceeded> {
        if !self.has_ended {
            track.collections[self.id.index()].end = now;
            return Ok(());
        }
        if let Some((start, end)) = self.mark_start.zip(self.mark_end) {
            let marking = [Work::Dedicated, Work::Fractional, Work::Idle, Work::Assist];
            let busy = marking.iter().map(|&work| self.times(work).sum()).sum();
            let workers = Some(Workers::Together { busy });
            Phase::ConcurrentMark.record(track, self.id, (start, end - start), workers)?;
            marking.into_iter().try_for_each(|work| self.record(track, work, start))?;
        }
        self.record(track, Work::Sweep, track.collection(self.id).end)
    }

    fn record(&self, track: &mut TrackBuilder, work: Work, at: Nanos) -> Result<(), LimitExceeded> {
        let Some((shortest, longest)) = self.times(work).min().zip(self.times(work).max()) else {
            return Ok(());
        };
        let (count, busy) = (self.times(work).count() as u32, self.times(work).sum());
        let workers = Workers::Each { count, busy, shortest, longest };
        work.phase().record(track, self.id, (at, busy), Some(workers))
    }

    fn times(&self, work: Work) -> impl Iterator<Item = Nanos> {
        self.busy[work as usize].values().copied()
    }
}
