//! A sheet as plain text.

use std::fmt;

use comfy_table::{CellAlignment, ContentArrangement, presets};

use super::{Cell, Sheet, Table};

impl fmt::Display for Sheet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.figures.iter().map(|(label, _)| label.chars().count()).max().unwrap_or(0);
        let figures = self
            .figures
            .iter()
            .map(|(label, value)| format!("{:width$}  {value}", printable(label)));
        let tables =
            self.tables.iter().filter(|table| !table.rows.is_empty()).map(Table::to_string);
        let paragraphs: Vec<String> = (self.lead.iter().map(|lead| printable(lead)))
            .chain([figures.collect::<Vec<_>>().join("\n")])
            .chain(tables)
            .chain([self.notes.iter().map(|note| printable(note)).collect::<Vec<_>>().join("\n")])
            .filter(|paragraph| !paragraph.is_empty())
            .collect();
        writeln!(f, "{}", paragraphs.join("\n\n"))
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = comfy_table::Table::new();
        table.load_style(presets::NOTHING).set_content_arrangement(ContentArrangement::Dynamic);
        if !self.columns.is_empty() {
            table.set_header(self.headings().map(|heading| printable(&heading)));
        }
        table.add_rows(self.rows.iter().map(|row| row.iter().map(Cell::to_string)));
        for (column, _) in
            table.column_iter_mut().zip(self.numeric_columns()).filter(|&(_, numeric)| numeric)
        {
            column.set_cell_alignment(CellAlignment::Right);
        }
        if !self.title.is_empty() {
            writeln!(f, "{}", printable(&self.title))?;
        }
        f.write_str(&table.trim_fmt())
    }
}

fn printable(text: &str) -> String {
    Cell::text(text).to_string()
}
