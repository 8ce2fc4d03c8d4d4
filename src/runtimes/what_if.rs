//! One recording predicts another, under settings as the runtime spells them.

use bytesize::MIB;
use clap::Args;
use serde::Serialize;
use utoipa::ToSchema;

use super::{Limit, Profile, Setting};
use crate::analysis::what_if::{Estimate, HeapModel, Inapplicable, Limits, Outcome};
use crate::analysis::{Answer, AnswerError, AnswerMetadata, Selection};
use crate::model::{Category, Count, Nanos, Size};

const MAX_SETTINGS: usize = 16;
/// The curve runs from a quarter of the present value to eight times it.
const CURVE_FACTORS: (u64, u64) = (4, 8);

#[derive(Clone, Debug, Default, Args)]
pub struct WhatIfQuery {
    /// A setting to try, as the runtime spells it: GOGC=400, -Xmn256m, --max-semi-space-size=32
    #[arg(long, value_name = "SETTING", allow_hyphen_values = true)]
    pub set: Vec<String>,
}

/// What the range's allocation would cost under other settings. With none, what it did cost.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct WhatIf {
    /// The settings tried.
    pub set: Vec<String>,
    /// Those that the program ran with.
    pub present: Vec<Setting>,
    /// What the model takes to be alive, without what was allocated during a cycle.
    pub live_bytes: Option<u64>,
    #[serde(flatten)]
    pub figures: WhatIfFigures,
    /// For a collector that can stall the program, the least heap that should keep it from that.
    pub without_stalls: Option<String>,
    /// Why there are no figures.
    pub reason: Option<String>,
    /// Other values of the setting that matters most, smallest first.
    pub curve: Vec<WhatIfPoint>,
    #[serde(flatten)]
    pub metadata: AnswerMetadata,
    /// The recording's peak heap and GC time, which a refused setting does not hide.
    #[serde(skip)]
    pub recorded: Option<(u64, Nanos)>,
}

/// Each is `null` where the model does not apply, or the collector has no such thing.
#[derive(Clone, Copy, Debug, Default, Serialize, ToSchema)]
pub struct WhatIfFigures {
    pub collections: Option<WhatIfFigure>,
    /// Those of the whole heap that end in a pause.
    pub full_collections: Option<WhatIfFigure>,
    /// Collections during which the program waits for memory.
    pub stalls: Option<WhatIfFigure>,
    /// Pauses, background work and assists, added up over threads.
    pub gc_time_ns: Option<WhatIfFigure>,
    /// The mean.
    pub young_pause_ns: Option<WhatIfFigure>,
    pub longest_pause_ns: Option<WhatIfFigure>,
    pub peak_heap_bytes: Option<WhatIfFigure>,
}

/// A measured figure and its prediction. The range is meant to hold 8 times in 10.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct WhatIfFigure {
    pub now: u64,
    pub predicted: u64,
    pub low: u64,
    pub high: u64,
}

/// The prediction for one value of a setting.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct WhatIfPoint {
    pub setting: String,
    #[serde(flatten)]
    pub figures: WhatIfFigures,
}

/// The model of the track's collector, fitted to the range.
pub fn model(selection: &Selection<'_>) -> Result<HeapModel, Inapplicable> {
    let kind =
        super::of(selection.track).heap_kind(selection.track).ok_or(Inapplicable::NoModel)?;
    HeapModel::new(selection, kind)
}

impl Answer for WhatIf {
    const NAME: &str = "what-if";
    const ABOUT: &str = "What the same allocation would cost under other heap settings";
    type Query = WhatIfQuery;

    fn compute(selection: &Selection<'_>, query: &WhatIfQuery) -> Result<Self, AnswerError> {
        AnswerError::at_most(MAX_SETTINGS, "set", query.set.len())?;
        let (profile, model) = (super::of(selection.track), model(selection));
        let limits = match profile.parse(&query.set) {
            Err(_) if matches!(model, Err(Inapplicable::NoModel)) => Limits::default(),
            parsed => parsed.map_err(AnswerError::BadQuery)?,
        };
        let figures = model.clone().and_then(|model| WhatIfFigures::of(&model, &limits));
        let mut reason = figures.as_ref().err().map(Inapplicable::to_string);
        if let (
            Some(reason),
            Err(Inapplicable::TooFewCollections(_) | Inapplicable::UnknownLimit),
        ) = (&mut reason, &figures)
        {
            *reason += " ";
            let lacks_sizes = selection.collections().iter().any(|it| it.heap.is_none());
            *reason += match lacks_sizes || matches!(figures, Err(Inapplicable::UnknownLimit)) {
                true => selection.words().record_heap_sizes,
                false => "Record for longer, or widen the range.",
            };
        }
        let (model, used) = (model.ok(), [Category::Stw, Category::Background, Category::Assist]);
        let least_heap = model.as_ref().and_then(HeapModel::least_heap_without_stalls);
        let now = model.as_ref().map(HeapModel::now);
        Ok(Self {
            set: profile.spell(&limits),
            present: super::settings(selection),
            live_bytes: model.as_ref().map(HeapModel::live),
            figures: figures.unwrap_or_default(),
            without_stalls: least_heap.map(|heap| profile.spell(&Limit::Heap.at(heap)).join(" ")),
            reason,
            curve: model.map(|model| curve(profile, &model, &limits)).unwrap_or_default(),
            metadata: AnswerMetadata::of_totals(selection, used),
            recorded: now.map(|now| {
                (now.peak_heap.predicted as u64, Nanos::from_f64(now.gc_time.predicted))
            }),
        })
    }
}

