//! Speeds as a runtime's tracer keeps them: the bytes of the last ten samples over their time.
//!
//! That is not a mean of ratios, in which one tiny sample would count as much as a large one.

use std::collections::VecDeque;

use serde::Serialize;
use utoipa::ToSchema;

use super::intervals::{Interval, is_concurrent};
use crate::analysis::findings::Words;
use crate::analysis::running::RunningClock;
use crate::analysis::{Selection, cancel};
use crate::model::{CollectionKind, Nanos, Speed};

const SAMPLES_KEPT: usize = 10;
const FASTEST: f64 = (1 << 30) as f64;
/// The current throughput goes back until it has this much time.
const CURRENT_TIME: Nanos = Nanos::from_secs(5);
/// Speeds below this are not combined.
const SLOWEST_COMBINED: f64 = 0.5;

/// Which bytes are divided by which time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum SpeedKind {
    #[serde(rename = "scavenge")]
    Young,
    #[serde(rename = "scavenge-survivors")]
    YoungSurvivors,
    #[serde(rename = "mark-compact")]
    Full,
    #[serde(rename = "final-mark-compact")]
    FinalPause,
    Marking,
    #[serde(rename = "combined-mark-compact")]
    Combined,
    Compaction,
    ConcurrentCycle,
    YoungAllocation,
    OldAllocation,
    Allocation,
    CurrentAllocation,
}

impl SpeedKind {
    /// Its name for people, in the runtime's own words.
    pub fn label(self, words: &Words) -> String {
        let (young, full) = (words.young_collection, words.full_collection);
        let (name, detail) = match self {
            Self::Young => (young, ", by young bytes"),
            Self::YoungSurvivors => (young, ", by survivors"),
            Self::Full => (full, ", in one pause"),
            Self::FinalPause => (full, ", final pause"),
            Self::Marking => ("Incremental marking", ""),
            Self::Combined => (full, ", combined"),
            Self::Compaction => ("Compaction", ""),
            Self::ConcurrentCycle => ("Concurrent cycle", ""),
            Self::YoungAllocation => ("Allocation", ", young"),
            Self::OldAllocation => ("Allocation", ", old"),
            Self::Allocation => ("Allocation", ""),
            Self::CurrentAllocation => ("Allocation", ", current"),
        };
        format!("{name}{detail}")
    }
}

/// One speed at the end of the range.
#[derive(Clone, Copy, Debug, Serialize, ToSchema)]
pub struct SpeedFigures {
    pub speed: SpeedKind,
    /// How many there are in the range.
    pub samples: usize,
    /// Over the last ten samples.
    pub recent_bytes_per_ms: Option<f64>,
    /// The latest that the runtime printed.
    pub runtime_bytes_per_ms: Option<f64>,
    /// Over all the samples.
    pub overall_bytes_per_ms: Option<f64>,
}

/// Bytes, and the time that they took.
pub type Sample = (u64, Nanos);

/// The totals of one speed's samples, and the latest of them.
#[derive(Default)]
struct Samples {
    count: usize,
    bytes: f64,
    time: Nanos,
    latest: VecDeque<Sample>,
}

impl Samples {
    /// Does nothing where the file lacks the bytes.
    fn add(&mut self, bytes: Option<u64>, time: Nanos) {
        let Some(bytes) = bytes else { return };
        self.count += 1;
        self.bytes += bytes as f64;
        self.time += time;
        if self.latest.len() == SAMPLES_KEPT {
            self.latest.pop_front();
        }
        self.latest.push_back((bytes, time));
    }

    fn figures(mut self, speed: SpeedKind, runtime_bytes_per_ms: Option<f64>) -> SpeedFigures {
        SpeedFigures {
            speed,
            samples: self.count,
            recent_bytes_per_ms: bytes_per_ms(self.latest.make_contiguous()).map(clamped),
            runtime_bytes_per_ms,
            overall_bytes_per_ms: per_ms(self.bytes, self.time),
        }
    }
}

/// The samples of each speed that collections give. No file gives the bytes that incremental steps
/// marked.
#[derive(Default)]
struct CollectionSamples {
    young: Samples,
    survivors: Samples,
    full: Samples,
    final_pause: Samples,
    compaction: Samples,
    cycle: Samples,
}

impl CollectionSamples {
    fn of(selection: &Selection<'_>, clock: &RunningClock) -> Self {
        let mut samples = Self::default();
        for collection in selection.collections() {
            cancel::checkpoint();
            let copying = selection.track.details(collection).copying.unwrap_or_default();
            let (length, in_steps) =
                (collection.end - collection.start, collection.marking.is_some());
            let pause = length - (clock.at(collection.end) - clock.at(collection.start));
            let heap = collection.heap.map(|heap| heap.before);
            match collection.kind {
                CollectionKind::Young => {
                    samples.young.add(copying.young_before, pause);
                    samples.survivors.add(copying.copied, pause);
                }
                CollectionKind::Full if !in_steps => samples.full.add(heap, pause),
                CollectionKind::Concurrent if !in_steps && is_concurrent(collection, clock) => {
                    samples.cycle.add(heap, length);
                }
                _ => {}
            }
            if in_steps {
                samples.final_pause.add(heap, pause);
            }
            if let Some(time) = copying.region_size.and(copying.evacuation_time) {
                samples.compaction.add(copying.copied, time);
            }
        }
        samples
    }
}

