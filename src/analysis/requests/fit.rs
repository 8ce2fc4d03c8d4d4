//! Finds the offset between two clocks by matching slow requests to GC work.
//!
//! Slow requests that overlap are one burst, and one piece of evidence. A burst matches at some
//! place as far as GC work fills its longest request and ends with it. Its score there is −ln of the
//! share of all places on the track at which it matches as well.
//!
//! Each candidate offset puts one burst on one interval of GC work, so the best burst proves
//! nothing and is left out. The chance that the others score as high is the tail of the sum of
//! their distributions. Times the number of candidates, that must be under [`MAX_CHANCE`].

use std::cmp::Reverse;
use std::fmt;

use super::blocked::Blocked;
use super::join::median;
use crate::analysis::TimeRange;
use crate::analysis::cancel::checkpoint;
use crate::model::Nanos;
use crate::model::requests::LoggedRequest;

const MAX_CHANCE: f64 = 0.001;
/// The longest bursts are the evidence, and the longest of those give the candidates.
const MAX_BURSTS: usize = 48;
const ANCHORS: usize = 8;
/// For each anchor, of the intervals that are nearest to it in length.
const MAX_CANDIDATES: usize = 500;
/// The places at which each burst is tried, to learn how well it matches by chance.
const PLACES: usize = 4096;
/// Scores are whole numbers, in these parts of 1.
const SCORE_UNIT: f64 = 4.0;
/// A match below this counts as none.
const WEAK: f64 = 0.2;
/// A request is slow beyond twice the median and this much more.
const NOISE: Nanos = Nanos::from_millis(3);

pub struct Fit<'a> {
    gc_work: &'a Blocked,
    /// The longest first.
    bursts: Vec<Burst>,
}

/// The longest request of a burst, less the time that any request takes.
struct Burst {
    end: i64,
    length: Nanos,
    /// Its matches at evenly spaced places, the best first.
    by_chance: Vec<f64>,
}

pub struct Found {
    pub offset: i64,
    matched: usize,
    bursts: usize,
    chance: f64,
}

