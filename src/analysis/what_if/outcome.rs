//! What a run costs, and how far a prediction of it can be trusted.

use super::statistics::{largest, quantile};
use crate::analysis::Selection;
use crate::model::{Category, Collection, CollectionKind, Span};

/// A predicted figure, and the range that should hold the real one 8 times in 10.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Estimate {
    pub predicted: f64,
    pub low: f64,
    pub high: f64,
}

/// What a run costs. Times are nanoseconds and sizes are bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Figures<T> {
    pub collections: T,
    /// Of the whole heap, in one pause. `None` for a collector that has none.
    pub full_collections: Option<T>,
    /// Cycles in which the program waits for memory. `None` for a collector that never stalls it.
    pub stalls: Option<T>,
    /// Pauses, background work and assists, added up over threads.
    pub gc_time: T,
    pub longest_pause: T,
    /// The mean. `None` for a collector that has none.
    pub young_pause: Option<T>,
    pub longest_young_pause: Option<T>,
    pub peak_heap: T,
}

pub type Costs = Figures<f64>;
pub type Outcome = Figures<Estimate>;

/// The factors by which a second run differs from a model's replay of it, either way.
#[derive(Clone, Copy)]
pub struct Margins {
    pub collections: f64,
    pub peak_heap: f64,
}

/// Times depend on what else the machine does, and the longest of them most.
const TIME_MARGIN: f64 = 1.5;
const LONGEST_PAUSE_MARGIN: f64 = 2.2;
/// The margin of GC time grows as this power of the change in collections, and theirs as a third of it.
const MARGIN_GROWTH: f64 = 0.12;

impl Costs {
    /// What any model measures in the range.
    pub fn recorded(selection: &Selection<'_>) -> Self {
        let collections = selection.collections();
        let longest = selection.pause_lengths().max();
        let peak = collections.iter().filter_map(|it| it.heap).map(|it| it.before.max(it.after));
        Self {
            collections: collections.len() as f64,
            gc_time: gc_spans(selection).fold(0.0, |sum, it| sum + it.processor_time().as_f64()),
            longest_pause: longest.unwrap_or_default().as_f64(),
            peak_heap: peak.max().unwrap_or(0) as f64,
            ..Self::default()
        }
    }
}

/// The spans that start in the range and count as GC time.
pub fn gc_spans<'a>(selection: &Selection<'a>) -> impl Iterator<Item = &'a Span> + use<'a> {
    let spans = selection.within(&selection.track.spans, |span| span.start).iter();
    spans
        .filter(|it| matches!(it.category, Category::Stw | Category::Background | Category::Assist))
}

/// Pauses that do not grow with the heap. The longest is set by how soon the system lets every
/// thread run to its stop, so the next run's can be a usual one or a whole time slice.
#[derive(Clone, Copy)]
pub struct ShortPauses {
    usual: f64,
    longest: f64,
}

impl ShortPauses {
    const TIME_SLICE: f64 = 3e6;

    pub fn of<'a>(pauses: impl Iterator<Item = &'a Span> + Clone) -> Self {
        let lengths = pauses.map(|pause| pause.length().as_f64());
        Self { usual: quantile(lengths.clone(), 0.9).unwrap_or(0.0), longest: largest(lengths) }
    }

    pub fn at(self, bias: f64) -> f64 {
        match bias {
            ..0.0 => self.usual,
            0.0 => self.longest,
            _ => self.longest.max(Self::TIME_SLICE),
        }
    }
}

/// Whether the whole heap was collected in a pause, with no marking before it.
pub fn is_full(collection: &Collection) -> bool {
    collection.kind == CollectionKind::Full && collection.marking.is_none()
}

impl Outcome {
    pub(super) fn exactly(costs: &Costs) -> Self {
        let exactly = |predicted| Estimate { predicted, low: predicted, high: predicted };
        Self {
            collections: exactly(costs.collections),
            full_collections: costs.full_collections.map(exactly),
            stalls: costs.stalls.map(exactly),
            gc_time: exactly(costs.gc_time),
            longest_pause: exactly(costs.longest_pause),
            young_pause: costs.young_pause.map(exactly),
            longest_young_pause: costs.longest_young_pause.map(exactly),
            peak_heap: exactly(costs.peak_heap),
        }
    }

    /// The `best` guess, in a range that holds the `others` and the margins.
    pub(super) fn between(best: &Costs, others: &[Costs], now: &Costs, margins: Margins) -> Self {
        let change = (best.collections.max(1.0) / now.collections.max(1.0)).ln().abs();
        let count_margin = margins.collections * (MARGIN_GROWTH / 3.0 * change).exp();
        let time_margin = TIME_MARGIN * (MARGIN_GROWTH * change).exp();
        let range = |figure: fn(&Costs) -> Option<f64>, margin: f64| {
            let predicted = figure(best)?;
            let others = || others.iter().filter_map(figure);
            // The two doubts are independent, so their logarithms add as squares.
            let factor = |ratio: f64| ratio.ln().hypot(margin.ln()).exp();
            let (low, high) =
                (others().fold(predicted, f64::min), others().fold(predicted, f64::max));
            Some(match low > 0.0 {
                true => Estimate {
                    predicted,
                    low: predicted / factor(predicted / low),
                    high: predicted * factor(high / predicted),
                },
                false => Estimate { predicted, low, high: high * margin },
            })
        };
        let count = |figure, margin| {
            range(figure, margin).map(|Estimate { predicted, low, high }| Estimate {
                predicted: predicted.round(),
                low: low.floor(),
                high: high.ceil(),
            })
        };
        Self {
            collections: count(|it| Some(it.collections), count_margin).unwrap_or_default(),
            full_collections: count(|it| it.full_collections, TIME_MARGIN),
            stalls: count(|it| it.stalls, TIME_MARGIN),
            gc_time: range(|it| Some(it.gc_time), time_margin).unwrap_or_default(),
            longest_pause: range(|it| Some(it.longest_pause), LONGEST_PAUSE_MARGIN)
                .unwrap_or_default(),
            young_pause: range(|it| it.young_pause, TIME_MARGIN),
            longest_young_pause: range(|it| it.longest_young_pause, LONGEST_PAUSE_MARGIN),
            peak_heap: range(|it| Some(it.peak_heap), margins.peak_heap).unwrap_or_default(),
        }
    }
}

/// `measured`, changed as a replay changes `from` the present limits `to` the new ones.
pub fn scaled(measured: f64, from: f64, to: f64) -> f64 {
    if from > 0.0 { measured * to / from } else { measured + to }
}