/// The speeds of which anything is known.
pub fn speeds(
    selection: &Selection<'_>,
    clock: &RunningClock,
    intervals: &[Interval],
) -> Vec<SpeedFigures> {
    let mut speeds = collection_speeds(selection, clock);
    speeds.extend(allocation_speeds(selection, intervals));
    speeds.retain(|speed| speed.recent_bytes_per_ms.or(speed.runtime_bytes_per_ms).is_some());
    speeds
}

fn collection_speeds(selection: &Selection<'_>, clock: &RunningClock) -> Vec<SpeedFigures> {
    let samples = CollectionSamples::of(selection, clock);
    let own = |speed| latest_own(selection, speed);
    let mut young = samples.young.figures(SpeedKind::Young, own(Speed::YoungCollection));
    let mut survivors = samples.survivors.figures(SpeedKind::YoungSurvivors, None);
    // A runtime's versions differ in which of the two they print, and no line says which.
    let distance = |speed: &SpeedFigures| {
        Some((speed.recent_bytes_per_ms? / young.runtime_bytes_per_ms?).ln().abs())
    };
    if distance(&survivors).zip(distance(&young)).is_some_and(|(near, far)| near < far) {
        survivors.runtime_bytes_per_ms = young.runtime_bytes_per_ms.take();
    }
    let whole = samples.full.figures(SpeedKind::Full, None);
    let last = samples.final_pause.figures(SpeedKind::FinalPause, None);
    let marking = Samples::default().figures(SpeedKind::Marking, own(Speed::Marking));
    let combined = SpeedFigures {
        samples: if marking.runtime_bytes_per_ms.is_some() { last.samples } else { whole.samples },
        recent_bytes_per_ms: combined(
            marking.runtime_bytes_per_ms,
            last.recent_bytes_per_ms,
            whole.recent_bytes_per_ms.filter(|_| last.samples > 0),
        ),
        ..Samples::default().figures(SpeedKind::Combined, own(Speed::FullCollection))
    };
    let compaction = samples.compaction.figures(SpeedKind::Compaction, own(Speed::Compaction));
    let cycle = samples.cycle.figures(SpeedKind::ConcurrentCycle, None);
    vec![young, survivors, whole, last, marking, combined, compaction, cycle]
}

fn allocation_speeds(selection: &Selection<'_>, intervals: &[Interval]) -> [SpeedFigures; 4] {
    let [mut young, mut old, mut all, mut last_seconds] = <[Samples; 4]>::default();
    for interval in intervals {
        let both = interval.allocated.zip(interval.young);
        young.add(interval.young, interval.running);
        old.add(both.and_then(|(all, young)| all.checked_sub(young)), interval.running);
        all.add(interval.allocated, interval.running);
    }
    for &(bytes, time) in current(all.latest.make_contiguous()) {
        last_seconds.add(Some(bytes), time);
    }
    let own = |speed| latest_own(selection, speed);
    [
        young.figures(SpeedKind::YoungAllocation, own(Speed::YoungAllocation)),
        old.figures(SpeedKind::OldAllocation, None),
        all.figures(SpeedKind::Allocation, own(Speed::Allocation)),
        SpeedFigures {
            overall_bytes_per_ms: None,
            ..last_seconds.figures(SpeedKind::CurrentAllocation, None)
        },
    ]
}

pub fn bytes_per_ms(samples: &[Sample]) -> Option<f64> {
    per_ms(samples.iter().map(|it| it.0 as f64).sum(), samples.iter().map(|it| it.1).sum())
}

pub fn per_ms(bytes: f64, time: Nanos) -> Option<f64> {
    (time > Nanos::ZERO).then(|| bytes / time.as_millis_f64())
}

/// The tracer's limits, except that no bytes at all stay a speed of 0.
fn clamped(speed: f64) -> f64 {
    if speed > 0.0 { speed.clamp(1.0, FASTEST) } else { 0.0 }
}

/// The newest of the samples kept, as many as it takes to hold five seconds.
pub fn current(kept: &[Sample]) -> &[Sample] {
    let mut time = Nanos::ZERO;
    let oldest = kept.iter().rposition(|sample| {
        time += sample.1;
        time >= CURRENT_TIME
    });
    &kept[oldest.unwrap_or(0)..]
}

/// The speed of marking in steps and then finishing in a pause: their times per byte add up.
pub fn combined(marking: Option<f64>, last: Option<f64>, in_one_pause: Option<f64>) -> Option<f64> {
    let both = marking.zip(last).filter(|&(marking, last)| marking.min(last) >= SLOWEST_COMBINED);
    both.map(|(marking, last)| 1.0 / (1.0 / marking + 1.0 / last)).or(in_one_pause)
}

/// The runtime prints a speed at the end of a pause, which belongs to the range if it starts there.
fn latest_own(selection: &Selection<'_>, speed: Speed) -> Option<f64> {
    let end =
        selection.collections().last().map_or(Nanos::ZERO, |last| last.end).max(selection.range.to);
    let printed = selection.track.own_speeds.iter().rev();
    let mut printed = printed.filter(|own| (selection.range.from..=end).contains(&own.at));
    printed
        .find(|own| own.speed == speed && own.bytes_per_ms.is_finite())
        .map(|own| own.bytes_per_ms)
}
