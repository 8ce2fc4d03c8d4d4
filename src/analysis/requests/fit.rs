//! Finds the offset between two clocks by matching slow requests to GC work.
//!
//! Slow requests that are close in time are one burst, and one piece of evidence. Its match at some
//! place is the Dice coefficient of the time in which they were late and the GC work in and around
//! it, raised if that work begins with it. Its score there is −ln of the share of all places on the
//! track where it matches as well.
//!
//! Each candidate offset puts one burst on one interval of GC work, so that burst proves nothing.
//! The chance that the others score as high is the tail of the sum of their distributions, times
//! the number of tries. Last, the requests that arrive in long GC work must nearly all be slow.

use std::cmp::Reverse;
use std::fmt;

use rustc_hash::FxHashSet;

use super::blocked::Blocked;
use super::join::median;
use crate::analysis::TimeRange;
use crate::analysis::cancel::checkpoint;
use crate::model::Nanos;
use crate::model::requests::LoggedRequest;

/// The longest bursts are the evidence, and the longest of those give the candidates.
const MAX_BURSTS: usize = 48;
const ANCHORS: usize = 8;
/// Each anchor is tried on this many intervals: those nearest to it in length.
const MAX_INTERVALS: usize = 500;
/// Slow requests that are this close belong to one burst.
const CLOSE: Nanos = Nanos::from_millis(100);
const MAX_PARTS: usize = 16;
/// The places at which each burst is tried, to learn how well it matches by chance.
const PLACES: usize = 4096;
/// Scores are whole numbers, in these parts of 1.
const SCORE_UNIT: f64 = 4.0;
/// A Dice coefficient below this is no match.
const MIN_MATCH: f64 = 0.5;
/// A request is slow beyond twice the median and this much more.
const NOISE: Nanos = Nanos::from_millis(3);
/// Bursts may cover this share of the log's time.
const MAX_BUSY: f64 = 0.7;
/// Of the requests that arrive in long GC work, at most one in this many may be fast.
const MAX_FAST: usize = 5;

pub struct Fit<'a> {
    requests: &'a [LoggedRequest],
    gc_work: &'a Blocked,
    slow: Nanos,
    /// The longest first.
    bursts: Vec<Burst>,
}

struct Burst {
    whole: TimeRange,
    /// The longest intervals in which some request was late.
    parts: Vec<TimeRange>,
    /// The longest interval in them without a response.
    gap: TimeRange,
    /// Its matches at evenly spaced places, the best first.
    by_chance: Vec<f64>,
}

pub struct Found {
    pub offset: i64,
    /// That unrelated files would match as well.
    pub chance: f64,
    matched: usize,
    bursts: usize,
}

impl fmt::Display for Found {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { matched, bursts, chance, .. } = self;
        let odds = match chance {
            ..1e-6 => "a million",
            ..1e-3 => "a thousand",
            ..1e-2 => "a hundred",
            _ => "fifty",
        };
        write!(
            f,
            "GC work then fills {matched} of the {bursts} longest bursts of slow requests, which \
             chance would do less than once in {odds} times"
        )
    }
}

/// The median duration, and the duration above which a request stands out whatever the budget.
pub fn typical_and_slow(requests: &[LoggedRequest]) -> (Nanos, Nanos) {
    let sample = requests.iter().step_by(requests.len() / PLACES + 1);
    let typical = median(sample.map(|request| request.duration).collect());
    (typical, typical + typical + NOISE)
}

impl<'a> Fit<'a> {
    pub fn new(requests: &'a [LoggedRequest], gc_work: &'a Blocked, duration: Nanos) -> Self {
        let (typical, slow) = typical_and_slow(requests);
        let mut bursts = Vec::new();
        for mut burst in longest_bursts(requests, typical, slow) {
            let place = |index| (duration.as_f64() * index as f64 / PLACES as f64) as i64;
            let offsets = (1..=PLACES).map(|index| place(index) - signed(burst.whole.to));
            burst.by_chance = offsets.map(|offset| burst.matches(gc_work, offset)).collect();
            burst.by_chance.sort_unstable_by(|a, b| b.total_cmp(a));
            bursts.push(burst);
        }
        Self { requests, gc_work, slow, bursts }
    }

