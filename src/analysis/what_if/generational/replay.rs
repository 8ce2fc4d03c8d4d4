//! The replay itself: the recorded allocation, one eden at a time.

use super::eden::Eden;
use super::groups::{Group, Groups};
use super::{Generational, Layout, MAX_DIRECT};
use crate::analysis::what_if::outcome::{Costs, scaled};
use crate::analysis::what_if::statistics::largest;
use crate::analysis::what_if::{Inapplicable, Limits, Replay};

/// What a full collection takes for each live byte, in nanoseconds, where the file has none.
const FULL_COLLECTION_SPEED: f64 = 0.8;

/// The totals of a replay.
#[derive(Default)]
struct Totals {
    young: f64,
    young_time: f64,
    longest_young: f64,
    old: f64,
    /// What was promoted, in units of the old generation's room.
    fillings: f64,
    peak: f64,
}

impl Generational {
    fn replay(&self, limits: &Limits, bias: f64) -> Totals {
        let (mut totals, mut steps) = (Totals::default(), self.stretches.steps());
        // What overflowed may all die young in a larger space, and the recording cannot tell.
        let doubt = if self.overflows && bias < 0.0 { 2.0 * bias } else { bias };
        let (mut eden, pauses) = (Eden::new(&self.young, limits), self.pauses.biased(doubt));
        let live = self.live.bytes
            * if self.live.is_upper_bound { 1.0 + 0.35 * doubt.min(0.0) } else { 1.0 };
        let promotion_power = if doubt < -1.0 { 2.0 } else { 0.5 } * (1.0 - self.direct);
        let (mut occupancy, mut promoted_before) = (self.initial_occupancy, 0.0);
        while steps.remain() {
            let (from, stretch) = (steps.position, self.stretches.at(steps.position));
            let size = eden.size(stretch, occupancy, &pauses);
            let count = steps.advance(size);
            let promoted_now = self.stretches.level(steps.position, 0.0, |it| it.promoted);
            let recorded = promoted_now - std::mem::replace(&mut promoted_before, promoted_now);
            // In a larger eden, more objects have died by the time it is collected.
            let survival = (size / stretch.eden).powf(pauses.exponent - 1.0).min(4.0);
            let survivors = (stretch.survivors * survival * size / stretch.eden).min(size);
            let promoted = (recorded * survival.powf(promotion_power)).min(steps.position - from);
            let promoted = promoted + count * eden.collect(survivors, promoted / count, count);

            let threshold = self.old.threshold(limits, eden.young_size(), live);
            let room = (threshold - live).max(0.02 * live).max(1.0);
            totals.peak = totals.peak.max(occupancy + size.min(steps.position - from));
            // What is alive at the end was promoted at any size.
            let kept =
                self.stretches.level(steps.position, self.initial_occupancy, |it| it.occupancy);
            occupancy = (occupancy + promoted).max(kept.min(live));
            if occupancy > live + room {
                totals.peak = totals.peak.max(live + room + size * (1.0 - self.direct));
                totals.old += ((occupancy - live) / room).floor();
                occupancy = if count > 1.5 { live + (occupancy - live) % room } else { live };
            }
            totals.fillings += promoted / room;
            totals.young += count;
            totals.young_time += count * pauses.mean(size);
            totals.longest_young = totals.longest_young.max(pauses.mean(size));
        }
        totals
    }

    fn check(&self, limits: &Limits) -> Result<(), Inapplicable> {
        if limits.young.is_some() && self.direct > MAX_DIRECT {
            return Err(Inapplicable::AllocatesOld((self.direct * 100.0).round() as u32));
        }
        self.young.check(limits)?;
        let room = |limits| self.old.capacity(limits, Eden::new(&self.young, limits).young_size());
        let (new, live) = (room(limits), self.live.bytes);
        match self.live.is_upper_bound {
            _ if new >= 1.05 * live || new >= room(&Limits::default()) => Ok(()),
            true => Err(Inapplicable::BelowRetainedSize(live as u64)),
            false => Err(Inapplicable::BelowLiveSize(live as u64)),
        }
    }
}

impl Replay for Generational {
    fn predict(&self, limits: &Limits, bias: f64) -> Result<Costs, Inapplicable> {
        self.check(limits)?;
        let (now, new) = (self.replay(&Limits::default(), bias), self.replay(limits, bias));
        let Groups { young, cycles, full, wait_time } = &self.groups;
        let old = |group: &Group| match group.natural() {
            _ if new.old == 0.0 && now.old > 0.0 => 0.0,
            many @ 3.0.. => scaled(many, now.fillings, new.fillings),
            few => (few + new.old - now.old).max(0.0),
        };
        let full_time = FULL_COLLECTION_SPEED * self.live.bytes * 2_f64.powf(bias);
        let (cycles, full) = if self.layout == Layout::Regions {
            let cycles = cycles.with(old(cycles), full_time);
            let failures = self.old.failed_cycles(limits, full.natural(), cycles.natural(), bias);
            // Little of a cycle's time is in pauses.
            let longest_pause = cycles.longest_pause.min(self.groups.cycles.longest_pause);
            (Group { longest_pause, ..cycles }, full.with(failures, full_time))
        } else {
            let cycles_now = cycles.natural();
            let full_count =
                if cycles_now > 0.0 && full.natural() == 0.0 { 0.0 } else { old(full) };
            let cycle_count = if cycles_now > 0.0 { old(cycles) } else { 0.0 };
            (cycles.with(cycle_count, 0.0), full.with(full_count, full_time))
        };
        let emptied = young.natural() + self.replacing * self.groups.full.natural();
        let emptied = scaled(emptied, now.young, new.young);
        let young_count = young.requested + (emptied - self.replacing * full.natural()).max(0.0);
        let young_pause = scaled(
            young.time / young.count,
            now.young_time / now.young,
            new.young_time / new.young,
        );
        let longest_young = scaled(young.longest_pause, now.longest_young, new.longest_young);
        let peak = scaled(self.recorded.peak_heap, now.peak, new.peak);
        Ok(Costs {
            collections: young_count + cycles.count + full.count,
            full_collections: Some(full.count),
            stalls: None,
            gc_time: young_count * (young_pause + wait_time / young.count)
                + cycles.time
                + full.time,
            longest_pause: largest([longest_young, cycles.longest_pause, full.longest_pause]),
            young_pause: Some(young_pause),
            longest_young_pause: Some(longest_young),
            peak_heap: peak.min(self.young.max_heap(limits)),
        })
    }
}
