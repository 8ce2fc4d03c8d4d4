//! One isolate's records to its track.
//!
//! A pause ends at its timestamp. Marking and sweeping come only as totals on the line of a full
//! collection, and are spread over the time between the pauses before it: work spread under a
//! pause would vanish from the curve.

use super::history::History;
use crate::model::{
    Affects, Category, Collection, CollectionId, CollectionKind, Coverage, Nanos, PhaseId,
    PhaseRole, PhaseTiming, Placement, Span, Track, TrackBuilder,
};
use crate::read::ReadError;
use crate::read::v8::report::{Report, Scope, trigger};
use crate::read::v8::{
    CONCURRENT_MARKING, CONCURRENT_SWEEPING, RECORD_EVENTS, isolate_track, nvp, own_work,
};

const MARKING: &str = "Incremental marking";
/// Timestamps are whole milliseconds, which is a hundredth of this.
const APPROXIMATE_BELOW: Nanos = Nanos::from_millis(100);
/// An isolate that does any work collects for the first time within this.
const START_UP: Nanos = Nanos::from_secs(1);

#[derive(Clone)]
pub struct Isolate {
    /// Counts the runs that have had this pid and address, from 1.
    pub run: u64,
    pub history: History,
    track: TrackBuilder,
    /// The end of the latest pause.
    latest: Option<Nanos>,
    /// The end of the latest full collection, or else the earliest time that the log tells of.
    cycle_start: Option<Nanos>,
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
            cycle_start: None,
            longest_gap: Nanos::ZERO,
            marking_since: None,
        }
    }

    pub fn add(&mut self, timestamp: Nanos, mut report: Report) -> Result<(), ReadError> {
        let (start, end) = (timestamp - report.pause, timestamp.max(report.pause));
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
                let since = self.marking_start(since, start, marking.duration);
                let own = own_work(&mut self.track, Category::Assist, MARKING, since, start);
                self.spread(own, id, Some(marking.duration));
                let helpers = helper_work(&mut self.track, CONCURRENT_MARKING, since, start);
                self.spread(helpers, id, report.scope("background.mark"));
                if report.scope("incremental").is_none() {
                    let (role, duration) = (PhaseRole::Application, marking.duration);
                    report.scopes.push(Scope { name: MARKING, role, duration });
                }
            }
            self.spread_sweeping(id, start, &report);
            self.cycle_start = Some(end);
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
        self.cycle_start.get_or_insert(since);
        self.longest_gap = self.longest_gap.max(start - since);
        self.latest = Some(end.max(since));
        since
    }

    /// `since`, or earlier in the cycle if the time between the pauses could not hold `total`.
    fn marking_start(&self, since: Nanos, mut until: Nanos, mut total: Nanos) -> Nanos {
        let cycle_start = self.cycle_start.unwrap_or_default();
        for pause in self.track.collections.iter().rev() {
            if pause.end <= cycle_start || until - pause.end >= total {
                break;
            }
            (total, until) = (total - (until - pause.end), pause.start);
        }
        since.min(until - total).max(cycle_start)
    }

    /// A line's sweeping is what was done since the full collection before it.
    fn spread_sweeping(&mut self, id: CollectionId, until: Nanos, report: &Report) {
        let (track, since) = (&mut self.track, self.cycle_start.unwrap_or_default());
        let (by_own, by_helpers) =
            (report.scope("incremental.sweeping"), report.scope("background.sweep"));
        if by_own.is_some() {
            track.coverage.sweep = Coverage::estimated(RECORD_EVENTS);
        }
        if by_helpers.is_some() {
            track.coverage.background = Coverage::estimated(RECORD_EVENTS);
        }
        let own = own_work(track, Category::Sweep, "Sweeping", since, until);
        let helpers = helper_work(track, CONCURRENT_SWEEPING, since, until);
        self.spread(own, id, by_own);
        self.spread(helpers, id, by_helpers);
    }

    fn spread(&mut self, work: Span, id: CollectionId, total: Option<Nanos>) {
        if let Some(total) = total.filter(|&total| total > Nanos::ZERO) {
            self.track.spread_outside_pauses(Span { collection: Some(id), ..work }, total);
        }
    }

    fn add_phases(
        &mut self,
        id: CollectionId,
        at: Nanos,
        report: &Report,
    ) -> Result<(), ReadError> {
        let TrackBuilder { phases, names, .. } = &mut self.track;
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
    pub fn finish(self) -> Track {
        let first = self.track.extent().unwrap_or_default().0;
        let is_from_start =
            !self.history.is_only_a_crash() && first <= self.longest_gap.max(START_UP);
        let start = if is_from_start { Nanos::ZERO } else { first };
        self.track.finish(start, self.latest.unwrap_or(start))
    }
}

fn helper_work(track: &mut TrackBuilder, group: &str, start: Nanos, end: Nanos) -> Span {
    Span::new(Category::Background, Affects::Machine, track.names.intern(group), start, end)
}
