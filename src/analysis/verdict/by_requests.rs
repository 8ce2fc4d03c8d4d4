//! The verdict on measured requests.
//!
//! It is `gc` if the GC caused slow requests beyond chance, however many more were slow for other
//! reasons. The model's doubts matter only if the other slow requests coincide with collections.

use super::model::Model;
use super::{Conclusion, Verdict, by_model, gaps};
use crate::analysis::requests::Measured;
use crate::model::{Count, Fidelity, Percent};

pub fn conclude(model: &Model<'_>, measured: &Measured) -> Conclusion {
    let (evidence, missed) = (&measured.evidence, missed(model, measured));
    // Whole seconds allow no test of chance, so the model must agree instead.
    let is_coarse =
        model.selection.source.requests.as_ref().is_some_and(|it| it.whole_seconds.is_some());
    if evidence.is_significant
        || (is_coarse && measured.slow_by_gc > Some(0) && model.breaks_budget())
    {
        return caused_by_gc(model, measured, &missed);
    }
    let with_model = || {
        let modelled = by_model::conclude(model);
        Conclusion { explanation: format!("{missed}. {}", modelled.explanation), ..modelled }
    };
    let cannot_tell = |why: &str| Conclusion::cannot_tell(format!("{missed}. {why}"));
    if let Some(unaligned) = &evidence.unaligned {
        return match with_model() {
            _ if unaligned.is_other_period => cannot_tell(&unaligned.reason),
            _ if measured.over_budget == 0 => Conclusion::not_gc(format!("{missed}.")),
            cleared if cleared.verdict == Verdict::NotGc => cleared,
            doubted => Conclusion::cannot_tell(format!(
                "{} {}",
                doubted.explanation.trim_end(),
                unaligned.reason
            )),
        };
    }
    let Some(log) = &model.selection.source.requests else {
        // A task begins only once its code runs, so it cannot show the wait before that.
        let mut modelled = with_model();
        if modelled.verdict == Verdict::Gc {
            modelled.headline = format!(
                "The GC breaks a budget of {}, though not for the marked requests",
                model.budget.limit
            );
        } else if modelled.verdict == Verdict::NotGc {
            modelled.explanation += &other_causes(model, measured);
        }
        return modelled;
    };
    if evidence.inside_pauses > 0 && model.breaks_budget() {
        return cannot_tell(&format!(
            "Some were answered while this program was paused ({}), so the clocks are skewed or \
             the requests went to another process. Give its true start as `started`, or a log of \
             its own requests.",
            Count::from(evidence.inside_pauses)
        ));
    }
    if measured.over_budget == 0 {
        let could = model.worst().filter(|_| model.breaks_budget()).map(|worst| {
            format!(" The GC could have stretched one to {worst}, so more traffic may miss it.")
        });
        return Conclusion::not_gc(format!("{missed}.{}", could.unwrap_or_default()));
    }
    if let Some(gap) = gaps::missing_work(&model.selection) {
        return cannot_tell(&format!("This file does not explain them, but {gap}"));
    }
    let slow_by_gc = Count::from(measured.slow_by_gc.unwrap_or(0));
    let period = evidence.period.unwrap_or(model.selection.range);
    let coincide =
        || evidence.unexplained.meets_collections(period, model.selection.track, log.precision());
    if (slow_by_gc.0 > 0 || coincide())
        && let doubted = by_model::conclude(model)
        && doubted.verdict != Verdict::NotGc
    {
        let sign = match slow_by_gc.0 {
            0 => "The GC's recorded delays do not explain them, but they coincide with its collections".to_owned(),
            _ => format!("GC work fills {slow_by_gc} of them, which could be chance in so short a time"),
        };
        return cannot_tell(&format!("{sign}. {}", doubted.explanation));
    }
    let share = match slow_by_gc.0 {
        0 => "the GC caused none of them".to_owned(),
        _ => format!("GC work fills {slow_by_gc} of them, no more than chance would"),
    };
    Conclusion::not_gc(format!("{missed}, and {share}.{}", other_causes(model, measured)))
}

