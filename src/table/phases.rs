//! The phase tree in rows.

use super::{Cell, Sheet, Table, Tabulate};
use crate::analysis::Lengths;
use crate::analysis::phases::{PhaseRow, PhaseTree};

const TIMES: [&str; 9] =
    ["count", "total_ns", "mean_ns", "min_ns", "p25_ns", "p50_ns", "p75_ns", "p99_ns", "max_ns"];
const WORKERS: [&str; 4] = ["workers", "parallelism", "imbalance", "imbalance_ns"];

impl Tabulate for PhaseTree {
    fn sheet(&self) -> Sheet {
        let totals = [("Net pauses", self.net_pause_ns), ("Gross pauses", self.gross_pause_ns)];
        let figures = totals
            .into_iter()
            .filter_map(|(label, total)| Some((label.to_owned(), Cell::Time(total?))));
        Sheet {
            lead: Some(self.lead()),
            figures: figures.collect(),
            tables: vec![self.tree_table(), self.workers_table()],
            notes: self.notes(),
        }
    }

    fn records(&self) -> Table {
        let row = |row: &PhaseRow| {
            let place = [
                Cell::Text(row.path.join(" > ")),
                Cell::Count(row.depth as u64),
                Cell::text(row.role),
            ];
            place.into_iter().chain(times(&row.lengths)).chain(workers(row)).collect()
        };
        let columns = ["path", "depth", "role"].into_iter().chain(TIMES).chain(WORKERS);
        Table::new("", columns, self.phases.iter().map(row))
    }
}

impl PhaseTree {
    fn tree_table(&self) -> Table {
        // Where each phase ran once, its total says it all.
        let once = self.phases.iter().all(|row| row.lengths.count <= 1);
        let shown = if once { 2 } else { TIMES.len() };
        let row = |row: &PhaseRow| {
            let name = Cell::Text("· ".repeat(row.depth) + row.name());
            let times = times(&row.lengths).take(shown);
            let times = times.map(|cell| if row.lengths.count == 0 { Cell::Unknown } else { cell });
            [name, Cell::text(row.role)].into_iter().chain(times).collect()
        };
        let columns = ["phase", "role"].into_iter().chain(TIMES.into_iter().take(shown));
        let title = self.collection.map(|number| format!("Collection {number}"));
        Table::new(title.unwrap_or_default(), columns, self.phases.iter().map(row))
    }

    /// How the phases that ran in parallel were shared.
    pub fn workers_table(&self) -> Table {
        let in_parallel = |row: &&PhaseRow| {
            row.workers
                .is_some_and(|workers| workers.parallelism.is_some() && workers.count != Some(1))
        };
        let row = |row: &PhaseRow| {
            [Cell::Text(row.short_path())].into_iter().chain(workers(row)).collect()
        };
        let columns = ["phase", "workers", "parallelism", "imbalance", "lost_to_imbalance_ns"];
        Table::new("Parallel work", columns, self.phases.iter().filter(in_parallel).map(row))
            .without_unknown_columns()
    }
}

fn times(lengths: &Lengths) -> impl Iterator<Item = Cell> + use<> {
    let Lengths { count, total_ns, mean_ns, min_ns, p25_ns, p50_ns, p75_ns, p99_ns, .. } = *lengths;
    let times =
        [Some(total_ns), mean_ns, min_ns, p25_ns, p50_ns, p75_ns, p99_ns, lengths.longest()];
    [Cell::Count(count)].into_iter().chain(times.map(|time| Cell::maybe(time, Cell::Time)))
}

fn workers(row: &PhaseRow) -> [Cell; 4] {
    let Some(workers) = row.workers else {
        return [const { Cell::Unknown }; 4];
    };
    [
        Cell::maybe(workers.count.map(u64::from), Cell::Count),
        Cell::maybe(workers.parallelism, Cell::Number),
        Cell::maybe(workers.imbalance, Cell::Number),
        Cell::maybe(workers.imbalance_ns, Cell::Time),
    ]
}
