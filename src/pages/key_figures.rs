//! The few numbers at the top of a trace's page.

use crate::analysis::{IncludeFlags, Selection, TrackSummary};
use crate::model::{Fidelity, Nanos};
use crate::table::Cell;

const WINDOWS: [Nanos; 4] =
    [Nanos::from_millis(1), Nanos::from_millis(10), Nanos::from_millis(100), Nanos::from_secs(1)];

pub fn of(
    selection: &Selection<'_>,
    summary: &TrackSummary,
    flags: &IncludeFlags,
) -> Vec<(String, Cell)> {
    let mut figures = Vec::new();
    if let Ok(utilization) = selection.utilization(flags) {
        figures.push((
            "Mean lost to GC".to_owned(),
            Cell::Share(1.0 - utilization.mean(selection.range)),
        ));
        let fitting: Vec<Nanos> =
            WINDOWS.into_iter().filter(|&window| window <= selection.range.length()).collect();
        // Of four, the shortest says least: it is nearly always 0.
        let windows = &fitting[fitting.len().saturating_sub(3)..];
        let minima = windows.iter().zip(utilization.mmu(selection.range, windows));
        figures.extend(minima.map(|(window, mmu)| (format!("MMU at {window}"), Cell::Share(mmu))));
    }
    if summary.fidelity.stw != Fidelity::Absent {
        figures.push(("Longest pause".to_owned(), Cell::maybe(summary.pause_max_ns, Cell::Time)));
        let pauses = if summary.pauses == 1 { "pause" } else { "pauses" };
        figures
            .push((format!("In {} {pauses}", summary.pauses), Cell::Time(summary.pause_total_ns)));
    }
    figures.push(("Collections".to_owned(), Cell::Count(summary.collections as u64)));
    figures
}
