//! The worst windows in rows.

use super::{Cell, Sheet, Table, Tabulate};
use crate::analysis::causes::Losses;
use crate::analysis::worst::{Ties, Window, Worst};
use crate::model::{Category, Fidelity, Nanos, Percent};

const CAUSES_SHOWN: usize = 3;

impl Tabulate for Worst {
    fn sheet(&self) -> Sheet {
        let applies = |it: &Category| self.metadata.fidelity[*it] != Fidelity::NotApplicable;
        let categories: Vec<_> = self.include.iter().copied().filter(applies).collect();
        let mut table = self.table(&categories, CAUSES_SHOWN, Window::as_listed);
        if self.ties == Ties::Longest {
            self.insert(&mut table, 1, "lasted_ns", |window| Cell::Time(window.event_length()));
        }
        Sheet {
            lead: Some(self.lead()),
            figures: Vec::new(),
            tables: vec![table],
            notes: self.notes(),
        }
    }

    fn records(&self) -> Table {
        let mut table = self.table(&Category::ALL, usize::MAX, |it| (it.start_ns, &it.losses));
        self.insert(&mut table, 1, "end_ns", |window| self.metadata.at(window.end_ns));
        let end = table.columns.len();
        self.insert(&mut table, end, "event_end_ns", |it| self.metadata.at(it.event_end_ns));
        self.insert(&mut table, end, "event_start_ns", |it| self.metadata.at(it.event_start_ns));
        self.insert(&mut table, end, "started_at", |it| {
            Cell::maybe(it.started_at.clone(), Cell::Text)
        });
        table
    }
}

impl Worst {
    fn lead(&self) -> String {
        let Some(worst) = self.windows.first() else {
            return "No window lost anything to the included categories.".to_owned();
        };
        let (length, share) = (worst.end_ns - worst.start_ns, Percent(worst.utilization));
        let lasted = match self.ties {
            Ties::Longest if worst.event_length() > length => {
                format!(" That lasted {}.", worst.event_length())
            }
            _ => String::new(),
        };
        format!("In its worst {length} the program got {share}.{lasted}")
    }

    fn insert(
        &self,
        table: &mut Table,
        index: usize,
        column: &str,
        cell: impl Fn(&Window) -> Cell,
    ) {
        table.columns.insert(index, column.to_owned());
        table.rows.iter_mut().zip(&self.windows).for_each(|(row, it)| row.insert(index, cell(it)));
    }

    fn table(
        &self,
        categories: &[Category],
        most_causes: usize,
        listed: fn(&Window) -> (Nanos, &Losses),
    ) -> Table {
        let has_lanes = self.windows.iter().any(|window| window.lane.is_some());
        let mut columns = vec!["start_ns".to_owned(), "utilization".to_owned()];
        columns.extend(has_lanes.then(|| "lane".to_owned()));
        columns.extend(
            categories.iter().map(|category| format!("{category}_ns")).chain(["causes".to_owned()]),
        );
        let row = |window: &Window| {
            let (start, losses) = listed(window);
            let mut row = vec![self.metadata.at(start), Cell::Share(window.utilization)];
            row.extend(has_lanes.then(|| Cell::maybe(window.lane.clone(), Cell::Text)));
            row.extend(categories.iter().map(|&category| Cell::Time(losses.lost_ns[category])));
            let causes = losses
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
