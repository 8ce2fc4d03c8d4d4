//! The verdict: does the GC alone make a request miss its budget?
//!
//! Guilt needs work that holds a request up directly. Background work delays nobody on a machine
//! with a processor to spare, so it can only raise a doubt. Innocence needs a file that would have
//! shown the guilt.

pub(super) mod delays;
mod gaps;

use serde::Serialize;
use utoipa::ToSchema;

use super::findings::rule::{RuleInput, counted};
use super::findings::safepoints;
use crate::analysis::parameters::quantile_name;
use crate::analysis::{IncludeFlags, Selection, View};
use crate::model::{Application, Category, Nanos};
use delays::{DIRECT, Delays, LADDER, RealRequests, latency};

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

pub fn judge(input: &RuleInput<'_>, delays: &Delays<'_>) -> Judgement {
    let worst = delays.worst(input.work);
    let has_victims = delays.real.as_ref().is_some_and(|real| !real.victims.is_empty());
    let (verdict, headline, reason) = match (worst, &delays.model) {
        (Some(worst), _) if worst > input.budget => guilty(input, delays, worst),
        _ if has_victims => {
            let why = format!("The GC took more than {} from a single request.", input.slack());
            (Verdict::Gc, format!("The GC breaks a budget of {}", input.budget), why)
        }
        (_, Err(reason)) => doubtful(reason.to_string()),
        (_, Ok(latency)) => within_budget(input, delays, worst.unwrap_or(latency.worst_ns)),
    };
    let real = delays.real.as_ref().map(about_real_requests).unwrap_or_default();
    let explanation = format!("{}{real}", reason.trim_end());
    Judgement { verdict, headline, explanation, worst_ns: worst, p99_ns: delays.p99() }
}

fn guilty(input: &RuleInput<'_>, delays: &Delays<'_>, worst: Nanos) -> Ruling {
    let (budget, work) = (input.budget, input.work);
    let headline = format!("The GC breaks a budget of {budget}");
    let stretch = format!(
        "{} alone stretches a request with {work} of work to {worst} at worst",
        the_gc(input, delays)
    );
    let (Ok(model), Some(p99)) = (&delays.model, delays.p99()) else {
        return (Verdict::Gc, headline, format!("{stretch}."));
    };
    if delays.real.as_ref().is_some_and(|real| real.missed == 0) {
        let why = format!("{stretch} and {p99} at p99, if it runs where the GC strikes.");
        return (Verdict::Gc, format!("{headline}, though not for the marked requests"), why);
    }
    // A log names only the threads that stalled.
    let only_stalled = input.track.application == Application::Threads
        && delays.flags.view == View::PerProc
        && !input.assists.is_empty();
    let whose = if only_stalled { " on the threads that it holds back" } else { "" };
    match model.quantiles.iter().zip(LADDER).find(|(at, _)| at.latency_ns > budget) {
        Some((_, (_, many))) if p99 > budget => {
            let why =
                format!("{stretch} and {p99} at p99. More than {many} miss the budget{whose}.");
            (Verdict::Gc, headline, why)
        }
        // The real requests outweigh the model, which knows nothing of their sizes.
        _ if delays.real.as_ref().is_some_and(|real| real.victims.len() * 100 > real.count) => {
            (Verdict::Gc, headline, format!("{stretch}."))
        }
        first_broken => {
            let tail =
                first_broken.map_or("worst case".to_owned(), |(at, _)| quantile_name(at.quantile));
            let why = format!(
                "{stretch}, but only to {p99} at p99. That explains a slow {tail}; a slow p99 has \
                 another cause, unless requests queue up behind these delays."
            );
            (Verdict::Gc, format!("{headline}, but rarely"), why)
        }
    }
}

