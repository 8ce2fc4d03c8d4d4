//! A symptom in its recording, and the sizes that would treat it in any runtime.
//!
//! A size is the smallest round one for which the heap model, at the bad end of its range, halves
//! the trouble. Where there is no model, or it finds none, the room is tripled.

use bytesize::MIB;

use super::Treatment;
use crate::analysis::Selection;
use crate::analysis::findings::{Problem, Symptom};
use crate::analysis::what_if::{Estimate, HeapModel, Limits, Outcome};
use crate::model::{Collection, CollectionKind, Nanos};

/// By how much the room between collections grows, where no model says.
pub const MORE_ROOM: u64 = 3;
/// The largest size that is tried, as a multiple of the smallest.
const WIDEST_SEARCH: u64 = 6;
/// A young generation of this size is always tried, however small the present one.
const AMPLE_YOUNG: u64 = 256 * MIB;
/// Above any machine's memory.
const LARGEST: u64 = 1 << 50;
/// A shortened pause aims at this share of what a request has to spare, or of what it took.
const SHARE_OF_SLACK: f64 = 0.7;
const SHARE_OF_PAUSE: f64 = 0.35;
/// How many collections stand for a long range.
const SAMPLE: usize = 4096;

/// A symptom to treat.
pub struct Case<'a> {
    pub selection: &'a Selection<'a>,
    pub problem: &'a Problem,
    pub symptom: &'a Symptom,
    /// All that the range has, this one included.
    pub symptoms: &'a [Symptom],
    /// The longest delay that a request can bear, if there is a budget.
    pub slack: Option<Nanos>,
    pub model: Option<&'a HeapModel>,
}

