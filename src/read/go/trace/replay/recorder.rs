//! Writes stretches of work, stops of the world and cycles into the track, as they begin and end.

use super::ClockReading;
use super::cycle::Cycle;
use super::work::Work;
use crate::model::{
    AssistKind, LaneId, LimitExceeded, NameId, Nanos, ProcessorCount, Safepoint, Span, StackId,
    TrackBuilder, Trigger, Wait,
};
use crate::read::go::phases::Phase;
use crate::read::go::{MARK_TERMINATION, SWEEP_TERMINATION, new_track};

pub struct Recorder {
    pub track: TrackBuilder,
    cycle: Option<Cycle>,
    stop: Option<OpenStop>,
    pub has_stopped: bool,
    /// How long the world has been stopped in all, the open stop aside.
    paused: Nanos,
    labels: [Option<NameId>; Work::ALL.len()],
    /// How many events came at a time when they cannot have happened.
    pub out_of_order: u64,
}

/// Work that has begun.
#[derive(Clone, Copy)]
pub struct OpenWork {
    work: Work,
    lane: LaneId,
    start: ClockReading,
    /// Its place in the track. Spans are added as they begin, which leaves them sorted.
    span: Option<usize>,
}

struct OpenStop {
    start: Nanos,
    label: NameId,
    /// For the collector's own: which one, and its place among the spans.
    pause: Option<(Phase, usize)>,
}

impl Default for Recorder {
    fn default() -> Self {
        Self {
            track: new_track("Go process"),
            cycle: None,
            stop: None,
            has_stopped: false,
            paused: Nanos::ZERO,
            labels: Default::default(),
            out_of_order: 0,
        }
    }
}

impl Recorder {
    pub fn read_clocks(&self, time: Nanos) -> ClockReading {
        let unpaused = self.stop.as_ref().map_or(time, |stop| stop.start) - self.paused;
        ClockReading { time, unpaused }
    }

    /// The first count of processors is where the track starts.
    pub fn start(&self) -> Option<Nanos> {
        self.track.processors.first().map(|count| count.at)
    }

    /// The time to which anything that was already under way goes back.
    pub fn beginning(&self, now: ClockReading) -> ClockReading {
        self.start().map_or(now, |time| ClockReading { time, unpaused: time })
    }

    pub fn count_processors(&mut self, count: u32, at: Nanos) {
        add_lanes(&mut self.track, count as usize);
        if self.track.processors.last().is_none_or(|last| last.count != count) {
            self.track.processors.push(ProcessorCount { at, count });
        }
    }

    pub fn begin_work(
        &mut self,
        work: Work,
        processor: Option<u32>,
        stack: Option<StackId>,
        start: ClockReading,
    ) -> Option<OpenWork> {
        self.out_of_order += u64::from(processor.is_none());
        let lane = LaneId::from(processor? as usize);
        add_lanes(&mut self.track, lane.index() + 1);
        let span = work.cost().map(|(category, affects)| {
            let intern = || self.track.names.intern(work.label());
            let label = *self.labels[work as usize].get_or_insert_with(intern);
            let span = Span::new(category, affects, label, start.time, start.time);
            let assist = (work == Work::Assist).then_some(AssistKind::Mark);
            self.add_span(Span { lane: Some(lane), stack, assist, ..span })
        });
        Some(OpenWork { work, lane, start, span })
    }

    pub fn end_work(&mut self, open: Option<OpenWork>, end: ClockReading) {
        let Some(OpenWork { work, lane, start, span }) = open else { return };
        if let Some(span) = span {
            self.end_span(span, end.time);
        }
        if let Some(cycle) = &mut self.cycle {
            cycle.add_work(work, lane, end.unpaused - start.unpaused);
        }
    }

    /// A goroutine was held up from `start` to `end`, in the cycle that is current.
    pub fn add_wait(&mut self, label: &str, stack: Option<StackId>, start: Nanos, end: Nanos) {
        let (label, assist) = (self.track.names.intern(label), Some(AssistKind::WaitForWork));
        let collection = self.cycle.as_ref().map(|cycle| cycle.id);
        self.track.waits.push(Wait { start, end, label, assist, collection, stack });
    }

    fn add_span(&mut self, span: Span) -> usize {
        let collection = self.cycle.as_ref().map(|cycle| cycle.id);
        self.track.spans.push(Span { collection, ..span });
        self.track.spans.len() - 1
    }

    fn end_span(&mut self, index: usize, end: Nanos) {
        let span = &mut self.track.spans[index];
        self.out_of_order += u64::from(end < span.start);
        span.end = end.max(span.start);
    }

    pub fn stop_the_world(&mut self, label: NameId, start: Nanos) -> Result<(), LimitExceeded> {
        if self.stop.is_some() {
            self.out_of_order += 1;
            self.start_the_world(start)?;
        }
        let phase = match self.track.names[label].as_str() {
            SWEEP_TERMINATION => Some(Phase::SweepTermination),
            MARK_TERMINATION => Some(Phase::MarkTermination),
            _ => None,
        };
        let pause = phase.map(|phase| {
            self.assume_cycle(start);
            (phase, self.add_span(Span::pause(label, start, start)))
        });
        self.stop = Some(OpenStop { start, label, pause });
        self.has_stopped = true;
        Ok(())
    }

    pub fn start_the_world(&mut self, end: Nanos) -> Result<(), LimitExceeded> {
        let Some(OpenStop { start, label, pause }) = self.stop.take() else {
            // The stop that started the trace may have begun unrecorded.
            self.out_of_order += u64::from(self.has_stopped);
            return Ok(());
        };
        self.paused += end - start;
        let Some((phase, span)) = pause else {
            let stop = Safepoint { start, end, reaching: None, label, for_gc: false };
            self.track.safepoints.push(stop);
            return Ok(());
        };
        self.end_span(span, end);
        let cycle = self.cycle.as_mut();
        cycle.map_or(Ok(()), |cycle| cycle.add_pause(&mut self.track, phase, (start, end)))
    }

    pub fn begin_cycle(&mut self, cause: (&str, Trigger), at: Nanos) -> Result<(), LimitExceeded> {
        self.finish_cycle(at)?;
        self.cycle = Some(Cycle::begin(&mut self.track, at, Some(cause)));
        Ok(())
    }

    /// A cycle is under way. If none has begun, it did so before the trace.
    pub fn assume_cycle(&mut self, now: Nanos) {
        let start = self.start().unwrap_or(now);
        self.cycle.get_or_insert_with(|| Cycle::begin(&mut self.track, start, None));
    }

    pub fn end_cycle(&mut self, peak_and_live: (Option<u64>, Option<u64>), now: Nanos) {
        if let Some(cycle) = &mut self.cycle {
            cycle.end(&mut self.track, now, peak_and_live);
        }
    }

    fn finish_cycle(&mut self, now: Nanos) -> Result<(), LimitExceeded> {
        self.cycle.take().map_or(Ok(()), |cycle| cycle.finish(&mut self.track, now))
    }

    pub fn finish(mut self, end: Nanos) -> Result<TrackBuilder, LimitExceeded> {
        if self.stop.is_some() {
            self.start_the_world(end)?;
        }
        self.finish_cycle(end)?;
        Ok(self.track)
    }
}

/// Names the first `count` processors, so that lane `n` is processor `n`.
fn add_lanes(track: &mut TrackBuilder, count: usize) {
    for processor in track.lanes.values().len()..count {
        track.lanes.intern(format!("P{processor}").as_str());
    }
}
