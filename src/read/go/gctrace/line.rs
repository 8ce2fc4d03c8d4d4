//! The line that the runtime prints as a cycle ends. From Go 1.26:
//!
//! ```text
//! gc 4 @0.429s 8%: 5.8+18+0.003 ms clock, 11+8.0/20/21+0.007 ms cpu, 9->10->9 MB, 17 MB goal, 0 MB stacks, 0 MB globals, 4 P (forced)
//! ```
//!
//! It is written in pieces, so the application's output can break in anywhere. A figure is
//! therefore believed only once its unit has followed it.

use crate::model::{Nanos, ProcessorCount};
use crate::read::text::{Decimal, take_integer};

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
        .filter(|&start| Fields(&text[start..]).cycle_number().is_some())
        .peekable();
    std::iter::from_fn(move || {
        let start = starts.next()?;
        text[start..starts.peek().copied().unwrap_or(text.len())].lines().next()
    })
}

impl Line {
    /// `None` unless the line is whole through `ms clock`.
    pub fn parse(text: &str) -> Option<Self> {
        let mut fields = Fields(text);
        let number = fields.cycle_number()?;
        let uptime = fields.figure("s ")?.secs();
        fields.integer("%")?;
        fields.0 = fields.0.split_once(": ")?.1; // past ` (checking for goroutine leaks)`
        Some(Self {
            number,
            uptime,
            sweep_termination: fields.figure("+")?.millis(),
            concurrent_mark: fields.figure("+")?.millis(),
            mark_termination: fields.figure(" ms clock")?.millis(),
            marking: fields.marking(),
            heap: fields.heap(),
            goal: fields.next().and_then(|()| fields.size(" MB goal")),
            processors: fields.processors(),
            forced: fields.0.starts_with(" (forced)"),
        })
    }
}

/// What is left of a line.
struct Fields<'a>(&'a str);

impl Fields<'_> {
    fn cycle_number(&mut self) -> Option<u64> {
        self.0 = self.0.strip_prefix("gc ")?;
        self.integer(" @")
    }

    fn marking(&mut self) -> Option<Marking> {
        self.next()?;
        self.figure("+")?; // this and the last are only the pauses times a count of processors
        let assist = self.figure("/")?.millis();
        let background = self.figure("/")?.millis();
        let idle = self.figure("+")?.millis();
        self.figure(" ms cpu")?;
        Some(Marking { assist, background, idle })
    }

    fn heap(&mut self) -> Option<Heap> {
        self.next()?;
        Some(Heap { start: self.size("->")?, peak: self.size("->")?, live: self.size(" MB")? })
    }

    fn processors(&mut self) -> Option<u32> {
        self.next()?;
        // Go 1.16 prints neither of these.
        self.size(" MB stacks, ");
        self.size(" MB globals, ");
        let count = u32::try_from(self.integer(" P")?).ok()?;
        (1..=ProcessorCount::MAX).contains(&count).then_some(count)
    }

    fn next(&mut self) -> Option<()> {
        self.0 = self.0.strip_prefix(", ")?;
        Some(())
    }

    fn figure(&mut self, unit: &str) -> Option<Decimal> {
        let (figure, rest) = Decimal::take(self.0)?;
        self.0 = rest.strip_prefix(unit)?;
        Some(figure)
    }

    fn integer(&mut self, unit: &str) -> Option<u64> {
        let (integer, rest) = take_integer(self.0)?;
        self.0 = rest.strip_prefix(unit)?;
        Some(integer)
    }

    fn size(&mut self, unit: &str) -> Option<u64> {
        Some(self.integer(unit)?.saturating_mul(MIB))
    }
}