impl Case<'_> {
    pub fn has(&self, is_wanted: impl Fn(&Problem) -> bool) -> bool {
        self.symptoms.iter().any(|symptom| is_wanted(&symptom.problem))
    }

    /// The median of a figure over those collections that have it.
    pub fn usual(&self, figure: impl Fn(&Collection) -> Option<u64>) -> Option<u64> {
        let all = self.selection.collections();
        let sampled = |step| all.iter().step_by(step).filter_map(&figure).collect::<Vec<_>>();
        let mut values = sampled(all.len() / SAMPLE + 1);
        if values.len() < SAMPLE / 64 && all.len() > SAMPLE {
            values = sampled(1);
        }
        values.sort_unstable();
        values.get(values.len() / 2).copied()
    }

    /// The limits in force, stated or inferred.
    pub fn present(&self) -> Limits {
        let stated = super::settings::stated_limits(self.selection.track);
        self.model.map(HeapModel::present).unwrap_or_default().or(stated)
    }

    pub fn live(&self) -> Option<u64> {
        let left = |it: &Collection| it.live.get().or(it.heap.map(|heap| heap.after));
        let of_old = |it: &Collection| left(it).filter(|_| it.kind >= CollectionKind::Concurrent);
        let live = self.model.map(HeapModel::live).or_else(|| self.usual(of_old));
        live.or_else(|| self.usual(left)).map(|bytes| bytes.max(MIB))
    }

    /// The young generation's usual size.
    pub fn young_size(&self) -> Option<u64> {
        let size = |it: &Collection| {
            let copying = self.selection.track.details(it).copying.unwrap_or_default();
            let freed = it.heap.map(|heap| heap.before.saturating_sub(heap.after));
            copying.young_before.or(freed).filter(|_| it.kind == CollectionKind::Young)
        };
        self.model.and_then(HeapModel::young_size).or_else(|| self.usual(size)).filter(|&it| it > 0)
    }

    /// The first of `sizes` whose `limits` the model finds enough, given the outcomes now and then.
    fn first_enough(
        &self,
        mut sizes: impl Iterator<Item = u64>,
        limits: impl Fn(u64) -> Limits,
        is_enough: impl Fn(&Outcome, &Outcome) -> bool,
    ) -> Option<u64> {
        let model = self.model?;
        sizes
            .find(|&size| model.predict(&limits(size)).is_ok_and(|it| is_enough(&model.now(), &it)))
    }

    /// A heap, now of size `heap`, that holds the live data `multiple` times and is large enough
    /// for all the symptoms, so that their findings agree.
    pub fn larger_heap(&self, heap: u64, multiple: u64, limits: impl Fn(u64) -> Limits) -> u64 {
        let live = self.live().unwrap_or(heap / 2).min(heap);
        let least = live.saturating_mul(multiple).max(heap.saturating_add(heap / 2));
        let tripled = live.saturating_add((heap - live).saturating_mul(MORE_ROOM)).max(least);
        let is_halved = |now: &Outcome, new: &Outcome| {
            halves(now.full_collections, new.full_collections)
                && halves(now.stalls, new.stalls)
                && (!self.has(Problem::is_frequency)
                    || halves(Some(now.gc_time), Some(new.gc_time)))
        };
        let is_cured = |now: &Outcome, new: &Outcome| {
            let remain = |count: Option<Estimate>| count.is_some_and(|it| it.predicted > 0.0);
            is_halved(now, new) && !remain(new.full_collections) && !remain(new.stalls)
        };
        let sizes = round_sizes(least, least.saturating_mul(WIDEST_SEARCH));
        let halved = self.first_enough(sizes, &limits, is_halved).unwrap_or(round_up(tripled));
        // A short recording is cured by any heap that holds all its allocation, which proves nothing.
        let sizes = round_sizes(halved, halved.saturating_mul(2));
        let must_cure =
            self.symptoms.iter().any(|it| it.breaks_budget() && it.problem.is_lack_of_room());
        must_cure.then(|| self.first_enough(sizes, &limits, is_cured)).flatten().unwrap_or(halved)
    }

    /// The longest pause that a young size would bring, if that misses the budget. Other pauses
    /// count only if they grow, since those that are too long already have findings of their own.
    pub fn pause_over_budget(&self, limits: &Limits) -> Option<Nanos> {
        let (model, slack) = (self.model?, self.slack?);
        let (now, new) = (model.now(), model.predict(limits).ok()?);
        let has_grown = new.longest_pause.predicted > now.longest_pause.predicted;
        let longest = if has_grown { new.longest_pause } else { new.longest_young_pause? };
        Some(Nanos::from_f64(longest.predicted)).filter(|&longest| longest > slack)
    }

    /// A young generation whose collections take half the time or less, or else the largest that
    /// keeps the budget. If none does, this one misses it.
    pub fn larger_young(&self, limits: impl Fn(u64) -> Limits) -> Option<u64> {
        let least = self.young_size()?.saturating_mul(MORE_ROOM);
        let sizes = || round_sizes(least, least.saturating_mul(WIDEST_SEARCH).max(AMPLE_YOUNG));
        let cuts_to = |share: f64| {
            self.first_enough(sizes(), &limits, |now, new| {
                young_time(new) <= share * young_time(now)
            })
        };
        let size =
            cuts_to(0.3).or_else(|| cuts_to(0.45)).unwrap_or(round_up(least.saturating_mul(2)));
        let smaller: Vec<u64> = round_sizes(least / 2, size).collect();
        let in_budget = |&size: &u64| self.pause_over_budget(&limits(size)).is_none();
        let smaller = smaller.into_iter().rev().filter(in_budget);
        Some(self.first_enough(smaller, &limits, |_, _| true).unwrap_or(size))
    }

    /// What the symptom's longest pause should come down to.
    pub fn pause_target(&self) -> Nanos {
        let by_pause = SHARE_OF_PAUSE * self.symptom.window.length().as_f64();
        let by_slack = self.slack.map_or(f64::MAX, |slack| SHARE_OF_SLACK * slack.as_f64());
        Nanos::from_f64(by_pause.min(by_slack))
    }

    /// The largest young generation, from `least` up, that brings the longest pause to its target
    /// and is predicted to keep the budget.
    pub fn smaller_young(&self, least: u64, limits: impl Fn(u64) -> Limits) -> Option<u64> {
        let (young, window) = (self.young_size()?, self.symptom.window);
        let share = self.pause_target().share_of(window.length())?;
        let is_enough = |now: &Outcome, new: &Outcome| {
            let pauses = now.young_pause.zip(new.young_pause);
            pauses.is_some_and(|(now, new)| new.predicted <= share * now.predicted)
        };
        let sizes: Vec<u64> = round_sizes(least, young - 1).collect();
        let modelled = match self.model {
            Some(_) => self.first_enough(sizes.iter().rev().copied(), &limits, is_enough),
            None => Some((share * young as f64) as u64),
        };
        // Whatever survives, a generation that is copied whole in the time is small enough.
        let track = self.selection.track;
        let started = track.collections.partition_point(|it| it.start <= window.from);
        let copied =
            track.collections[..started].last().and_then(|it| track.details(it).copying?.copied);
        let most = modelled.max(copied.map(|bytes| (share * bytes as f64) as u64))?;
        sizes
            .into_iter()
            .rev()
            .find(|&size| size <= most && self.pause_over_budget(&limits(size)).is_none())
    }

    /// The settings for `limits`, then `reason`, the gain and the cost.
    pub fn prescribe(&self, limits: &Limits, reason: impl Into<String>) -> Treatment {
        let settings = super::of(self.selection.track).spell(limits);
        let outcomes = self.model.and_then(|it| Some((it.now(), it.predict(limits).ok()?)));
        let by_limit =
            limits.heap.zip(self.present().heap).map(|(new, now)| new.saturating_sub(now));
        let by_peak = outcomes.map(|(now, new)| new.peak_heap.predicted - now.peak_heap.predicted);
        let by_peak = by_peak.map(|bytes| (bytes as u64).next_multiple_of(MIB));
        let treatment = Treatment::set(settings, reason).expecting(outcomes, by_limit.or(by_peak));
        match self.has(|problem| *problem == Problem::GrowingHeap) {
            true => treatment.and("While the live heap grows, this only buys time."),
            false => treatment,
        }
    }

    /// Says so if a pause is expected to be too long even with the treatment.
    pub fn with_pauses_checked(&self, treatment: Treatment) -> Treatment {
        match treatment.expected.and_then(|it| it.longest_pause_ns).zip(self.slack) {
            Some((longest, slack)) if longest > slack => {
                treatment.and(format!("A pause of {longest} still misses the budget."))
            }
            _ => treatment,
        }
    }

    /// Says that no setting meets the budget, if the symptom breaks one, and what must `change`.
    pub fn beyond_settings(&self, change: &str) -> String {
        match self.symptom.breaks_budget() {
            true => format!("No setting is sure to meet the budget: {change}."),
            false => String::new(),
        }
    }
}

/// A range that ends at one is as good as none: counts are rounded up.
fn halves(now: Option<Estimate>, new: Option<Estimate>) -> bool {
    now.zip(new).is_none_or(|(now, new)| {
        new.high <= now.predicted / 2.0 || (new.predicted == 0.0 && new.high <= 1.0)
    })
}

fn young_time(outcome: &Outcome) -> f64 {
    let full = outcome.full_collections.map_or(0.0, |it| it.predicted);
    let each = |pause: Estimate| pause.predicted * (outcome.collections.predicted - full).max(1.0);
    outcome.young_pause.map_or(outcome.gc_time.predicted, each)
}

fn round_sizes(least: u64, most: u64) -> impl Iterator<Item = u64> {
    let sizes = std::iter::successors(Some(round_up(least)), |size| Some(round_up(size + 1)));
    sizes.take_while(move |&size| size <= most && size < LARGEST)
}

/// The next size of whole mebibytes that has at most three significant bits: 64, 80, 96, 112, 128.
pub fn round_up(bytes: u64) -> u64 {
    let bytes = bytes.clamp(MIB, LARGEST);
    bytes.next_multiple_of((1 << (bytes.ilog2() - 2)).max(MIB))
}
