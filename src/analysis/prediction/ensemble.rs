//! The forecast: five simple forecasters, each trusted as far as it has lately been right.
//!
//! None is best on every program. The latest pause follows sudden changes, the average smooths
//! noise, the neighbours catch patterns that repeat, and the regression carries the features' effect
//! to sizes not yet seen.

use super::components::DecayingSequence;
use super::features::{Features, log_time};
use super::neighbours::Neighbours;
use super::regression::Regression;
use crate::model::Nanos;

const FORECASTERS: usize = 5;
/// What each pause leaves of the earlier errors.
const DECAY: f64 = 0.97;
/// A forecaster with 12% more error than another gets half its weight.
const WEIGHT_EXPONENT: i32 = 6;

#[derive(Default)]
pub struct Ensemble {
    latest: Option<Nanos>,
    average: DecayingSequence,
    neighbours: Neighbours,
    regression: Regression,
    /// Each one's recent absolute error, in nanoseconds.
    errors: [f64; FORECASTERS],
}

/// What each forecaster expects of one pause, as logarithms.
#[derive(Clone, Copy)]
pub struct Candidates([f64; FORECASTERS]);

impl Ensemble {
    /// The decaying average alone, which is the forecast to beat.
    pub fn average(&self) -> Option<Nanos> {
        self.average.mean().map(Nanos::from_f64)
    }

    pub fn candidates(&self, features: &Features) -> Option<Candidates> {
        let [slow, fast] = self.neighbours.forecasts(features)?;
        Some(Candidates([
            log_time(self.latest?),
            log_time(self.average()?),
            slow,
            fast,
            self.regression.forecast(features)?,
        ]))
    }

    /// Their weighted geometric mean.
    pub fn combine(&self, candidates: Candidates) -> Nanos {
        let least = self.errors.into_iter().fold(f64::MAX, f64::min);
        let weights =
            self.errors.map(|error| ((least + 1.0) / (error + 1.0)).powi(WEIGHT_EXPONENT));
        let sum: f64 = weights.iter().zip(candidates.0).map(|(weight, log)| weight * log).sum();
        Nanos::from_f64((sum / weights.iter().sum::<f64>()).exp())
    }

    pub fn update(&mut self, features: &Features, candidates: Option<Candidates>, length: Nanos) {
        for (error, log) in self.errors.iter_mut().zip(candidates.into_iter().flat_map(|all| all.0))
        {
            *error = DECAY * *error + (log.exp() - length.as_f64()).abs();
        }
        self.latest = Some(length);
        self.average.add(length.as_f64());
        self.neighbours.update(features, log_time(length));
        self.regression.update(features, log_time(length));
    }
}
