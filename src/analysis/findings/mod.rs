//! Whether the GC is why requests miss their budget, and what to do about it.
//!
//! The verdict comes from the latency model. Each finding is one rule in [`RULES`], which stays
//! silent below its threshold; `docs/findings.md` lists them.

mod assists;
mod back_to_back;
mod clusters;
mod explicit;
mod fallbacks;
mod growth;
mod humongous;
mod pauses;
mod problem;
pub(super) mod rule;
pub(super) mod safepoints;
mod stalls;
pub(super) mod steps;
#[cfg(test)]
mod tests;
mod words;
mod workers;

use clap::Args;
use serde::Serialize;
use utoipa::ToSchema;

pub use super::verdict::{Judgement, Verdict};
pub use problem::Problem;
pub use words::{HasWords, Words};

use super::verdict::{self, delays::Delays};
use super::{Answer, AnswerError, AnswerMetadata, Selection, TimeRange, parameters};
use crate::model::{Category, Nanos};
use rule::{Draft, RuleInput};

const DEFAULT_BUDGET: Nanos = Nanos::from_millis(10);
/// Where only one of the budget and the work is given, the budget is this many times the work.
const BUDGET_PER_WORK: u64 = 10;

const RULES: &[fn(&RuleInput<'_>) -> Option<Draft>] = &[
    assists::mark_assists,
    stalls::allocation_stalls,
    stalls::pacing,
    steps::long_steps,
    fallbacks::full_collections,
    fallbacks::degenerated_cycles,
    fallbacks::failed_evacuations,
    explicit::explicit_calls,
    pauses::long_pauses,
    pauses::frequent_pauses,
    humongous::humongous_allocations,
    safepoints::slow_to_stop,
    safepoints::other_stops,
    workers::unbalanced_workers,
    back_to_back::back_to_back_cycles,
    growth::growing_heap,
];

#[derive(Clone, Copy, Debug, Default, Args)]
pub struct FindingsQuery {
    /// The latency that a request may take [default: 10ms, or ten times the work]
    #[arg(long, value_name = "TIME", value_parser = parameters::length)]
    pub budget: Option<Nanos>,
    /// The time that a request takes without GC [default: a tenth of the budget]
    #[arg(long, value_name = "TIME", value_parser = parameters::length)]
    pub work: Option<Nanos>,
}

/// A verdict against a latency budget, then what is wrong and how to mend it.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Findings {
    #[serde(flatten)]
    pub judgement: Judgement,
    pub budget_ns: Nanos,
    pub work_ns: Nanos,
    /// Those that break the budget come first, then the costliest.
    pub findings: Vec<Finding>,
    #[serde(flatten)]
    pub metadata: AnswerMetadata,
}

/// One thing that is wrong.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Finding {
    /// Stable and in kebab case, for scripts: `allocation-stalls`.
    pub code: &'static str,
    pub title: String,
    pub evidence: String,
    /// What to change, in the runtime's own knobs.
    pub advice: String,
    /// The trace's page, opened on the window.
    pub url: String,
    /// The window that shows it best.
    pub from_ns: Nanos,
    pub to_ns: Nanos,
    /// Whether it alone makes a request miss the budget.
    pub breaks_budget: bool,
}

impl Answer for Findings {
    const NAME: &str = "findings";
    const ABOUT: &str = "Whether the GC breaks a latency budget, what is wrong, and what to change";
    type Query = FindingsQuery;

    fn compute(selection: &Selection<'_>, query: &FindingsQuery) -> Result<Self, AnswerError> {
        let (budget, work) = query.budget_and_work()?;
        let input = RuleInput::new(selection, budget, work);
        let mut drafts: Vec<Draft> = RULES.iter().filter_map(|rule| rule(&input)).collect();
        let delays = Delays::of(&input);
        // A guilty verdict always has a finding that says where and why.
        if !drafts.iter().any(|draft| draft.weight.breaks_budget) {
            drafts.extend(clusters::clustered_delays(&input, &delays));
        }
        drafts.sort_by(|a, b| b.weight.order(a.weight));
        Ok(Self {
            judgement: verdict::judge(&input, &delays),
            budget_ns: budget,
            work_ns: work,
            findings: drafts
                .into_iter()
                .map(|draft| Finding::new(draft, selection, query))
                .collect(),
            metadata: AnswerMetadata::of_totals(selection, Category::ALL),
        })
    }
}

impl Findings {
    pub fn notes(&self) -> Vec<String> {
        let assumed = format!(
            "Judged against a budget of {} for a request with {} of work; both can be set. \
             Queueing would add to the delays.",
            self.budget_ns, self.work_ns
        );
        std::iter::once(assumed).chain(self.metadata.notes()).collect()
    }
}

impl FindingsQuery {
    fn budget_and_work(self) -> Result<(Nanos, Nanos), AnswerError> {
        let from_work = self.work.map(|work| Nanos(work.0.saturating_mul(BUDGET_PER_WORK)));
        let budget = self.budget.or(from_work).unwrap_or(DEFAULT_BUDGET);
        let work = self.work.unwrap_or(Nanos(budget.0.div_ceil(BUDGET_PER_WORK)));
        if work > budget {
            return Err(AnswerError::BadQuery(format!(
                "{work} of `work` misses a `budget` of {budget} with no GC at all; raise the budget"
            )));
        }
        Ok((budget, work))
    }
}

impl Finding {
    fn new(draft: Draft, selection: &Selection<'_>, query: &FindingsQuery) -> Self {
        let TimeRange { from, to } = with_margins(draft.window, selection.range);
        let page = selection.source.url.as_deref().unwrap_or_default();
        let mut url = format!("{page}?track={}", selection.index);
        // Without times there is no window to open.
        url += &match selection.require_placed_pauses() {
            Ok(()) => format!("&from={}&to={}&{}", from.0, to.0, draft.opens),
            Err(_) => "&section=pauses".to_owned(),
        };
        url.extend(selection.cpus.map(|cpus| format!("&cpus={cpus}")));
        url.extend(query.budget.map(|budget| format!("&budget={}", budget.0)));
        url.extend(query.work.map(|work| format!("&work={}", work.0)));
        Self {
            code: draft.code,
            title: draft.title,
            evidence: draft.evidence,
            advice: draft.advice,
            url,
            from_ns: from,
            to_ns: to,
            breaks_budget: draft.weight.breaks_budget,
        }
    }
}

/// The window with enough on either side to see what led up to it and what followed.
fn with_margins(window: TimeRange, range: TimeRange) -> TimeRange {
    let margin = Nanos(window.length().0 / 2).max(Nanos::from_micros(100));
    range.overlap(window.from - margin, window.to + margin).unwrap_or(range)
}
