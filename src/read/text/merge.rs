//! Makes one trace of what several readers found in one log.
//!
//! A trace has one runtime. The one with the most collections is kept, and a warning names the rest.

use std::cmp::Reverse;

use crate::model::{Runtime, Trace, Warning, WarningCode, check_track_count, clean_name};
use crate::read::ReadError;

/// A thousand containers with the same fault need not each say so.
const MAX_WARNINGS: usize = 50;

/// Takes each reader's result with the label of its writer, which may be empty.
pub fn merge(
    results: impl IntoIterator<Item = (String, Result<Trace, ReadError>)>,
) -> Result<Option<Trace>, ReadError> {
    let (mut traces, mut refusals) = (Vec::new(), Vec::new());
    for (label, result) in results {
        match result {
            Ok(trace) => traces.push((label, trace)),
            Err(ReadError::Unusable(reason)) => refusals.push((label, reason)),
            Err(failure) => return Err(failure),
        }
    }
    let Some(runtime) = busiest_runtime(&traces) else {
        let first = refusals.into_iter().next();
        return first.map_or(Ok(None), |(_, reason)| Err(ReadError::Unusable(reason)));
    };
    let (kept, others): (Vec<_>, _) = traces.into_iter().partition(|(_, t)| t.runtime == runtime);
    let mut merged = Trace { runtime, format: String::new(), tracks: vec![], warnings: vec![] };
    merged.warnings.extend(others.iter().map(|(label, other)| left_out(label, other, runtime)));
    let several_writers = kept.iter().any(|(label, _)| *label != kept[0].0);
    for (label, trace) in kept {
        absorb(&mut merged, trace, if several_writers { &label } else { "" });
    }
    merged.warnings.extend(refusals.iter().map(|(label, reason)| {
        let message = format!("Some GC lines{} could not be used: {reason}", from(label));
        Warning::new(WarningCode::LinesNotUsed, message)
    }));
    if merged.warnings.len() > MAX_WARNINGS {
        let more = merged.warnings.drain(MAX_WARNINGS..).count();
        merged
            .warnings
            .push(Warning::new(WarningCode::MoreWarnings, format!("{more} more are not shown.")));
    }
    check_track_count(merged.tracks.len())?;
    Ok(Some(merged))
}

fn busiest_runtime(traces: &[(String, Trace)]) -> Option<Runtime> {
    let mut totals: Vec<(Runtime, usize)> = Vec::new();
    for (_, trace) in traces {
        match totals.iter_mut().find(|(runtime, _)| *runtime == trace.runtime) {
            Some((_, total)) => *total += collections(trace),
            None => totals.push((trace.runtime, collections(trace))),
        }
    }
    totals.into_iter().min_by_key(|&(_, total)| Reverse(total)).map(|(runtime, _)| runtime)
}

fn collections(trace: &Trace) -> usize {
    trace.tracks.iter().map(|track| track.collections.len()).sum()
}

fn absorb(merged: &mut Trace, mut trace: Trace, label: &str) {
    if !label.is_empty() {
        let label = clean_name(label);
        let names = trace.tracks.iter_mut().map(|track| &mut track.name);
        let messages = trace.warnings.iter_mut().map(|warning| &mut warning.message);
        names.chain(messages).for_each(|text| *text = format!("{label}: {text}"));
    }
    if merged.format.is_empty() {
        merged.format = trace.format;
    } else if !merged.format.contains(&trace.format) && !merged.format.contains(" and ") {
        merged.format = format!("{} and {}", merged.format, trace.format);
    }
    merged.tracks.append(&mut trace.tracks);
    merged.warnings.append(&mut trace.warnings);
}

fn left_out(label: &str, other: &Trace, kept: Runtime) -> Warning {
    let message = format!(
        "The text also holds {} lines{} ({}), but only the {kept} lines are shown. \
         To see the others, put them in a file of their own.",
        other.runtime,
        from(label),
        other.format,
    );
    Warning::new(WarningCode::OtherRuntime, message)
}

fn from(label: &str) -> String {
    if label.is_empty() { String::new() } else { format!(" from {label}") }
}
