//! The worst windows in rows.

use super::{Cell, Sheet, Table, Tabulate};
use crate::analysis::worst::{Window, Worst};
use crate::model::Category;

const CAUSES_SHOWN: usize = 3;

impl Tabulate for Worst {
    fn sheet(&self) -> Sheet {
        let lead = match self.windows.first() {
            Some(worst) => {
                format!(
                    "In its worst {} the program got {}.",
                    worst.end_ns - worst.start_ns,
                    Cell::Share(worst.utilization)
                )
            }
            None => "No window lost anything to the included categories.".to_owned(),
        };
        Sheet {
            lead: Some(lead),
            figures: Vec::new(),
            tables: vec![self.table(&self.include, CAUSES_SHOWN)],
            notes: self.notes(),
        }
    }

    fn records(&self) -> Table {
        let mut table = self.table(&Category::ALL, usize::MAX);
        table.columns.insert(1, "end_ns".to_owned());
        table
            .rows
            .iter_mut()
            .zip(&self.windows)
            .for_each(|(row, window)| row.insert(1, self.metadata.at(window.end_ns)));
        table
    }
}

impl Worst {
    fn table(&self, categories: &[Category], most_causes: usize) -> Table {
        let has_lanes = self.windows.iter().any(|window| window.lane.is_some());
        let mut columns = vec!["start_ns".to_owned(), "utilization".to_owned()];
        columns.extend(has_lanes.then(|| "lane".to_owned()));
        columns.extend(
            categories.iter().map(|category| format!("{category}_ns")).chain(["causes".to_owned()]),
        );
        let row = |window: &Window| {
            let mut row = vec![self.metadata.at(window.start_ns), Cell::Share(window.utilization)];
            row.extend(has_lanes.then(|| Cell::maybe(window.lane.clone(), Cell::Text)));
            row.extend(
                categories.iter().map(|&category| Cell::Time(window.losses.lost_ns[category])),
            );
            let causes = window
                .losses
                .causes
                .iter()
                .take(most_causes)
                .map(|cause| format!("{} {}", cause.lost_ns, cause.name));
            row.push(Cell::Text(causes.collect::<Vec<_>>().join("; ")));
            row
        };
        Table::new("", columns, self.windows.iter().map(row))
    }
}
