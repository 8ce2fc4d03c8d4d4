//! Speeds as a runtime's tracer keeps them: the bytes of the last ten samples over their time.
//!
//! That is not a mean of ratios, in which one tiny sample would count as much as a large one.

use serde::Serialize;
use utoipa::ToSchema;

use super::intervals::{Interval, is_concurrent};
use crate::analysis::findings::Words;
use crate::analysis::running::RunningClock;
use crate::analysis::{Selection, cancel};
use crate::model::{Collection, CollectionKind, Nanos, Speed, Track};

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
    let figures = |kind, own: Option<Speed>| {
        cancel::checkpoint();
        let sample = |collection| sample(kind, selection.track, collection, clock);
        let samples: Vec<Sample> = selection.collections().iter().filter_map(sample).collect();
        SpeedFigures::of(kind, &samples, own.and_then(|own| latest_own(selection, own)))
    };
    let mut young = figures(SpeedKind::Young, Some(Speed::YoungCollection));
    let mut survivors = figures(SpeedKind::YoungSurvivors, None);
    // A runtime's versions differ in which of the two they print, and no line says which.
    let distance = |speed: &SpeedFigures| {
        Some((speed.recent_bytes_per_ms? / young.runtime_bytes_per_ms?).ln().abs())
    };
    if distance(&survivors).zip(distance(&young)).is_some_and(|(near, far)| near < far) {
        survivors.runtime_bytes_per_ms = young.runtime_bytes_per_ms.take();
    }
    let whole = figures(SpeedKind::Full, None);
    let last = figures(SpeedKind::FinalPause, None);
    let marking = figures(SpeedKind::Marking, Some(Speed::Marking));
    let combined = SpeedFigures {
        samples: if marking.runtime_bytes_per_ms.is_some() { last.samples } else { whole.samples },
        recent_bytes_per_ms: combined(
            marking.runtime_bytes_per_ms,
            last.recent_bytes_per_ms,
            whole.recent_bytes_per_ms.filter(|_| last.samples > 0),
        ),
        ..figures(SpeedKind::Combined, Some(Speed::FullCollection))
    };
    let compaction = figures(SpeedKind::Compaction, Some(Speed::Compaction));
    let cycle = figures(SpeedKind::ConcurrentCycle, None);
    vec![young, survivors, whole, last, marking, combined, compaction, cycle]
}

/// What a collection adds to one speed. No file gives the bytes that incremental steps marked.
fn sample(
    kind: SpeedKind,
    track: &Track,
    collection: &Collection,
    clock: &RunningClock,
) -> Option<Sample> {
    let (length, heap) = (collection.end - collection.start, collection.heap);
    let pause = || length - (clock.at(collection.end) - clock.at(collection.start));
    let (copying, in_steps) = (|| track.details(collection).copying, collection.marking.is_some());
    match (kind, collection.kind) {
        (SpeedKind::Young, CollectionKind::Young) => Some((copying()?.young_before?, pause())),
        (SpeedKind::YoungSurvivors, CollectionKind::Young) => Some((copying()?.copied?, pause())),
        (SpeedKind::Full, CollectionKind::Full) if !in_steps => Some((heap?.before, pause())),
        (SpeedKind::FinalPause, _) if in_steps => Some((heap?.before, pause())),
        (SpeedKind::Compaction, _) => {
            let copying = copying().filter(|copying| copying.region_size.is_some())?;
            copying.copied.zip(copying.evacuation_time)
        }
        (SpeedKind::ConcurrentCycle, CollectionKind::Concurrent)
            if !in_steps && is_concurrent(collection, clock) =>
        {
            Some((heap?.before, length))
        }
        _ => None,
    }
}

fn allocation_speeds(selection: &Selection<'_>, intervals: &[Interval]) -> [SpeedFigures; 4] {
    let samples = |bytes: fn(&Interval) -> Option<u64>| -> Vec<Sample> {
        intervals.iter().filter_map(|interval| Some((bytes(interval)?, interval.running))).collect()
    };
    let young = samples(|interval| interval.young);
    let old = samples(|interval| interval.allocated?.checked_sub(interval.young?));
    let all = samples(|interval| interval.allocated);
    let own = |speed| latest_own(selection, speed);
    [
        SpeedFigures::of(SpeedKind::YoungAllocation, &young, own(Speed::YoungAllocation)),
        SpeedFigures::of(SpeedKind::OldAllocation, &old, None),
        SpeedFigures::of(SpeedKind::Allocation, &all, own(Speed::Allocation)),
        SpeedFigures {
            overall_bytes_per_ms: None,
            ..SpeedFigures::of(SpeedKind::CurrentAllocation, current(&all), None)
        },
    ]
}

impl SpeedFigures {
    pub fn of(speed: SpeedKind, samples: &[Sample], runtime_bytes_per_ms: Option<f64>) -> Self {
        Self {
            speed,
            samples: samples.len(),
            recent_bytes_per_ms: bytes_per_ms(last_kept(samples)).map(clamped),
            runtime_bytes_per_ms,
            overall_bytes_per_ms: bytes_per_ms(samples),
        }
    }
}

pub fn bytes_per_ms(samples: &[Sample]) -> Option<f64> {
    let time: Nanos = samples.iter().map(|sample| sample.1).sum();
    let bytes: f64 = samples.iter().map(|sample| sample.0 as f64).sum();
    (time > Nanos::ZERO).then(|| bytes / time.as_millis_f64())
}

/// The tracer's limits, except that no bytes at all stay a speed of 0.
fn clamped(speed: f64) -> f64 {
    if speed > 0.0 { speed.clamp(1.0, FASTEST) } else { 0.0 }
}

fn last_kept(samples: &[Sample]) -> &[Sample] {
    &samples[samples.len().saturating_sub(SAMPLES_KEPT)..]
}

/// The newest of the samples kept, as many as it takes to hold five seconds.
pub fn current(samples: &[Sample]) -> &[Sample] {
    let (kept, mut time) = (last_kept(samples), Nanos::ZERO);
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
