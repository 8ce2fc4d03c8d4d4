//! Slow requests that are not the GC's, and that come together: a sign of one shared cause.

use std::cmp::Reverse;

use serde::Serialize;
use utoipa::ToSchema;

use super::join::Outcome;
use crate::model::{Nanos, Track};

const MIN_REQUESTS: usize = 3;
/// In a burst at least one request in this many is slow. Under load, slow ones overlap by chance.
const MIN_DENSITY: usize = 4;
const MAX_LISTED: usize = 10;

/// Slow requests that overlap in time, and that the GC did not cause.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Burst {
    pub from_ns: Nanos,
    pub to_ns: Nanos,
    pub count: usize,
    pub max_ns: Nanos,
    /// The longest stop of the world in it that is not the GC's.
    pub other_stop: Option<String>,
    pub other_stop_ns: Option<Nanos>,
}

/// All the bursts in a range.
#[derive(Clone, Debug, Default, Serialize, ToSchema)]
pub struct Bursts {
    pub count: usize,
    /// The slow requests in them.
    pub requests: usize,
    /// The ten with most requests, the largest first.
    pub largest: Vec<Burst>,
}

#[derive(Default)]
pub struct BurstFinder {
    found: Vec<Burst>,
    /// With the places of its first and last request among all.
    open: Option<(Burst, usize, usize)>,
}

impl BurstFinder {
    /// `place` counts all requests, slow or not.
    pub fn add(&mut self, place: usize, request: &Outcome<'_>) {
        let (from_ns, max_ns) = (request.start, request.duration);
        match &mut self.open {
            Some((burst, _, last)) if from_ns < burst.to_ns => {
                (burst.count, *last) = (burst.count + 1, place);
                burst.to_ns = burst.to_ns.max(from_ns + max_ns);
                burst.max_ns = burst.max_ns.max(max_ns);
            }
            _ => {
                self.close();
                let (to_ns, other_stop, other_stop_ns) = (from_ns + max_ns, None, None);
                let burst = Burst { from_ns, to_ns, count: 1, max_ns, other_stop, other_stop_ns };
                self.open = Some((burst, place, place));
            }
        }
    }

    fn close(&mut self) {
        let is_burst = |(burst, first, last): &(Burst, usize, usize)| {
            burst.count >= MIN_REQUESTS && burst.count * MIN_DENSITY > last - first
        };
        self.found.extend(self.open.take().filter(is_burst).map(|(burst, ..)| burst));
    }

    pub fn finish(mut self, track: &Track) -> Bursts {
        self.close();
        let mut largest = self.found;
        let (count, requests) = (largest.len(), largest.iter().map(|burst| burst.count).sum());
        largest.sort_by_key(|burst| Reverse(burst.count));
        largest.truncate(MAX_LISTED);
        for burst in &mut largest {
            let begun =
                &track.safepoints[..track.safepoints.partition_point(|it| it.start < burst.to_ns)];
            let inside = begun.iter().rev().take_while(|stop| stop.end > burst.from_ns);
            let longest = inside.filter(|stop| !stop.for_gc).max_by_key(|it| it.end - it.start);
            burst.other_stop = longest.map(|stop| track.names[stop.label].clone());
            burst.other_stop_ns = longest.map(|stop| stop.end - stop.start);
        }
        Bursts { count, requests, largest }
    }
}
