//! Marking that a single-threaded application does itself, in steps meant to be short.

use super::inquiry::{Draft, Inquiry, Tally, Weight};
use crate::analysis::TimeRange;
use crate::model::{Application, Collector, Nanos};

pub fn long_steps(inquiry: &Inquiry<'_>) -> Option<Draft> {
    if inquiry.track.application != Application::OneThread {
        return None;
    }
    let tally = Tally::of(inquiry.assists.iter().copied())?;
    let (longest, window) = if inquiry.is_one_delay(tally.longest) {
        (tally.longest.length(), tally.window())
    } else {
        longest_reported(inquiry)?
    };
    let advice = match inquiry.track.collector {
        Collector::V8 => {
            "A step grows with what the program allocates meanwhile, and with each huge array or \
             Map that it must scan. Split those, and promote less with a larger \
             --max-semi-space-size. A step also stretches when the process is short of CPU."
        }
        _ => {
            "Keep fewer objects reachable from globals and native handles, which marking starts from."
        }
    };
    (longest > inquiry.slack()).then(|| Draft {
        code: "long-marking-steps",
        title: "Incremental marking blocks the thread in long steps".to_owned(),
        evidence: format!(
            "The longest step took {longest}, which no pause time shows. Marking took {} in all.",
            inquiry.time_and_share(tally.total)
        ),
        advice: advice.to_owned(),
        window,
        section: "timeline",
        weight: Weight { breaks_budget: true, ..inquiry.weigh(&tally) },
    })
}

/// The longest step that a log reports, with the cycle that it was somewhere in.
fn longest_reported(inquiry: &Inquiry<'_>) -> Option<(Nanos, TimeRange)> {
    let steps = inquiry.subject.collections().iter().filter_map(|collection| {
        let marking = collection.marking.as_ref()?;
        let from = collection.start.min(collection.end - marking.wall_time.unwrap_or_default());
        Some((marking.longest_step?, TimeRange { from, to: collection.end }))
    });
    steps.max_by_key(|&(length, _)| length)
}
