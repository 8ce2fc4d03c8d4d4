//! Whether a side's runs keep a latency budget.

use serde::Serialize;
use utoipa::ToSchema;

use super::try_map;
use crate::analysis::verdict::{Judgement, Verdict, VerdictQuery};
use crate::analysis::{AnswerError, Selection};
use crate::model::Nanos;

/// The verdicts on a side's runs, taken together.
#[derive(Clone, Copy, Debug, Serialize, ToSchema)]
pub struct SideBudget {
    pub budget_ns: Nanos,
    pub work_ns: Nanos,
    /// False if the GC breaks the budget in any run; `null` if some run cannot tell.
    pub kept: Option<bool>,
    pub runs: usize,
    pub runs_broken: usize,
    /// The highest among the runs.
    pub worst_ns: Option<Nanos>,
    pub p99_ns: Option<Nanos>,
}

impl SideBudget {
    /// `None` unless the query has a budget.
    pub fn of(runs: &[Selection<'_>], query: &VerdictQuery) -> Result<Option<Self>, AnswerError> {
        if !query.has_budget() {
            return Ok(None);
        }
        let (budget, all) = (query.budget()?, try_map(runs, |run| Judgement::of(run, query))?);
        let count = |verdict| all.iter().filter(|run| run.verdict == verdict).count();
        let runs_broken = count(Verdict::Gc);
        Ok(Some(Self {
            budget_ns: budget.limit,
            work_ns: budget.work,
            kept: (runs_broken > 0 || count(Verdict::CannotTell) == 0).then_some(runs_broken == 0),
            runs: all.len(),
            runs_broken,
            worst_ns: all.iter().filter_map(|run| run.worst_ns).max(),
            p99_ns: all.iter().filter_map(|run| run.p99_ns).max(),
        }))
    }

    pub fn sentence(&self, side: &str) -> String {
        let (budget, broken, runs) = (self.budget_ns, self.runs_broken, self.runs);
        let worst =
            self.worst_ns.map(|worst| format!(", with {worst} at worst")).unwrap_or_default();
        match self.kept {
            Some(true) => format!("{side} keeps the budget of {budget}{worst}."),
            Some(false) if runs == 1 => format!("{side} breaks the budget of {budget}{worst}."),
            Some(false) => {
                format!("{side} breaks the budget of {budget} in {broken} of {runs} runs{worst}.")
            }
            None => format!("The files cannot tell whether {side} keeps the budget of {budget}."),
        }
    }
}
