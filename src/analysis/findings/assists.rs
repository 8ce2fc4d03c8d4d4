//! Mark assists, the waiting inside them, and who allocates enough to be made to do them.

use super::rule::{RuleInput, Tally, counted};
use super::symptom::Weight;
use super::{Problem, Symptom};
use crate::analysis::assists::{Payer, by_payer, waits};
use crate::analysis::requests::is_one_delay;
use crate::model::{AssistKind, Nanos, Percent};

/// Of all processors' time.
const NOTABLE_SHARE: f64 = 0.02;
/// A function with less of the assists is not where to start.
const NOTABLE_PAYER: f64 = 0.10;

pub fn mark_assists(input: &RuleInput<'_>) -> Option<Symptom> {
    let marking = input.assists_of(&[AssistKind::Mark]);
    let waiting = Tally::of(waits(&input.selection).map(|wait| input.clipped(&wait)));
    let worst = [marking, waiting].into_iter().flatten().max_by_key(|it| it.longest.length())?;
    let marked = marking.map_or(Nanos::ZERO, |it| it.total);
    let share = input.share(marked)? / f64::from(input.selection.cpu_count()?);
    let harm = [marking, waiting].iter().flatten().map(|it| it.harm).sum();
    let weight = Weight { share, harm, ..input.weigh(&worst) }.at_least(NOTABLE_SHARE)?;

    let mut evidence = format!(
        "The {}s that allocated during a cycle spent {} marking for the GC, {} of all processor \
         time.",
        input.selection.words().thread,
        marked,
        Percent(share)
    );
    if let Some(Tally { longest, .. }) = marking.filter(|it| is_one_delay(input.track, &it.longest))
    {
        let (length, at) = (longest.length(), input.at(longest.start));
        evidence += &format!(" The longest assist ran for {length}{at}.");
    }
    if let Some(Tally { count, total, longest, .. }) = waiting {
        evidence += &format!(
            " {} also had to wait, which no curve shows, and lasted {total} in all. The longest \
             took {} (\"{}\"){}.",
            counted(count, "assist"),
            longest.length(),
            input.track.names[longest.label],
            input.at(longest.start)
        );
    }
    let top = top_function(input);
    evidence.extend(
        top.iter()
            .map(|(it, share)| format!(" {} of that time fell on {}.", Percent(*share), it.name)),
    );
    let function = top.and_then(|(payer, _)| payer.function);
    let problem = Problem::MarkAssists { function };
    Some(Symptom { problem, evidence, window: worst.window(), weight })
}

/// The program's own code that lost most, with its share.
fn top_function(input: &RuleInput<'_>) -> Option<(Payer, f64)> {
    let payers = by_payer(&input.selection);
    let all = payers.iter().map(Payer::lost).sum();
    let runtime_code = input.selection.words().runtime_code;
    let is_the_programs = |name: &str| !runtime_code.iter().any(|it| name.starts_with(it));
    let top = payers.into_iter().find(|it| it.function.as_deref().is_some_and(is_the_programs))?;
    let share = top.lost().share_of(all)?;
    (share >= NOTABLE_PAYER).then_some((top, share))
}
