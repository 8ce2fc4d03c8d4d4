//! Drops lines that come twice, as when two outputs share a stream or two exports overlap.
//!
//! Some lines are rightly alike, so nothing is dropped until lines with a measured duration have
//! come twice. Only then is every line looked at.

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::mem;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::continuity::OTHER_RUN;
use super::scanner::Scanner;
use crate::model::{Count, Warning, WarningCode};
use crate::read::format::{LogFormat, Mark};

/// A copy is found if it comes within this many lines.
const WINDOW: usize = 8192;

#[derive(Clone, Default)]
pub struct Repeats {
    watched: RecentLines,
    /// How many lines with a duration were watched, how many of them were copies, and how many of
    /// those had both a time and a collection's number.
    timed: u64,
    copies: u64,
    certain_copies: u64,
    is_active: bool,
    filtered: RecentLines,
    dropped: u64,
}

impl Repeats {
    /// Takes a GC line, and says whether it is a copy.
    pub fn watch(&mut self, line: &str, mark: Mark) -> bool {
        let is_copy = self.watched.is_copy(line, Some(mark));
        let is_fraction =
            |bytes: &[u8; 3]| matches!(bytes, [b'0'..=b'9', b'.' | b',', b'0'..=b'9']);
        if message(line, mark).as_bytes().array_windows().any(is_fraction) {
            let is_certain = mark.cycle.is_some() && mark.uptime.or(mark.wall_clock).is_some();
            self.timed += 1;
            self.copies += u64::from(is_copy);
            self.certain_copies += u64::from(is_copy && is_certain);
        }
        is_copy
    }

    pub fn filter<'a>(&mut self, text: &'a str, format: &LogFormat) -> Cow<'a, str> {
        // Where every line comes twice, half are copies.
        self.is_active |= self.certain_copies >= 2 || self.copies * 5 > self.timed * 2;
        if !self.is_active {
            return text.into();
        }
        let is_new = |line: &&str| {
            let line = line.trim_ascii_end();
            let mark =
                (format.mark)(line).or_else(|| (format.recognises)(line).then(Mark::default));
            let is_copy = self.filtered.is_copy(line, mark);
            self.dropped += u64::from(is_copy && mark.is_some());
            !is_copy
        };
        text.split_inclusive('\n').filter(is_new).collect()
    }

    pub fn warning(&self) -> Option<Warning> {
        let message =
            format!("Lines that repeat another were counted once: {}.", Count(self.dropped));
        (self.dropped > 0).then(|| Warning::new(WarningCode::LinesRepeated, message))
    }
}

/// Hashes of the latest lines of a run.
#[derive(Clone, Default)]
struct RecentLines {
    newer: FxHashSet<u64>,
    older: FxHashSet<u64>,
    /// The latest line with a mark, and its hash.
    last: (Mark, u64),
}

impl RecentLines {
    /// A line with no mark continues the one before, and is a copy only along with it.
    fn is_copy(&mut self, line: &str, mark: Option<Mark>) -> bool {
        let (last, last_hash) = self.last;
        let hash = match mark {
            None => FxBuildHasher.hash_one((last_hash, line)),
            Some(mark) => {
                // A restart may print the very lines of the run before.
                let restarts = mark.opens_run && last.cycle.is_some() && !last.opens_run;
                let starts_over = |(now, last)| now + now + OTHER_RUN < last;
                let is_same_process = mark.process == last.process;
                if restarts
                    || is_same_process && mark.uptime.zip(last.uptime).is_some_and(starts_over)
                {
                    *self = Self::default();
                }
                let time = mark.uptime.or(mark.wall_clock);
                self.last =
                    (mark, FxBuildHasher.hash_one((time, mark.process, message(line, mark))));
                self.last.1
            }
        };
        if self.newer.len() >= WINDOW {
            self.older = mem::take(&mut self.newer);
        }
        !self.newer.insert(hash) || self.older.contains(&hash)
    }
}

/// What follows the fields in brackets that gave the mark. Each output pads those in its own way.
fn message(line: &str, mark: Mark) -> &str {
    let line = line.trim_ascii_start();
    let has_fields = line.starts_with('[') && mark != Mark::default();
    has_fields.then(|| Scanner::after(line, "] ")).flatten().map_or(line, |rest| rest.0)
}