/// `59 of your 801 requests missed 100 ms`
fn missed(model: &Model<'_>, measured: &Measured) -> String {
    let slow = match measured.over_budget {
        0 => "None".to_owned(),
        count => Count::from(count).to_string(),
    };
    let count = Count::from(measured.count);
    let requests = if measured.count == 1 { "request" } else { "requests" };
    match model.selection.source.requests {
        Some(_) => format!("{slow} of your {count} {requests} missed {}", model.budget.limit),
        None => format!(
            "{slow} of the {count} {requests} that this trace marks missed {}",
            model.budget.limit
        ),
    }
}

fn caused_by_gc(model: &Model<'_>, measured: &Measured, missed: &str) -> Conclusion {
    let (by_gc, slow) = (measured.slow_by_gc.unwrap_or(0), measured.over_budget);
    let (count, share) = (Count::from(by_gc), Percent(by_gc as f64 / slow as f64));
    let (headline, caused) = match slow {
        1 => ("The GC caused the one slow request".to_owned(), "it".to_owned()),
        _ if by_gc == slow => {
            (format!("The GC caused all {count} slow requests"), format!("all {count}"))
        }
        _ => (
            format!("The GC caused {count} of the {} slow requests ({share})", Count::from(slow)),
            format!("{count} of them"),
        ),
    };
    let queued = match measured.slow_in_queue.unwrap_or(0) {
        0 => String::new(),
        queued => format!(" ({} through the queue behind it)", Count::from(queued)),
    };
    // Where few are slow the p99 does not show them.
    let (figure, with, without) = match measured.p99_ns > model.budget.limit {
        true => ("p99", measured.p99_ns, measured.p99_without_gc_ns),
        false => ("slowest", measured.max_ns, measured.max_without_gc_ns),
    };
    let explanation = format!(
        "{missed}, the GC caused {caused}{queued}, and without it your {figure} would be {}, not \
         {with}.{}",
        without.unwrap_or(with),
        other_causes(model, measured)
    );
    Conclusion::new(Verdict::Gc, headline, explanation)
}

/// What is known of the slow requests that are not the GC's, after a space.
fn other_causes(model: &Model<'_>, measured: &Measured) -> String {
    let others = measured.over_budget - measured.slow_by_gc.unwrap_or(0);
    if others == 0 {
        return String::new();
    }
    let (bursts, selection) = (&measured.bursts, &model.selection);
    let which = match measured.slow_by_gc {
        Some(1..) => format!("the other {}", Count::from(others)),
        _ => "these".to_owned(),
    };
    let when = match bursts.largest.first() {
        Some(largest) => format!(
            " Of {which}, {} come in {}, the largest at {}.",
            if bursts.requests == others {
                "all".to_owned()
            } else {
                Count::from(bursts.requests).to_string()
            },
            if bursts.count == 1 {
                "one burst".to_owned()
            } else {
                format!("{} bursts", Count::from(bursts.count))
            },
            selection.clock.label(largest.from_ns)
        ),
        None if others < 3 => String::new(),
        None => format!(" Of {which}, none come in a burst."),
    };
    let longest_stop = bursts.largest.iter().max_by_key(|burst| burst.other_stop_ns);
    let name = longest_stop.and_then(|burst| burst.other_stop.as_ref());
    let is_recorded = selection.track.coverage.safepoint.fidelity != Fidelity::Absent;
    let why = match measured.slow_by_other_stop.unwrap_or(0) {
        0 if !is_recorded => " This file does not record other stops of the world.".to_owned(),
        0 if 2 * bursts.requests > others => {
            " No other stop of the world explains them: look for something that they share, such \
             as a lock or a dependency."
                .to_owned()
        }
        0 => " No other stop of the world explains the rest.".to_owned(),
        stopped => format!(
            " Stops of the world that are not the GC's caused {}{}.",
            Count::from(stopped),
            name.map(|name| format!(" ({name})")).unwrap_or_default()
        ),
    };
    when + &why
}
