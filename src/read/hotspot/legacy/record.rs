//! One record: from `[GC` to its matching `]`, often lines later, with other records inside it.
//!
//! Each open bracket keeps its own text, without that of the brackets inside it. So the duration
//! and the heap's change are the last ones in that text when it closes.

use super::timestamp::ending_number;
use crate::model::Nanos;
use crate::read::hotspot::event::Clock;
use crate::read::hotspot::measures::Change;
use crate::read::hotspot::run::first_group;
use crate::read::hotspot::vocabulary;
use crate::read::text::{Scanner, has};

/// Beyond these, the record's end was lost.
const MAX_DEPTH: usize = 8;
const MAX_TEXT: usize = 16 * 1024;

/// What else can follow `[GC`: G1's word, and the output of flags such as `-XX:+PrintTLAB`.
const OTHER_OPENINGS: [&str; 6] = ["pause", "Before GC", "Adaptive", "TLAB", "Desired ", "CMS: "];

/// What the words after a `[` begin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A collection in one pause.
    Collection,
    /// Pauses of CMS's and G1's concurrent cycles.
    InitialMark,
    Remark,
    Cleanup,
    /// Shenandoah, whose records are worded as in a unified log.
    ShenandoahPause,
    ShenandoahPhase,
}

impl Kind {
    /// `rest` is the line from just after the bracket.
    pub fn of(rest: &str) -> Option<Self> {
        let starts = |words: &[&str]| words.iter().any(|word| rest.starts_with(word));
        if starts(&["Pause Init ", "Pause Final ", "Pause Degenerated", "Pause Full"]) {
            return Some(Self::ShenandoahPause);
        }
        if let Some(phase) = rest.strip_prefix("Concurrent ") {
            return phase.starts_with(char::is_lowercase).then_some(Self::ShenandoahPhase);
        }
        let after =
            ["GC", "Full GC", "Incremental GC"].into_iter().find_map(|it| rest.strip_prefix(it))?;
        let words = after.trim_ascii_start();
        let is_collection = words.is_empty()
            || words.starts_with(|c: char| c.is_ascii_digit() || "([{-".contains(c))
            || OTHER_OPENINGS.iter().any(|word| words.starts_with(word));
        let starts_marking =
            ["[1 CMS-initial", "[1 ASCMS-initial"].iter().any(|w| words.starts_with(w));
        if words.starts_with("remark") {
            Some(Self::Remark)
        } else if words.starts_with("cleanup") {
            Some(Self::Cleanup)
        } else if !is_collection {
            None
        } else if words.starts_with("(CMS Initial Mark)") || starts_marking {
            Some(Self::InitialMark)
        } else if words.starts_with("(CMS Final Remark)") || words.starts_with("[YG occupancy") {
            Some(Self::Remark)
        } else {
            Some(Self::Collection)
        }
    }
}

#[derive(Clone)]
pub struct Record {
    pub kind: Kind,
    pub id: u64,
    pub clock: Clock,
    pub start: Nanos,
    pub spans_lines: bool,
    /// Whether a `[GC` inside it is still possible: a CMS remark can hold one.
    pub may_hold_collection: bool,
    text: String,
    /// Where the text of each open inner bracket begins.
    inner: Vec<usize>,
    /// What the inner records showed.
    collected_old: bool,
    promotion_failed: bool,
}

/// An inner record that has ended.
pub struct Inner<'a> {
    pub name: &'a str,
    pub change: Option<Change>,
    pub duration: Option<Nanos>,
}

