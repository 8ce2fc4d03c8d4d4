//! The verdict: does the GC alone make a request miss its budget?
//!
//! Guilt needs work that holds a request up directly: pauses, assists, stalls and sweeping, taken
//! lane by lane, since a stall hurts its thread however many others run. Background work delays
//! nobody on a machine with a processor to spare, so it can only raise a doubt. Innocence needs a
//! file that would have shown the guilt.

use serde::Serialize;
use utoipa::ToSchema;

use super::gaps;
use super::inquiry::{Inquiry, Tally, counted};
use crate::analysis::latency::RequestLatency;
use crate::analysis::parameters::quantile_name;
use crate::analysis::requests::{GcTime, RequestCosts};
use crate::analysis::{AnswerError, Lens, Subject, View};
use crate::model::{Category, Nanos};

const DIRECT: [Category; 3] = [Category::Stw, Category::Assist, Category::Sweep];
/// The quantiles of latency that say how many requests miss, each with that many in words.
const LADDER: [(f64, &str); 4] =
    [(0.5, "half"), (0.9, "1 in 10"), (0.99, "1 in 100"), (0.999, "1 in 1,000")];
const P99: f64 = 0.99;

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
    /// Why, in a sentence or two.
    pub explanation: String,
    /// The latency of a request that only the GC delays, its work included and background left out.
    pub worst_ns: Option<Nanos>,
    pub p99_ns: Option<Nanos>,
}

/// A verdict, its headline and its explanation.
type Ruling = (Verdict, String, String);

pub fn judge(inquiry: &Inquiry<'_>) -> Judgement {
    let model = direct_latency(inquiry);
    let modelled = model.as_ref().ok();
    // A delay at the range's edge is in no request that finishes inside it, but it happened.
    let single = longest_delay(inquiry).map(|delay| delay + inquiry.work);
    let worst = modelled.map(|latency| latency.worst_ns).max(single);
    let real = RealRequests::of(inquiry);
    let (verdict, headline, explanation) = match (worst, &real, &model) {
        (Some(worst), ..) if worst > inquiry.budget => guilty(inquiry, worst, modelled),
        (_, Some(real), _) if real.by_gc > 0 => {
            let why = "Requests lose time to assists that they wait in, or to several delays each.";
            (Verdict::Gc, format!("The GC breaks a budget of {}", inquiry.budget), why.to_owned())
        }
        (.., Err(reason)) => doubtful(reason.to_string()),
        (.., Ok(latency)) => within_budget(inquiry, worst.unwrap_or(latency.worst_ns)),
    };
    let sentences = [Some(explanation.trim_end().to_owned()), real.map(|real| real.sentence())];
    Judgement {
        verdict,
        headline,
        explanation: sentences.into_iter().flatten().collect::<Vec<_>>().join(" "),
        worst_ns: worst,
        p99_ns: modelled.and_then(p99),
    }
}

fn guilty(inquiry: &Inquiry<'_>, worst: Nanos, model: Option<&RequestLatency>) -> Ruling {
    let (budget, work) = (inquiry.budget, inquiry.work);
    let stretch =
        format!("The GC alone stretches a request with {work} of work to {worst} at worst");
    let headline = format!("The GC breaks a budget of {budget}");
    let Some((model, p99)) = model.and_then(|model| Some((model, p99(model)?))) else {
        return (Verdict::Gc, headline, format!("{stretch}."));
    };
    let mut rungs = model.quantiles.iter().zip(LADDER);
    match rungs.find(|(at, _)| at.latency_ns > budget) {
        Some((_, (_, many))) if p99 > budget => {
            let why = format!("{stretch}, and {p99} at p99. More than {many} miss the budget.");
            (Verdict::Gc, headline, why)
        }
        first_broken => {
            let tail = first_broken.map_or("your worst case".to_owned(), |(at, _)| {
                format!("a {} over the budget", quantile_name(at.quantile))
            });
            let why = format!(
                "{stretch}, but only to {p99} at p99. That explains {tail}; a slow p99 has \
                 another cause, unless requests queue up behind these delays."
            );
            (Verdict::Gc, format!("{headline}, but rarely"), why)
        }
    }
}

fn within_budget(inquiry: &Inquiry<'_>, worst: Nanos) -> Ruling {
    let (budget, work, length) = (inquiry.budget, inquiry.work, inquiry.subject.range.length());
    let fine = if worst > work {
        format!("The GC holds a request with {work} of work to at most {worst}")
    } else {
        "The GC delays no request".to_owned()
    };
    if let Some(gap) = gaps::first(inquiry, budget - worst) {
        return doubtful(format!("{fine} as far as this file shows, but {gap}"));
    }
    if length < budget {
        return doubtful(format!("These {length} are shorter than the budget. Look at more."));
    }
    if let Some(doubt) = background_doubt(inquiry) {
        return doubtful(format!("{fine} while a processor is free. {doubt}"));
    }
    let elsewhere = match super::safepoints::other_stops(inquiry) {
        Some(stops) if stops.weight.breaks_budget => "Stops that are not the GC's do break it.",
        _ => "If requests were slower than that, look elsewhere.",
    };
    let why = format!("{fine} in these {length}, within the budget of {budget}. {elsewhere}");
    (Verdict::NotGc, "It is not the GC".to_owned(), why)
}

