//! The mean and one window's MMU, from a part of the system's function at a time.
//!
//! Every upload needs these for the list, and the whole function would add a third to its memory.

use super::{FunctionKey, Load, SpanWeights, edges, mean_of_window, windows_in};
use crate::analysis::TimeRange;
use crate::analysis::function::{Function, Loss, StepsBuilder};
use crate::model::{Nanos, Span, Track};

/// Parts overlap by one window, so that each window lies in one of them.
pub fn mean_and_mmu(
    track: &Track,
    key: FunctionKey,
    range: TimeRange,
    window: Nanos,
    edges_per_part: usize,
) -> (f64, f64) {
    let weights = SpanWeights::new(track, key.view, key.cpus);
    let included = |span: &&Span| key.include.contains(span.category) && weights.counts(span);
    let window = window.min(range.length());
    let (mut lost, mut worst, mut counted_until): (Loss, Loss, _) = (0, 0, range.from.0);
    // Searches a part that ends at `end`, and returns the start of the next.
    let mut finish = |part: StepsBuilder, end: Nanos| {
        let overlap = (end - window).0;
        let mut next = StepsBuilder::new(overlap);
        let Some(part) = part.finish(end.0).map(Function::new) else { return next };
        let steps = part.steps();
        let windows = windows_in(TimeRange { from: Nanos(steps.start()), to: end }, window);
        worst = part.worst(windows, worst).map_or(worst, |found| found.loss);
        lost += steps.lost_between(std::mem::replace(&mut counted_until, end.0), end.0);
        steps.all()[steps.index_at(overlap)..]
            .iter()
            .for_each(|step| next.set(step.at, step.level));
        next
    };

    let (mut part, mut load) = (StepsBuilder::new(range.from.0), Load::new(weights));
    let (mut count, mut earliest_end) = (0, range.from + window);
    edges(track.spans.iter().filter(included), weights.resizes(), |at, change| {
        count += 1;
        if count >= edges_per_part && at > earliest_end && at < range.to {
            part = finish(std::mem::replace(&mut part, StepsBuilder::new(0)), at);
            (count, earliest_end) = (0, at + window);
        }
        load.apply(change);
        part.set(at.0, load.level());
    });
    finish(part, range.to);
    (mean_of_window(lost, range.length().0), mean_of_window(worst, window.0))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::{IncludeFlags, Scope, Source, View};

    #[test]
    fn parts_of_any_size_agree_with_the_whole_function() {
        let sample = &include_bytes!("../../../testdata/go/sample.trace.gz")[..];
        let source = Source::local("", crate::read::trace(sample, Default::default()).unwrap());
        let selection = source.select(Scope::default()).unwrap();
        let flags = IncludeFlags::default();
        let whole = selection.utilization(&flags).unwrap();
        let key = FunctionKey { include: flags.include(), view: View::System, cpus: None };
        let end = selection.range.to.0;
        for range in [selection.range, TimeRange { from: Nanos(end / 3), to: Nanos(end / 2) }] {
            for window in [Nanos(50_000), Nanos(end / 100), Nanos(end * 2)] {
                for edges_per_part in [1, 100, usize::MAX] {
                    let (mean, mmu) =
                        mean_and_mmu(selection.track, key, range, window, edges_per_part);
                    assert!((mean - whole.mean(range)).abs() < 1e-12 && mean < 1.0);
                    assert_eq!(mmu, whole.mmu(range, &[window])[0]);
                }
            }
        }
    }
}
