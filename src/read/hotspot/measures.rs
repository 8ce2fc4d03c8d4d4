//! The measures that both log formats are made of: changes of size, durations and workers' times.

use crate::model::{HeapChange, Nanos, Workers};
use crate::read::text::{Scanner, take_integer};

/// Bytes in use before and after, and the capacity after.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Change {
    pub before: u64,
    pub after: u64,
    pub capacity: Option<u64>,
}

impl Change {
    /// `46M->31M(119M)`, `26240K(29504K)->3263K(29504K)`, `14M(11%)->30M(23%)`
    #[inline]
    pub fn take(scanner: &mut Scanner) -> Option<Self> {
        scanner.attempt(|scanner| {
            let before = scanner.size()?;
            capacity(scanner);
            let after = scanner.word("->")?.size()?;
            Some(Self { before, after, capacity: capacity(scanner) })
        })
    }

    pub fn used(self) -> HeapChange {
        HeapChange { before: self.before, after: self.after }
    }
}

/// Takes a figure in parentheses, and gives it if it is a size.
#[inline]
fn capacity(scanner: &mut Scanner) -> Option<u64> {
    let inside = scanner.0.strip_prefix('(')?;
    let close = inside.bytes().position(|byte| byte == b')')?;
    scanner.0 = &inside[close + 1..];
    Scanner(inside).size()
}

/// A row of G1's that sums up its workers.
pub enum PerWorker {
    Times { shortest: Nanos, longest: Nanos, sum: Nanos },
    Counts { sum: u64 },
}

impl PerWorker {
    /// What follows `Min:` in `Min: 0.26, Avg: 1.79, Max: 3.32, Diff: 3.06, Sum: 3.58`.
    /// Times have decimals there; counters do not.
    pub fn take(scanner: &mut Scanner) -> Option<Self> {
        let past_whole_part = take_integer(scanner.spaces().0)?.1;
        let shortest = scanner.decimal()?.millis();
        let is_time = scanner.0.len() < past_whole_part.len();
        scanner.word(", Avg:")?.spaces().decimal()?;
        let longest = scanner.word(", Max:")?.spaces().decimal()?.millis();
        scanner.word(", Diff:")?.spaces().decimal()?;
        let sum = scanner.word(", Sum:")?.spaces().decimal()?;
        Some(match is_time {
            true => Self::Times { shortest, longest, sum: sum.millis() },
            false => Self::Counts { sum: sum.times(1) },
        })
    }

    /// The time of all `count` workers together, and how they shared it.
    pub fn times(self, count: u32) -> Option<(Nanos, Workers)> {
        let Self::Times { shortest, longest, sum } = self else { return None };
        Some((sum, Workers::Each { count, busy: sum, shortest, longest }))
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
    let mut last = Scanner(last);
    let duration = last.duration()?;
    last.0.is_empty().then_some((words, duration))
}

/// `Pause Remark 6.478ms` of a line that goes on after that.
pub fn through_duration(text: &str) -> Option<&str> {
    let end = memchr::memchr_iter(b' ', text.as_bytes()).find_map(|space| {
        let word = &text[space + 1..];
        let (_, decimals) = take_integer(word)?;
        let is_duration = matches!(decimals.as_bytes(), [b'.' | b',', _, _, _, b'm', b's', ..]);
        is_duration.then(|| text.len() - decimals.len() + ".000ms".len())
    })?;
    (end < text.len()).then(|| &text[..end])
}

/// Splits `Pause Remark 60M->60M(123M)` into the words and the change, if there is one.
pub fn ending_change(text: &str) -> (&str, Option<Change>) {
    let split = || {
        let (words, last) = last_word(text)?;
        Some((words.trim_ascii_end(), Some(Change::take(&mut Scanner(last))?)))
    };
    split().unwrap_or((text, None))
}
