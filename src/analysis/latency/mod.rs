//! What the collector alone does to a request that needs some amount of CPU time.

mod model;
#[cfg(test)]
mod tests;

use clap::Args;
use rayon::prelude::*;
use serde::Serialize;
use utoipa::ToSchema;

pub(super) use model::LatencyModel;
pub use model::Rate;

use super::function::Latencies;
use super::parameters::{self, MAX_QUANTILES};
use super::{Answer, AnswerError, AnswerMetadata, IncludeFlags, Selection, View};
use crate::model::{Category, Nanos};

#[derive(Clone, Debug, Args)]
pub struct LatencyQuery {
    #[command(flatten)]
    pub flags: IncludeFlags,
    /// The CPU time that a request needs
    #[arg(long, value_name = "TIME", default_value = "1ms", value_parser = parameters::length)]
    pub work: Nanos,
    /// Requests a second, so that the queue behind a pause is counted
    #[arg(long, value_name = "PER_SECOND")]
    pub rate: Option<Rate>,
    /// Give the latency that these shares of the requests stay within
    #[arg(long, value_name = "SHARES", default_value = "0.5,0.9,0.99,0.999", value_delimiter = ',', value_parser = parameters::quantile)]
    pub quantiles: Vec<f64>,
}

/// The latency of a request, over all the instants of the range at which it could start.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Latency {
    pub include: Vec<Category>,
    pub view: View,
    pub rate: Option<Rate>,
    #[serde(flatten)]
    pub asked: RequestLatency,
    /// The same for other amounts of work, in ascending order, for the plot.
    pub by_work: Vec<RequestLatency>,
    /// What the model takes for granted.
    pub assumes: String,
    #[serde(flatten)]
    pub metadata: AnswerMetadata,
}

/// The latency of requests of one size, their own work included.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct RequestLatency {
    pub work_ns: Nanos,
    pub worst_ns: Nanos,
    pub quantiles: Vec<LatencyQuantile>,
}

/// The latency that a share of the requests stay within.
#[derive(Clone, Copy, Debug, Serialize, ToSchema)]
pub struct LatencyQuantile {
    pub quantile: f64,
    pub latency_ns: Nanos,
}

impl RequestLatency {
    /// `None` if no request of this size can finish before the track ends.
    fn new(latencies: &Latencies, work: Nanos, shares: &[f64]) -> Option<Self> {
        let quantiles = shares.iter().zip(latencies.quantiles(shares)?);
        Some(Self {
            work_ns: work,
            worst_ns: Nanos::from_f64(latencies.worst()?),
            quantiles: quantiles
                .map(|(&quantile, latency)| LatencyQuantile {
                    quantile,
                    latency_ns: Nanos::from_f64(latency),
                })
                .collect(),
        })
    }
}

impl Answer for Latency {
    const NAME: &str = "latency";
    const ABOUT: &str = "What the GC alone does to a request that needs some amount of CPU time";
    type Query = LatencyQuery;

    fn compute(selection: &Selection<'_>, query: &LatencyQuery) -> Result<Self, AnswerError> {
        AnswerError::at_most(MAX_QUANTILES, "quantiles", query.quantiles.len())?;
        let (flags, range) = (&query.flags, selection.range);
        let utilization = selection.utilization(flags)?;
        let load = query.rate.map(|rate| rate.load(selection, query.work)).transpose()?;
        let model = LatencyModel::new(&utilization, range, load);
        let of_work =
            |work| RequestLatency::new(&model.run(work, Nanos::LONGEST), work, &query.quantiles);
        let by_work: Vec<RequestLatency> =
            works_around(query.work).into_par_iter().filter_map(of_work).collect();
        let asked = by_work.iter().find(|latency| latency.work_ns == query.work).cloned().ok_or_else(|| {
            let (work, length) = (query.work, selection.track.duration - range.from);
            AnswerError::CannotTell(format!("No request that needs {work} can finish in these {length}; ask for less `work`."))
        })?;
        let arrivals = match query.rate {
            Some(rate) => format!("{rate} arrive evenly and are served in order"),
            None => "requests never queue".to_owned(),
        };
        let has_waits =
            flags.include().contains(Category::Assist) && !selection.track.waits.is_empty();
        let waits = match has_waits {
            true => " Waiting inside an assist takes no processor, so only `findings` counts it.",
            false => "",
        };
        let placement = match flags.view {
            View::System => "the program would keep every processor busy",
            View::PerProc => "each stays on one processor or thread",
        };
        Ok(Self {
            include: flags.include().iter().collect(),
            view: flags.view,
            rate: query.rate,
            asked,
            by_work,
            assumes: format!("Assumes that {arrivals}, and that {placement}.{waits}"),
            metadata: AnswerMetadata::new(selection, flags.include().iter(), flags.view),
        })
    }
}

impl Latency {
    pub fn notes(&self) -> Vec<String> {
        let mut notes = self.metadata.window_notes(&self.include, self.view);
        notes.insert(1, self.assumes.clone());
        notes
    }
}

/// From a hundredth of `work` to a hundred times it.
fn works_around(work: Nanos) -> Vec<Nanos> {
    let scaled =
        |factor: f64| if factor == 1.0 { work } else { Nanos::from_f64(work.as_f64() * factor) };
    let mut works = [0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0].map(scaled).to_vec();
    works.retain(|&work| work > Nanos::ZERO);
    works.dedup();
    works
}
