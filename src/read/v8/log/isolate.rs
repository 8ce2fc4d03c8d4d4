//! One isolate's records to its track.
//!
//! A pause ends at its stamp. Marking and sweeping come only as totals on the line of a full
//! collection, and are spread over the time between the pauses before it: work spread under a
//! pause would vanish from the curve.

use super::history::History;
use crate::model::{
    Affects, Category, Collection, CollectionId, CollectionKind, Coverage, IncrementalMarking,
    Nanos, PhaseId, PhaseRole, PhaseTiming, Placement, Span, Track,
};
use crate::read::ReadError;
use crate::read::v8::report::{Report, Scope, trigger};
use crate::read::v8::{
    CONCURRENT_MARKING, CONCURRENT_SWEEPING, RECORD_EVENTS, isolate_track, nvp, own_work,
};

const MARKING: &str = "Incremental marking";
/// Stamps are whole milliseconds, which is a hundredth of this.
const APPROXIMATE_BELOW: Nanos = Nanos::from_millis(100);
/// An isolate that does any work collects for the first time within this.
const START_UP: Nanos = Nanos::from_secs(1);

/// From one instant to another.
type Stretch = (Nanos, Nanos);

pub struct Isolate {
    /// Counts the runs that have had this pid and address, from 1.
    pub run: u64,
    pub history: History,
    track: Track,
    /// The end of the latest pause.
    latest: Option<Nanos>,
    /// The time between pauses since the last full collection.
    gaps: Vec<Stretch>,
    longest_gap: Nanos,
    /// The gap in which a scavenge first reported marking steps, as Node 6's do.
    marking_since: Option<Nanos>,
}

impl Isolate {
    pub fn new(id: &str, run: u64) -> Self {
        let name = match id.split_once(':') {
            Some((pid, address)) => format!("pid {pid}, isolate {address}"),
            None => "isolate".to_owned(),
        };
        let mut track = isolate_track(if run > 1 { format!("{name}, run {run}") } else { name });
        track.placement = Placement::Coarse { below: APPROXIMATE_BELOW };
        track.background_is_wall_time = true;
        track.coverage.assist = Coverage::estimated(RECORD_EVENTS);
        track.coverage.background = Coverage::absent(RECORD_EVENTS);
        track.coverage.sweep = Coverage::absent(RECORD_EVENTS);
        Self {
            run,
            history: History::default(),
            track,
            latest: None,
            gaps: Vec::new(),
            longest_gap: Nanos::ZERO,
            marking_since: None,
        }
    }

    pub fn add(&mut self, stamp: Nanos, mut report: Report) -> Result<(), ReadError> {
        // Rounded stamps can put pauses on top of each other, where they would count as one.
        let start = (stamp - report.pause).max(self.latest.unwrap_or_default());
        let end = start + report.pause;
        let previous_end = self.note_gap(start, end, &report);

        let id = CollectionId::from(self.track.collections.len());
        let (kind, name) = (report.kind(), self.track.names.intern(report.name));
        let mut collection = Collection::new(id.index() as u64, kind, name, start, end);
        collection.cause = report.cause.map(|cause| self.track.names.intern(cause));
        collection.trigger = trigger(report.cause);
        std::mem::take(&mut report.figures).describe(&mut collection, &mut self.track);
        self.track.spans.push(Span { collection: Some(id), ..Span::pause(name, start, end) });

        if kind == CollectionKind::Young {
            if report.marking.is_some() {
                self.marking_since.get_or_insert(previous_end);
            }
        } else {
            let since = self.marking_since.take().unwrap_or(previous_end);
            if let Some(marking) = &report.marking {
                // V8's wall time runs to the end of the pause.
                let since = marking.wall_time.map_or(since, |wall_time| end - wall_time);
                self.spread_marking(id, since, marking, report.scope("background.mark"));
                if report.scope("incremental").is_none() {
                    let (role, duration) = (PhaseRole::Application, marking.duration);
                    report.scopes.push(Scope { name: MARKING, role, duration });
                }
            }
            self.spread_sweeping(id, &report);
            self.gaps.clear();
            collection.marking = report.marking.take().map(Box::new);
        }
        self.track.add_collection(collection);
        self.add_phases(id, start, &report)
    }

