//! Whether the GC is why requests miss their budget, and what to do about it: the verdict and the
//! symptoms from `analysis`, each with its runtime's treatment.

mod link;
mod neutral;
#[cfg(test)]
mod tests;

use serde::Serialize;
use utoipa::ToSchema;

pub use crate::analysis::verdict::VerdictQuery as FindingsQuery;

use super::{Case, Expected};
use crate::analysis::findings::{self, Problem, Symptom};
use crate::analysis::verdict::Judgement;
use crate::analysis::{Answer, AnswerError, AnswerMetadata, Selection, TimeRange};
use crate::model::{Category, Nanos};

/// A verdict against a latency budget, then what is wrong and how to fix it.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Findings {
    #[serde(flatten)]
    pub judgement: Judgement,
    /// Those that break the budget come first, then the costliest; a cause precedes its effects.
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
    /// What to change, what that gains and what it costs.
    pub advice: String,
    /// Flags or `NAME=value`, ready to append to the command line or the environment. Empty where
    /// no setting helps.
    pub settings: Vec<String>,
    /// What the same allocation should cost with the settings.
    pub expected: Option<Expected>,
    /// The trace's page, with the window marked.
    pub url: String,
    /// The window that shows it best.
    pub from_ns: Nanos,
    pub to_ns: Nanos,
    /// The window's start in RFC 3339 form, where the track has dates.
    pub started_at: Option<String>,
    /// Whether it alone makes a request miss the budget.
    pub breaks_budget: bool,
    /// The answer that shows it.
    #[serde(skip)]
    pub section: &'static str,
    /// A category that the timeline must add to show it.
    #[serde(skip)]
    pub shows: Option<Category>,
}

impl Answer for Findings {
    const NAME: &str = "findings";
    const ABOUT: &str = "Whether the GC breaks a latency budget, what is wrong, and what to change";
    type Query = FindingsQuery;

    fn compute(selection: &Selection<'_>, query: &FindingsQuery) -> Result<Self, AnswerError> {
        let judgement = Judgement::of(selection, query)?;
        let judged = Selection { range: judgement.range, ..*selection };
        let symptoms = findings::symptoms(&judged, &judgement);
        let slack = judgement.budget_ns - judgement.work_ns;
        Ok(Self {
            findings: treated(&judged, &symptoms, Some(slack), query),
            judgement,
            metadata: AnswerMetadata::of_totals(selection, Category::ALL),
        })
    }
}

impl Findings {
    pub fn notes(&self) -> Vec<String> {
        self.judgement.notes().into_iter().chain(self.metadata.notes()).collect()
    }
}

/// The findings that are trouble at any budget.
pub fn without_budget(selection: &Selection<'_>) -> Vec<Finding> {
    let symptoms = findings::symptoms_without_budget(selection);
    treated(selection, &symptoms, None, &FindingsQuery::default())
}

fn treated(
    selection: &Selection<'_>,
    symptoms: &[Symptom],
    slack: Option<Nanos>,
    query: &FindingsQuery,
) -> Vec<Finding> {
    let (profile, words) = (super::of(selection.track), selection.words());
    let model = symptoms.first().and_then(|_| super::what_if::model(selection).ok());
    let mut findings: Vec<Finding> = Vec::new();
    for symptom in symptoms {
        let (problem, model) = (&symptom.problem, model.as_ref());
        let case = Case { selection, problem, symptom, symptoms, slack, model };
        let treatment = profile.treat(&case).unwrap_or_else(|| neutral::treatment(problem));
        let is_same = |it: &Finding| !it.settings.is_empty() && it.settings == treatment.settings;
        let advice = match findings.iter().position(is_same) {
            Some(index) => format!("The settings of finding {} treat this too.", index + 1),
            None => treatment.text(),
        };
        let TimeRange { from, to } = with_margins(symptom.window, selection.range);
        let (section, shows) = view(selection, problem);
        let mut finding = Finding {
            code: problem.code(),
            title: treatment.title.map_or_else(|| neutral::title(problem, &words), str::to_owned),
            evidence: symptom.evidence.clone(),
            advice,
            settings: treatment.settings,
            expected: treatment.expected,
            url: String::new(),
            from_ns: from,
            to_ns: to,
            started_at: selection.clock.rfc3339(from).filter(|_| selection.track.is_placed()),
            breaks_budget: symptom.breaks_budget(),
            section,
            shows,
        };
        finding.url = link::to(&finding, symptom.window, selection, query);
        findings.push(finding);
    }
    findings
}

fn view(selection: &Selection<'_>, problem: &Problem) -> (&'static str, Option<Category>) {
    match problem {
        // Without times there is no window to show.
        _ if selection.require_placed_pauses().is_err() => ("pauses", None),
        Problem::FrequentPauses => ("overhead", None),
        Problem::UnbalancedWorkers => ("phases", None),
        Problem::GrowingHeap => ("heap", None),
        Problem::SlowSafepoints | Problem::OtherStops | Problem::UnexplainedStops => {
            ("timeline", Some(Category::Safepoint))
        }
        _ => ("timeline", None),
    }
}

/// The window with enough on either side to see what led up to it and what followed.
fn with_margins(window: TimeRange, range: TimeRange) -> TimeRange {
    let margin = Nanos(window.length().0 / 2).max(Nanos::from_micros(100));
    range.overlap(window.from - margin, window.to + margin).unwrap_or(range)
}
