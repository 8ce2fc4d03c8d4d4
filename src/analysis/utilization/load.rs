//! How much of the machine, or of one lane, the spans under way take together.

use rustc_hash::FxHashMap;

use super::Change;
use crate::analysis::View;
use crate::analysis::function::FULL;
use crate::model::{Affects, Application, LaneId, ProcessorCount, Span, Track};

/// How spans count in one view of one track.
#[derive(Clone, Copy, Debug)]
pub struct SpanWeights<'a> {
    track: &'a Track,
    view: View,
    cpus: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Weight {
    /// Takes everything.
    Stop,
    /// Takes its intensity.
    Undivided,
    /// Takes its intensity over the number of processors.
    Divided,
    /// Takes nothing in this view.
    Unseen,
}

impl<'a> SpanWeights<'a> {
    pub fn new(track: &'a Track, view: View, cpus: Option<u32>) -> Self {
        Self { track, view, cpus }
    }

    /// The changes in the processor count, of which there are none once the user gives one.
    pub fn resizes(&self) -> &'a [ProcessorCount] {
        if self.cpus.is_some() { &[] } else { &self.track.processors }
    }

    pub fn needs_cpus(&self, span: &Span) -> bool {
        self.weight(span) == Weight::Divided
    }

    /// Whether the span takes anything in this view.
    pub fn counts(&self, span: &Span) -> bool {
        match self.weight(span) {
            Weight::Stop | Weight::Undivided => true,
            Weight::Divided => self.first_count().is_some(),
            Weight::Unseen => false,
        }
    }

    /// The one lane that the span concerns in this view, unless it concerns them all.
    pub fn own_lane(&self, span: &Span) -> Option<LaneId> {
        let has_lanes =
            self.view == View::PerProc && self.track.application != Application::OneThread;
        span.lane.filter(|_| has_lanes && span.affects == Affects::Lane)
    }

    fn first_count(&self) -> Option<u32> {
        self.cpus.or_else(|| self.track.processors.first().map(|first| first.count))
    }

    fn weight(&self, span: &Span) -> Weight {
        match span.affects {
            Affects::World => Weight::Stop,
            Affects::Machine if self.view == View::PerProc => Weight::Unseen,
            Affects::Machine => Weight::Divided,
            _ if self.track.application == Application::OneThread => Weight::Undivided,
            _ if self.own_lane(span).is_some() => Weight::Undivided,
            Affects::Lane | Affects::Spread => Weight::Divided,
        }
    }
}

/// The spans under way, in whole fractions of a processor, so that ending one undoes its beginning.
#[derive(Debug)]
pub struct Load<'a> {
    weights: SpanWeights<'a>,
    processors: u32,
    stops: i64,
    undivided: i64,
    divided: i64,
    by_lane: FxHashMap<LaneId, i64>,
}

impl<'a> Load<'a> {
    pub fn new(weights: SpanWeights<'a>) -> Self {
        let processors = weights.first_count().unwrap_or(1);
        Self {
            weights,
            processors,
            stops: 0,
            undivided: 0,
            divided: 0,
            by_lane: FxHashMap::default(),
        }
    }

    #[inline]
    pub fn apply(&mut self, change: Change<'_>) {
        match change {
            Change::Begin(_, span) => self.add(span, 1),
            Change::End(_, span) => self.add(span, -1),
            Change::Processors(count) => self.processors = count,
        }
    }

    /// What is lost now, up to [`FULL`].
    #[inline]
    pub fn level(&self) -> u32 {
        if self.stops > 0 {
            return FULL;
        }
        let level = self.undivided.saturating_add(self.divided / i64::from(self.processors));
        u32::try_from(level).map_or(FULL, |level| level.min(FULL))
    }

    // Wrapping is exact here, since every addition is later taken away again.
    fn add(&mut self, span: &Span, sign: i64) {
        let intensity = f64::from(span.intensity.clamp(0.0, ProcessorCount::MAX as f32));
        let amount = sign * (intensity * f64::from(FULL)) as i64;
        match (self.weights.weight(span), span.lane) {
            (Weight::Stop, _) => self.stops += sign,
            (Weight::Undivided, _) => self.undivided = self.undivided.wrapping_add(amount),
            (Weight::Divided, Some(lane)) if intensity <= 1.0 => {
                let on_lane = self.by_lane.entry(lane).or_default();
                let before = (*on_lane).min(FULL.into());
                *on_lane += amount;
                self.divided = self.divided.wrapping_add((*on_lane).min(FULL.into()) - before);
            }
            (Weight::Divided, _) => self.divided = self.divided.wrapping_add(amount),
            (Weight::Unseen, _) => {}
        }
    }
}
