//! A forecaster: a running regression of the pause's logarithm on its features.
//!
//! Everything is measured from its own recent level, so the fit survives a drift. Outliers count
//! for less (Huber's weights), which aims it at the median, and a ridge holds the coefficients
//! near a plain decaying average until the data says otherwise.

use std::array;

use super::features::{FEATURES, Features};

/// A constant, the latest pause and the short-run level come before the features.
const TERMS: usize = 3 + FEATURES;
const PRIOR: Vector = {
    let mut prior = [0.0; TERMS];
    prior[2] = 0.7;
    prior
};
const RIDGE: f64 = 2.0;
/// What each pause leaves of the earlier ones' weight.
const DECAY: f64 = 0.99;
/// A miss beyond this logarithm pulls no harder than one of this size.
const OUTLIER: f64 = 0.3;
const SHORT_RUN_GAIN: f64 = 0.3;
const LONG_RUN_GAIN: f64 = 0.1;

type Vector = [f64; TERMS];

#[derive(Default)]
pub struct Regression {
    latest: f64,
    short_run: Level,
    long_run: Level,
    feature_levels: [Level; FEATURES],
    /// The normal equations, without the ridge.
    products: [Vector; TERMS],
    targets: Vector,
    coefficients: Vector,
    /// The shortest and longest pauses so far.
    seen: Option<(f64, f64)>,
}

/// A plain mean at first, and a decaying one later.
#[derive(Clone, Copy, Default)]
struct Level {
    value: f64,
    samples: f64,
}

impl Level {
    fn add(&mut self, sample: f64, gain: f64) {
        self.samples += 1.0;
        self.value += gain.max(1.0 / self.samples) * (sample - self.value);
    }

    fn offset(self, sample: Option<f64>) -> f64 {
        sample.filter(|_| self.samples > 0.0).map_or(0.0, |sample| sample - self.value)
    }
}

impl Regression {
    /// A feature unlike any before must not carry it off, so it stays within twice the pauses seen.
    pub fn forecast(&self, features: &Features) -> Option<f64> {
        let (shortest, longest) = self.seen?;
        let fitted = self.long_run.value + dot(&self.coefficients, &self.terms(features));
        Some(fitted.max(shortest - 2_f64.ln()).min(longest + 2_f64.ln()))
    }

    fn terms(&self, features: &Features) -> Vector {
        array::from_fn(|term| match term {
            0 => 1.0,
            1 => self.latest - self.long_run.value,
            2 => self.short_run.value - self.long_run.value,
            _ => self.feature_levels[term - 3].offset(features.values[term - 3]),
        })
    }

    pub fn update(&mut self, features: &Features, log_length: f64) {
        if let Some(forecast) = self.forecast(features) {
            let weight = OUTLIER / (log_length - forecast).abs().max(OUTLIER);
            self.fit(&self.terms(features), log_length - self.long_run.value, weight);
        }
        let (shortest, longest) = self.seen.unwrap_or((log_length, log_length));
        self.seen = Some((shortest.min(log_length), longest.max(log_length)));
        self.latest = log_length;
        self.short_run.add(log_length, SHORT_RUN_GAIN);
        self.long_run.add(log_length, LONG_RUN_GAIN);
        for (level, feature) in self.feature_levels.iter_mut().zip(features.values) {
            feature.into_iter().for_each(|feature| level.add(feature, LONG_RUN_GAIN));
        }
    }

    fn fit(&mut self, terms: &Vector, target: f64, weight: f64) {
        for (row, term) in terms.iter().enumerate() {
            for (product, other) in self.products[row].iter_mut().zip(terms) {
                *product = DECAY * *product + weight * term * other;
            }
            self.targets[row] = DECAY * self.targets[row] + weight * term * target;
        }
        let (mut matrix, mut targets) = (self.products, self.targets);
        for row in 0..TERMS {
            matrix[row][row] += RIDGE;
            targets[row] += RIDGE * PRIOR[row];
        }
        self.coefficients = solve(matrix, targets);
    }
}

fn dot(a: &Vector, b: &Vector) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Gaussian elimination. The ridge makes the matrix positive definite, so no pivot is near zero.
fn solve(mut matrix: [Vector; TERMS], mut targets: Vector) -> Vector {
    for pivot in 0..TERMS {
        let pivot_row = matrix[pivot];
        for row in pivot + 1..TERMS {
            let factor = matrix[row][pivot] / pivot_row[pivot];
            matrix[row].iter_mut().zip(pivot_row).for_each(|(cell, above)| *cell -= factor * above);
            targets[row] -= factor * targets[pivot];
        }
    }
    let mut solution = [0.0; TERMS];
    for row in (0..TERMS).rev() {
        solution[row] = (targets[row] - dot(&matrix[row], &solution)) / matrix[row][row];
    }
    solution
}