impl fmt::Display for Found {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { matched, bursts, chance, .. } = self;
        let odds = if *chance < 1e-6 { "a million" } else { "a thousand" };
        write!(
            f,
            "{matched} of the {bursts} longest bursts of slow requests then meet GC work, which \
             chance would give less than once in {odds} tries"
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
    pub fn new(requests: &[LoggedRequest], gc_work: &'a Blocked, duration: Nanos) -> Self {
        let (typical, slow) = typical_and_slow(requests);
        let mut fit = Self { gc_work, bursts: Vec::new() };
        for request in longest_of_bursts(requests, slow) {
            let (end, length) = (request.end().0.cast_signed(), request.duration - typical);
            let place = |index| (duration.as_f64() * index as f64 / PLACES as f64) as i64;
            let mut by_chance: Vec<_> =
                (1..=PLACES).map(|at| fit.matches(place(at), length)).collect();
            by_chance.sort_unstable_by(|a, b| b.total_cmp(a));
            fit.bursts.push(Burst { end, length, by_chance });
        }
        fit
    }

    /// The best of the `allowed` offsets, if it clearly beats chance.
    pub fn best(&self, allowed: impl Fn(i64) -> bool) -> Option<Found> {
        let candidates = self.candidates(allowed);
        let best = candidates.iter().copied().max_by_key(|&offset| self.score(offset))?;
        let chance = self.chance_of(self.score(best)) * candidates.len() as f64;
        (chance < MAX_CHANCE).then(|| {
            let offset = self.refined(best);
            let matched = self.matches_at(offset).filter(|(_, matches)| *matches >= 0.5).count();
            Found { offset, matched, bursts: self.bursts.len(), chance }
        })
    }

    /// Whether the fit explains the slow requests far better than another offset does.
    pub fn is_clearly_better(&self, found: &Found, other: i64) -> bool {
        let gain = self.score(found.offset).saturating_sub(self.score(other));
        gain as f64 / SCORE_UNIT > -MAX_CHANCE.ln()
    }

    fn candidates(&self, allowed: impl Fn(i64) -> bool) -> Vec<i64> {
        let intervals = self.gc_work.intervals(NOISE);
        let mut candidates = Vec::new();
        for burst in self.bursts.iter().take(ANCHORS) {
            checkpoint();
            let offset = |interval: &TimeRange| interval.to.0.cast_signed() - burst.end;
            let could_match =
                |it: &&TimeRange| it.length().as_f64() >= WEAK * burst.length.as_f64();
            let mut near: Vec<_> =
                intervals.iter().filter(could_match).filter(|it| allowed(offset(it))).collect();
            keep_least(&mut near, MAX_CANDIDATES, |it| it.length().0.abs_diff(burst.length.0));
            candidates.extend(near.into_iter().map(offset));
        }
        candidates
    }

    /// From 0 to 1, for a request that is late by `length` and ends at `end` on the track.
    fn matches(&self, end: i64, length: Nanos) -> f64 {
        let end = Nanos(end.max(0).cast_unsigned());
        let inside = self.gc_work.between(end - length, end);
        let after = self.gc_work.between(end, end + length);
        Some((inside - after).as_f64() / length.as_f64()).filter(|&it| it >= WEAK).unwrap_or(0.0)
    }

    fn matches_at(&self, offset: i64) -> impl Iterator<Item = (&Burst, f64)> {
        self.bursts
            .iter()
            .map(move |it| (it, self.matches(it.end.saturating_add(offset), it.length)))
    }

    /// The sum of the bursts' scores, without the best.
    fn score(&self, offset: i64) -> usize {
        let scores = self.matches_at(offset).map(|(burst, matches)| burst.score(matches));
        let (sum, best) = scores.fold((0, 0), |(sum, best), it| (sum + it, it.max(best)));
        sum - best
    }

    /// The chance that the bursts, each put anywhere, score as much together.
    fn chance_of(&self, score: usize) -> f64 {
        // By the sum so far. The last holds all sums that have reached `score`.
        let mut chances = vec![0.0; score + 1];
        chances[0] = 1.0;
        for burst in &self.bursts {
            let own: Vec<usize> = burst.by_chance.iter().map(|&it| burst.score(it)).collect();
            let mut next = vec![0.0; score + 1];
            for equal in own.chunk_by(usize::eq) {
                for (sum, chance) in chances.iter().enumerate() {
                    next[(sum + equal[0]).min(score)] +=
                        chance * equal.len() as f64 / PLACES as f64;
                }
            }
            chances = next;
        }
        chances[score]
    }

    /// The offset nearby at which most GC work lies in the bursts. A candidate suits only its own.
    fn refined(&self, offset: i64) -> i64 {
        let explained = |offset: &i64| {
            let times = self.matches_at(*offset).map(|(it, matches)| matches * it.length.as_f64());
            times.sum::<f64>() as u64
        };
        let nearby = (-100..=100).map(|millis| offset + millis * 1_000_000);
        nearby.max_by_key(explained).unwrap_or(offset)
    }
}

impl Burst {
    fn score(&self, matches: f64) -> usize {
        let as_good = self.by_chance.partition_point(|&other| other >= matches);
        (-((as_good + 1) as f64 / (PLACES + 1) as f64).ln() * SCORE_UNIT) as usize
    }
}

/// The longest requests of which no two belong to one burst, the longest first.
fn longest_of_bursts(requests: &[LoggedRequest], slow: Nanos) -> Vec<LoggedRequest> {
    // Slow requests can overlap without end under load, so only those that rival a burst's longest
    // prolong it.
    let (mut longest, mut end): (Vec<LoggedRequest>, _) = (Vec::new(), Nanos::ZERO);
    for request in requests.iter().filter(|request| request.duration > slow) {
        match longest.last_mut() {
            Some(last) if request.start < end && request.duration > last.duration => {
                *last = *request
            }
            Some(last) if request.start < end && request.duration.0 < last.duration.0 / 2 => {
                continue;
            }
            Some(_) if request.start < end => {}
            _ => longest.push(*request),
        }
        end = end.max(request.end());
    }
    keep_least(&mut longest, MAX_BURSTS, |request| Reverse(request.duration));
    longest.sort_by_key(|request| (Reverse(request.duration), request.start));
    longest
}

fn keep_least<T, Key: Ord>(items: &mut Vec<T>, count: usize, key: impl FnMut(&T) -> Key) {
    if items.len() > count {
        items.select_nth_unstable_by_key(count, key);
        items.truncate(count);
    }
}
