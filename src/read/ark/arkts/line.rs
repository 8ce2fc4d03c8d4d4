//! The lines that ArkTS writes to hilog. The examples follow the runtime's source of 2025.

use crate::model::{HeapChange, Nanos};
use crate::read::text::Scanner;

const MIB: f64 = 1_048_576.0;

/// The line that ends a collection:
///
/// ```text
/// [gc]  [ HPP YoungGC ] 21.4016 (25) -> 15.2357 (18.75) MB, 3.797(+0.63)ms,
/// GCReason: Idle time task, MarkReason: Memory reach limit
/// ```
pub struct Summary<'a> {
    pub name: &'a str,
    pub used: HeapChange,
    pub committed: HeapChange,
    pub pause: Nanos,
    /// An earlier stop of the same thread, to start concurrent marking.
    pub marking_stop: Nanos,
    pub reason: &'a str,
}

impl<'a> Summary<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        if !line.contains(" ] ") {
            return None;
        }
        let (head, rest) = line.rsplit_once(" ] ")?;
        let rest = &mut Scanner(rest);
        let (used_before, committed_before) = sizes(rest)?;
        let (used_after, committed_after) = sizes(rest.word(" -> ")?)?;
        let pause = millis(rest.word(" MB, ")?)?;
        let marking_stop =
            rest.attempt(|it| millis(it.word("(+")?).filter(|_| it.word(")").is_some()));
        // Before March 2025 the reason stood alone.
        let reasons = rest.word("ms")?.0.trim_start_matches([',', ' ']);
        let reason = reasons.trim_start_matches("GCReason:").split(',').next()?.trim_ascii();
        Some(Self {
            name: head.rsplit_once("[ ")?.1,
            used: HeapChange { before: used_before, after: used_after },
            committed: HeapChange { before: committed_before, after: committed_after },
            pause,
            marking_stop: marking_stop.unwrap_or_default(),
            reason,
        })
    }

    /// Whether the line has a part of a summary.
    pub fn resembles(line: &str) -> bool {
        line.contains("[gc]  [") || (line.contains(")ms, ") && line.contains("Reason: "))
    }
}

/// `21.4016 (25)`: used and committed megabytes.
fn sizes(text: &mut Scanner) -> Option<(u64, u64)> {
    let (used, committed) = (text.float()?, text.word(" (")?.float()?);
    text.word(")").map(|_| ((used * MIB) as u64, (committed * MIB) as u64))
}

fn millis(text: &mut Scanner) -> Option<Nanos> {
    text.float().map(|millis| Nanos::from_f64(millis * 1e6))
}

/// A row of the `GC Duration statistic` block: `MarkRoots:               0.429   ms`
pub struct Row<'a> {
    pub name: &'a str,
    pub duration: Nanos,
}

/// The runtime pads a row's name and colon to this width.
const NAME_WIDTH: usize = 25;

impl<'a> Row<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        let (head, padded) = line.strip_suffix("ms")?.rsplit_once(':')?;
        let mut figure = Scanner(padded.trim_ascii());
        let duration = millis(&mut figure).filter(|_| figure.0.is_empty())?;
        let words = head.rsplit([':', ']', '\t']).next()?;
        let name = words.rsplit("  ").next()?.trim_ascii();
        let width = name.len() + 1 + padded.len() - padded.trim_ascii_start().len();
        // The application logs durations too.
        let is_ours = width >= NAME_WIDTH || head.contains("ArkCompiler") || head.contains("[gc]");
        let is_name = name.starts_with(|c: char| c.is_ascii_uppercase())
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b' ');
        (is_ours && is_name).then_some(Self { name, duration })
    }

    /// Whether the line opens one of the blocks that follow, whose `max pause` is no phase.
    pub fn ends_block(line: &str) -> bool {
        line.ends_with("*/") && !line.contains("GC Duration")
    }
}