    /// Notes the time since the previous pause, and returns its start.
    fn note_gap(&mut self, start: Nanos, end: Nanos, report: &Report) -> Nanos {
        let wall_time = report.marking.as_ref().and_then(|marking| marking.wall_time);
        let marked_for = report.marking.as_ref().map_or(Nanos::ZERO, |marking| marking.duration);
        let first_known = (start - marked_for).min(end - wall_time.unwrap_or_default());
        let since = self.latest.unwrap_or(first_known);
        if since < start {
            self.gaps.push((since, start));
            self.longest_gap = self.longest_gap.max(start - since);
        }
        self.latest = Some(end.max(since));
        since
    }

    fn spread_marking(
        &mut self,
        id: CollectionId,
        since: Nanos,
        marking: &IncrementalMarking,
        by_helpers: Option<Nanos>,
    ) {
        let gaps = latest_gaps(&self.gaps, since, marking.duration);
        let own = own_work(&mut self.track, Category::Assist, MARKING, since, since);
        spread(&mut self.track, id, own, marking.duration, &gaps);
        if let Some(total) = by_helpers {
            let helpers = helper_work(&mut self.track, CONCURRENT_MARKING);
            spread(&mut self.track, id, helpers, total, &gaps);
        }
    }

    /// A line's sweeping is what was done since the full collection before it.
    fn spread_sweeping(&mut self, id: CollectionId, report: &Report) {
        let track = &mut self.track;
        if let Some(total) = report.scope("incremental.sweeping") {
            let own = own_work(track, Category::Sweep, "Sweeping", Nanos::ZERO, Nanos::ZERO);
            spread(track, id, own, total, &self.gaps);
            track.coverage.sweep = Coverage::estimated(RECORD_EVENTS);
        }
        if let Some(total) = report.scope("background.sweep") {
            let helpers = helper_work(track, CONCURRENT_SWEEPING);
            spread(track, id, helpers, total, &self.gaps);
            track.coverage.background = Coverage::estimated(RECORD_EVENTS);
        }
    }

    fn add_phases(
        &mut self,
        id: CollectionId,
        at: Nanos,
        report: &Report,
    ) -> Result<(), ReadError> {
        let Track { phases, names, .. } = &mut self.track;
        let mut record = |parent, Scope { name, role, duration }| {
            let phase = phases.node(parent, names.intern(name), role)?;
            phases.record(PhaseTiming { phase, collection: Some(id), at, duration }, None);
            Ok::<_, ReadError>(phase)
        };
        let whole = Scope { name: report.name, role: PhaseRole::Pause, duration: report.pause };
        let pause = record(None, whole)?;
        let mut open: Vec<(&str, PhaseId)> = Vec::new();
        for &scope in &report.scopes {
            while open.pop_if(|(name, _)| !nvp::is_part_of(scope.name, name)).is_some() {}
            let outermost = (scope.role == PhaseRole::Pause).then_some(pause);
            let parent = open.last().map(|&(_, phase)| phase).or(outermost);
            open.push((scope.name, record(parent, scope)?));
        }
        Ok(())
    }

    /// The track starts with the isolate, unless the log seems to begin later: time that it does
    /// not cover must not count as free of GC.
    pub fn finish(mut self) -> Track {
        let first = self.track.spans.iter().map(|span| span.start).min().unwrap_or_default();
        let is_from_start =
            !self.history.is_only_a_crash() && first <= self.longest_gap.max(START_UP);
        let start = if is_from_start { Nanos::ZERO } else { first };
        self.track.close(start, self.latest.unwrap_or(start));
        self.track
    }
}

/// The parts of `gaps` from `since` on, and from earlier if they could not hold `total`.
fn latest_gaps(gaps: &[Stretch], since: Nanos, total: Nanos) -> Vec<Stretch> {
    let mut missing = total;
    let parts = gaps.iter().rev().map_while(|&(start, end)| {
        let start = start.max(since.min(end - missing));
        missing = missing - (end - start);
        (start < end).then_some((start, end))
    });
    parts.collect()
}

fn helper_work(track: &mut Track, group: &str) -> Span {
    let label = track.names.intern(group);
    Span::new(Category::Background, Affects::Machine, label, Nanos::ZERO, Nanos::ZERO)
}

/// Adds a span like `work` for each gap, so that together they hold `total`.
fn spread(track: &mut Track, id: CollectionId, work: Span, total: Nanos, gaps: &[Stretch]) {
    let room = gaps.iter().map(|&(start, end)| end - start).sum();
    if let Some(intensity) = total.share_of(room).filter(|&share| share > 0.0) {
        let work = Span { intensity: intensity as f32, collection: Some(id), ..work };
        track.spans.extend(gaps.iter().map(|&(start, end)| Span { start, end, ..work }));
    }
}
