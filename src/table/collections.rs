//! Collections in rows.

use super::{Cell, Sheet, Table, Tabulate};
use crate::analysis::collections::{CollectionRow, CollectionSizes, Collections, Sort};
use crate::model::{Count, HeapChange};

/// CSV and JSON have all that were asked for.
const READABLE_ROWS: usize = 1_000;

impl Tabulate for Collections {
    fn sheet(&self) -> Sheet {
        let shown = &self.collections[..self.collections.len().min(READABLE_ROWS)];
        let row = |row: &CollectionRow| {
            let start = Cell::maybe(self.placed.then_some(row.start_ns), |at| self.metadata.at(at));
            [Cell::Id(row.index), start, Cell::text(&row.name)]
                .into_iter()
                .chain(outcome(row))
                .collect()
        };
        let columns = ["collection", "start_ns", "kind"].into_iter().chain(OUTCOME);
        Sheet {
            lead: Some(self.lead(shown.len())),
            figures: Vec::new(),
            tables: vec![Table::new("", columns, shown.iter().map(row)).without_unknown_columns()],
            notes: self.sheet_notes(),
        }
    }

    fn records(&self) -> Table<impl IntoIterator<Item = Vec<Cell>>> {
        let row = |row: &CollectionRow| {
            let times = [row.start_ns, row.end_ns].map(|at| self.metadata.at(at));
            let texts = [row.started_at.as_deref(), Some(row.kind_name()), Some(&row.name)];
            let texts = texts.map(|text| Cell::maybe(text, Cell::text));
            [Cell::Id(row.index)]
                .into_iter()
                .chain(times)
                .chain(texts)
                .chain(outcome(row))
                .collect()
        };
        let columns = ["index", "start_ns", "end_ns", "started_at", "kind", "name"];
        Table::streamed(columns.into_iter().chain(OUTCOME), self.collections.iter().map(row))
    }

    fn sheet_notes(&self) -> Vec<String> {
        self.metadata.notes()
    }
}

const OUTCOME: [&str; 4] = ["cause", "pause_ns", "heap_before_bytes", "heap_after_bytes"];

fn outcome(row: &CollectionRow) -> [Cell; 4] {
    [
        Cell::maybe(row.cause.as_ref(), Cell::text),
        Cell::Time(row.pause_ns),
        Cell::maybe(row.heap_before_bytes, Cell::Bytes),
        Cell::maybe(row.heap_after_bytes, Cell::Bytes),
    ]
}

impl Collections {
    /// Says which of them the first `shown` rows are.
    pub fn lead(&self, shown: usize) -> String {
        let order = match self.sort {
            Sort::Time => "in order",
            Sort::Longest => "longest pause first",
        };
        let total = Count::from(self.total);
        match (self.total, shown) {
            (0, _) => "There is no such collection in this range.".to_owned(),
            (_, 0) => format!("`skip` leaves none of the {total} collections."),
            (1, _) => "One collection.".to_owned(),
            _ if shown == self.total => format!("{total} collections, {order}."),
            _ => {
                let [first, last] = [self.skip + 1, self.skip + shown].map(Count::from);
                format!("{first} to {last} of {total} collections, {order}.")
            }
        }
    }
}

impl CollectionSizes {
    pub fn table(&self) -> Table {
        let row = |&(name, HeapChange { before, after }): &(&str, HeapChange)| {
            vec![Cell::text(name), Cell::Bytes(before), Cell::Bytes(after)]
        };
        Table::new("Sizes", ["space", "before_bytes", "after_bytes"], self.spaces.iter().map(row))
    }
}
