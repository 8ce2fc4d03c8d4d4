//! The worst windows of one length: the lowest, then the lowest that overlaps none taken, and so on.
//!
//! Each window taken divides its free range in two, so only those two are searched again.
//!
//! A window is part of an event: the steps around it whose loss is nearer to its own than to the
//! mean of the range. An event continues across a gap that is shorter than the window, if the gap
//! and what follows it still lose that much together.

use std::cmp::{Ordering, Reverse};

use super::{Series, Utilization, mean_of_window, windows_in};
use crate::analysis::TimeRange;
use crate::analysis::cancel::checkpoint;
use crate::analysis::function::{FULL, Loss, Step};
use crate::model::{LaneId, Nanos};

/// A window that lost something.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Dip {
    pub range: TimeRange,
    pub event: TimeRange,
    pub lane: Option<LaneId>,
    pub utilization: f64,
}

impl Dip {
    fn order(&self, other: &Self) -> Ordering {
        self.utilization.total_cmp(&other.utilization).then(self.range.from.cmp(&other.range.from))
    }

    fn with_its_event(&self) -> TimeRange {
        let (window, event) = (self.range, self.event);
        TimeRange { from: window.from.min(event.from), to: window.to.max(event.to) }
    }

    fn longest_first(&self) -> (Reverse<Nanos>, Nanos) {
        (Reverse(self.event.length()), self.range.from)
    }
}

impl Utilization {
    /// Up to `count` of them, worst first. Ties go to the earliest.
    pub fn worst(&self, range: TimeRange, length: Nanos, count: usize) -> Vec<Dip> {
        let mut search = Search::new(self, range, length, false);
        let mut taken = Vec::new();
        while let Some(dip) = search.lowest() {
            taken.push(dip);
            if taken.len() >= count {
                break;
            }
            search.take(dip.range);
        }
        taken
    }

    /// One window for each of up to `count` events, worst first. Ties go to the longest event.
    /// What borders on a worse event is its start or its end, and is passed over.
    pub fn worst_events(&self, range: TimeRange, length: Nanos, count: usize) -> Vec<Dip> {
        let mut search = Search::new(self, range, length, true);
        let mut taken: Vec<Dip> = Vec::new();
        // Under a steady load everything borders on something.
        let mut may_pass_over = 10 * count;
        while let Some(lowest) = search.lowest().filter(|_| taken.len() < count) {
            let mut tied = search.level_with(lowest.utilization, count);
            tied.push(lowest);
            tied.sort_by_key(|dip| Reverse(dip.event.length()));
            for dip in tied {
                let passes_over = may_pass_over > 0 && search.borders_on_taken(dip.event);
                if taken.len() < count && search.take(dip.with_its_event()) {
                    match passes_over {
                        true => may_pass_over -= 1,
                        false => taken.push(dip),
                    }
                }
            }
        }
        taken.sort_by(|a, b| {
            a.utilization.total_cmp(&b.utilization).then(a.longest_first().cmp(&b.longest_first()))
        });
        taken
    }
}

struct Search<'a> {
    utilization: &'a Utilization,
    range: TimeRange,
    length: Nanos,
    /// Whether events keep out of what is taken.
    separate_events: bool,
    /// What is not taken yet and still loses something, each with its lowest window.
    free: Vec<(TimeRange, Dip)>,
}

impl<'a> Search<'a> {
    fn new(
        utilization: &'a Utilization,
        range: TimeRange,
        length: Nanos,
        separate_events: bool,
    ) -> Self {
        let mut search = Self { utilization, range, length, separate_events, free: Vec::new() };
        search.add(range);
        search
    }

    fn lowest(&self) -> Option<Dip> {
        self.free.iter().map(|&(_, dip)| dip).min_by(Dip::order)
    }

    fn borders_on_taken(&self, event: TimeRange) -> bool {
        self.free.iter().any(|(free, _)| {
            (event.from == free.from && free.from != self.range.from)
                || (event.to == free.to && free.to != self.range.to)
        })
    }

    /// Removes `taken` from the free ranges, unless some of it was taken before.
    fn take(&mut self, taken: TimeRange) -> bool {
        let holds = |(free, _): &(TimeRange, Dip)| free.from <= taken.from && taken.to <= free.to;
        let Some(index) = self.free.iter().position(holds) else { return false };
        let (free, _) = self.free.swap_remove(index);
        self.add(TimeRange { to: taken.from, ..free });
        self.add(TimeRange { from: taken.to, ..free });
        true
    }

    fn add(&mut self, free: TimeRange) {
        checkpoint();
        let lowest = self.parts(free).filter_map(|part| {
            let found = part.series.function.worst(windows_in(part.room, part.length), 0)?;
            let index = part.series.function.steps().index_at(found.start);
            Some(part.dip(index, Nanos(found.start), found.loss))
        });
        let lowest = lowest.min_by(Dip::order);
        self.free.extend(lowest.map(|dip| (free, dip)));
    }

