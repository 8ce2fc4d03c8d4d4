//! Goes through the pauses in order, forecasting each before learning from it.
//!
//! Nothing looks ahead, so cutting a file short changes no earlier forecast.

use std::collections::BTreeMap;
use std::ops::Range;

use super::NextPause;
use super::bound::Bound;
use super::breakdown::PauseModel;
use super::ensemble::Ensemble;
use super::features::{FeatureHistory, Features};
use super::points::PackedPoint;
use crate::analysis::cache::Cacheable;
use crate::analysis::cancel;
use crate::model::{Category, Collection, CollectionKind, Copying, NameId, Nanos, Span, Track};

/// Forecasts are given once this many pauses have been seen.
pub const LEAST_HISTORY: usize = 3;
const MAX_KINDS_AHEAD: usize = 8;

/// What a replay found. It depends on no parameter but the pauses replayed.
pub struct Forecasts {
    pub points: Vec<PackedPoint>,
    /// Whether the runtime logged a prediction of its own for any of them.
    pub has_own: bool,
    pub next: Vec<NextPause>,
    pub model: PauseModel,
}

impl Cacheable for Forecasts {
    fn size_in_bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.points)
    }
}

struct Replay<'a> {
    track: &'a Track,
    young_only: bool,
    found: Forecasts,
    history: FeatureHistory,
    ensembles: BTreeMap<Option<NameId>, Ensemble>,
    bound: Bound,
    kinds: BTreeMap<NameId, Kind>,
    previous: Option<Nanos>,
    /// The end of the latest pause that emptied eden, moved on by each pause since.
    filling_since: Option<Nanos>,
}

struct Kind {
    count: usize,
    latest: Features,
}

impl Forecasts {
    /// Replays the pauses among these `spans`. With `young_only`, only young and mixed pauses are
    /// forecast, all from one history. If not, every pause is, and each kind has its own.
    pub fn of(track: &Track, spans: Range<usize>, young_only: bool) -> Self {
        let mut replay = Replay {
            track,
            young_only,
            found: Self {
                points: Vec::new(),
                has_own: false,
                next: Vec::new(),
                model: PauseModel::default(),
            },
            history: FeatureHistory::default(),
            ensembles: BTreeMap::new(),
            bound: Bound::default(),
            kinds: BTreeMap::new(),
            previous: None,
            filling_since: None,
        };
        for index in spans.filter(|&index| track.spans[index].category == Category::Stw) {
            cancel::checkpoint();
            replay.add(index);
        }
        replay.found.points.shrink_to_fit();
        Self { next: replay.next_pauses(), ..replay.found }
    }
}

/// Whether a span is one of the pauses that are forecast.
pub fn is_forecast(track: &Track, span: &Span, young_only: bool) -> bool {
    span.category == Category::Stw
        && (!young_only || span.collection.is_some_and(|id| is_young(track.collection(id))))
}

impl Replay<'_> {
    fn add(&mut self, index: usize) {
        let pause = &self.track.spans[index];
        let collection = pause.collection.map(|id| self.track.collection(id));
        let young = collection.filter(|collection| is_young(collection));
        if is_forecast(self.track, pause, self.young_only) {
            let copying = young.and_then(|young| self.track.details(young).copying);
            let [forecast, bound, average] = self.forecast(pause, young, copying.as_ref());
            let modelled = young.zip(copying.as_ref()).filter(|_| self.young_only);
            let expected = modelled.and_then(|(_, copying)| self.found.model.expect(copying));
            if let Some((young, copying)) = modelled {
                let since = self.filling_since.filter(|_| self.track.is_placed());
                let between = since.map(|since| pause.start - since);
                self.found.model.update(young.kind, copying, pause.length(), between);
            }
            self.found.has_own |= copying.is_some_and(|copying| copying.predicted_pause.is_some());
            self.found.points.push(PackedPoint::new(index, [forecast, bound, average, expected]));
        }
        let emptied_eden = young.is_some() || collection.is_some_and(|other| other.heap.is_some());
        self.filling_since = match self.filling_since {
            _ if emptied_eden => Some(pause.end),
            since => since.map(|since| since + pause.length()),
        };
    }

    /// The forecast, its bound and the decaying average.
    fn forecast(
        &mut self,
        pause: &Span,
        young: Option<&Collection>,
        copying: Option<&Copying>,
    ) -> [Option<Nanos>; 3] {
        let (features, actual) =
            (self.history.features(pause.label, young, copying), pause.length());
        let ensemble = self.ensembles.entry((!self.young_only).then_some(pause.label)).or_default();
        let candidates = ensemble.candidates(&features);
        // The first pause of a new kind has only the one before it to go by.
        let previous = self.previous.replace(actual.max(Nanos::from_micros(1)));
        let forecast = candidates.map(|candidates| ensemble.combine(candidates)).or(previous);
        let shown = forecast.filter(|_| self.found.points.len() >= LEAST_HISTORY);
        let bound = shown.map(|forecast| self.bound.above(forecast));
        let average = ensemble.average().or(previous);

        ensemble.update(&features, candidates, actual);
        if let Some(forecast) = forecast.filter(|_| candidates.is_some()) {
            self.bound.update(forecast, actual);
        }
        let kind = self.kinds.entry(pause.label).or_insert(Kind { count: 0, latest: features });
        *kind = Kind { count: kind.count + 1, latest: features };
        [shown, bound, average]
    }

    /// The next pause of each of the commonest kinds, if it begins as the latest of them did.
    fn next_pauses(&self) -> Vec<NextPause> {
        let mut kinds: Vec<&Kind> =
            self.kinds.values().filter(|kind| kind.count >= LEAST_HISTORY).collect();
        kinds.sort_by_key(|kind| std::cmp::Reverse(kind.count));
        let next = |&Kind { count, latest }: &Kind| {
            let ensemble = self.ensembles.get(&(!self.young_only).then_some(latest.kind))?;
            let predicted_ns = ensemble.combine(ensemble.candidates(&latest)?);
            Some(NextPause {
                kind: self.track.names[latest.kind].clone(),
                seen: count,
                predicted_ns,
                upper_ns: self.bound.above(predicted_ns),
            })
        };
        kinds.into_iter().take(MAX_KINDS_AHEAD).filter_map(next).collect()
    }
}

pub fn is_young(collection: &Collection) -> bool {
    matches!(collection.kind, CollectionKind::Young | CollectionKind::Mixed)
}
