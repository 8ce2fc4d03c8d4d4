//! The verdict and the findings, as paragraphs for people and rows for CSV.

use super::{Cell, Sheet, Table, Tabulate};
use crate::analysis::findings::{Finding, Findings};

impl Tabulate for Findings {
    fn sheet(&self) -> Sheet {
        let judgement = &self.judgement;
        let table = |(index, finding): (usize, &Finding)| {
            let window =
                format!("{} to {}", Cell::Instant(finding.from_ns), Cell::Instant(finding.to_ns));
            let rows =
                [("Evidence", &finding.evidence), ("Advice", &finding.advice), ("Window", &window)];
            let rows = rows.map(|(label, text)| vec![Cell::text(label), Cell::text(text)]);
            Table::new(format!("{}. {}", index + 1, finding.title), [""; 0], rows)
        };
        let none = if self.findings.is_empty() { " There are no findings." } else { "" };
        Sheet {
            lead: Some(format!("{}. {}{none}", judgement.headline, judgement.explanation)),
            figures: Vec::new(),
            tables: self.findings.iter().enumerate().map(table).collect(),
            notes: self.notes(),
        }
    }

    fn records(&self) -> Table {
        let row = |finding: &Finding| {
            vec![
                Cell::text(finding.code),
                Cell::text(&finding.title),
                Cell::text(&finding.evidence),
                Cell::text(&finding.advice),
                Cell::text(finding.breaks_budget),
                Cell::Instant(finding.from_ns),
                Cell::Instant(finding.to_ns),
                Cell::text(&finding.url),
            ]
        };
        let columns =
            ["code", "title", "evidence", "advice", "breaks_budget", "from_ns", "to_ns", "url"];
        Table::new("", columns, self.findings.iter().map(row))
    }
}