fn within_budget(input: &RuleInput<'_>, delays: &Delays<'_>, worst: Nanos) -> Ruling {
    let (budget, work, length) = (input.budget, input.work, input.selection.range.length());
    let fine = if worst > work {
        format!(
            "{} stretches a request with {work} of work to at most {worst}",
            the_gc(input, delays)
        )
    } else {
        "The GC delays no request".to_owned()
    };
    if let Some(gap) = gaps::first(input, budget - worst) {
        return doubtful(format!("{fine} as far as this file shows, but {gap}"));
    }
    if length < budget {
        return doubtful(format!(
            "These {length} are shorter than the budget. Look at a longer stretch."
        ));
    }
    if delays.flags.view == View::System && !input.assists.is_empty() {
        return doubtful(format!(
            "{fine} over all threads, but there are too many to follow each."
        ));
    }
    let other_culprit = safepoints::other_stops(input).is_some_and(|it| it.weight.breaks_budget);
    if !other_culprit && let Some(doubt) = doubt_from_stops(input, delays) {
        return doubtful(format!("{fine}. {doubt}"));
    }
    if let Some(doubt) = doubt_from_background(input) {
        return doubtful(format!("{fine} while a processor is free. {doubt}"));
    }
    let elsewhere = match other_culprit {
        true => "Stops that are not the GC's do break it.",
        false => "If requests are slow, look elsewhere.",
    };
    let why = format!("{fine} in these {length}, so the budget of {budget} holds. {elsewhere}");
    (Verdict::NotGc, "It is not the GC".to_owned(), why)
}

/// Opens a sentence, naming the view where the system view would give lower figures.
fn the_gc(input: &RuleInput<'_>, delays: &Delays<'_>) -> &'static str {
    match input.track.application {
        _ if input.assists.is_empty() || delays.flags.view == View::System => "The GC",
        Application::Processors => "On a single processor (the per-proc view), the GC",
        Application::Threads => "On a single thread (the per-proc view), the GC",
        Application::OneThread => "The GC",
    }
}

fn doubtful(explanation: String) -> Ruling {
    (Verdict::CannotTell, "This file cannot tell whether it is the GC".to_owned(), explanation)
}

/// Says so if the budget breaks once all safepoint time counts, the GC's and the rest together.
fn doubt_from_stops(input: &RuleInput<'_>, delays: &Delays<'_>) -> Option<String> {
    let flags =
        IncludeFlags::new(DIRECT.into_iter().chain([Category::Safepoint]), delays.flags.view);
    match latency(&input.selection, &flags, input.work) {
        Ok(latency) if latency.worst_ns <= input.budget => None,
        Ok(latency) => Some(format!(
            "With every stop of the world, not all of them the GC's, that becomes {}.",
            latency.worst_ns
        )),
        Err(reason) => Some(reason.to_string()),
    }
}

/// Says so if the collector's own threads would break the budget on a fully busy machine.
fn doubt_from_background(input: &RuleInput<'_>) -> Option<String> {
    let selection = &input.selection;
    selection.overlapping_spans().find(|span| span.category == Category::Background)?;
    // With no CPU count, one CPU bounds the harm.
    let lacks_cpus = selection.cpu_count().is_none();
    let busy = Selection { cpus: if lacks_cpus { Some(1) } else { selection.cpus }, ..*selection };
    match latency(&busy, &IncludeFlags::default(), input.work) {
        Ok(latency) if latency.worst_ns <= input.budget => None,
        _ if lacks_cpus => Some(
            "Whether its background threads leave one depends on the CPU count: give `cpus`."
                .into(),
        ),
        Ok(latency) => Some(format!(
            "On a fully busy machine its background threads would make that {}: check the CPU \
             load and any CPU quota.",
            latency.worst_ns
        )),
        Err(reason) => Some(reason.to_string()),
    }
}

fn about_real_requests(real: &RealRequests<'_>) -> String {
    let all = counted(real.count, "request");
    match (real.missed, real.victims.len()) {
        (0, _) => format!(" Of the {all} that this trace marks, none missed the budget."),
        (missed, 0) => format!(
            " Of the {all} that this trace marks, {missed} missed the budget, none through the GC alone."
        ),
        (missed, victims) => format!(
            " Of the {all} that this trace marks, {missed} missed the budget, {victims} through the GC alone."
        ),
    }
}
