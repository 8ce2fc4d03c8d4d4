//! Puts the files of a rotated log in order, by their content alone: rotation reuses names.
//!
//! Sorting by first timestamp would shuffle two runs together, since uptime starts again at a
//! restart and two processes share the wall clock. So files are linked end to start:
//!
//! 1. List the pairs in which one file could continue the other.
//! 2. Take the closest fits first, giving no file two successors, two predecessors or a loop.
//! 3. Order the resulting chains by wall clock.

use super::bounds::Bounds;
use super::listed;
use crate::model::{Nanos, Warning, WarningCode};
use crate::read::format::Mark;

/// Threads may write their lines slightly out of order.
const JITTER: Nanos = Nanos::from_millis(10);

/// Within one run, the wall clock and the uptime advance alike to within this.
const DRIFT: Nanos = Nanos::from_secs(1);

/// How many of the files that end just before a file starts are tried as its predecessor.
const CANDIDATES: usize = 32;

/// A file with fewer lines may be only a banner, and says nothing of how often lines come.
const FEW_LINES: usize = 12;

/// A file's name and ends.
type Part<'a> = (&'a str, &'a Bounds);

type Clock = fn(&Mark) -> Option<Nanos>;

/// Best first. A cycle counts as a second, so that no jitter bridges one.
const CLOCKS: [Clock; 3] =
    [|mark| mark.wall_clock, |mark| mark.uptime, |mark| mark.cycle.map(Nanos::from_secs)];

/// The next file to read.
#[derive(Debug)]
pub struct Step {
    pub part: usize,
    /// Whether it carries on the run of the file before.
    pub continues: bool,
}

/// That one file could continue another. The better fit is the lesser.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Link {
    cycles_off: u64,
    gap: Nanos,
    from: usize,
    to: usize,
}

/// Files that tell nothing of their place come last, in the order given.
pub fn order(parts: &[Part]) -> (Vec<Step>, Vec<Warning>) {
    let readings =
        |clock: &Clock| parts.iter().filter(|part| clock(&part.1.first).is_some()).count();
    let clock = CLOCKS.into_iter().rev().max_by_key(readings).unwrap_or(CLOCKS[0]);
    let links = possible_links(parts, clock);
    let next = best_links(parts.len(), &links);
    let mut chains = chains(&next);
    chains.sort_by_key(|chain| {
        let first = &parts[chain[0]].1.first;
        // Failing a wall clock, a run whose start was rotated away is older than one with a start.
        (clock(first).is_none(), first.wall_clock, first.opens_run, clock(first))
    });
    let warnings = [
        gaps(parts, &next),
        uncertain(parts, clock, &links, &next, &chains),
        overlaps(parts, &chains),
    ];
    let steps = chains.into_iter().flat_map(|chain| {
        chain.into_iter().enumerate().map(|(place, part)| Step { part, continues: place > 0 })
    });
    (steps.collect(), warnings.into_iter().flatten().collect())
}

fn possible_links(parts: &[Part], clock: Clock) -> Vec<Link> {
    let end = |(index, part): (usize, &Part)| Some((clock(&part.1.last)?, index));
    let mut ends: Vec<_> = parts.iter().enumerate().filter_map(end).collect();
    ends.sort();
    let mut links = Vec::new();
    for (to, (_, part)) in parts.iter().enumerate() {
        let Some(start) = clock(&part.first).filter(|_| !part.first.opens_run) else { continue };
        let earlier = &ends[..ends.partition_point(|&(end, _)| end <= start + JITTER)];
        for &(end, from) in earlier.iter().rev().filter(|end| end.1 != to).take(CANDIDATES) {
            let (last, first) = (&parts[from].1.last, &part.first);
            if is_one_run(last, first) {
                let gap = Nanos(start.0.abs_diff(end.0));
                // A long concurrent cycle keeps its old number, so going back counts for little.
                let went_back = first.cycle.is_some() && first.cycle < last.cycle;
                links.push(Link {
                    cycles_off: skipped(last, first) + u64::from(went_back),
                    gap,
                    from,
                    to,
                });
            }
        }
    }
    links.sort();
    links
}

fn is_one_run(last: &Mark, first: &Mark) -> bool {
    let started = |mark: &Mark| Some(i128::from(mark.wall_clock?.0) - i128::from(mark.uptime?.0));
    let starts = started(last).zip(started(first));
    let uptimes = last.uptime.zip(first.uptime);
    starts.is_none_or(|(a, b)| a.abs_diff(b) <= DRIFT.0.into())
        && uptimes.is_none_or(|(last, first)| last <= first + JITTER)
}

/// How many cycles lie between two marks.
fn skipped(last: &Mark, first: &Mark) -> u64 {
    last.cycle
        .zip(first.cycle)
        .map_or(0, |(last, first)| first.saturating_sub(last).saturating_sub(1))
}

