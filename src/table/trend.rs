//! A trend in rows.

use super::{Cell, Sheet, Table, Tabulate};
use crate::analysis::trend::{Change, Trend};

impl Tabulate for Trend {
    fn sheet(&self) -> Sheet {
        let row = |change: &Change| {
            vec![
                Cell::Text(self.points[change.index].title()),
                Cell::text(&change.label),
                change.unit.cell(change.before),
                change.unit.cell(change.after),
                Cell::text(change.outcome.words()),
            ]
        };
        let columns = ["from", "figure", "before", "after", "outcome"];
        Sheet {
            lead: Some(self.lead()),
            tables: vec![Table::new("Lasting changes", columns, self.changes.iter().map(row))],
            notes: self.notes.clone(),
            ..Sheet::default()
        }
    }

    /// A row for each figure of each trace.
    fn records(&self) -> Table {
        let mut rows = Vec::new();
        for (index, point) in self.points.iter().enumerate() {
            let labels =
                Vec::from_iter(point.labels.iter().map(|(key, value)| format!("{key}={value}")));
            for series in &self.series {
                let change =
                    self.changes.iter().find(|it| it.index == index && it.label == series.label);
                let texts = [&point.id, &point.name, &labels.join(" "), series.code, &series.label];
                let mut row = Vec::from(texts.map(Cell::text));
                row.push(Cell::maybe(series.values[index], |value| series.unit.cell(value)));
                row.push(Cell::maybe(change, |change| Cell::text(change.outcome.words())));
                rows.push(row);
            }
        }
        Table::new("", ["id", "name", "labels", "code", "figure", "value", "change"], rows)
    }
}

impl Trend {
    /// The latest change, in a sentence.
    pub fn lead(&self) -> String {
        let Some(latest) = self.changes.last() else {
            return match self.points.len() {
                0 => "No trace has these labels.".to_owned(),
                1 => "Only one trace has these labels.".to_owned(),
                count => format!("No figure changed for good over these {count} traces."),
            };
        };
        let said = |change: &Change| {
            let [before, after] = [change.before, change.after].map(|it| change.unit.cell(it));
            format!("{} is {}, from {before} to {after}.", change.label, change.outcome.words())
        };
        let together = self.changes.iter().filter(|change| change.index == latest.index);
        let together: Vec<_> = together.map(said).collect();
        format!("Since {}: {}", self.points[latest.index].title(), together.join(" "))
    }
}
