//! Reads the figures that both log formats are made of: sizes, changes of size and durations.

use crate::model::{Nanos, Workers};
use crate::read::text::{Decimal, take_integer};

/// The unread rest of a line. Each method takes something from its front.
#[derive(Clone, Copy)]
pub struct Scan<'a>(pub &'a str);

/// Bytes in use before and after, and the capacity after.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Change {
    pub before: u64,
    pub after: u64,
    pub capacity: Option<u64>,
}

/// A row of G1's that sums up its workers.
pub enum PerWorker {
    Times { shortest: Nanos, longest: Nanos, sum: Nanos },
    Counts { sum: u64 },
}

impl PerWorker {
    /// The time of all `count` workers together, and how they shared it.
    pub fn times(self, count: u32) -> Option<(Nanos, Workers)> {
        let Self::Times { shortest, longest, sum } = self else { return None };
        Some((sum, Workers::Each { count, busy: sum, shortest, longest }))
    }
}

impl<'a> Scan<'a> {
    /// What follows the first `marker` in `text`, spaces skipped.
    #[inline]
    pub fn after(text: &'a str, marker: &str) -> Option<Self> {
        let at = find(text, marker)?;
        Some(Self(text[at + marker.len()..].trim_ascii_start()))
    }

    #[inline]
    pub fn word(&mut self, word: &str) -> Option<&mut Self> {
        self.0 = self.0.strip_prefix(word)?;
        Some(self)
    }

    #[inline]
    pub fn spaces(&mut self) -> &mut Self {
        self.0 = self.0.trim_ascii_start();
        self
    }

    #[inline]
    pub fn integer(&mut self) -> Option<u64> {
        let value;
        (value, self.0) = take_integer(self.0)?;
        Some(value)
    }

    pub fn count(&mut self) -> Option<u32> {
        self.integer()?.try_into().ok()
    }

    #[inline]
    pub fn decimal(&mut self) -> Option<Decimal> {
        let value;
        (value, self.0) = Decimal::take(self.0)?;
        Some(value)
    }

    /// `4.05ms`, `22.53 ms`, `0.0094201 secs`, `4496 ns`
    pub fn duration(&mut self) -> Option<Nanos> {
        let number = self.decimal()?;
        let (unit, letters) = match self.spaces().0.as_bytes() {
            [b'm', b's', ..] => (1_000_000, 2),
            [b'u', b's', ..] => (1_000, 2),
            [b'n', b's', ..] => (1, 2),
            [b's', ..] => (1_000_000_000, 1),
            _ => return None,
        };
        self.0 = &self.0[letters..];
        Some(Nanos(number.times(unit))).filter(|&duration| duration <= Nanos::LONGEST)
    }

    /// `26240K`, `7168.0K`, `0B`
    pub fn size(&mut self) -> Option<u64> {
        let number = self.decimal()?;
        let shift = match self.0.as_bytes().first()? {
            b'B' => 0,
            b'K' => 10,
            b'M' => 20,
            b'G' => 30,
            b'T' => 40,
            _ => return None,
        };
        self.0 = &self.0[1..];
        Some(number.times(1 << shift))
    }

    /// `46M->31M(119M)`, `26240K(29504K)->3263K(29504K)`, `14M(11%)->30M(23%)`
    pub fn change(&mut self) -> Option<Change> {
        let before = self.size()?;
        self.capacity();
        let after = self.word("->")?.size()?;
        Some(Change { before, after, capacity: self.capacity() })
    }

    /// Takes a figure in parentheses, and gives it if it is a size.
    pub fn capacity(&mut self) -> Option<u64> {
        let inside = self.0.strip_prefix('(')?;
        let close = inside.bytes().position(|byte| byte == b')')?;
        self.0 = &inside[close + 1..];
        Scan(inside).size()
    }

    /// What follows `Min:` in `Min: 0.26, Avg: 1.79, Max: 3.32, Diff: 3.06, Sum: 3.58`.
    /// Times have decimals there; counters do not.
    pub fn per_worker(&mut self) -> Option<PerWorker> {
        let past_whole_part = take_integer(self.spaces().0)?.1;
        let shortest = self.decimal()?.millis();
        let is_time = self.0.len() < past_whole_part.len();
        self.word(", Avg:")?.spaces().decimal()?;
        let longest = self.word(", Max:")?.spaces().decimal()?.millis();
        self.word(", Diff:")?.spaces().decimal()?;
        let sum = self.word(", Sum:")?.spaces().decimal()?;
        Some(match is_time {
            true => PerWorker::Times { shortest, longest, sum: sum.millis() },
            false => PerWorker::Counts { sum: sum.times(1) },
        })
    }
}

/// `text` without its last word, and that word.
fn last_word(text: &str) -> Option<(&str, &str)> {
    let space = text.bytes().rposition(|byte| byte == b' ')?;
    Some((&text[..space], &text[space + 1..]))
}

/// Splits `Pause Remark 6.478ms` into the words and the duration.
pub fn ending_duration(text: &str) -> Option<(&str, Nanos)> {
    let (words, last) = last_word(text)?;
    let mut last = Scan(last);
    let duration = last.duration()?;
    last.0.is_empty().then_some((words, duration))
}

/// Splits `Pause Remark 60M->60M(123M)` into the words and the change, if there is one.
pub fn ending_change(text: &str) -> (&str, Option<Change>) {
    let split = || {
        let (words, last) = last_word(text)?;
        Some((words.trim_ascii_end(), Some(Scan(last).change()?)))
    };
    split().unwrap_or((text, None))
}

/// Where `word` first is in `text`. On one line, a real searcher costs more to set up than it saves.
#[inline]
pub fn find(text: &str, word: &str) -> Option<usize> {
    let (text, word) = (text.as_bytes(), word.as_bytes());
    memchr::memchr_iter(*word.first()?, text).find(|&at| text[at..].starts_with(word))
}

#[inline]
pub fn has(text: &str, word: &str) -> bool {
    find(text, word).is_some()
}
