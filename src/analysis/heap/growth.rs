//! Whether the live size keeps growing, how fast, and when it would reach the limit.
//!
//! The time is cut into equal parts, and each gives the lower quartile of its live sizes, which
//! leaves out bursts and floating garbage. Those floors must rise steadily, by enough to matter, and as fast
//! at the end as before: a cache that fills and levels off is no leak. The rate is the median of
//! the slopes between all pairs of floors (Theil and Sen), which a few outliers do not move.

use serde::Serialize;
use utoipa::ToSchema;

use super::live::{self, LivePoint};
use crate::analysis::compare::Spread;
use crate::analysis::{Selection, TimeRange};
use crate::model::Nanos;

const PARTS: f64 = 12.0;
/// With fewer floors, a steady rise could be chance.
const LEAST_FLOORS: usize = 5;
/// Where they may include garbage, which piles up over a few cycles.
const LEAST_INEXACT_FLOORS: usize = 8;
/// Of all pairs of floors, the share in which the later is higher.
const LEAST_RISING: f64 = 0.9;
const LEAST_RISE_BYTES: f64 = (8 << 20) as f64;
const LEAST_RISE_SHARE: f64 = 0.1;
/// The slopes of the last half and the last third, as a share of the whole slope.
const LEAST_LATE_SLOPE: f64 = 0.75;
/// A live size of this share of the limit has no room to go on growing.
const FULL: f64 = 0.85;
/// So has that of a program that is paused for this share of the time.
const THRASHING: f64 = 0.25;
/// A date is given up to this many times as far ahead as the growth was seen.
const FURTHEST: f64 = 100.0;
const HOUR: f64 = 3600e9;

/// A straight line through a live size that rises up to the end of the range, or until the
/// heap is full.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema)]
pub struct Growth {
    pub from_ns: Nanos,
    pub to_ns: Nanos,
    pub from_bytes: u64,
    pub to_bytes: u64,
    pub bytes_per_hour: f64,
    /// Since the track's start. `null` without a limit, or if that is too far ahead to say.
    pub reaches_limit_ns: Option<Nanos>,
}

impl Growth {
    pub fn of(selection: &Selection<'_>) -> Option<Self> {
        Self::of_points(selection, &live::points(selection), super::limit(selection.track))
    }

    pub(super) fn of_points(
        selection: &Selection<'_>,
        points: &[LivePoint],
        limit: Option<u64>,
    ) -> Option<Self> {
        let growth = Self::up_to_last(points)
            .or_else(|| Self::up_to_last(until_full(points, limit?)?))
            .or_else(|| fit(points, 0.0).filter(|growth| ends_thrashing(selection, growth)))?;
        let reaches_limit_ns = limit.and_then(|limit| {
            let ahead = limit.saturating_sub(growth.to_bytes) as f64 / growth.bytes_per_hour * HOUR;
            let seen = (growth.to_ns - growth.from_ns).as_f64();
            (ahead <= FURTHEST * seen).then(|| growth.to_ns + Nanos::from_f64(ahead))
        });
        selection.track.is_placed().then_some(Self { reaches_limit_ns, ..growth })
    }

    /// The second half is fitted too: a leak may begin late, or be slower than the warm-up.
    fn up_to_last(points: &[LivePoint]) -> Option<Self> {
        let (first, last) = (points.first()?.at_ns, points.last()?.at_ns);
        let middle = Nanos(first.0.midpoint(last.0));
        let (earlier, later) = points.split_at(points.partition_point(|it| it.at_ns < middle));
        let highest_earlier = floors(earlier).iter().map(|floor| floor.bytes).max();
        // Rising back to an earlier level is a cycle.
        let to_pass = highest_earlier.unwrap_or(0) as f64 * (1.0 + LEAST_RISE_SHARE / 2.0);
        let is_new_high = floors(later).last().is_some_and(|floor| floor.bytes as f64 > to_pass);
        let late = fit(later, LEAST_LATE_SLOPE).filter(|_| is_new_high);
        let is_alike = |whole: &Self, late: &Self| {
            (late.bytes_per_hour / whole.bytes_per_hour).ln().abs() < 0.2
        };
        match (fit(points, LEAST_LATE_SLOPE), late) {
            (Some(whole), Some(late)) if is_alike(&whole, &late) => Some(whole),
            (whole, late) => late.or(whole),
        }
    }
}

