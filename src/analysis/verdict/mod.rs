//! The verdict: is the GC why requests miss their budget?
//!
//! Measured requests decide where there are any ([`by_requests`]). Otherwise a [`model`] of a
//! request at every instant does ([`by_model`]).

mod budget;
mod by_model;
mod by_requests;
mod gaps;
mod model;
#[cfg(test)]
mod tests;

use serde::Serialize;
use utoipa::ToSchema;

pub use budget::{Budget, DEFAULT_BUDGET, VerdictQuery};
pub use model::longest_step;

use super::latency::Rate;
use super::requests::{Measured, Request};
use super::{AnswerError, IncludeFlags, Selection, TimeRange};
use crate::model::Nanos;
use model::Model;

/// Start-up takes at most this long, and at most one part in [`STARTUP_PARTS`] of the range.
const MAX_STARTUP: Nanos = Nanos::from_secs(600);
const STARTUP_PARTS: u64 = 4;
/// Fewer tasks than this are no traffic, and do not show when the program began to serve.
const MIN_TASKS: usize = 100;

/// Whether the GC is why requests miss the budget.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// The GC alone makes some requests miss the budget.
    Gc,
    /// It makes none miss, and the file would show it if it did.
    NotGc,
    CannotTell,
}

/// The verdict, with its reasons.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Judgement {
    pub verdict: Verdict,
    /// The verdict in a few words, for a heading.
    pub headline: String,
    /// Why, in a few sentences.
    pub explanation: String,
    pub budget_ns: Nanos,
    pub work_ns: Nanos,
    pub rate: Option<Rate>,
    /// The latency of a request that only the GC delays, its work included and background left out.
    pub worst_ns: Option<Nanos>,
    pub p99_ns: Option<Nanos>,
    pub p999_ns: Option<Nanos>,
    /// What the file hides that could make those higher.
    pub doubt: Option<String>,
    /// With a request log, or a trace that marks its requests.
    pub measured: Option<Measured>,
    /// Where the budget breaks only at the track's start.
    pub after_startup: Option<AfterStartup>,
    /// What was judged: the selected range, or the part of it that has requests.
    #[serde(skip)]
    pub range: TimeRange,
    #[serde(skip)]
    pub evidence: Evidence,
}

/// The verdict on the rest of the range.
#[derive(Clone, Copy, Debug, Serialize, ToSchema)]
pub struct AfterStartup {
    /// Give this as `from` to leave start-up out.
    pub from_ns: Nanos,
    pub verdict: Verdict,
    pub worst_ns: Option<Nanos>,
}

/// Where to find the delays behind a verdict of `gc`.
#[derive(Clone, Debug)]
pub struct Evidence {
    /// What the model counts.
    pub flags: IncludeFlags,
    pub modelled_worst: Option<Nanos>,
    /// The longest single delay.
    pub longest: Option<TimeRange>,
    /// The slow request that lost most to the GC.
    pub worst_request: Option<Request>,
}

struct Conclusion {
    verdict: Verdict,
    headline: String,
    explanation: String,
}

impl Conclusion {
    fn new(verdict: Verdict, headline: String, explanation: String) -> Self {
        Self { verdict, headline, explanation }
    }

    fn not_gc(explanation: String) -> Self {
        Self::new(Verdict::NotGc, "It is not the GC".to_owned(), explanation)
    }

    fn cannot_tell(explanation: String) -> Self {
        let headline = "This file cannot tell whether it is the GC".to_owned();
        Self::new(Verdict::CannotTell, headline, explanation)
    }
}