impl WhatIfFigures {
    fn of(model: &HeapModel, limits: &Limits) -> Result<Self, Inapplicable> {
        let now = model.now();
        let new = if *limits == Limits::default() { now } else { model.predict(limits)? };
        let figure = |pick: fn(&Outcome) -> Option<Estimate>| {
            let (now, Estimate { predicted, low, high }) = (pick(&now)?.predicted, pick(&new)?);
            let [now, predicted, low, high] =
                [now, predicted, low, high].map(|it| it.round() as u64);
            Some(WhatIfFigure { now, predicted, low, high })
        };
        Ok(Self {
            collections: figure(|it| Some(it.collections)),
            full_collections: figure(|it| it.full_collections),
            stalls: figure(|it| it.stalls),
            gc_time_ns: figure(|it| Some(it.gc_time)),
            young_pause_ns: figure(|it| it.young_pause),
            longest_pause_ns: figure(|it| Some(it.longest_pause)),
            peak_heap_bytes: figure(|it| Some(it.peak_heap)),
        })
    }
}

/// Varies a limit that was asked about, or else one that binds, or else any that has an effect.
fn curve(profile: &dyn Profile, model: &HeapModel, asked: &Limits) -> Vec<WhatIfPoint> {
    let order = [Limit::Memory, Limit::Young, Limit::Growth, Limit::Heap, Limit::Old];
    let value = |limit: Limit, limits: &Limits| limit.get(limits).filter(|&it| it != u64::MAX);
    let present = model.present();
    let set_in = |limits: Limits| order.into_iter().filter(move |&it| value(it, &limits).is_some());
    let points = |limit: Limit| {
        let knob = profile.knobs().iter().find(|knob| knob.limit == limit)?;
        let (unit, usual) = match limit {
            Limit::Growth => (25, 100),
            Limit::Young => (MIB, model.young_size()?),
            _ => (MIB, model.now().peak_heap.predicted as u64),
        };
        let centre = value(limit, &present).or(value(limit, asked)).unwrap_or(usual);
        let span = centre / CURVE_FACTORS.0..=centre.saturating_mul(CURVE_FACTORS.1);
        let round_values = (0..40).rev().flat_map(|power| [(3 << power) / 2, 1 << power]);
        let values = round_values.map(|it: u64| it * unit).filter(|it| span.contains(it));
        let point = |value| {
            let figures = WhatIfFigures::of(model, &limit.at(value).or(*asked)).ok()?;
            Some(WhatIfPoint { setting: knob.spell(value), figures })
        };
        let mut points: Vec<WhatIfPoint> = values.filter_map(point).collect();
        points.dedup_by_key(|it| (it.figures.gc_time_ns, it.figures.peak_heap_bytes));
        points.reverse();
        (points.len() > 2).then_some(points)
    };
    set_in(*asked).chain(set_in(present)).chain(order).find_map(points).unwrap_or_default()
}

impl WhatIf {
    /// The answer in a sentence or two.
    pub fn lead(&self) -> String {
        let WhatIfFigures { collections, gc_time_ns, peak_heap_bytes, .. } = self.figures;
        let (Some(count), Some(time), Some(peak)) = (collections, gc_time_ns, peak_heap_bytes)
        else {
            return self.reason.clone().unwrap_or_default();
        };
        let costs = |pick: fn(WhatIfFigure) -> u64| {
            let (count, time, peak) = (Count(pick(count)), Nanos(pick(time)), Size(pick(peak)));
            format!("{count} collections, {time} of GC time and a peak heap of {peak}")
        };
        let now = costs(|it| it.now);
        let lead = match self.set.join(" ") {
            set if set.is_empty() => format!("This run had {now}."),
            set => format!("With {set}, expect {}. This run had {now}.", costs(|it| it.predicted)),
        };
        let safe =
            self.without_stalls.as_ref().map(|it| format!(" From {it} up, expect no stalls."));
        lead + &safe.unwrap_or_default()
    }

    pub fn notes(&self) -> Vec<String> {
        let assumes = "A prediction is for the same allocation and the same live data. Its range is \
                       meant to hold 8 times in 10.";
        let assumes = self.recorded.map(|_| assumes.to_owned());
        assumes.into_iter().chain(self.metadata.notes()).collect()
    }
}