/// The points before the heap filled up, if it ends full and took most of the time to get there.
fn until_full(points: &[LivePoint], limit: u64) -> Option<&[LivePoint]> {
    let is_full = |point: &LivePoint| point.bytes as f64 >= FULL * limit as f64;
    let floors = floors(points);
    let last_with_room = floors.iter().rposition(|floor| !is_full(floor))?;
    let filled = floors.get(last_with_room + 1).filter(|_| last_with_room >= floors.len() / 2)?;
    Some(&points[..points.partition_point(|point| point.at_ns < filled.at_ns)])
}

/// Whether pauses take so much of the last third that they, and not the program, slow the growth.
fn ends_thrashing(selection: &Selection<'_>, growth: &Growth) -> bool {
    let third = Nanos((growth.to_ns - growth.from_ns).0 / 3);
    let range = TimeRange { from: growth.to_ns - third, to: growth.to_ns };
    let paused: Nanos = Selection { range, ..*selection }.pause_lengths().sum();
    paused.share_of(third).is_some_and(|share| share >= THRASHING)
}

pub fn can_tell(selection: &Selection<'_>, points: &[LivePoint]) -> bool {
    selection.track.is_placed() && are_enough(&floors(points))
}

fn are_enough(floors: &[LivePoint]) -> bool {
    let is_inexact = floors.iter().any(|floor| floor.is_upper_bound);
    floors.len() >= if is_inexact { LEAST_INEXACT_FLOORS } else { LEAST_FLOORS }
}

fn floors(points: &[LivePoint]) -> Vec<LivePoint> {
    let (Some(first), Some(last)) = (points.first(), points.last()) else { return Vec::new() };
    let part = |point: &LivePoint| {
        let along = (point.at_ns - first.at_ns).share_of(last.at_ns - first.at_ns);
        (along.unwrap_or(0.0) * PARTS).min(PARTS - 1.0) as u8
    };
    let lower_quartile = |part: &[LivePoint]| {
        *part.to_vec().select_nth_unstable_by_key(part.len() / 4, |point| point.bytes).1
    };
    points.chunk_by(|a, b| part(a) == part(b)).map(lower_quartile).collect()
}

/// Bytes a nanosecond, between each pair.
fn slopes(floors: &[LivePoint]) -> Vec<f64> {
    let slope = |a: &LivePoint, b: &LivePoint| {
        (b.bytes as f64 - a.bytes as f64) / (b.at_ns - a.at_ns).as_f64()
    };
    let from = |(index, a)| floors[index + 1..].iter().map(move |b| slope(a, b));
    floors.iter().enumerate().flat_map(from).collect()
}

fn fit(points: &[LivePoint], least_late_slope: f64) -> Option<Growth> {
    let floors = Some(floors(points)).filter(|floors| are_enough(floors))?;
    let (from, to) = (points.first()?.at_ns, points.last()?.at_ns);
    let all = slopes(&floors);
    let rising = all.iter().filter(|&&slope| slope > 0.0).count() as f64 / all.len() as f64;
    let of_last = |count: usize| Spread::of(slopes(&floors[floors.len() - count.max(3)..]));
    let slope = Spread::of(all)?.median;
    let late_slope = of_last(floors.len() / 2)?.median.min(of_last(floors.len() / 3)?.median);
    let at_end = |floor: &LivePoint| floor.bytes as f64 + slope * (to - floor.at_ns).as_f64();
    let (end, rise) = (Spread::of(floors.iter().map(at_end))?.median, slope * (to - from).as_f64());
    let keeps_growing = rising >= LEAST_RISING
        && rise >= LEAST_RISE_BYTES.max(LEAST_RISE_SHARE * (end - rise))
        && late_slope >= least_late_slope * slope;
    keeps_growing.then_some(Growth {
        from_ns: from,
        to_ns: to,
        from_bytes: (end - rise) as u64,
        to_bytes: end as u64,
        bytes_per_hour: slope * HOUR,
        reaches_limit_ns: None,
    })
}
