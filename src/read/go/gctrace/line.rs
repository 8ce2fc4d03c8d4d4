//! The line that the runtime prints as a cycle ends. From Go 1.26:
//!
//! ```text
//! gc 4 @0.429s 8%: 5.8+18+0.003 ms clock, 11+8.0/20/21+0.007 ms cpu, 9->10->9 MB, 17 MB goal, 0 MB stacks, 0 MB globals, 4 P (forced)
//! ```
//!
//! It is written in pieces, so the application's output can break in anywhere. A figure is
//! therefore believed only once its unit has followed it.

use crate::model::{Nanos, ProcessorCount};
use crate::read::text::Scanner;

/// What the runtime calls an MB.
const MIB: u64 = 1 << 20;

/// One cycle. The optional parts are missing where the line was broken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Line {
    pub number: u64,
    pub uptime: Nanos,
    pub sweep_termination: Nanos,
    pub concurrent_mark: Nanos,
    pub mark_termination: Nanos,
    pub marking: Option<Marking>,
    pub heap: Option<Heap>,
    pub goal: Option<u64>,
    /// Stacks and globals, which count toward the goal. Printed from Go 1.18.
    pub roots: Option<u64>,
    pub processors: Option<u32>,
    pub forced: bool,
}

/// Processor time spent marking.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Marking {
    pub assist: Nanos,
    pub background: Nanos,
    pub idle: Nanos,
}

/// Bytes in use as the cycle began and as marking ended, and bytes found alive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Heap {
    pub start: u64,
    pub peak: u64,
    pub live: u64,
}

/// Each `gc 4 @` in `text`, with the rest of its line, or up to the next one.
pub fn candidates(text: &str) -> impl Iterator<Item = &str> {
    let mut starts = memchr::memmem::find_iter(text.as_bytes(), "gc ")
        .filter(|&start| cycle_number(&mut Scanner(&text[start..])).is_some())
        .peekable();
    std::iter::from_fn(move || {
        let start = starts.next()?;
        text[start..starts.peek().copied().unwrap_or(text.len())].lines().next()
    })
}

impl Line {
    /// `None` unless the line is whole through `ms clock`.
    pub fn parse(text: &str) -> Option<Self> {
        let line = &mut Scanner(text);
        let number = cycle_number(line)?;
        let uptime = line.decimal_then("s ")?.secs();
        line.integer_then("%")?;
        line.until(": ")?; // past ` (checking for goroutine leaks)`
        Some(Self {
            number,
            uptime,
            sweep_termination: line.decimal_then("+")?.millis(),
            concurrent_mark: line.decimal_then("+")?.millis(),
            mark_termination: line.decimal_then(" ms clock")?.millis(),
            marking: marking(line),
            heap: heap(line),
            goal: line.word(", ").and_then(|line| megabytes(line, " MB goal")),
            roots: line.attempt(roots),
            processors: processors(line),
            forced: line.word(" (forced)").is_some(),
        })
    }
}

fn cycle_number(line: &mut Scanner) -> Option<u64> {
    line.word("gc ")?.integer_then(" @")
}

fn marking(line: &mut Scanner) -> Option<Marking> {
    // The first figure and the last are only the pauses times a count of processors.
    line.word(", ")?.decimal_then("+")?;
    let assist = line.decimal_then("/")?.millis();
    let background = line.decimal_then("/")?.millis();
    let idle = line.decimal_then("+")?.millis();
    line.decimal_then(" ms cpu")?;
    Some(Marking { assist, background, idle })
}

fn heap(line: &mut Scanner) -> Option<Heap> {
    let start = megabytes(line.word(", ")?, "->")?;
    Some(Heap { start, peak: megabytes(line, "->")?, live: megabytes(line, " MB")? })
}

fn roots(line: &mut Scanner) -> Option<u64> {
    let stacks = megabytes(line.word(", ")?, " MB stacks, ")?;
    Some(stacks.saturating_add(megabytes(line, " MB globals")?))
}

fn processors(line: &mut Scanner) -> Option<u32> {
    let count = u32::try_from(line.word(", ")?.integer_then(" P")?).ok()?;
    (1..=ProcessorCount::MAX).contains(&count).then_some(count)
}

fn megabytes(line: &mut Scanner, suffix: &str) -> Option<u64> {
    Some(line.integer_then(suffix)?.saturating_mul(MIB))
}
