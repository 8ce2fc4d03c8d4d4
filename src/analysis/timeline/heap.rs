//! Heap samples thinned to each column's lowest and highest.

use serde::Serialize;
use utoipa::ToSchema;

use super::columns::Columns;
use crate::model::{HeapSample, Nanos};

/// The heap at one instant.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema)]
pub struct HeapPoint {
    pub at_ns: Nanos,
    pub used_bytes: u64,
    /// The size at which the runtime means to collect, or else the committed size.
    pub goal_bytes: Option<u64>,
    /// Whether this is no sample, but where the line between two leaves the range.
    pub interpolated: bool,
}

impl From<&HeapSample> for HeapPoint {
    fn from(sample: &HeapSample) -> Self {
        Self {
            at_ns: sample.at,
            used_bytes: sample.used,
            goal_bytes: sample.goal(),
            interpolated: false,
        }
    }
}

pub fn reduce(samples: &[HeapSample], columns: &Columns) -> Vec<HeapPoint> {
    let whole = columns.whole();
    let first_from = |time: Nanos| samples.partition_point(|sample| sample.at < time);
    let crossing = |at: Nanos, next: usize| {
        Some(between(samples.get(next.checked_sub(1)?)?, samples.get(next)?, at))
    };
    let past_end = first_from(whole.to + Nanos(1));
    let mut points = Vec::from_iter(crossing(whole.from, first_from(whole.from)));
    for range in columns.ranges() {
        let inside = &samples[first_from(range.from)..if range.to == whole.to {
            past_end
        } else {
            first_from(range.to)
        }];
        let used = |&index: &usize| inside[index].used;
        let mut kept: Vec<usize> = (0..inside.len())
            .min_by_key(used)
            .into_iter()
            .chain((0..inside.len()).max_by_key(used))
            .collect();
        kept.sort_unstable();
        kept.dedup();
        points.extend(kept.into_iter().map(|index| HeapPoint::from(&inside[index])));
    }
    points.extend(crossing(whole.to, past_end));
    points
}

fn between(before: &HeapSample, after: &HeapSample, at: Nanos) -> HeapPoint {
    let along = (at - before.at).share_of(after.at - before.at).unwrap_or(0.0);
    let used = before.used as f64 + along * (after.used as f64 - before.used as f64);
    HeapPoint { at_ns: at, used_bytes: used as u64, goal_bytes: before.goal(), interpolated: true }
}