    /// The best of the `allowed` offsets, if chance would give it less often than `max_chance`.
    pub fn best(&self, allowed: impl Fn(i64) -> bool, max_chance: f64) -> Option<Found> {
        let (intervals, mut anchors) = (self.gc_work.intervals(NOISE), 0.0);
        let of_anchor = |anchor: usize| {
            checkpoint();
            let candidates = self.candidates(&self.bursts[anchor], &intervals, &allowed);
            // Offsets that are close for the size of the burst are one try.
            let step = signed(self.bursts[anchor].gap.length()) / 4 + 1;
            let tries: FxHashSet<i64> = candidates.iter().map(|offset| offset / step).collect();
            let scores = candidates.into_iter().map(|it| (self.score(it, Some(anchor)), it));
            let (score, offset) = scores.max()?;
            anchors += 1.0;
            Some((self.chance_of(score, anchor) * tries.len() as f64, offset))
        };
        let best = (0..self.bursts.len().min(ANCHORS)).filter_map(of_anchor);
        let (chance, offset) = best.min_by(|a, b| a.0.total_cmp(&b.0))?;
        let (chance, offset) = (chance * anchors, self.refined(offset));
        let matched = self.bursts.iter().filter(|it| it.matches(self.gc_work, offset) > 0.0);
        (chance < max_chance && self.is_possible(offset)).then(|| Found {
            offset,
            chance,
            matched: matched.count(),
            bursts: self.bursts.len(),
        })
    }

    /// Whether one offset explains the slow requests a thousand times better than another.
    pub fn is_clearly_better(&self, offset: i64, other: i64) -> bool {
        let gain = self.score(offset, None).saturating_sub(self.score(other, None));
        gain as f64 / SCORE_UNIT > 1000_f64.ln()
    }

    /// The offsets at which the burst begins with some GC work, or its longest gap ends with some.
    fn candidates(
        &self,
        burst: &Burst,
        intervals: &[TimeRange],
        allowed: impl Fn(i64) -> bool,
    ) -> Vec<i64> {
        let gap = burst.gap;
        let offsets = |it: &TimeRange| {
            [signed(it.to) - signed(gap.to), signed(it.from) - signed(burst.whole.from)]
        };
        let could_match =
            |it: &&TimeRange| it.length().0 >= gap.length().0 / 3 && allowed(offsets(it)[0]);
        let mut near: Vec<_> = intervals.iter().filter(could_match).collect();
        keep_least(&mut near, MAX_INTERVALS, |it| it.length().0.abs_diff(gap.length().0));
        let offsets = near.into_iter().flat_map(offsets);
        offsets.filter(|&offset| burst.matches(self.gc_work, offset) > 0.0).collect()
    }

    fn others(&self, anchor: Option<usize>) -> impl Iterator<Item = &Burst> {
        (0..).zip(&self.bursts).filter(move |&(index, _)| Some(index) != anchor).map(|it| it.1)
    }

    fn score(&self, offset: i64, anchor: Option<usize>) -> usize {
        self.others(anchor).map(|it| it.score(it.matches(self.gc_work, offset))).sum()
    }

    /// The chance that the other bursts, each put anywhere, score as much together.
    fn chance_of(&self, score: usize, anchor: usize) -> f64 {
        // By the sum so far. The last holds all sums that have reached `score`.
        let mut chances = vec![0.0; score + 1];
        chances[0] = 1.0;
        for burst in self.others(Some(anchor)) {
            let mut next = vec![0.0; score + 1];
            let mut rest = &burst.by_chance[..];
            while let Some(&first) = rest.first() {
                let own = burst.score(first);
                let equal = rest.partition_point(|&other| burst.score(other) == own);
                for (sum, chance) in chances.iter().enumerate() {
                    next[(sum + own).min(score)] += chance * equal as f64 / PLACES as f64;
                }
                rest = &rest[equal..];
            }
            chances = next;
        }
        chances[score]
    }

    /// The offset nearby at which most GC work lies in the bursts. A candidate suits only its own.
    fn refined(&self, offset: i64) -> i64 {
        let explained = |offset: &i64| {
            let time = |it: &Burst| it.matches(self.gc_work, *offset) * it.gap.length().as_f64();
            self.bursts.iter().map(time).sum::<f64>() as u64
        };
        let nearby = (-50..=50).map(|millis| offset + millis * 1_000_000);
        nearby.max_by_key(explained).unwrap_or(offset)
    }

    /// Whether few fast requests would have been answered in long GC work.
    fn is_possible(&self, offset: i64) -> bool {
        let long = self.slow + self.slow;
        let is_held = |it: &&LoggedRequest| {
            let window = TimeRange { from: it.start, to: it.start + long };
            inside(self.gc_work, window, offset) >= 0.75 * long.as_f64()
        };
        let sample = self.requests.iter().step_by(self.requests.len() / (100 * PLACES) + 1);
        let held: Vec<_> = sample.filter(is_held).collect();
        held.iter().filter(|it| it.duration <= self.slow).count() * MAX_FAST <= held.len()
    }
}