impl Record {
    pub fn new(kind: Kind, id: u64, clock: Clock, start: Nanos) -> Self {
        Self {
            kind,
            id,
            clock,
            start,
            spans_lines: false,
            may_hold_collection: kind == Kind::Remark,
            text: String::with_capacity(128),
            inner: Vec::new(),
            collected_old: false,
            promotion_failed: false,
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn is_too_large(&self) -> bool {
        self.inner.len() > MAX_DEPTH || self.text.len() > MAX_TEXT
    }

    pub fn push(&mut self, text: &str) {
        self.text.push_str(text);
    }

    pub fn open_inner(&mut self) {
        self.inner.push(self.text.len());
    }

    /// Closes the innermost inner record, if there is one, and shows it to `read`.
    pub fn close_inner<T>(&mut self, read: impl FnOnce(Inner) -> T) -> Option<T> {
        let start = self.inner.pop()?;
        let text = &self.text[start..];
        let inner = Inner { name: name(text), change: change(text), duration: duration(text) };
        self.collected_old |= matches!(inner.name, "CMS" | "Tenured") && inner.change.is_some();
        self.promotion_failed |= has(text, "promotion failed");
        let result = read(inner);
        self.text.truncate(start);
        Some(result)
    }

    /// The record's title as a unified log words it, so that runs of any JDK compare.
    ///
    /// 8: `GC pause (G1 Evacuation Pause) (young) (initial-mark) (to-space exhausted)`
    /// 8: `GC (Allocation Failure) `, with `[Tenured: …]` inside if it became a full one
    pub fn title(&self) -> String {
        let text = self.text.as_str();
        let is_full = text.starts_with("Full") || self.collected_old;
        let mut title = String::from(match self.kind {
            Kind::ShenandoahPause | Kind::ShenandoahPhase => {
                let end = text.find(|c: char| c == ',' || c.is_ascii_digit()).unwrap_or(text.len());
                return text[..end].trim_ascii_end().to_owned();
            }
            Kind::InitialMark => return "Pause Initial Mark".to_owned(),
            Kind::Remark => return "Pause Remark".to_owned(),
            Kind::Cleanup => return "Pause Cleanup".to_owned(),
            Kind::Collection if is_full => "Pause Full",
            // A GraalVM native image's.
            Kind::Collection if text.starts_with("Incremental") => "Pause Incremental GC",
            Kind::Collection if !text.starts_with("GC pause") => "Pause Young",
            Kind::Collection if has(text, "(mixed)") || has(text, "(partial)") => {
                "Pause Young (Mixed)"
            }
            Kind::Collection if has(text, "(initial-mark)") => "Pause Young (Concurrent Start)",
            Kind::Collection => "Pause Young (Normal)",
        });
        let cause = first_group(text).filter(|&(before, group, _)| {
            matches!(before, "GC" | "Full GC" | "GC pause" | "Incremental GC")
                && (group.starts_with(char::is_uppercase) || group.starts_with("java."))
        });
        if let Some((_, cause, _)) = cause {
            title.extend([" (", cause, ")"]);
        }
        if self.promotion_failed || has(text, "(to-space ") || has(text, "--") {
            title.push_str(" (Evacuation Failure)");
        }
        title
    }
}

/// The words that an inner record starts with: `ParNew`, `weak refs processing`.
pub fn name(text: &str) -> &str {
    let end = text.find(|c: char| !(c.is_ascii_alphabetic() || c == ' ' || c == '-'));
    let name = text[..end.unwrap_or(text.len())].trim_ascii_end();
    let name = name.strip_prefix("AS").unwrap_or(name);
    // Another thread's `CMS: abort preclean` can follow the name at once.
    let is_cms = vocabulary::collector(name).is_some() && name.ends_with("CMS");
    if is_cms { "CMS" } else { name }
}

/// The duration that ends `text`: `, 0.0371788 secs`, `, 3.341 ms`. JDK 6 has `sec` too.
pub fn duration(text: &str) -> Option<Nanos> {
    let figure = [" secs", " sec", " ms"].into_iter().find_map(|unit| text.strip_suffix(unit))?;
    Scanner(&text[ending_number(figure)?.0.len()..]).duration()
}

/// The last `26240K->24085K(95040K)` in `text`.
pub fn change(text: &str) -> Option<Change> {
    let before = text[..text.rfind("->")?].trim_end_matches(|c: char| c.is_ascii_alphanumeric());
    Change::take(&mut Scanner(&text[before.len()..]))
}
