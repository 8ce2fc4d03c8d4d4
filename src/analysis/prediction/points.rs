//! The forecasts of a range, kept small and spelled out only as they are written.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use serde::{Serialize, Serializer};
use utoipa::ToSchema;

use super::replay::{Forecasts, is_young};
use crate::analysis::Selection;
use crate::model::{Nanos, Trace};

/// A pause, and what was expected of it when it began.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema)]
pub struct ForecastPoint<'a> {
    pub at_ns: Nanos,
    pub kind: &'a str,
    /// The runtime's number for its collection.
    pub collection: Option<u64>,
    pub actual_ns: Nanos,
    pub predicted_ns: Option<Nanos>,
    pub upper_ns: Option<Nanos>,
    pub decaying_average_ns: Option<Nanos>,
    pub component_model_ns: Option<Nanos>,
    pub runtime_predicted_ns: Option<Nanos>,
}

impl ForecastPoint<'_> {
    pub fn broke_bound(&self) -> bool {
        self.upper_ns.is_some_and(|upper| self.actual_ns > upper)
    }
}

/// What the replay keeps of a point. The track has the rest.
#[derive(Clone, Copy)]
pub struct PackedPoint {
    /// The pause's index among the track's spans.
    pub span: usize,
    /// The forecast, its bound, the decaying average and the component model's.
    times: [u64; 4],
}

impl PackedPoint {
    const UNKNOWN: u64 = u64::MAX;

    pub fn new(span: usize, times: [Option<Nanos>; 4]) -> Self {
        Self { span, times: times.map(|time| time.map_or(Self::UNKNOWN, |time| time.0)) }
    }
}

/// Some consecutive points.
#[derive(Clone)]
pub struct Points {
    trace: Arc<Trace>,
    track: usize,
    forecasts: Arc<Forecasts>,
    range: Range<usize>,
}

impl Points {
    pub(super) fn new(selection: &Selection<'_>, forecasts: Arc<Forecasts>) -> Self {
        let range = 0..forecasts.points.len();
        Self { trace: selection.source.trace.clone(), track: selection.index, forecasts, range }
    }

    /// At most `count` of them, after the first `skip`.
    pub(super) fn part(&self, skip: usize, count: Option<usize>) -> Self {
        let start = self.range.start + skip.min(self.range.len());
        let end = self.range.end.min(start.saturating_add(count.unwrap_or(usize::MAX)));
        Self { range: start..end, ..self.clone() }
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = ForecastPoint<'_>> + Clone {
        let track = &self.trace.tracks[self.track];
        self.forecasts.points[self.range.clone()].iter().map(move |point| {
            let pause = &track.spans[point.span];
            let collection = pause.collection.map(|id| track.collection(id));
            let [predicted_ns, upper_ns, decaying_average_ns, component_model_ns] =
                point.times.map(|time| (time != PackedPoint::UNKNOWN).then_some(Nanos(time)));
            ForecastPoint {
                at_ns: pause.start,
                kind: &track.names[pause.label],
                collection: collection.map(|collection| collection.number),
                actual_ns: pause.length(),
                predicted_ns,
                upper_ns,
                decaying_average_ns,
                component_model_ns,
                runtime_predicted_ns: collection
                    .filter(|collection| self.forecasts.has_own && is_young(collection))
                    .and_then(|collection| track.details(collection).copying?.predicted_pause),
            }
        })
    }
}

impl Serialize for Points {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

impl fmt::Debug for Points {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}
