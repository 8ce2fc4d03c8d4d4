//! How one side stands against the first, in one figure.

use serde::Serialize;
use utoipa::ToSchema;

use super::Spread;
use crate::analysis::significance::{Difference, Interval};

/// How a side stands against the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Better,
    Worse,
    /// The difference could be noise, or there are too few runs to tell.
    WithinNoise,
    /// The side that looks better has lost records, or lacks a category that the other has.
    NotComparable,
}

impl Outcome {
    pub fn words(self) -> &'static str {
        match self {
            Self::Better => "better",
            Self::Worse => "worse",
            Self::WithinNoise => "within the noise",
            Self::NotComparable => "not comparable",
        }
    }
}

/// A key figure on one side.
#[derive(Clone, Copy, Debug, Serialize, ToSchema)]
pub struct FigureValue {
    #[serde(flatten)]
    pub spread: Spread,
    /// This median less the first side's. `null`, like `outcome`, for the first side itself.
    pub difference: Option<f64>,
    /// Where this side's mean less the first's lies. All of a comparison's intervals hold together
    /// 95 times in 100. `null` where a side has a single run.
    pub interval: Option<Interval>,
    pub outcome: Option<Outcome>,
    /// The runs a side that would tell a difference of this size from noise, where these cannot.
    pub runs_needed: Option<usize>,
}

impl FigureValue {
    pub fn alone(runs: &[f64]) -> Option<Self> {
        let spread = Spread::of(runs.iter().copied())?;
        Some(Self { spread, difference: None, interval: None, outcome: None, runs_needed: None })
    }

    /// Only a utilization is better for being higher. `alpha` is this figure's part of the false
    /// alarms.
    pub fn against(runs: &[f64], first: &[f64], is_utilization: bool, alpha: f64) -> Option<Self> {
        let (own, other) = (Self::alone(runs)?, Self::alone(first)?);
        let difference = own.spread.median - other.spread.median;
        let costs = |runs: &[f64]| -> Vec<f64> {
            runs.iter().map(|&value| if is_utilization { 1.0 - value } else { value }).collect()
        };
        let test = Difference::of(&costs(first), &costs(runs));
        let extra_cost = test.map(|test| test.interval(alpha));
        let outcome = match extra_cost {
            Some(cost) if cost.low > 0.0 => Outcome::Worse,
            Some(cost) if cost.high < 0.0 => Outcome::Better,
            // One run against one is taken at its word, with a caveat.
            None if runs.len() == first.len() && difference != 0.0 => {
                if (difference > 0.0) == is_utilization { Outcome::Better } else { Outcome::Worse }
            }
            _ => Outcome::WithinNoise,
        };
        let is_open = outcome == Outcome::WithinNoise && !own.spread.overlaps(other.spread);
        Some(Self {
            difference: Some(difference),
            interval: extra_cost.map(|cost| if is_utilization { cost.negated() } else { cost }),
            outcome: Some(outcome),
            runs_needed: test.filter(|_| is_open).and_then(|test| test.runs_needed(alpha)),
            ..own
        })
    }
}
