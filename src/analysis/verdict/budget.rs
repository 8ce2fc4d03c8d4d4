//! What the requests are held to.

use clap::Args;

use crate::analysis::latency::Rate;
use crate::analysis::{AnswerError, parameters};
use crate::model::Nanos;

pub const DEFAULT_BUDGET: Nanos = Nanos::from_millis(10);
/// Where only one of the budget and the work is given, the budget is this many times the work.
const BUDGET_PER_WORK: u64 = 10;

#[derive(Clone, Copy, Debug, Default, Args)]
pub struct VerdictQuery {
    /// The latency that a request may take [default: 10ms, or ten times the work]
    #[arg(long, value_name = "TIME", value_parser = parameters::length)]
    pub budget: Option<Nanos>,
    /// The time that a request takes without GC [default: a tenth of the budget]
    #[arg(long, value_name = "TIME", value_parser = parameters::length)]
    pub work: Option<Nanos>,
    /// Requests a second, so that the queue behind a pause is counted
    #[arg(long, value_name = "PER_SECOND")]
    pub rate: Option<Rate>,
}

/// A query with its defaults filled in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Budget {
    pub limit: Nanos,
    pub work: Nanos,
    pub rate: Option<Rate>,
}

impl VerdictQuery {
    /// Whether it names a budget, or the work that one follows from.
    pub fn has_budget(&self) -> bool {
        self.budget.is_some() || self.work.is_some()
    }

    pub fn budget(&self) -> Result<Budget, AnswerError> {
        let from_work = self.work.map(|work| Nanos(work.0.saturating_mul(BUDGET_PER_WORK)));
        let limit = self.budget.or(from_work).unwrap_or(DEFAULT_BUDGET);
        let work = self.work.unwrap_or(Nanos(limit.0.div_ceil(BUDGET_PER_WORK)));
        if work > limit {
            return Err(AnswerError::BadQuery(format!(
                "{work} of `work` misses a `budget` of {limit} with no GC at all; raise the budget"
            )));
        }
        Ok(Budget { limit, work, rate: self.rate })
    }
}

impl Budget {
    /// The longest delay that a request can bear.
    pub fn slack(&self) -> Nanos {
        self.limit - self.work
    }
}
