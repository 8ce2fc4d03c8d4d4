//! One ArkTS thread, as a track.
//!
//! A pause ends at its line's timestamp. The earlier stop to start marking has no time of its own,
//! so it is spread over the stretch since the pause before.

use super::line::{Row, Summary};
use crate::model::{
    Affects, Application, AssistKind, Category, Collection, CollectionId, CollectionKind,
    Collector, Coverage, HeapSample, IncrementalMarking, Nanos, PerCategory, PhaseId, PhaseRole,
    PhaseTiming, Placement, Span, Track, TrackBuilder, Trigger,
};
use crate::read::ReadError;
use crate::read::ark::hilog::Hilog;
use crate::read::ark::{CLOCK_SET_BACK, COARSE, close};

const TOTAL: &str = "TotalGC";
const MARKING_STOP: &str = "ConcurrentMark pause";

#[derive(Clone)]
pub struct Thread {
    track: TrackBuilder,
    /// While the latest collection's rows may still come.
    rows: Option<Rows>,
}

#[derive(Clone, Copy)]
struct Rows {
    collection: CollectionId,
    /// The collection's own node, until its `TotalGC` row takes over.
    parent: PhaseId,
    has_total: bool,
}

impl Thread {
    pub fn new(hilog: Hilog) -> Self {
        let name = match hilog.thread {
            Some((process, thread)) if process == thread => {
                format!("process {process}, main thread")
            }
            Some((process, thread)) => format!("process {process}, thread {thread}"),
            None => "ArkTS".to_owned(),
        };
        let mut track = Track::builder(name, Collector::ArkTs, Application::OneThread);
        let advice = "Save the log with its times, as `hdc hilog` prints it.".to_owned();
        track.placement =
            if hilog.timestamp.is_some() { COARSE } else { Placement::Unplaced { advice } };
        track.coverage = PerCategory {
            stw: Coverage::MEASURED,
            background: Coverage::absent("ArkTS does not log its concurrent work."),
            assist: Coverage::estimated(
                "ArkTS logs how long it stopped to start marking, not when.",
            ),
            sweep: Coverage::NOT_APPLICABLE,
            safepoint: Coverage::NOT_APPLICABLE,
        };
        Self { track, rows: None }
    }

    pub fn collections(&self) -> usize {
        self.track.collections.len()
    }

    /// Whether a pause that ends at `end` can be of this run.
    pub fn goes_on_at(&self, end: Option<Nanos>) -> bool {
        end.zip(self.last_end()).is_none_or(|(end, last)| last <= end + CLOCK_SET_BACK)
    }

    /// With no `end`, collections are laid end to end.
    pub fn add_collection(
        &mut self,
        summary: &Summary,
        end: Option<Nanos>,
    ) -> Result<(), ReadError> {
        let last_end = self.last_end();
        let end =
            end.unwrap_or(last_end.unwrap_or_default() + summary.marking_stop + summary.pause);
        let start = end - summary.pause;
        let (number, track) = (self.collections() as u64, &mut self.track);
        let name = track.names.intern(summary.name);
        let cause = (!summary.reason.is_empty()).then(|| track.names.intern(summary.reason));
        let trigger = match summary.reason {
            "Externally triggered" => Trigger::Explicit,
            "Idle time task" => Trigger::Periodic,
            _ => Trigger::Ordinary,
        };
        let stop = summary.marking_stop;
        let marking = (stop > Nanos::ZERO).then(|| {
            let (steps, longest_step) = (Some(1), Some(stop));
            Box::new(IncrementalMarking {
                duration: stop,
                steps,
                longest_step,
                ..Default::default()
            })
        });
        let id = track.add_collection(Collection {
            cause,
            trigger,
            marking,
            heap: Some(summary.used),
            ..Collection::new(number, kind(summary), name, start, end)
        });
        if summary.marking_stop > Nanos::ZERO {
            let since = (start - summary.marking_stop).min(last_end.unwrap_or(start));
            let label = track.names.intern(MARKING_STOP);
            let span = Span::new(Category::Assist, Affects::Spread, label, since, start);
            let assist = Some(AssistKind::IncrementalStep);
            track.spans.push(Span {
                collection: Some(id),
                assist,
                ..span.holding(summary.marking_stop)
            });
        }
        track.spans.push(Span { collection: Some(id), ..Span::pause(name, start, end) });
        track.heap.extend([
            HeapSample::new(start, summary.used.before, Some(summary.committed.before)),
            HeapSample::new(end, summary.used.after, Some(summary.committed.after)),
        ]);
        let parent = self.record(id, None, &Row { name: summary.name, duration: summary.pause })?;
        self.rows = Some(Rows { collection: id, parent, has_total: false });
        Ok(())
    }

    /// The rows overlap, and the log does not say how, so they stay side by side.
    pub fn add_row(&mut self, row: &Row) -> Result<(), ReadError> {
        let Some(rows) = self.rows else { return Ok(()) };
        match row.name {
            // The rows of a collection whose summary was lost.
            TOTAL if rows.has_total => self.end_rows(),
            TOTAL => {
                let parent = self.record(rows.collection, Some(rows.parent), row)?;
                self.rows = Some(Rows { parent, has_total: true, ..rows });
            }
            MARKING_STOP => _ = self.record(rows.collection, None, row)?,
            _ => _ = self.record(rows.collection, Some(rows.parent), row)?,
        }
        Ok(())
    }

    pub fn end_rows(&mut self) {
        self.rows = None;
    }

    pub fn finish(self) -> Track {
        close(self.track)
    }

    fn last_end(&self) -> Option<Nanos> {
        self.track.collections.last().map(|last| last.end)
    }

    fn record(
        &mut self,
        id: CollectionId,
        parent: Option<PhaseId>,
        row: &Row,
    ) -> Result<PhaseId, ReadError> {
        let role = if row.name == MARKING_STOP { PhaseRole::Application } else { PhaseRole::Pause };
        let phase = self.track.phases.node(parent, self.track.names.intern(row.name), role)?;
        let (at, duration) = (self.track.collection(id).start, row.duration);
        self.track.phases.record(PhaseTiming { phase, collection: Some(id), at, duration }, None);
        Ok(phase)
    }
}

fn kind(summary: &Summary) -> CollectionKind {
    if summary.name.contains("Young") || summary.name.contains("Eden") {
        CollectionKind::Young
    } else if summary.marking_stop > Nanos::ZERO {
        CollectionKind::Concurrent
    } else {
        CollectionKind::Full
    }
}
