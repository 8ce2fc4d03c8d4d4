//! Assist and stall time in rows.

use super::{Cell, Sheet, Table, Tabulate};
use crate::analysis::assists::{Assists, Payer};

const COLUMNS: [&str; 6] = ["name", "total_ns", "share", "count", "max_ns", "max_at_ns"];

impl Tabulate for Assists {
    fn sheet(&self) -> Sheet {
        let lead = self.payers.first().zip(self.total_ns).map(|(top, total)| {
            let whole = format!("Assists and stalls took {total} from the application");
            match top.function.as_ref().or(top.thread.as_ref()) {
                Some(_) => format!("{whole}, {} of it from {}.", Cell::Share(top.share), top.name),
                None => format!("{whole}."),
            }
        });
        Sheet {
            lead: lead.or_else(|| self.message.clone()),
            figures: Vec::new(),
            tables: vec![Table::new("", COLUMNS, self.payers.iter().map(row))],
            notes: self.notes(),
        }
    }

    fn records(&self) -> Table {
        let whole_row = |payer: &Payer| {
            let texts = [&payer.thread, &payer.function, &payer.file];
            let texts = texts.map(|text| Cell::maybe(text.as_ref(), Cell::text));
            let line = Cell::maybe(payer.line.map(u64::from), Cell::Count);
            row(payer).into_iter().chain(texts).chain([line]).collect()
        };
        let columns = COLUMNS.into_iter().chain(["thread", "function", "file", "line"]);
        Table::new("", columns, self.payers.iter().map(whole_row))
    }
}

fn row(payer: &Payer) -> Vec<Cell> {
    vec![
        Cell::text(&payer.name),
        Cell::Time(payer.total_ns),
        Cell::Share(payer.share),
        Cell::maybe(payer.count, Cell::Count),
        Cell::maybe(payer.max_ns, Cell::Time),
        Cell::Instant(payer.max_at_ns),
    ]
}
