//! The worst windows of one length: the lowest, then the lowest that overlaps none taken, and so on.
//!
//! Each window taken divides its free stretch in two, so only those two are searched again.

use super::{Utilization, mean_of_window, windows_in};
use crate::analysis::TimeRange;
use crate::model::{LaneId, Nanos};

/// A window that lost something.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Dip {
    pub range: TimeRange,
    pub lane: Option<LaneId>,
    pub utilization: f64,
}

impl Dip {
    fn order(&self, other: &Self) -> std::cmp::Ordering {
        self.utilization.total_cmp(&other.utilization).then(self.range.from.cmp(&other.range.from))
    }
}

impl Utilization {
    /// Up to `count` of them, worst first. Ties go to the earliest.
    pub fn worst(&self, range: TimeRange, length: Nanos, count: usize) -> Vec<Dip> {
        let search = |free: TimeRange| Some((self.lowest(range, free, length)?, free));
        let mut candidates = Vec::from_iter(search(range));
        let mut taken = Vec::new();
        while let Some(best) =
            (0..candidates.len()).min_by(|&a, &b| candidates[a].0.order(&candidates[b].0))
        {
            let (dip, free) = candidates.swap_remove(best);
            taken.push(dip);
            if taken.len() >= count {
                break;
            }
            candidates.extend(search(TimeRange { to: dip.range.from, ..free }));
            candidates.extend(search(TimeRange { from: dip.range.to, ..free }));
        }
        taken
    }

    /// The lowest of the windows of `range` that lie inside `free`.
    fn lowest(&self, range: TimeRange, free: TimeRange, length: Nanos) -> Option<Dip> {
        let dips = self.series_in(range).filter_map(|(series, life)| {
            let length = length.min(life.length());
            let room = life.overlap(free.from, free.to).filter(|room| room.length() >= length)?;
            let found = series.function.worst(windows_in(room, length), 0)?;
            let range = TimeRange { from: Nanos(found.start), to: Nanos(found.start) + length };
            Some(Dip {
                range,
                lane: series.lane,
                utilization: mean_of_window(found.loss, length.0),
            })
        });
        dips.min_by(Dip::order)
    }
}
