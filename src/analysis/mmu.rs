//! Minimum mutator utilization: for each window length, the least that the program ever got.

use clap::Args;
use serde::Serialize;
use utoipa::ToSchema;

use super::parameters::{self, MAX_QUANTILES};
use super::{Answer, AnswerError, AnswerMetadata, IncludeFlags, Selection, View};
use crate::model::{Category, Nanos};

const DEFAULT_WINDOWS: usize = 128;
const MAX_WINDOWS: usize = 1024;

#[derive(Clone, Debug, Default, Args)]
pub struct MmuQuery {
    #[command(flatten)]
    pub flags: IncludeFlags,
    /// The window lengths [default: 128, log-spaced, from 1us to the track's length]
    #[arg(long, value_name = "TIMES", value_delimiter = ',', value_parser = parameters::length)]
    pub windows: Vec<Nanos>,
    /// Also give the utilization that these shares of the windows reach, such as 0.99,0.999
    #[arg(long, value_name = "SHARES", value_delimiter = ',', value_parser = parameters::quantile)]
    pub quantiles: Vec<f64>,
}

/// The MMU curve.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Mmu {
    pub include: Vec<Category>,
    pub view: View,
    pub window_ns: Vec<Nanos>,
    /// For each window length, the lowest mean utilization, from 0 to 1.
    pub mmu: Vec<f64>,
    pub quantiles: Vec<QuantileCurve>,
    /// The mean utilization over the whole range.
    pub mean: f64,
    #[serde(flatten)]
    pub metadata: AnswerMetadata,
}

/// For each window length, the mean utilization that a share of the windows reach or exceed.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct QuantileCurve {
    pub quantile: f64,
    pub utilization: Vec<f64>,
}

impl Answer for Mmu {
    const NAME: &str = "mmu";
    const ABOUT: &str =
        "The least share of the processors that the program got, for each window length";
    type Query = MmuQuery;

    fn compute(selection: &Selection<'_>, query: &MmuQuery) -> Result<Self, AnswerError> {
        AnswerError::at_most(MAX_WINDOWS, "windows", query.windows.len())?;
        AnswerError::at_most(MAX_QUANTILES, "quantiles", query.quantiles.len())?;
        let (flags, range) = (&query.flags, selection.range);
        let utilization = selection.utilization(flags)?;
        let window_ns = if query.windows.is_empty() {
            default_windows(range.length())
        } else {
            query.windows.clone()
        };
        let mmu = utilization.mmu(range, &window_ns);
        let curves = utilization
            .quantiles(range, &window_ns, &mmu, &query.quantiles)
            .into_iter()
            .zip(&query.quantiles);
        Ok(Self {
            include: flags.include().iter().collect(),
            view: flags.view,
            window_ns,
            mmu,
            quantiles: curves
                .map(|(utilization, &quantile)| QuantileCurve { quantile, utilization })
                .collect(),
            mean: utilization.mean(range),
            metadata: AnswerMetadata::new(selection, flags.include().iter(), flags.view),
        })
    }
}

impl Mmu {
    pub fn notes(&self) -> Vec<String> {
        self.metadata.window_notes(&self.include, self.view)
    }
}

/// The windows for a range of this length. They depend on nothing else, so curves line up.
pub fn default_windows(longest: Nanos) -> Vec<Nanos> {
    let microsecond = Nanos::from_micros(1);
    log_spaced(if longest > microsecond { microsecond } else { Nanos(1) }, longest, DEFAULT_WINDOWS)
}

/// Up to `count` distinct lengths from `shortest` to `longest`, each a fixed multiple of the last.
pub fn log_spaced(shortest: Nanos, longest: Nanos, count: usize) -> Vec<Nanos> {
    let ratio = longest.as_f64() / shortest.as_f64();
    let between =
        |index| Nanos::from_f64(shortest.as_f64() * ratio.powf(index as f64 / (count - 1) as f64));
    let mut lengths: Vec<Nanos> = (0..count - 1).map(between).chain([longest]).collect();
    lengths.dedup();
    lengths
}
