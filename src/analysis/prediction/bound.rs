//! An upper bound for a forecast, by adaptive conformal prediction.
//!
//! If the next miss is like the last n, it is among the lowest k of them all with a chance of
//! k ÷ (n + 1), whatever their distribution. Programs change, so the chance aimed at is also raised
//! after each failure and eased after each success, which steers the long-run rate to the promise.

use std::collections::VecDeque;

use crate::model::Nanos;

/// How often the bound is meant to hold.
pub const CONFIDENCE: f64 = 0.95;
const WINDOW: usize = 128;
const LEARNING_RATE: f64 = 0.01;
/// With too few misses to rank, the bound is at least this many times the forecast.
const LEAST_UNRANKED_RATIO: f64 = 2.0;

#[derive(Default)]
pub struct Bound {
    /// Recent pauses divided by their forecasts, oldest first.
    ratios: VecDeque<f64>,
    sorted: Vec<f64>,
    correction: f64,
}

impl Bound {
    pub fn above(&self, forecast: Nanos) -> Nanos {
        let rank = ((self.sorted.len() + 1) as f64 * (CONFIDENCE + self.correction)).ceil();
        let ratio = match self.sorted.get((rank as usize).saturating_sub(1)) {
            Some(&ratio) => ratio.max(1.0),
            None => self.sorted.last().unwrap_or(&0.0).max(LEAST_UNRANKED_RATIO),
        };
        Nanos::from_f64(forecast.as_f64() * ratio)
    }

    pub fn update(&mut self, forecast: Nanos, actual: Nanos) {
        let failed = f64::from(actual > self.above(forecast));
        // Limited, so that a long run of either kind is soon forgotten.
        let room = 1.0 - CONFIDENCE;
        self.correction = (self.correction + LEARNING_RATE * (failed - room)).clamp(-room, room);

        let ratio = actual.share_of(forecast).unwrap_or(1.0);
        self.ratios.push_back(ratio);
        self.sorted.insert(self.sorted.partition_point(|&other| other < ratio), ratio);
        if self.ratios.len() > WINDOW
            && let Some(oldest) = self.ratios.pop_front()
        {
            self.sorted.remove(self.sorted.partition_point(|&other| other < oldest));
        }
    }
}
