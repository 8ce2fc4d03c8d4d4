//! Goes through the pauses in order, forecasting each before learning from it.
//!
//! Nothing looks ahead, so cutting a file short changes no earlier forecast.

use std::collections::BTreeMap;

use super::blend::Blend;
use super::bound::Bound;
use super::clues::{Clues, Witness};
use super::sizing::Sizing;
use super::{ForecastPoint, NextPause};
use crate::model::{Category, Collection, CollectionKind, Collector, NameId, Nanos, Span, Track};

/// Forecasts are given once this many pauses have been seen.
pub const LEAST_HISTORY: usize = 3;
const MOST_KINDS_AHEAD: usize = 8;

pub struct Replay<'a> {
    track: &'a Track,
    /// Whether only young and mixed pauses are forecast, all from one history. If not, every pause
    /// is, and each kind has a history of its own.
    pub young_only: bool,
    pub points: Vec<ForecastPoint>,
    pub sizing: Sizing,
    witness: Witness,
    blends: BTreeMap<Option<NameId>, Blend>,
    bound: Bound,
    kinds: BTreeMap<NameId, Kind>,
    /// The end of the latest pause that emptied eden, moved on by each pause since.
    filling_since: Option<Nanos>,
}

struct Kind {
    count: usize,
    latest: Clues,
}

impl<'a> Replay<'a> {
    /// Replays the pauses from the track's start, for as long as their starts are `wanted`.
    pub fn of(track: &'a Track, wanted: impl Fn(Nanos) -> bool) -> Self {
        let has_model = matches!(
            track.collector,
            Collector::G1 | Collector::V8 | Collector::Panda | Collector::ArkTs
        );
        let mut replay = Self {
            track,
            young_only: has_model && track.collections.iter().any(is_young),
            points: Vec::new(),
            sizing: Sizing::default(),
            witness: Witness::default(),
            blends: BTreeMap::new(),
            bound: Bound::default(),
            kinds: BTreeMap::new(),
            filling_since: None,
        };
        let pauses = track.spans_of(Category::Stw).take_while(|pause| wanted(pause.start));
        pauses.for_each(|pause| replay.add(pause));
        replay
    }

    fn add(&mut self, pause: &Span) {
        let collection = pause.collection.map(|id| self.track.collection(id));
        let young = collection.filter(|collection| self.young_only && is_young(collection));
        if young.is_some() || !self.young_only {
            let mut point = self.forecast(pause, collection);
            if let Some(collection) = young {
                let placed = self.track.is_placed();
                let between =
                    self.filling_since.filter(|_| placed).map(|since| pause.start - since);
                point.component_model_ns = self.sizing.expect(collection);
                self.sizing.learn(collection, pause.length(), between);
            }
            self.points.push(point);
        }
        let emptied_eden = young.is_some() || collection.is_some_and(|other| other.heap.is_some());
        self.filling_since = match self.filling_since {
            _ if emptied_eden => Some(pause.end),
            since => since.map(|since| since + pause.length()),
        };
    }

    fn forecast(&mut self, pause: &Span, collection: Option<&Collection>) -> ForecastPoint {
        let (clues, actual) = (self.witness.clues(pause.label, collection), pause.length());
        let blend = self.blends.entry((!self.young_only).then_some(pause.label)).or_default();
        let opinions = blend.ask(&clues);
        // The first pause of a new kind has only the one before it to go by.
        let previous = self.points.last().map(|point| point.actual_ns.max(Nanos::from_micros(1)));
        let forecast = opinions.map(|opinions| blend.weigh(opinions)).or(previous);
        let shown = forecast.filter(|_| self.points.len() >= LEAST_HISTORY);
        let point = ForecastPoint {
            at_ns: pause.start,
            kind: self.track.names[pause.label].clone(),
            collection: collection.map(|collection| collection.number),
            actual_ns: actual,
            predicted_ns: shown,
            upper_ns: shown.map(|forecast| self.bound.above(forecast)),
            decaying_average_ns: blend.average().or(previous),
            component_model_ns: None,
            runtime_predicted_ns: collection
                .filter(|collection| is_young(collection))
                .and_then(|collection| collection.copying.as_ref()?.predicted_pause),
        };
        blend.learn(&clues, opinions, actual);
        if let Some(forecast) = forecast.filter(|_| opinions.is_some()) {
            self.bound.learn(forecast, actual);
        }
        let kind = self.kinds.entry(pause.label).or_insert(Kind { count: 0, latest: clues });
        *kind = Kind { count: kind.count + 1, latest: clues };
        point
    }

    /// The next pause of each of the commonest kinds, if it begins as the latest of them did.
    pub fn next_pauses(&self) -> Vec<NextPause> {
        let mut kinds: Vec<&Kind> =
            self.kinds.values().filter(|kind| kind.count >= LEAST_HISTORY).collect();
        kinds.sort_by_key(|kind| std::cmp::Reverse(kind.count));
        let next = |&Kind { count, latest }: &Kind| {
            let blend = self.blends.get(&(!self.young_only).then_some(latest.kind))?;
            let predicted_ns = blend.weigh(blend.ask(&latest)?);
            Some(NextPause {
                kind: self.track.names[latest.kind].clone(),
                seen: count,
                predicted_ns,
                upper_ns: self.bound.above(predicted_ns),
            })
        };
        kinds.into_iter().take(MOST_KINDS_AHEAD).filter_map(next).collect()
    }
}

fn is_young(collection: &Collection) -> bool {
    matches!(collection.kind, CollectionKind::Young | CollectionKind::Mixed)
}
