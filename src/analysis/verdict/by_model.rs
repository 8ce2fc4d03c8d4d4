//! The verdict without measured requests.
//!
//! `gc` needs work that holds a request up directly. Background work delays nobody on a machine
//! with a processor to spare, so it can only raise a doubt. `not-gc` needs a file that would have
//! shown the delay.

use super::model::{DIRECT, Model, Modelled, QUANTILES};
use super::{Conclusion, Verdict, gaps};
use crate::analysis::parameters::quantile_name;
use crate::analysis::{IncludeFlags, Scope, Selection, View};
use crate::model::{Application, Category, Nanos};

/// How many requests miss when each of [`QUANTILES`] does.
const HOW_MANY: [&str; 4] = ["half", "1 in 10", "1 in 100", "1 in 1,000"];

pub fn conclude(model: &Model<'_>) -> Conclusion {
    match (model.worst(), &model.latency) {
        (Some(worst), _) if model.breaks_budget() => over_budget(model, worst),
        (_, Err(reason)) => Conclusion::cannot_tell(reason.to_string()),
        (worst, Ok(latency)) => within_budget(model, worst.unwrap_or(latency.worst)),
    }
}

fn over_budget(model: &Model<'_>, worst: Nanos) -> Conclusion {
    let (limit, work) = (model.budget.limit, model.budget.work);
    let headline = format!("The GC breaks a budget of {limit}");
    let alone = match model.budget.rate {
        Some(rate) => format!("and the queue behind it, at {rate}, stretch"),
        None => "alone stretches".to_owned(),
    };
    let stretch =
        format!("{} {alone} a request with {work} of work to {worst} at worst", the_gc(model));
    let Ok(Modelled { quantiles: latencies @ [_, _, p99, _], .. }) = model.latency else {
        return Conclusion::new(Verdict::Gc, headline, format!("{stretch}."));
    };
    let first_broken = latencies.iter().position(|&latency| latency > limit);
    if let Some(index) = first_broken.filter(|_| p99 > limit) {
        let many = HOW_MANY[index];
        let why = format!("{stretch} and {p99} at p99. More than {many} miss the budget.");
        return Conclusion::new(Verdict::Gc, headline, why);
    }
    let tail = first_broken.map_or("worst case".to_owned(), |at| quantile_name(QUANTILES[at]));
    let p99_cause = match model.budget.rate {
        Some(_) => "; a slow p99 has another cause.",
        None => {
            ". Requests that queue behind these delays may slow the p99 too: give `rate`, or a \
             request log, to count them."
        }
    };
    let why =
        format!("{stretch}, but only to {p99} at p99. That explains a slow {tail}{p99_cause}");
    Conclusion::new(Verdict::Gc, format!("{headline}, but rarely"), why)
}

fn within_budget(model: &Model<'_>, worst: Nanos) -> Conclusion {
    let (selection, limit, work) = (&model.selection, model.budget.limit, model.budget.work);
    let fine = if worst > work {
        format!("{} stretches a request with {work} of work to at most {worst}", the_gc(model))
    } else {
        "The GC delays no request".to_owned()
    };
    if let Some(gap) = gaps::first(model, limit - worst) {
        return Conclusion::cannot_tell(format!("{fine} as far as this file shows, but {gap}"));
    }
    let recorded = selection.track.duration - selection.range.from;
    if recorded < limit {
        let why = format!("These {recorded} are shorter than the budget. Look at a longer range.");
        return Conclusion::cannot_tell(why);
    }
    if model.flags.view == View::System && model.has.assist {
        let why = format!("{fine} over all threads, but there are too many to follow each.");
        return Conclusion::cannot_tell(why);
    }
    let has_other_cause = has_long_other_stop(model);
    if !has_other_cause && let Some(doubt) = doubt_from_stops(model) {
        return Conclusion::cannot_tell(format!("{fine}. {doubt}"));
    }
    if let Some(doubt) = doubt_from_background(model) {
        return Conclusion::cannot_tell(format!("{fine} while a processor is free. {doubt}"));
    }
    let elsewhere = match has_other_cause {
        true => "Stops that are not the GC's do break it.",
        false => "If requests are slow, look elsewhere.",
    };
    let length = selection.range.length();
    Conclusion::not_gc(format!(
        "{fine} in these {length}, so the budget of {limit} holds. {elsewhere}"
    ))
}

/// Opens a sentence, naming the view where the system view would give lower figures.
fn the_gc(model: &Model<'_>) -> &'static str {
    match model.selection.track.application {
        _ if !model.has.assist || model.flags.view == View::System => "The GC",
        Application::Processors => "On a single processor (the per-proc view), the GC",
        Application::Threads => "On a single thread (the per-proc view), the GC",
        Application::OneThread => "The GC",
    }
}

fn has_long_other_stop(model: &Model<'_>) -> bool {
    // The first stop may start the recording, or hold a pause that was logged in an earlier file.
    let stops = model.selection.track.safepoints.get(1..).unwrap_or_default();
    let stops = model.selection.within(stops, |stop| stop.start);
    stops.iter().any(|stop| !stop.for_gc && stop.end - stop.start > model.budget.slack())
}

/// Says so if the budget breaks once all safepoint time counts, the GC's and the rest together.
fn doubt_from_stops(model: &Model<'_>) -> Option<String> {
    if !model.has.safepoint || model.flags.include().contains(Category::Safepoint) {
        return None;
    }
    let flags =
        IncludeFlags::new(DIRECT.into_iter().chain([Category::Safepoint]), model.flags.view);
    match model.run(&model.selection, &flags) {
        Ok(latency) if latency.worst <= model.budget.limit => None,
        Ok(latency) => Some(format!(
            "With every stop of the world, not all of them the GC's, that becomes {}.",
            latency.worst
        )),
        Err(reason) => Some(reason.to_string()),
    }
}

/// Says so if the collector's own threads would break the budget on a fully busy machine.
fn doubt_from_background(model: &Model<'_>) -> Option<String> {
    if !model.has.background {
        return None;
    }
    // With no CPU count, one CPU bounds the harm.
    let selection = model.selection;
    let lacks_cpus = selection.cpu_count().is_none();
    let cpus = if lacks_cpus { Some(1) } else { selection.scope.cpus };
    let busy = Selection { scope: Scope { cpus, ..selection.scope }, ..selection };
    match model.run(&busy, &IncludeFlags::default()) {
        Ok(latency) if latency.worst <= model.budget.limit => None,
        _ if lacks_cpus => Some(
            "Whether its background threads leave one depends on the CPU count: give `cpus`."
                .into(),
        ),
        Ok(latency) => Some(format!(
            "On a fully busy machine its background threads would make that {}: check the CPU \
             load and any CPU quota.",
            latency.worst
        )),
        Err(reason) => Some(reason.to_string()),
    }
}
