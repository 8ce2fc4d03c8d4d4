//! The timeline in rows.

use super::{Cell, Sheet, Table, Tabulate};
use crate::analysis::timeline::{Column, Timeline};

const READABLE_ROWS: usize = 20;

impl Tabulate for Timeline {
    fn sheet(&self) -> Sheet {
        let merged = |columns: &[Column]| {
            let Column { start_ns, mean, lowest, .. } = Column::merged(columns);
            vec![self.metadata.at(start_ns), Cell::Share(mean), Cell::Share(lowest)]
        };
        let rows =
            self.utilization.chunks(self.utilization.len().div_ceil(READABLE_ROWS)).map(merged);
        let table = Table::new("Utilization", ["from_ns", "mean", "lowest"], rows);
        Sheet { tables: vec![table], notes: self.notes(), ..Sheet::default() }
    }

    fn records(&self) -> Table {
        let names = self.rows.iter().map(|row| format!("{}_busy", row.name));
        let row = |(index, column): (usize, &Column)| {
            let busy = self
                .rows
                .iter()
                .map(|row| Cell::Number(row.columns[index].as_ref().map_or(0.0, |work| work.busy)));
            let times = [column.start_ns, column.end_ns].map(|at| self.metadata.at(at));
            times
                .into_iter()
                .chain([column.mean, column.lowest].map(Cell::Share))
                .chain(busy)
                .chain([Cell::maybe(self.metadata.clock.rfc3339(column.start_ns), Cell::Text)])
                .collect()
        };
        let columns =
            ["start_ns", "end_ns", "mean", "lowest"].map(String::from).into_iter().chain(names);
        Table::new(
            "",
            columns.chain(["started_at".to_owned()]),
            self.utilization.iter().enumerate().map(row),
        )
    }
}