impl Judgement {
    pub fn of(selection: &Selection<'_>, query: &VerdictQuery) -> Result<Self, AnswerError> {
        let budget = query.budget()?;
        let mut measured = Measured::of(selection, budget.limit);
        let range =
            measured.as_ref().and_then(|it| served(selection, it)).unwrap_or(selection.range);
        let model = Model::of(&Selection { range, ..*selection }, budget)?;
        let mut conclusion = match &measured {
            Some(measured) => by_requests::conclude(&model, measured),
            None => by_model::conclude(&model),
        };
        if measured.is_none() && selection.source.requests.is_some() {
            conclusion.explanation += " No request of the log starts in this range.";
        }
        let of_requests = measured.as_ref().map(|it| &it.evidence).filter(|it| it.is_significant);
        let after_startup = match conclusion.verdict == Verdict::Gc && of_requests.is_none() {
            true => after_startup(&model, &mut conclusion)?,
            false => None,
        };
        // The GC's time in real requests includes what the model leaves out.
        let [p99, p999, worst] =
            of_requests.map_or([None; 3], |it| it.gc_times.map(|time| Some(time + budget.work)));
        let worst_request = of_requests.and_then(|it| it.worst.clone());
        let modelled = model.latency.as_ref().ok();
        if let Some(measured) = measured.as_mut().filter(|_| conclusion.verdict == Verdict::NotGc) {
            measured.slow_by_gc.get_or_insert(0);
        }
        Ok(Self {
            verdict: conclusion.verdict,
            headline: conclusion.headline,
            explanation: conclusion.explanation.trim_end().to_owned(),
            budget_ns: budget.limit,
            work_ns: budget.work,
            rate: budget.rate,
            worst_ns: model.worst().max(worst),
            p99_ns: modelled.map(|it| it.quantiles[2]).max(p99),
            p999_ns: modelled.map(|it| it.quantiles[3]).max(p999),
            doubt: gaps::first(&model, model.worst().unwrap_or_default() - budget.work)
                .map(|gap| format!("The file may understate them: {}", gap.trim_end())),
            measured,
            after_startup,
            range,
            evidence: Evidence {
                modelled_worst: modelled.map(|it| it.worst),
                longest: model.longest,
                worst_request,
                flags: model.flags.clone(),
            },
        })
    }

    /// What it assumes, and how the request log was read.
    pub fn notes(&self) -> Vec<String> {
        let (budget, work) = (self.budget_ns, self.work_ns);
        let assumed = match (&self.measured, self.rate) {
            (Some(it), _) => {
                format!("Judged against a budget of {budget}, on requests from {}.", it.source)
            }
            (None, Some(rate)) => format!(
                "Judged against a budget of {budget}, for {rate} with {work} of work each that \
                 arrive evenly."
            ),
            (None, None) => format!(
                "Judged against a budget of {budget} for a request with {work} of work; both can \
                 be set. Queueing would add to the delays: `rate` counts it."
            ),
        };
        let of_log = self.measured.iter().flat_map(|measured| measured.notes.clone());
        std::iter::once(assumed).chain(of_log).collect()
    }
}

/// The part of the range in which the program served the requests.
fn served(selection: &Selection<'_>, measured: &Measured) -> Option<TimeRange> {
    let (period, range) = (measured.evidence.period?, selection.range);
    match selection.source.requests {
        Some(_) => range.overlap(period.from, period.to),
        None => range.overlap(period.from, range.to).filter(|_| measured.count >= MIN_TASKS),
    }
}

/// Judges the rest of the range, and says so, if all that breaks the budget is at the track's start.
fn after_startup(
    model: &Model<'_>,
    conclusion: &mut Conclusion,
) -> Result<Option<AfterStartup>, AnswerError> {
    const STEP: u64 = Nanos::from_millis(100).0;
    let (selection, from) = (model.selection, Nanos(model.last_miss.0.next_multiple_of(STEP)));
    let latest = MAX_STARTUP.min(Nanos(selection.range.to.0 / STARTUP_PARTS));
    if selection.range.from > Nanos::ZERO || from > latest || !selection.track.is_placed() {
        return Ok(None);
    }
    let range = TimeRange { from, ..selection.range };
    let rest = Model::of(&Selection { range, ..selection }, model.budget)?;
    let (verdict, worst_ns) = (by_model::conclude(&rest).verdict, rest.worst());
    let Some(worst) = worst_ns.filter(|_| verdict != Verdict::Gc) else { return Ok(None) };
    conclusion.headline =
        format!("The GC breaks a budget of {}, but only at the start", model.budget.limit);
    conclusion.explanation += &format!(
        " All of that is in the first {from}, which may be start-up; after it the worst is \
         {worst}. If no request came so early, judge the rest with `from={}s`.",
        from.as_secs_f64()
    );
    Ok(Some(AfterStartup { from_ns: from, verdict, worst_ns }))
}
