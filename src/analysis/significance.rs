//! Whether two sets of runs differ by more than their noise: Welch's t-test, with two guards.
//!
//! - Files round their figures, so a few runs often tie. No spread counts as less than 1%.
//! - A small side may have a small spread by luck. The pooled error holds where it is larger.
//!
//! Without either, an unchanged program "differed" in over a tenth of its comparisons.

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::statistics::Statistics;
use utoipa::ToSchema;

/// The share of comparisons of an unchanged program that may find a difference.
pub const FALSE_ALARMS: f64 = 0.05;
/// Past this many runs a side, a difference is too small to be worth telling.
const MAX_RUNS_ADVISED: usize = 20;
const MIN_RELATIVE_DEVIATION: f64 = 0.01;

/// A confidence interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

impl Interval {
    pub fn excludes_zero(self) -> bool {
        self.low > 0.0 || self.high < 0.0
    }

    pub fn negated(self) -> Self {
        Self { low: -self.high, high: -self.low }
    }
}

/// The runs of two sides, in a figure that is a cost: zero is the best that it can be.
#[derive(Clone, Copy, Debug)]
pub struct Difference {
    first: Sample,
    second: Sample,
}

#[derive(Clone, Copy, Debug)]
struct Sample {
    runs: f64,
    mean: f64,
    variance: f64,
}

impl Sample {
    fn of(costs: &[f64]) -> Option<Self> {
        (costs.len() >= 2).then(|| {
            let mean = costs.mean();
            let variance = costs.variance().max((MIN_RELATIVE_DEVIATION * mean).powi(2));
            Self { runs: costs.len() as f64, mean, variance }
        })
    }
}

impl Difference {
    /// `None` where a side has a single run, which says nothing of its noise.
    pub fn of(first: &[f64], second: &[f64]) -> Option<Self> {
        Some(Self { first: Sample::of(first)?, second: Sample::of(second)? })
    }

    /// For the second side's mean less the first's. It misses the truth with probability `alpha`.
    pub fn interval(self, alpha: f64) -> Interval {
        let (a, b) = (self.first, self.second);
        let (of_a, of_b) = (a.variance / a.runs, b.variance / b.runs);
        let (free_a, free_b) = (a.runs - 1.0, b.runs - 1.0);
        let pooled = (a.variance * free_a + b.variance * free_b) / (free_a + free_b);
        let error = (of_a + of_b).max(pooled / a.runs + pooled / b.runs).sqrt();
        let freedom = (of_a + of_b).powi(2) / (of_a.powi(2) / free_a + of_b.powi(2) / free_b);
        // Where both sides are all zeros there are no degrees of freedom, and there is no error.
        let t = StudentsT::new(0.0, 1.0, freedom).map_or(0.0, |t| t.inverse_cdf(1.0 - alpha / 2.0));
        let difference = b.mean - a.mean;
        Interval { low: difference - t * error, high: difference + t * error }
    }

    /// The runs a side that would tell this difference from noise, if it is real.
    pub fn runs_needed(self, alpha: f64) -> Option<usize> {
        let fewest = self.first.runs.min(self.second.runs) as usize;
        (fewest + 1..=MAX_RUNS_ADVISED).find(|&runs| {
            let grown = |side: Sample| Sample { runs: side.runs.max(runs as f64), ..side };
            Self { first: grown(self.first), second: grown(self.second) }
                .interval(alpha)
                .excludes_zero()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_is_welchs() {
        // scipy.stats.ttest_ind(second, first, equal_var=False).confidence_interval(0.99)
        let found =
            Difference::of(&[10.0, 12.0, 17.0], &[30.0, 31.0, 45.0]).unwrap().interval(0.01);
        assert!(
            (found.low + 11.8849).abs() < 1e-3 && (found.high - 56.5516).abs() < 1e-3,
            "{found:?}"
        );
    }

    #[test]
    fn runs_that_tie_by_rounding_prove_no_small_difference() {
        let differs = |second: f64| {
            Difference::of(&[195.0; 2], &[second; 2]).unwrap().interval(0.005).excludes_zero()
        };
        assert_eq!((differs(196.0), differs(300.0)), (false, true));
        assert!(!Difference::of(&[0.0; 3], &[0.0; 3]).unwrap().interval(0.05).excludes_zero());
    }

    #[test]
    fn more_runs_tell_a_smaller_difference() {
        let needed = |shift: f64| {
            Difference::of(&[10.0, 12.0], &[10.0 + shift, 12.0 + shift]).unwrap().runs_needed(0.05)
        };
        // With a deviation of √2, t(2n − 2) × 2 ÷ √n falls below 4 at n = 3, and below 2 at n = 6.
        assert_eq!([needed(4.0), needed(2.0), needed(0.1)], [Some(3), Some(6), None]);
    }
}