/// For each file, the link to its successor.
fn best_links(count: usize, links: &[Link]) -> Vec<Option<Link>> {
    let (mut next, mut has_predecessor) = (vec![None; count], vec![false; count]);
    // For the first and the last file of a chain, the file at its other end.
    let mut other_end: Vec<usize> = (0..count).collect();
    for &link in links {
        if next[link.from].is_none() && !has_predecessor[link.to] && other_end[link.from] != link.to
        {
            (next[link.from], has_predecessor[link.to]) = (Some(link), true);
            let (head, tail) = (other_end[link.from], other_end[link.to]);
            (other_end[head], other_end[tail]) = (tail, head);
        }
    }
    next
}

fn chains(next: &[Option<Link>]) -> Vec<Vec<usize>> {
    let mut is_head = vec![true; next.len()];
    next.iter().flatten().for_each(|link| is_head[link.to] = false);
    let chain = |head| std::iter::successors(Some(head), |&part: &usize| Some(next[part]?.to));
    (0..next.len()).filter(|&part| is_head[part]).map(|head| chain(head).collect()).collect()
}

/// Cycle numbers prove a gap. Without them, one as long as half a file suggests it.
fn gaps(parts: &[Part], next: &[Option<Link>]) -> Option<Warning> {
    let length = |ends: &Bounds| {
        let length = CLOCKS.iter().find_map(|clock| Some(clock(&ends.last)? - clock(&ends.first)?));
        length.filter(|_| ends.lines >= FEW_LINES && !ends.restarts)
    };
    let describe = |link: &Link| {
        let ((from, before), (to, after)) = (parts[link.from], parts[link.to]);
        let size = if before.last.cycle.and(after.first.cycle).is_some() {
            let cycles = Some(skipped(&before.last, &after.first)).filter(|&cycles| cycles > 0)?;
            format!("{cycles} collection{}", if cycles == 1 { "" } else { "s" })
        } else {
            let longer = length(before)?.max(length(after)?);
            (link.gap + link.gap > longer).then(|| link.gap.to_string())?
        };
        Some(format!("{size} between {from} and {to}"))
    };
    warning(
        WarningCode::FileMissing,
        next.iter().flatten().filter_map(describe).collect(),
        "A file seems to be missing, or two runs were taken for one. Nothing is known of",
        "That time is shown as free of GC work.",
    )
}

/// Files with no timestamps, and files that fit another run about as well as their own.
fn uncertain(
    parts: &[Part],
    clock: Clock,
    links: &[Link],
    next: &[Option<Link>],
    chains: &[Vec<usize>],
) -> Option<Warning> {
    let mut chain_of = vec![0; parts.len()];
    for (index, chain) in chains.iter().enumerate() {
        chain.iter().for_each(|&part| chain_of[part] = index);
    }
    let mut taken = vec![None; parts.len()];
    next.iter().flatten().for_each(|link| taken[link.to] = Some(link));
    let is_unplaced = |(_, ends): &Part| clock(&ends.first).is_none() && ends.lines >= FEW_LINES;
    let mut is_uncertain: Vec<bool> =
        parts.iter().map(|p| parts.len() > 1 && is_unplaced(p)).collect();
    for rival in links.iter().filter(|link| chain_of[link.from] != chain_of[link.to]) {
        is_uncertain[rival.to] |= taken[rival.to].is_some_and(|taken| {
            rival.cycles_off <= taken.cycles_off && rival.gap <= taken.gap + taken.gap
        });
    }
    let uncertain = parts.iter().zip(is_uncertain).filter(|(_, is_uncertain)| *is_uncertain);
    warning(
        WarningCode::OrderUnsure,
        uncertain.map(|(part, _)| part.0.to_owned()).collect(),
        "The timestamps do not settle where these files belong:",
        "Totals hold, but the order may be wrong. Log both the time of day and the uptime.",
    )
}

fn overlaps(parts: &[Part], chains: &[Vec<usize>]) -> Option<Warning> {
    let describe = |pair: &[Vec<usize>]| {
        let ((one, before), (other, after)) = (parts[*pair[0].last()?], parts[pair[1][0]]);
        (after.first.wall_clock? + JITTER < before.last.wall_clock?)
            .then(|| format!("{one} and {other}"))
    };
    warning(
        WarningCode::FilesOverlap,
        chains.windows(2).filter_map(describe).collect(),
        "Some files cover the same time:",
        "If they come from one process, some of its collections are counted twice.",
    )
}

fn warning(code: WarningCode, cases: Vec<String>, before: &str, after: &str) -> Option<Warning> {
    (!cases.is_empty()).then(|| Warning::new(code, format!("{before} {}. {after}", listed(cases))))
}
