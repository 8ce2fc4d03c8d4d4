//! The forecast: five simple forecasters, each trusted as far as it has lately been right.
//!
//! None is best on every program. The latest pause follows sudden changes, the average rides out
//! noise, the neighbours catch patterns that repeat, and the regression carries the clues' effect
//! to sizes not yet seen.

use super::clues::{Clues, log_time};
use super::components::Decaying;
use super::neighbours::Neighbours;
use super::regression::Regression;
use crate::model::Nanos;

const FORECASTERS: usize = 5;
/// What each pause leaves of the earlier errors.
const RETENTION: f64 = 0.97;
/// A forecaster with 12% more error than another gets half its weight.
const CHOOSINESS: i32 = 6;

#[derive(Default)]
pub struct Blend {
    latest: Option<Nanos>,
    average: Decaying,
    neighbours: Neighbours,
    regression: Regression,
    /// Each one's recent absolute error, in nanoseconds.
    errors: [f64; FORECASTERS],
}

/// What each forecaster expects of one pause, as logarithms.
#[derive(Clone, Copy)]
pub struct Opinions([f64; FORECASTERS]);

impl Blend {
    /// The decaying average alone, which is the forecast to beat.
    pub fn average(&self) -> Option<Nanos> {
        self.average.mean().map(Nanos::from_f64)
    }

    pub fn ask(&self, clues: &Clues) -> Option<Opinions> {
        let [patient, quick] = self.neighbours.forecasts(clues)?;
        Some(Opinions([
            log_time(self.latest?),
            log_time(self.average()?),
            patient,
            quick,
            self.regression.forecast(clues)?,
        ]))
    }

    /// Their weighted geometric mean.
    pub fn weigh(&self, opinions: Opinions) -> Nanos {
        let least = self.errors.into_iter().fold(f64::MAX, f64::min);
        let weights = self.errors.map(|error| ((least + 1.0) / (error + 1.0)).powi(CHOOSINESS));
        let sum: f64 = weights.iter().zip(opinions.0).map(|(weight, log)| weight * log).sum();
        Nanos::from_f64((sum / weights.iter().sum::<f64>()).exp())
    }

    pub fn learn(&mut self, clues: &Clues, opinions: Option<Opinions>, length: Nanos) {
        for (error, log) in self.errors.iter_mut().zip(opinions.into_iter().flat_map(|all| all.0)) {
            *error = RETENTION * *error + (log.exp() - length.as_f64()).abs();
        }
        self.latest = Some(length);
        self.average.add(length.as_f64());
        self.neighbours.learn(clues, log_time(length));
        self.regression.learn(clues, log_time(length));
    }
}
