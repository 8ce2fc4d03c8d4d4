//! The verdict and the findings, as paragraphs for people and rows for CSV.

use super::{Cell, Sheet, Table, Tabulate};
use crate::runtimes::findings::{Finding, Findings};

impl Tabulate for Findings {
    fn sheet(&self) -> Sheet {
        let judgement = &self.judgement;
        let table = |(index, finding): (usize, &Finding)| {
            let [from, to] = [finding.from_ns, finding.to_ns].map(|it| self.metadata.at(it));
            let window = format!("{from} to {to}");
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
                self.metadata.at(finding.from_ns),
                self.metadata.at(finding.to_ns),
                Cell::text(&finding.url),
                Cell::text(finding.settings.join(" ")),
            ]
        };
        let columns = [
            "code",
            "title",
            "evidence",
            "advice",
            "breaks_budget",
            "from_ns",
            "to_ns",
            "url",
            "settings",
        ];
        Table::new("", columns, self.findings.iter().map(row))
    }
}
