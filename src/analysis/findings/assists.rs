//! Go's mark assists, and who allocates enough to be made to do them.

use super::rule::{Draft, RuleInput, Tally, Weight};
use crate::analysis::assists::by_payer;
use crate::model::{Collector, Percent};

/// Of all processors' time.
const NOTABLE_SHARE: f64 = 0.02;

pub fn mark_assists(input: &RuleInput<'_>) -> Option<Draft> {
    if input.track.collector != Collector::Go {
        return None;
    }
    let tally = Tally::of(input.assists.iter().copied())?;
    let share = input.share(tally.total)? / f64::from(input.selection.cpu_count()?);
    let weight = Weight { share, ..input.weigh(&tally) }.at_least(NOTABLE_SHARE)?;

    let mut evidence = format!(
        "Goroutines that allocated during a cycle spent {} marking for the GC, {} of all \
         processor time.",
        tally.total,
        Percent(share)
    );
    if input.is_one_delay(tally.longest) {
        evidence += &format!(" The longest assist ran for {}.", tally.longest.length());
    }
    let top = by_payer(&input.selection).into_iter().find(|payer| payer.function.is_some());
    let place = match &top {
        Some(payer) => {
            evidence += &format!(" {} of that time fell on {}.", Percent(payer.share), payer.name);
            format!("in {}", payer.function.as_deref().unwrap_or_default())
        }
        None => "(an execution trace says where)".to_owned(),
    };
    Some(Draft {
        code: "mark-assists",
        title: "Allocating goroutines are made to do the GC's work".to_owned(),
        evidence,
        advice: format!(
            "Allocate less {place}, or trade memory for fewer cycles: raise GOGC, and GOMEMLIMIT \
             if the heap is near it."
        ),
        window: tally.window(),
        opens: "section=timeline",
        weight,
    })
}
