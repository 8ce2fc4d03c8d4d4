//! One run of a Panda process, as a track.
//!
//! A summary gives only when its cycle ended and how long it took. The remark is put at the end and
//! the other pauses at the start; in a concurrent cycle, what lies between is background work.

use super::inputs::Inputs;
use super::line::{Row, Summary, Young};
use crate::model::{
    Affects, Application, Category, Collection, CollectionId, CollectionKind, Collector, Coverage,
    Details, HeapSample, NameId, Nanos, PerCategory, PhaseId, PhaseRole, PhaseTiming, Span, Track,
    TrackBuilder, Trigger,
};
use crate::read::ReadError;
use crate::read::ark::{CLOCK_SET_BACK, COARSE, close};

const REMARK: &str = "REMARK_PAUSE";

#[derive(Clone)]
pub struct Run {
    track: TrackBuilder,
    /// The latest cycle, while its details may still come.
    cycle: Option<Cycle>,
}

#[derive(Clone)]
struct Cycle {
    id: CollectionId,
    inputs: Inputs,
    root: PhaseId,
    /// The index of its first span.
    spans: usize,
    /// The last row of the timing tree and its ancestors, each with its indent.
    branch: Vec<(usize, PhaseId)>,
}

impl Run {
    pub fn new(name: String) -> Self {
        let mut track = Track::builder(name, Collector::Panda, Application::Threads);
        track.placement = COARSE;
        track.background_is_wall_time = true;
        track.coverage = PerCategory {
            stw: Coverage::MEASURED,
            background: Coverage::estimated("Panda logs only how long a concurrent cycle took."),
            assist: Coverage::NOT_APPLICABLE,
            sweep: Coverage::NOT_APPLICABLE,
            safepoint: Coverage::NOT_APPLICABLE,
        };
        Self { track, cycle: None }
    }

    /// How many cycles were lost before this one, or `None` if it belongs to another run.
    pub fn skipped(&self, summary: &Summary, end: Nanos) -> Option<u64> {
        let last = self.track.collections.last().filter(|last| last.end <= end + CLOCK_SET_BACK)?;
        summary.number.checked_sub(last.number)?.checked_sub(1)
    }

    pub fn add_cycle(
        &mut self,
        summary: &Summary,
        end: Nanos,
        inputs: Inputs,
    ) -> Result<(), ReadError> {
        self.end_cycle()?;
        let paused = summary.pauses.iter().map(|&(_, length)| length).sum();
        let start = end - summary.total.max(paused);
        let (kind, name) = (kind(summary), self.track.names.intern(summary.kind));
        let cause = Some(self.track.names.intern(summary.cause));
        let id = self.track.add_collection(Collection {
            cause,
            trigger: match summary.cause {
                "Explicit" => Trigger::Explicit,
                "NativeAlloc" => Trigger::ExternalMemory,
                "OOM" => Trigger::LastResort,
                _ => Trigger::Ordinary,
            },
            heap: Some(summary.heap),
            ..Collection::new(summary.number, kind, name, start, end)
        });
        self.track.settings.max_heap = Some(summary.heap_limit);
        let sample = |at, used| HeapSample::new(at, used, Some(summary.heap_limit));
        self.track
            .heap
            .extend([sample(start, summary.heap.before), sample(end, summary.heap.after)]);
        let is_concurrent = kind == CollectionKind::Concurrent;
        let role = if is_concurrent { PhaseRole::Concurrent } else { PhaseRole::Pause };
        let root = self.record(id, None, name, role, end - start)?;
        let spans = self.track.spans.len();
        self.cycle = Some(Cycle { id, inputs, root, spans, branch: Vec::new() });
        self.add_spans(summary, id);
        Ok(())
    }

    fn add_spans(&mut self, summary: &Summary, id: CollectionId) {
        let Collection { mut start, mut end, name, kind, .. } = *self.track.collection(id);
        for &(pause, length) in &summary.pauses {
            let label = self.track.names.intern(pause);
            let span = if pause == REMARK {
                end = end - length;
                Span::pause(label, end, end + length)
            } else {
                start += length;
                Span::pause(label, start - length, start)
            };
            self.track.spans.push(Span { collection: Some(id), ..span });
        }
        if kind == CollectionKind::Concurrent && start < end {
            let span = Span::new(Category::Background, Affects::Machine, name, start, end);
            self.track.spans.push(Span { collection: Some(id), ..span });
        }
    }

    pub fn add_young(&mut self, young: &Young) {
        self.cycle.iter_mut().for_each(|cycle| cycle.inputs.add_young(young));
    }

    pub fn add_row(&mut self, row: &Row) -> Result<(), ReadError> {
        // A tree opens with its collector's name. Any other row before that is the application's.
        let is_in_tree = |cycle: &mut Cycle| match cycle.branch.first() {
            Some(&(top, _)) => row.indent > top,
            None => row.name.ends_with(" GC"),
        };
        let Some(mut cycle) = self.cycle.take_if(is_in_tree) else { return Ok(()) };
        cycle.inputs.add_row(row);
        cycle.branch.retain(|&(indent, _)| indent < row.indent);
        let parent = cycle.branch.last().map_or(cycle.root, |&(_, phase)| phase);
        let role = match cycle.branch.len() {
            _ if row.name.starts_with("Concurrent") => PhaseRole::Concurrent,
            1 => PhaseRole::Pause,
            _ => self.track.phases.nodes()[parent.index()].role,
        };
        let name = self.track.names.intern(row.name);
        cycle.branch.push((row.indent, self.record(cycle.id, Some(parent), name, role, row.wall)?));
        self.cycle = Some(cycle);
        Ok(())
    }

    /// Without a timing tree, the cycle's pauses stand as its phases.
    pub fn end_cycle(&mut self) -> Result<(), ReadError> {
        let Some(cycle) = self.cycle.take() else { return Ok(()) };
        let collection = &mut self.track.collections[cycle.id.index()];
        let details = Details { copying: cycle.inputs.finish(), ..Details::default() };
        collection.details = self.track.details.add(&details);
        // The summary's sizes are whole megabytes, too coarse to take differences of.
        collection.allocated = details.copying.and_then(|copying| copying.eden).into();
        if cycle.branch.is_empty() {
            let TrackBuilder { spans, phases, .. } = &mut self.track;
            for pause in spans[cycle.spans..].iter().filter(|span| span.category == Category::Stw) {
                let phase = phases.node(Some(cycle.root), pause.label, PhaseRole::Pause)?;
                let (at, duration) = (pause.start, pause.length());
                phases
                    .record(PhaseTiming { phase, collection: Some(cycle.id), at, duration }, None);
            }
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Track, ReadError> {
        self.end_cycle()?;
        Ok(close(self.track))
    }

    fn record(
        &mut self,
        id: CollectionId,
        parent: Option<PhaseId>,
        name: NameId,
        role: PhaseRole,
        duration: Nanos,
    ) -> Result<PhaseId, ReadError> {
        let phase = self.track.phases.node(parent, name, role)?;
        let at = self.track.collection(id).start;
        self.track.phases.record(PhaseTiming { phase, collection: Some(id), at, duration }, None);
        Ok(phase)
    }
}

fn kind(summary: &Summary) -> CollectionKind {
    match summary.kind {
        _ if summary.pauses.iter().any(|&(name, _)| name == REMARK) => CollectionKind::Concurrent,
        "YOUNG" => CollectionKind::Young,
        "MIXED" => CollectionKind::Mixed,
        "TENURED" if !summary.collector.starts_with("Stop-The-World") => CollectionKind::Concurrent,
        _ => CollectionKind::Full,
    }
}
