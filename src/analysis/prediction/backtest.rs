//! How the forecasts did against the pauses that followed.

use serde::Serialize;
use utoipa::ToSchema;

use super::{ForecastPoint, Points};
use crate::analysis::cache::Cacheable;
use crate::analysis::cancel;
use crate::model::Nanos;

/// A track's first pauses are not scored: no method has enough history yet.
pub const WARM_UP: usize = 10;

/// Each method's record over the points after the track's first ten.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Backtest {
    pub count: usize,
    /// The share of them that stayed within `upper_ns`.
    pub bound_held: Option<f64>,
    pub forecast: Option<Accuracy>,
    pub decaying_average: Option<Accuracy>,
    pub component_model: Option<Accuracy>,
    pub runtime: Option<Accuracy>,
}

/// One method's record, over the pauses that it gave a figure for.
#[derive(Clone, Copy, Debug, Serialize, ToSchema)]
pub struct Accuracy {
    pub count: usize,
    pub mean_absolute_error_ns: Nanos,
    /// The median of the error as a share of the pause.
    pub median_relative_error: Option<f64>,
    /// The share of the pauses that were longer than predicted.
    pub too_low: f64,
}

impl Cacheable for Backtest {
    fn size_in_bytes(&self) -> usize {
        size_of::<Self>()
    }
}

impl Backtest {
    pub fn of(points: &Points) -> Self {
        let accuracy = |method: fn(&ForecastPoint<'_>) -> Option<Nanos>| {
            cancel::checkpoint();
            let pairs = points.iter().filter_map(|point| Some((method(&point)?, point.actual_ns)));
            Accuracy::of(&pairs.collect::<Vec<_>>())
        };
        Self {
            count: points.iter().len(),
            bound_held: accuracy(|point| point.upper_ns).map(|bound| 1.0 - bound.too_low),
            forecast: accuracy(|point| point.predicted_ns),
            decaying_average: accuracy(|point| point.decaying_average_ns),
            component_model: accuracy(|point| point.component_model_ns),
            runtime: accuracy(|point| point.runtime_predicted_ns),
        }
    }

    /// The methods that have a record, as people call them.
    pub fn methods(&self) -> impl Iterator<Item = (&'static str, Accuracy)> {
        let methods = [
            ("Forecast", self.forecast),
            ("Decaying average", self.decaying_average),
            ("Component model", self.component_model),
            ("The runtime's own", self.runtime),
        ];
        methods.into_iter().filter_map(|(name, accuracy)| Some((name, accuracy?)))
    }
}

impl Accuracy {
    /// From pairs of predicted and actual lengths.
    fn of(pairs: &[(Nanos, Nanos)]) -> Option<Self> {
        let error = |&(predicted, actual): &(Nanos, Nanos)| Nanos(predicted.0.abs_diff(actual.0));
        let mean = pairs.iter().map(error).sum::<Nanos>().0.checked_div(pairs.len() as u64)?;
        let mut shares: Vec<f64> =
            pairs.iter().filter_map(|pair| error(pair).share_of(pair.1)).collect();
        let middle = shares.len().checked_sub(1).map(|last| last / 2);
        let too_low = pairs.iter().filter(|(predicted, actual)| predicted < actual).count();
        Some(Self {
            count: pairs.len(),
            mean_absolute_error_ns: Nanos(mean),
            median_relative_error: middle
                .map(|rank| *shares.select_nth_unstable_by(rank, f64::total_cmp).1),
            too_low: too_low as f64 / pairs.len() as f64,
        })
    }
}
