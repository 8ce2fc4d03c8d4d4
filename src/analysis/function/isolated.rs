//! The pauses that have nothing but idle time around them, which are most of a long log.
//!
//! A window no longer than that idle time meets such a pause alone, so the pause's duration says
//! all about the losses, and no window has to slide over it.

use std::ops::Range;

use super::slide::Slide;
use super::{FULL, Function, Step, Windows};

/// One in so many pauses, those with the least idle time, are not counted as isolated.
const CROWDED_SHARE: usize = 64;

/// A stretch of a function, prepared for the distributions of many window lengths.
pub struct Stretch<'a> {
    pub function: &'a Function,
    pub time: Range<u64>,
    /// `None` if too few pauses are isolated to save time.
    pub isolated: Option<IsolatedPauses<'a>>,
}

pub struct IsolatedPauses<'a> {
    /// Each has at least this much idle time before and after it.
    pub clearance: u64,
    /// Shortest first.
    pub durations: Vec<u32>,
    /// The times between them that are not all idle, each with the steps from its start on.
    others: Vec<(Range<u64>, &'a [Step])>,
}

impl<'a> Stretch<'a> {
    pub fn new(function: &'a Function, time: Range<u64>) -> Self {
        Self { function, isolated: IsolatedPauses::find(function, &time), time }
    }
}

impl<'a> IsolatedPauses<'a> {
    fn find(function: &'a Function, time: &Range<u64>) -> Option<Self> {
        let first = function.steps().index_at(time.start);
        let steps = function.steps().starting_at(first);
        let count = function.steps().index_at(time.end - 1) - first + 1;
        // The index, duration and clearance of each full stop between two idle steps.
        let stop = |(index, [before, pause, after, next]): (usize, &[Step; 4])| {
            let clearance =
                (pause.at - before.at.max(time.start)).min(next.at.min(time.end) - after.at);
            let duration = u32::try_from(after.at - pause.at).ok()?;
            ((before.level, pause.level, after.level) == (0, FULL, 0)).then_some((
                index + 1,
                duration,
                clearance,
            ))
        };
        let stops = || steps[..=count].array_windows().enumerate().filter_map(stop);

        let mut clearances: Vec<u64> = stops().map(|(.., clearance)| clearance).collect();
        let stop_count = clearances.len();
        if stop_count * 4 < count {
            return None;
        }
        let clearance = *clearances.select_nth_unstable(stop_count / CROWDED_SHARE).1;
        drop(clearances);

        let (mut durations, mut others) = (Vec::with_capacity(stop_count), Vec::new());
        let mut add_other = |from: usize, to: usize| {
            if to > from + 1 || steps[from].level > 0 {
                let (start, end) = (steps[from].at.max(time.start), steps[to].at.min(time.end));
                others.push((start..end, &steps[from..]));
            }
        };
        let mut after_last = 0;
        for (index, duration, _) in stops().filter(|stop| stop.2 >= clearance) {
            durations.push(duration);
            add_other(after_last, index);
            after_last = index + 1;
        }
        add_other(after_last, count);
        durations.sort_unstable();
        Some(Self { clearance, durations, others })
    }

    /// The windows that meet none of these pauses but may lose something. They must be no longer
    /// than the clearance.
    pub fn other_windows(&self, length: u64) -> impl Iterator<Item = Slide<'a>> {
        self.others.iter().map(move |&(ref time, near)| {
            let windows = Windows { length, first: time.start, last: time.end - length };
            let passed = near[1..].iter().take_while(|step| step.at <= time.start + length).count();
            Slide { windows, near, far: &near[passed..] }
        })
    }
}
