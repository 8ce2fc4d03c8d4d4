//! Divides the time lost in a range among the categories and spans that took it.
//!
//! A category is charged what it adds to those that take precedence, so overlaps count once and the
//! parts add up to the whole. Spans of one category that run together share its charge by intensity:
//! with a running integral of the charge per unit of intensity, a span's part is one subtraction.

use rustc_hash::FxHashMap;

use super::function::FULL;
use super::utilization::{Change, Load, SpanWeights, edges};
use super::{IncludeFlags, Selection};
use crate::model::{Category, LaneId, Nanos, PerCategory, Span};

/// One category's running account.
struct Account<'a> {
    /// Of this category and all that take precedence.
    load: Load<'a>,
    open_spans: usize,
    open_intensity: f64,
    charged: f64,
    charged_per_intensity: f64,
}

/// Returns the nanoseconds that each category took from `lane`, or from the system, in the selection's
/// range, and calls `on_span` with each span's part of them.
pub fn attribute<'a>(
    selection: &Selection<'a>,
    flags: &IncludeFlags,
    lane: Option<LaneId>,
    mut on_span: impl FnMut(&'a Span, f64),
) -> PerCategory<f64> {
    let (weights, include, range) = (
        SpanWeights::new(selection.track, flags.view, selection.scope.cpus),
        flags.include(),
        selection.range,
    );
    let spans = selection.overlapping_spans().filter(|span| {
        include.contains(span.category)
            && weights.counts(span)
            && weights.own_lane(span).is_none_or(|own| Some(own) == lane)
    });
    let order: Vec<Category> = Category::BY_PRECEDENCE
        .into_iter()
        .filter(|&category| include.contains(category))
        .collect();
    let mut accounts: Vec<Account<'_>> = order.iter().map(|_| Account::new(weights)).collect();
    let rank = PerCategory::from_fn(|category| {
        order.iter().position(|&other| other == category).unwrap_or(0)
    });
    let mut opened_at: FxHashMap<usize, f64> = FxHashMap::default();
    let mut now = range.from;

    edges(spans, weights.resizes(), |at, change| {
        let at = at.clamp(range.from, range.to);
        charge(&mut accounts, at - now);
        now = at;
        let first = match change {
            Change::Begin(place, span) => {
                opened_at.insert(place, accounts[rank[span.category]].open(span));
                rank[span.category]
            }
            Change::End(place, span) => {
                let per_intensity = accounts[rank[span.category]].close(span)
                    - opened_at.remove(&place).unwrap_or(0.0);
                on_span(span, per_intensity * f64::from(span.intensity));
                rank[span.category]
            }
            Change::Processors(_) => 0,
        };
        accounts[first..].iter_mut().for_each(|account| account.load.apply(change));
    });
    PerCategory::from_fn(|category| {
        if include.contains(category) { accounts[rank[category]].charged } else { 0.0 }
    })
}

fn charge(accounts: &mut [Account<'_>], length: Nanos) {
    let mut charged_level = 0;
    for account in accounts.iter_mut().filter(|account| account.open_spans > 0) {
        let level = account.load.level();
        let lost =
            f64::from(level.saturating_sub(charged_level)) / f64::from(FULL) * length.as_f64();
        account.charged += lost;
        if account.open_intensity > 0.0 {
            account.charged_per_intensity += lost / account.open_intensity;
        }
        charged_level = level;
    }
}

impl<'a> Account<'a> {
    fn new(weights: SpanWeights<'a>) -> Self {
        Self {
            load: Load::new(weights),
            open_spans: 0,
            open_intensity: 0.0,
            charged: 0.0,
            charged_per_intensity: 0.0,
        }
    }

    fn open(&mut self, span: &Span) -> f64 {
        self.open_spans += 1;
        self.open_intensity += f64::from(span.intensity);
        self.charged_per_intensity
    }

    fn close(&mut self, span: &Span) -> f64 {
        self.open_spans -= 1;
        // Starting afresh keeps rounding from piling up.
        self.open_intensity = if self.open_spans == 0 {
            0.0
        } else {
            self.open_intensity - f64::from(span.intensity)
        };
        self.charged_per_intensity
    }
}

/// Rounds parts to whole nanoseconds so that they still add up to their rounded sum.
#[derive(Default)]
pub struct Rounding {
    sum: f64,
}

impl Rounding {
    pub fn next(&mut self, part: f64) -> Nanos {
        let before = Nanos::from_f64(self.sum);
        self.sum += part;
        Nanos::from_f64(self.sum) - before
    }
}
