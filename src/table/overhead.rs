//! Concurrent overhead in rows.

use super::{Cell, Sheet, Table, Tabulate};
use crate::analysis::overhead::{Overhead, OverheadGroup, OverheadPeriod};

impl Tabulate for Overhead {
    fn sheet(&self) -> Sheet {
        let group = |group: &OverheadGroup| {
            vec![
                Cell::text(&group.name),
                Cell::Time(group.cpu_ns),
                Cell::maybe(group.overhead, Cell::Share),
                Cell::Number(group.cpus_busy),
            ]
        };
        let columns = ["group", "cpu_time_ns", "overhead", "cpus_busy"];
        let groups = Table::new("By group", columns, self.groups.iter().map(group));
        Sheet {
            lead: Some(self.lead()),
            figures: if self.groups.is_empty() { Vec::new() } else { self.figures() },
            tables: vec![groups.without_unknown_columns()],
            notes: self.notes(),
        }
    }

    fn records(&self) -> Table<impl IntoIterator<Item = Vec<Cell>>> {
        let row = |period: &OverheadPeriod| {
            let totals = [
                self.metadata.at(period.start_ns),
                self.metadata.at(period.end_ns),
                Cell::maybe(period.overhead, Cell::Share),
                Cell::maybe(period.predicted, Cell::Share),
                Cell::Number(period.cpus_busy),
                Cell::Number(period.predicted_cpus_busy),
            ];
            let groups = period.groups_cpus_busy.iter().copied().map(Cell::Number);
            totals.into_iter().chain(groups).collect()
        };
        let totals =
            ["start_ns", "end_ns", "overhead", "predicted", "cpus_busy", "predicted_cpus_busy"];
        let groups = self.groups.iter().map(|group| format!("cpus_busy: {}", group.name));
        let columns = totals.into_iter().map(str::to_owned).chain(groups);
        Table::streamed(columns, self.periods.iter().map(row))
    }
}

impl Overhead {
    fn figures(&self) -> Vec<(String, Cell)> {
        let highest = |value: fn(&OverheadPeriod) -> Option<f64>| {
            self.periods.iter().filter_map(value).reduce(f64::max)
        };
        let figures = [
            ("Mean", self.mean, self.mean_cpus_busy),
            ("Busiest period", highest(|at| at.overhead), highest(|at| Some(at.cpus_busy))),
            ("Predicted at the last pause", self.predicted, self.predicted_cpus_busy),
        ];
        let figure = |(label, share, busy): (&str, Option<f64>, Option<f64>)| match share {
            Some(share) => Some((label.to_owned(), Cell::Share(share))),
            None => Some((format!("{label}, CPUs busy"), Cell::Number(busy?))),
        };
        figures.into_iter().filter_map(figure).collect()
    }
}
