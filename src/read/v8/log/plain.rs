//! The body of a `--trace-gc` line.
//!
//! ```text
//! Node 6   Scavenge 16.6 (29.0) -> 11.4 (30.0) MB, 23.2 / 0.0 ms [allocation failure].
//! Node 26  Mark-Compact 15.8 (21.2) -> 12.7 (20.5) MB, pooled: 0.0 MB, 28.90 / 0.00 ms (average
//!          mu = 1.000, current mu = 1.000) testing; GC in old space requested
//! ```

use crate::model::{HeapChange, IncrementalMarking, Nanos, PhaseRole};
use crate::read::text::{Decimal, Scanner};
use crate::read::v8::report::{Figures, Report, Scope, printed_marking};

/// What V8 calls a megabyte.
const MB: u64 = 1 << 20;

/// Why V8 chose the collector. To Node 16 only a space parts this from the cause.
const COLLECTOR_REASONS: [&str; 4] = [
    "GC in old space",
    "scavenge might not succeed",
    "incremental marking needs finalization",
    "promotion limit reached",
];

pub fn parse(body: &str) -> Option<Report<'_>> {
    let (name, rest) = body.split_at(body.find(|c: char| c.is_ascii_digit())?);
    if !name.starts_with(|c: char| c.is_ascii_uppercase()) {
        return None;
    }
    let mut rest = Scanner(rest);
    let (before, committed_before) = (rest.decimal_then(" (")?, rest.decimal_then(") -> ")?);
    let (after, committed_after) = (rest.decimal_then(" (")?, rest.decimal_then(") MB, ")?);
    while !rest.0.starts_with(|c: char| c.is_ascii_digit()) {
        rest.until(", ")?; // `pooled: 0.0 MB, `, or whatever comes next
    }
    let (pause, callbacks) = (rest.decimal_then(" / ")?, rest.decimal_then(" ms")?);

    let change = |before: Decimal, after: Decimal| {
        Some(HeapChange { before: before.times(MB), after: after.times(MB) })
    };
    let callbacks =
        Scope { name: "Embedder callbacks", role: PhaseRole::Pause, duration: callbacks.millis() };
    Some(Report {
        name: name.trim_end(),
        cause: cause(rest.0),
        pause: pause.millis(),
        marking: marking(rest),
        scopes: Vec::from_iter((callbacks.duration > Nanos::ZERO).then_some(callbacks)),
        figures: Figures {
            heap: change(before, after),
            committed: change(committed_before, committed_after),
            ..Figures::default()
        },
    })
}

/// Node 20: `(+ 18.4 ms in 68 steps since start of marking, biggest step 15.6 ms, walltime since
/// start of marking 42 ms)`.
fn marking(mut text: Scanner) -> Option<IncrementalMarking> {
    let duration = text.spaces().word("(+ ")?.decimal_then(" ms in ")?;
    let steps = text.integer_then(" ");
    let time_after = |words| Scanner::after(text.0, words)?.duration();
    printed_marking(IncrementalMarking {
        duration: duration.millis(),
        steps,
        longest_step: time_after("biggest step "),
        wall_time: time_after("walltime since start of marking "),
        ..IncrementalMarking::default()
    })
}

/// What follows the remarks in parentheses.
fn cause(text: &str) -> Option<&str> {
    let mut rest = text.trim_start();
    while rest.starts_with('(') {
        rest = rest.split_once(')')?.1.trim_start();
    }
    let cause = if let Some(bracketed) = rest.strip_prefix('[') {
        bracketed.split_once(']')?.0
    } else if let Some((cause, _)) = rest.split_once(';') {
        cause
    } else {
        let reason = COLLECTOR_REASONS.iter().find_map(|reason| rest.find(reason));
        &rest[..reason.unwrap_or(rest.len())]
    };
    Some(cause.trim_end()).filter(|cause| !cause.is_empty())
}
