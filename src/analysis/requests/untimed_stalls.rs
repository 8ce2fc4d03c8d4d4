//! Stalls of which a file shows only the end: a collection that waited for a critical section.
//!
//! If slow requests end with such collections beyond chance, they give the stalls' lengths.

use super::chance::{SOON, Sample, SlowRequest};
use super::fit::typical_and_slow;
use crate::analysis::TimeRange;
use crate::model::requests::LoggedRequest;
use crate::model::{Fidelity, Nanos, Track, Trigger};

/// `offset` takes the requests' times to the track's.
pub fn find(track: &Track, requests: &[LoggedRequest], offset: i64) -> Vec<TimeRange> {
    let delayed = track.collections.iter().filter(|it| it.trigger == Trigger::CriticalSection);
    let ends: Vec<Nanos> = delayed.map(|collection| collection.end).collect();
    if ends.is_empty() || track.coverage.assist.fidelity != Fidelity::Absent {
        return Vec::new();
    }
    let (_, least) = typical_and_slow(requests);
    let stall = |request: SlowRequest| {
        let end = request.start + request.duration;
        let to = *ends[..ends.partition_point(|&it| it <= end)].last()?;
        (end - to <= SOON && request.start < to).then_some(TimeRange { from: request.start, to })
    };
    let slow = requests.iter().filter(|it| it.duration > least).filter_map(|it| {
        let start = Nanos(it.start.0.checked_add_signed(offset)?);
        Some(SlowRequest { start, duration: it.duration, half_delay: Nanos::ZERO })
    });
    let slow = slow.take_while(|request| request.start < track.duration);
    let mut sample = Sample::default();
    slow.clone().for_each(|request| sample.add(request));
    let period = TimeRange { from: Nanos::ZERO, to: track.duration };
    match sample.coincides(period, |request| stall(request).is_some()) {
        true => slow.filter_map(stall).collect(),
        false => Vec::new(),
    }
}