fn doubtful(explanation: String) -> Ruling {
    (Verdict::CannotTell, "This file cannot tell whether it is the GC".to_owned(), explanation)
}

fn latency(subject: &Subject<'_>, lens: &Lens, work: Nanos) -> Result<RequestLatency, AnswerError> {
    let (utilization, range) = (subject.utilization(lens)?, subject.range);
    RequestLatency::of(&utilization, range, work, &LADDER.map(|rung| rung.0)).ok_or_else(|| {
        let length = range.length();
        AnswerError::CannotTell(format!(
            "No request with {work} of work can finish in these {length}. Look at more."
        ))
    })
}

fn p99(latency: &RequestLatency) -> Option<Nanos> {
    latency.quantiles.iter().find(|at| at.quantile == P99).map(|at| at.latency_ns)
}

fn direct_latency(inquiry: &Inquiry<'_>) -> Result<RequestLatency, AnswerError> {
    // `safepoint` holds the GC's stopping of threads, but also stops that are no fault of the GC.
    let all_for_gc = inquiry.track.safepoints.iter().all(|stop| stop.for_gc);
    let include = DIRECT.into_iter().chain(all_for_gc.then_some(Category::Safepoint));
    latency(&inquiry.subject, &Lens::new(include, View::PerProc), inquiry.work)
}

/// The longest that one pause, stall, assist or marking step held the application up.
fn longest_delay(inquiry: &Inquiry<'_>) -> Option<Nanos> {
    let subject = &inquiry.subject;
    let longest = [&inquiry.pauses, &inquiry.assists].into_iter().filter_map(|spans| {
        let longest = Tally::of(spans.iter().copied())?.longest;
        inquiry.is_one_delay(longest).then(|| longest.length())
    });
    let stops = subject.within(&inquiry.track.safepoints, |stop| stop.start);
    let gross = stops.iter().filter(|stop| stop.for_gc).map(|stop| stop.end - stop.start);
    let steps = subject.collections().iter().filter_map(|it| it.marking.as_ref()?.longest_step);
    longest.chain(gross).chain(steps).max()
}

/// Says so if the collector's own threads would break the budget on a fully busy machine.
fn background_doubt(inquiry: &Inquiry<'_>) -> Option<String> {
    let subject = &inquiry.subject;
    subject.overlapping_spans().find(|span| span.category == Category::Background)?;
    // With no CPU count, one CPU bounds the harm.
    let busy =
        Subject { cpus: subject.cpus.or(subject.cpu_count().is_none().then_some(1)), ..*subject };
    match latency(&busy, &Lens::default(), inquiry.work) {
        Ok(latency) if latency.worst_ns <= inquiry.budget => None,
        _ if subject.cpu_count().is_none() => Some(
            "Whether its background threads leave one depends on the CPU count: give `cpus`."
                .into(),
        ),
        Ok(latency) => Some(format!(
            "On a fully busy machine its background threads would stretch that to {}: check the \
             CPU load and any CPU quota.",
            latency.worst_ns
        )),
        Err(reason) => Some(reason.to_string()),
    }
}

/// The requests that the program itself marked.
struct RealRequests {
    count: usize,
    missed: usize,
    /// Those that missed and lost more to the GC than a request can bear.
    by_gc: usize,
}

impl RealRequests {
    fn of(inquiry: &Inquiry<'_>) -> Option<Self> {
        let costs = RequestCosts::new(&inquiry.subject).ok()??;
        let slow = costs.tasks().filter(|task| task.end - task.start > inquiry.budget);
        let missed: Vec<GcTime> = slow.map(|task| costs.lost(task)).collect();
        let real = Self {
            count: costs.tasks().count(),
            missed: missed.len(),
            by_gc: missed.iter().filter(|lost| lost.gc_ns > inquiry.slack()).count(),
        };
        (real.count > 0).then_some(real)
    }

    fn sentence(&self) -> String {
        let of_all = format!("Of the trace's {}", counted(self.count, "real request"));
        match self.missed {
            0 => format!("{of_all}, none missed it."),
            missed => {
                format!(
                    "{of_all}, {missed} missed it, and the GC alone accounts for {}.",
                    self.by_gc
                )
            }
        }
    }
}
