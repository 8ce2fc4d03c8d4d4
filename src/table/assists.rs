//! Assist and stall time in rows.

use super::{Cell, Sheet, Table, Tabulate};
use crate::analysis::AnswerMetadata;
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
        // Only some runtimes make an assist wait.
        let has_waits = self.waited_ns.0 > 0;
        let waits = has_waits
            .then(|| format!(" The assists that also had to wait lasted {}.", self.waited_ns));
        let with_waits = |payer: &Payer| {
            let waited = has_waits.then_some(Cell::Time(payer.waited_ns));
            row(payer, &self.metadata).into_iter().chain(waited).collect()
        };
        let columns = COLUMNS.into_iter().chain(has_waits.then_some("waited_ns"));
        Sheet {
            lead: lead.map(|it| it + &waits.unwrap_or_default()).or_else(|| self.message.clone()),
            figures: Vec::new(),
            tables: vec![Table::new("", columns, self.payers.iter().map(with_waits))],
            notes: self.notes(),
        }
    }

    fn records(&self) -> Table {
        let whole_row = |payer: &Payer| {
            let texts = [&payer.thread, &payer.function, &payer.file];
            let texts = texts.map(|text| Cell::maybe(text.as_ref(), Cell::text));
            let line = Cell::maybe(payer.line.map(u64::from), Cell::Count);
            row(payer, &self.metadata)
                .into_iter()
                .chain(texts)
                .chain([line, Cell::Time(payer.waited_ns)])
                .collect()
        };
        let columns =
            COLUMNS.into_iter().chain(["thread", "function", "file", "line", "waited_ns"]);
        Table::new("", columns, self.payers.iter().map(whole_row))
    }
}

fn row(payer: &Payer, metadata: &AnswerMetadata) -> Vec<Cell> {
    vec![
        Cell::text(&payer.name),
        Cell::Time(payer.total_ns),
        Cell::Share(payer.share),
        Cell::maybe(payer.count, Cell::Count),
        Cell::maybe(payer.max_ns, Cell::Time),
        metadata.at(payer.max_at_ns),
    ]
}
