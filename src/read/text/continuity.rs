//! How well a series of GC lines fits one process that wrote them in this order.
//!
//! A process's uptime only grows, it starts only once, and it numbers its collections one by one.
//! A line that contradicts this is a *break*. A restart is one break. A log that is upside down, or
//! that several processes wrote, is full of them: so the right order of an export, and the field
//! that names its writers, are the ones that leave the fewest.

use std::collections::VecDeque;

use crate::model::Nanos;
use crate::read::format::Mark;

/// Timestamps are rounded to this.
const ROUNDING: Nanos = Nanos::from_millis(1);
/// Threads take a timestamp before they queue to write, so lines can be this far out of order.
const JITTER: Nanos = Nanos::from_millis(10);
/// Time that goes back further than this is that of another run.
pub const OTHER_RUN: Nanos = Nanos::from_secs(1);
/// A collector may timestamp a line this late.
const SHIPPING_DELAY: Nanos = Nanos::from_secs(60);

/// How often two processes must take turns before they are taken for two.
const TURNS: u32 = 4;
/// Lines that are out of order more rarely than this are one process's threads.
const LINES_PER_TURN: u64 = 64;
const LAGGING_CYCLES: usize = 8;

#[derive(Clone, Default)]
pub struct Continuity {
    lines: u64,
    time: Option<Nanos>,
    /// When the process started, by the wall clock.
    started: Option<Nanos>,
    highest_cycle: Option<u64>,
    /// The latest numbers below the highest. Concurrent cycles have such, but never many in a row.
    lagging: VecDeque<LaggingCycle>,
    last_step_back: Option<StepBack>,
    steps_back: u64,
    is_mixed: bool,
}

#[derive(Clone, Copy)]
struct LaggingCycle {
    number: u64,
    behind: u64,
    turns: u32,
}

#[derive(Clone, Copy)]
struct StepBack {
    line: u64,
    from: Nanos,
    to: Nanos,
    turns: u32,
}

impl Continuity {
    /// Takes the next line, with the collector's timestamp, and says whether it is a break.
    pub fn add(&mut self, mark: Mark, timestamp: Option<Nanos>) -> bool {
        self.lines += 1;
        let restarts = mark.opens_run && self.highest_cycle.is_some();
        if mark.opens_run {
            (self.highest_cycle, self.last_step_back) = (None, None);
        }
        let goes_back = mark.uptime.or(mark.wall_clock).is_some_and(|time| self.goes_back(time));
        self.steps_back += u64::from(goes_back && !mark.opens_run);
        let started = mark.wall_clock.or(timestamp).zip(mark.uptime).map(|(now, up)| now - up);
        let starts = started.zip(self.started);
        let start_moves = starts.is_some_and(|(a, b)| a.0.abs_diff(b.0) > SHIPPING_DELAY.0);
        self.started = started.or(self.started);
        let is_misnumbered = mark.cycle.is_some_and(|number| self.is_misnumbered(number));
        restarts || goes_back || start_moves || is_misnumbered
    }

    /// Whether two clocks, or two series of numbers, have advanced side by side, or time goes back
    /// too often for restarts.
    pub fn is_mixed(&self) -> bool {
        self.is_mixed || self.steps_back > (self.lines / 4).max(2 * u64::from(TURNS))
    }

    fn goes_back(&mut self, to: Nanos) -> bool {
        let Some(from) = self.time.replace(to) else { return false };
        if from > to + OTHER_RUN {
            self.highest_cycle = None;
        }
        if from > to + JITTER {
            let is_soon = |last: &StepBack| self.lines - last.line <= LINES_PER_TURN;
            let last = self.last_step_back.filter(|last| is_soon(last) || from > to + OTHER_RUN);
            let turns = match last {
                Some(last) if from > last.from && to > last.to => last.turns + 1,
                // A third process, further behind.
                Some(last) if from == last.to && last.line + 1 == self.lines => {
                    self.last_step_back = Some(StepBack { line: self.lines, to, ..last });
                    return true;
                }
                _ => 0,
            };
            self.is_mixed |= turns >= TURNS;
            self.last_step_back = Some(StepBack { line: self.lines, from, to, turns });
        }
        from > to + ROUNDING
    }

    fn is_misnumbered(&mut self, number: u64) -> bool {
        let Some(highest) = self.highest_cycle.filter(|&highest| number < highest) else {
            let skips = self.highest_cycle.is_some_and(|highest| number - highest > 1);
            self.highest_cycle = Some(number);
            return skips;
        };
        if self.lagging.iter().any(|it| it.number == number) {
            return false;
        }
        let neighbour = self.lagging.iter().find(|it| it.number.abs_diff(number) == 1).copied();
        let turns = neighbour.map_or(0, |it| it.turns + u32::from(it.behind < highest));
        self.is_mixed |= turns >= TURNS;
        self.lagging.truncate(LAGGING_CYCLES - 1);
        self.lagging.push_front(LaggingCycle { number, behind: highest, turns });
        neighbour.is_some()
    }
}
