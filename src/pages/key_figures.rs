//! The few numbers at the top of a trace's page.

use crate::analysis::overview::Overview;
use crate::analysis::{IncludeFlags, Selection};
use crate::model::{Count, Fidelity, Nanos};
use crate::table::Cell;

const WINDOW_MILLIS: [u64; 6] = [1, 10, 100, 1_000, 10_000, 60_000];
const WINDOWS_SHOWN: usize = 3;

pub fn of(
    selection: &Selection<'_>,
    overview: &Overview<'_>,
    flags: &IncludeFlags,
) -> Vec<(String, Cell)> {
    let (mut figures, range) = (Vec::new(), selection.range);
    if let Ok(utilization) = selection.utilization(flags) {
        figures.push(("Lost to GC".to_owned(), Cell::Share(1.0 - utilization.mean(range))));
        let mut windows = WINDOW_MILLIS.map(Nanos::from_millis).to_vec();
        windows.retain(|&window| window <= range.length());
        let minima = utilization.mmu(range, &windows);
        // From where the curve leaves zero.
        let zeros = minima.iter().take_while(|&&mmu| mmu == 0.0).count();
        let first = zeros.min(windows.len().saturating_sub(WINDOWS_SHOWN));
        let shown = windows.iter().zip(minima).skip(first).take(WINDOWS_SHOWN);
        figures.extend(shown.map(|(window, mmu)| (format!("MMU at {window}"), Cell::Share(mmu))));
    }
    if selection.track.coverage.stw.fidelity != Fidelity::Absent {
        let pauses = overview.pauses;
        let longest = Cell::maybe(pauses.longest, |span| Cell::Time(span.length()));
        let noun = if pauses.count == 1 { "pause" } else { "pauses" };
        figures.push(("Longest pause".to_owned(), longest));
        figures
            .push((format!("In {} {noun}", Count::from(pauses.count)), Cell::Time(pauses.total)));
    }
    figures.push(("Collections".to_owned(), Cell::Count(overview.collections as u64)));
    figures
}