    /// Each series that has room for a window in `free`.
    fn parts(&self, free: TimeRange) -> impl Iterator<Item = Part<'a>> {
        self.utilization.series_in(self.range).filter_map(move |(series, life)| {
            let length = self.length.min(life.length());
            let room = life.overlap(free.from, free.to).filter(|room| room.length() >= length)?;
            let lost = series.function.steps().lost_between(life.from.0, life.to.0);
            let mean_level = lost as f64 / life.length().as_f64();
            let bounds = if self.separate_events { room } else { life };
            Some(Part { series, room, bounds, length, mean_level })
        })
    }

    /// Every pause longer than the window ties, so those are found in one pass over the steps:
    /// the longest `count` events of each series that stay at `utilization` for a whole window.
    fn level_with(&self, utilization: f64, count: usize) -> Vec<Dip> {
        let level = ((1.0 - utilization) * f64::from(FULL)).round() as u32;
        let ranges = self.free.iter().filter(|(_, lowest)| lowest.utilization == utilization);
        let parts = ranges.flat_map(|&(free, _)| self.parts(free));
        parts.flat_map(|part| part.longest_events_at(level, count)).collect()
    }
}

/// One series in one free range.
struct Part<'a> {
    series: &'a Series,
    room: TimeRange,
    /// Of its events.
    bounds: TimeRange,
    length: Nanos,
    mean_level: f64,
}

impl Part<'_> {
    fn longest_events_at(&self, level: u32, count: usize) -> Vec<Dip> {
        let steps = self.series.function.steps();
        let indices = steps.index_at(self.room.from.0)..steps.index_at(self.room.to.0 - 1) + 1;
        let loss = Loss::from(level) * Loss::from(self.length.0);
        let (mut dips, mut longest_step) = (Vec::<Dip>::new(), Nanos::ZERO);
        for index in indices.filter(|&index| steps.all()[index].level == level) {
            checkpoint();
            let Some(step) = extent(&steps.all()[index..], self.room) else { continue };
            match dips.last_mut() {
                _ if step.length() < self.length => {}
                // An event is shown by its longest step.
                Some(last) if step.from < last.event.to => {
                    if step.length() > longest_step {
                        last.range = TimeRange { from: step.from, to: step.from + self.length };
                        longest_step = step.length();
                    }
                }
                _ => {
                    if dips.len() > 8 * count {
                        dips.sort_by_key(Dip::longest_first);
                        dips.truncate(count);
                    }
                    dips.push(self.dip(index, step.from, loss));
                    longest_step = step.length();
                }
            }
        }
        dips
    }

    /// The window from `start`, which lies in the step at `index`.
    fn dip(&self, index: usize, start: Nanos, loss: Loss) -> Dip {
        let range = TimeRange { from: start, to: start + self.length };
        let own_level = loss as f64 / self.length.as_f64();
        let threshold = own_level.midpoint(self.mean_level).min(own_level.floor());
        let steps = self.series.function.steps().all();
        let mut losing = (index..steps.len() - 1)
            .take_while(|&index| steps[index].at < range.to.0)
            .filter(|&index| f64::from(steps[index].level) >= threshold);
        let first = losing.next().unwrap_or(index);
        let last = losing.last().unwrap_or(first);
        let before = self.reach(steps[..=first].windows(2).rev(), threshold);
        let after = self.reach(steps[last + 1..].windows(2), threshold);
        let (from, to) = (Nanos(steps[first].at) - before, Nanos(steps[last + 1].at) + after);
        Dip {
            range,
            event: self.bounds.overlap(from, to).unwrap_or(range),
            lane: self.series.lane,
            utilization: mean_of_window(loss, self.length.0),
        }
    }

    /// How far an event goes on into `outward`, each of which is a step and the one after it.
    fn reach<'s>(&self, outward: impl Iterator<Item = &'s [Step]>, threshold: f64) -> Nanos {
        let (mut reach, mut gap, mut excess) = (Nanos::ZERO, Nanos::ZERO, 0.0);
        for pair in outward {
            let Some(step) = extent(pair, self.bounds).filter(|_| gap < self.length) else { break };
            gap += step.length();
            excess += (f64::from(pair[0].level) - threshold) * step.length().as_f64();
            if excess >= 0.0 {
                (reach, gap, excess) = (reach + gap, Nanos::ZERO, 0.0);
            }
        }
        reach
    }
}

/// The part of the first of `steps` that lies in `range`.
fn extent(steps: &[Step], range: TimeRange) -> Option<TimeRange> {
    range.overlap(Nanos(steps.first()?.at), Nanos(steps.get(1)?.at))
}
