//! Requests that start at every instant of a range, with or without a queue.

use std::fmt;
use std::str::FromStr;

use serde::Serialize;
use utoipa::ToSchema;

use crate::analysis::function::{Latencies, Steps};
use crate::analysis::{AnswerError, Selection, TimeRange, Utilization};
use crate::model::{Application, Nanos};

/// Requests a second.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema)]
pub struct Rate(pub f64);

impl Rate {
    /// The share of the program's processors that requests of this size keep busy: below 1.
    pub fn load(self, selection: &Selection<'_>, work: Nanos) -> Result<f64, AnswerError> {
        let needed = self.0 * work.as_secs_f64();
        let (cpus, available) = match (selection.track.application, selection.cpu_count()) {
            (Application::OneThread, _) => (1, "this program has one thread".to_owned()),
            (_, Some(cpus)) => (cpus, format!("this program has {cpus}")),
            // One CPU gives the longest queue.
            (_, None) => (1, "the file has no CPU count, so give `cpus`".to_owned()),
        };
        Some(needed / f64::from(cpus)).filter(|&load| load < 1.0).ok_or_else(|| {
            AnswerError::BadQuery(format!(
                "{self} with {work} of `work` each keep {needed:.1} CPUs busy with no GC at all; \
                 {available}. With `rate`, `work` is a request's CPU time"
            ))
        })
    }
}

impl FromStr for Rate {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let rate = text.trim().trim_end_matches("/s").parse().ok();
        let rate = rate.filter(|&rate: &f64| rate > 0.0 && rate <= 1e9);
        rate.map(Self).ok_or("expected a number of requests a second, such as 500")
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} requests a second", self.0)
    }
}

/// Each function that lives in the range, with its queue and the starts that it serves.
pub struct LatencyModel<'a>(Vec<(&'a Steps, Option<Steps>, TimeRange)>);

impl<'a> LatencyModel<'a> {
    /// `load` is from [`Rate::load`].
    pub fn new(utilization: &'a Utilization, range: TimeRange, load: Option<f64>) -> Self {
        let lanes = utilization.series_in(range).map(|(series, starts)| {
            let steps = series.function.steps();
            (steps, load.and_then(|load| Latencies::queue(steps, load)), starts)
        });
        Self(lanes.collect())
    }

    pub fn run(&self, work: Nanos, budget: Nanos) -> Latencies {
        let mut latencies = Latencies::new(work.0, budget.0);
        for (steps, queue, starts) in &self.0 {
            latencies.add(steps, queue.as_ref(), starts.from.0..starts.to.0);
        }
        latencies
    }
}
