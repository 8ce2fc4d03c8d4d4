//! A table as CSV.

use std::io;

use super::{Cell, Table};

impl<Rows: IntoIterator<Item = Vec<Cell>>> Table<Rows> {
    /// Holds one row at a time, and stops at the first write that fails.
    pub fn write_csv(self, out: impl io::Write) -> Result<(), csv::Error> {
        let mut writer = csv::Writer::from_writer(out);
        writer.write_record(self.columns.iter().map(|column| inert(column)))?;
        for row in self.rows {
            writer.write_record(row.iter().map(field))?;
        }
        Ok(writer.flush()?)
    }
}

fn field(cell: &Cell) -> String {
    match cell {
        Cell::Text(text) => inert(text),
        Cell::Count(number) | Cell::Id(number) | Cell::Bytes(number) => number.to_string(),
        Cell::Time(time) | Cell::At(time, _) => time.0.to_string(),
        Cell::Number(number) | Cell::Share(number) | Cell::BytesPerMs(number) => number.to_string(),
        Cell::TimeChange(nanos) => nanos.to_string(),
        Cell::Unknown => String::new(),
    }
}

/// Keeps a spreadsheet from running text from a log as a formula.
fn inert(text: &str) -> String {
    if text.starts_with(['=', '+', '-', '@', '\t', '\r']) {
        format!("'{text}")
    } else {
        text.to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Nanos;

    #[test]
    fn text_stays_text() {
        let row = vec![
            Cell::text("=SUM(A1), \"x\""),
            Cell::Time(Nanos(1500)),
            Cell::Number(-0.5),
            Cell::Unknown,
        ];
        let mut csv = Vec::new();
        Table::new("", ["name", "total_ns", "change", "max_ns"], [row])
            .write_csv(&mut csv)
            .unwrap();
        assert_eq!(
            String::from_utf8(csv).unwrap(),
            "name,total_ns,change,max_ns\n\"'=SUM(A1), \"\"x\"\"\",1500,-0.5,\n"
        );
    }
}