impl Burst {
    /// From its requests, of which there is at least one, each late after `typical`.
    fn new<'a>(requests: impl Iterator<Item = &'a LoggedRequest> + Clone, typical: Nanos) -> Self {
        let mut parts: Vec<TimeRange> = Vec::new();
        for request in requests.clone() {
            match parts.last_mut().filter(|last| request.start + typical <= last.to) {
                Some(last) => last.to = last.to.max(request.end()),
                None => parts.push(TimeRange { from: request.start + typical, to: request.end() }),
            }
        }
        let whole = TimeRange { from: parts[0].from, to: parts[parts.len() - 1].to };
        let mut by_end: Vec<_> = requests.map(|it| (it.end(), it.start + typical)).collect();
        by_end.sort_unstable();
        let (mut gap, mut last) = (TimeRange { to: whole.from, ..whole }, Nanos::ZERO);
        for (to, late_from) in by_end {
            let since = TimeRange { from: last.max(late_from), to };
            (gap, last) = (if since.length() > gap.length() { since } else { gap }, to);
        }
        keep_least(&mut parts, MAX_PARTS, |part| Reverse(part.length()));
        Self { whole, parts, gap, by_chance: Vec::new() }
    }

    fn matches(&self, gc_work: &Blocked, offset: i64) -> f64 {
        let margin = self.gap.length().min(CLOSE);
        let around = TimeRange { from: self.whole.from - margin, to: self.whole.to + margin };
        let late: Nanos = self.parts.iter().map(|part| part.length()).sum();
        let both: f64 = self.parts.iter().map(|&part| inside(gc_work, part, offset)).sum();
        let dice = 2.0 * both / (late.as_f64() + inside(gc_work, around, offset));
        if dice < MIN_MATCH {
            return 0.0;
        }
        // A queue blurs a burst's end, but it begins when the work does.
        let (from, length) = (self.whole.from, self.gap.length());
        let before = inside(gc_work, TimeRange { from: from - length, to: from }, offset);
        let after = inside(gc_work, TimeRange { from, to: from + length }, offset);
        dice + (after - before) / (2.0 * length.as_f64())
    }

    fn score(&self, matches: f64) -> usize {
        let as_good = self.by_chance.partition_point(|&other| other >= matches);
        (-((as_good + 1) as f64 / (PLACES + 1) as f64).ln() * SCORE_UNIT) as usize
    }
}

/// The GC's time in an interval of the log.
fn inside(gc_work: &Blocked, interval: TimeRange, offset: i64) -> f64 {
    let [from, to] =
        [interval.from, interval.to].map(|it| Nanos(it.0.saturating_add_signed(offset)));
    gc_work.between(from, to).as_f64()
}

fn signed(time: Nanos) -> i64 {
    time.0.cast_signed()
}

/// The bursts with the longest requests, the longest first.
fn longest_bursts(requests: &[LoggedRequest], typical: Nanos, slow: Nanos) -> Vec<Burst> {
    // Under load some slow request is always in flight, so in a busy log only the slowest count.
    let length = requests.last().map_or(0.0, |last| last.start.as_f64());
    let has_lulls = |least: &Nanos| {
        let (mut busy, mut end) = (Nanos::ZERO, Nanos::ZERO);
        for request in requests.iter().filter(|request| request.duration > *least) {
            busy += request.end() + CLOSE - request.start.max(end);
            end = end.max(request.end() + CLOSE);
        }
        busy.as_f64() <= MAX_BUSY * length
    };
    let least = (0..20)
        .map(|doublings| Nanos(slow.0.saturating_mul(1 << doublings)))
        .find(has_lulls)
        .unwrap_or(slow);
    // Each with its longest duration, and its first and last request.
    let (mut found, mut end): (Vec<(Nanos, usize, usize)>, _) = (Vec::new(), Nanos::ZERO);
    for (index, request) in requests.iter().enumerate().filter(|(_, it)| it.duration > least) {
        match found.last_mut().filter(|_| request.start < end + CLOSE) {
            Some(last) => *last = (last.0.max(request.duration), last.1, index),
            None => found.push((request.duration, index, index)),
        }
        end = end.max(request.end());
    }
    keep_least(&mut found, MAX_BURSTS, |&burst| Reverse(burst));
    found.sort_by_key(|&burst| Reverse(burst));
    let burst = |(_, first, last): (Nanos, usize, usize)| {
        let members = requests[first..=last].iter().filter(|request| request.duration > least);
        Burst::new(members, typical)
    };
    found.into_iter().map(burst).collect()
}

fn keep_least<T, Key: Ord>(items: &mut Vec<T>, count: usize, key: impl FnMut(&T) -> Key) {
    if items.len() > count {
        items.select_nth_unstable_by_key(count, key);
        items.truncate(count);
    }
}
