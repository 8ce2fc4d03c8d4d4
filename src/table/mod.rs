//! Answers to rows: one description serves the terminal, the page and CSV.

// Most answers have few records, and return a plain `Table`.
#![allow(refining_impl_trait_internal)]

mod assists;
mod cell;
mod check;
mod collections;
mod compare;
mod csv;
mod findings;
mod heap;
mod latency;
mod markdown;
mod mmu;
mod overhead;
mod pauses;
mod phases;
mod prediction;
mod rates;
mod requests;
mod terminal;
mod timeline;
mod tracks;
mod trend;
mod what_if;
mod worst;

pub use cell::Cell;

/// An answer that can be laid out in rows.
pub trait Tabulate {
    /// What a person reads, in the terminal and on the page: short.
    fn sheet(&self) -> Sheet;

    /// The one table that `.csv` gives: complete. A long one is [`Table::streamed`].
    fn records(&self) -> Table<impl IntoIterator<Item = Vec<Cell>>>;

    /// The sheet's notes, for a form that has no place for them. An answer whose sheet is costly
    /// gives them directly.
    fn sheet_notes(&self) -> Vec<String> {
        self.sheet().notes
    }
}

/// An answer laid out for people.
#[derive(Clone, Debug, Default)]
pub struct Sheet {
    /// The answer in a sentence or two.
    pub lead: Option<String>,
    /// Key figures, each with its label.
    pub figures: Vec<(String, Cell)>,
    /// Those without rows are not shown.
    pub tables: Vec<Table>,
    /// What is estimated, absent or assumed.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Table<Rows = Vec<Vec<Cell>>> {
    pub title: String,
    /// CSV's header, named as the JSON fields are: `total_ns`. People see `Total`.
    pub columns: Vec<String>,
    pub rows: Rows,
}

impl<Rows: Iterator<Item = Vec<Cell>>> Table<Rows> {
    /// Records that are made one by one as they are written.
    pub fn streamed(columns: impl IntoIterator<Item = impl Into<String>>, rows: Rows) -> Self {
        Self { title: String::new(), columns: columns.into_iter().map(Into::into).collect(), rows }
    }
}

impl Table {
    pub fn new(
        title: impl Into<String>,
        columns: impl IntoIterator<Item = impl Into<String>>,
        rows: impl IntoIterator<Item = Vec<Cell>>,
    ) -> Self {
        let columns = columns.into_iter().map(Into::into).collect();
        Self { title: title.into(), columns, rows: rows.into_iter().collect() }
    }

    /// This table without the columns in which nothing is known.
    pub fn without_unknown_columns(mut self) -> Self {
        for column in (0..self.columns.len()).rev() {
            if self.rows.iter().all(|row| row.get(column) == Some(&Cell::Unknown)) {
                self.columns.remove(column);
                self.rows.iter_mut().for_each(|row| drop(row.remove(column)));
            }
        }
        self
    }

    /// The columns as people read them. Cells carry their own units.
    pub fn headings(&self) -> impl Iterator<Item = String> {
        self.columns.iter().map(|column| {
            let units = ["_ns", "_bytes", "_bytes_per_ms"];
            let name = units.iter().find_map(|unit| column.strip_suffix(unit)).unwrap_or(column);
            let words =
                name.split('_').enumerate().map(|(index, word)| heading_word(word, index == 0));
            words.collect::<Vec<_>>().join(" ")
        })
    }

    /// For each column, whether it holds numbers, which line up on the right.
    pub fn numeric_columns(&self) -> Vec<bool> {
        let has_text =
            |column| self.rows.iter().any(|row| matches!(row.get(column), Some(Cell::Text(_))));
        (0..self.columns.len()).map(|column| !has_text(column)).collect()
    }
}

fn heading_word(word: &str, first: bool) -> String {
    let is_quantile = word.contains(|c: char| c.is_ascii_digit());
    match word.split_at_checked(1) {
        _ if ["mmu", "gc", "cpu", "stw"].contains(&word) => word.to_uppercase(),
        _ if word == "cpus" => "CPUs".to_owned(),
        Some((initial, rest)) if first && !is_quantile => initial.to_uppercase() + rest,
        _ => word.to_owned(),
    }
}
