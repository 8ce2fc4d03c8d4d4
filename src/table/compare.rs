//! A comparison in rows.

use super::{Cell, Sheet, Table, Tabulate};
use crate::analysis::compare::{Comparison, FigureUnit, FigureValue, KeyFigure, Outcome, Spread};
use crate::model::Nanos;

impl Tabulate for Comparison {
    fn sheet(&self) -> Sheet {
        let mut columns = vec!["figure".to_owned()];
        for (index, side) in self.sides.iter().enumerate() {
            columns.push(side.title.clone());
            columns.extend(
                (index > 0).then(|| format!("{} against {}", side.title, self.sides[0].title)),
            );
        }
        let row = |figure: &KeyFigure| {
            let mut row = vec![Cell::text(&figure.label)];
            for (index, &value) in figure.values.iter().enumerate() {
                row.push(Cell::maybe(value, |it| Cell::Text(it.spread.shown(figure.unit))));
                let change = value.and_then(|value| value.change(figure.unit));
                row.extend((index > 0).then(|| Cell::maybe(change, Cell::Text)));
            }
            row
        };
        Sheet {
            lead: Some(self.conclusions.join(" ")),
            figures: self.sides.iter().map(|it| (it.title.clone(), Cell::text(&it.name))).collect(),
            tables: vec![Table::new("", columns, self.figures.iter().map(row))],
            notes: self.notes(),
        }
    }

    /// A row for each key figure on each side.
    fn records(&self) -> Table {
        let mut rows = Vec::new();
        for figure in &self.figures {
            for (side, value) in self.sides.iter().zip(&figure.values) {
                let spread = value.map(|value| value.spread);
                let numbers = [
                    spread.map(|spread| spread.median),
                    spread.map(|spread| spread.low),
                    spread.map(|spread| spread.high),
                    value.and_then(|value| value.difference),
                ];
                let mut row =
                    vec![Cell::text(figure.code), Cell::maybe(figure.window_ns, Cell::Time)];
                row.extend([Cell::text(side.letter), Cell::text(&side.name)]);
                row.extend(numbers.map(|number| Cell::maybe(number, Cell::Number)));
                row.push(Cell::maybe(value.and_then(|it| it.outcome), |it| Cell::text(it.name())));
                let interval = value.and_then(|value| value.interval);
                let ends = [interval.map(|it| it.low), interval.map(|it| it.high)];
                row.extend(ends.map(|end| Cell::maybe(end, Cell::Number)));
                rows.push(row);
            }
        }
        let columns = [
            "code",
            "window_ns",
            "side",
            "name",
            "median",
            "low",
            "high",
            "difference",
            "outcome",
            "difference_low",
            "difference_high",
        ];
        Table::new("", columns, rows)
    }
}

impl FigureUnit {
    pub fn cell(self, value: f64) -> Cell {
        match self {
            Self::Share => Cell::Share(value),
            Self::Nanoseconds => Cell::Time(Nanos::from_f64(value)),
            Self::Bytes => Cell::Bytes(value.round() as u64),
            Self::PerSecond => Cell::Number(value),
        }
    }
}

impl Spread {
    /// `63.0% (44.0% to 80.0%)`, or the one value where the runs agree.
    pub fn shown(self, unit: FigureUnit) -> String {
        let [median, low, high] =
            [self.median, self.low, self.high].map(|it| unit.cell(it).to_string());
        if low == high { median } else { format!("{median} ({low} to {high})") }
    }
}

impl FigureValue {
    /// `+12.5 points (+9.1 to +15.6), better`; `None` on the first side.
    pub fn change(self, unit: FigureUnit) -> Option<String> {
        let (difference, outcome) = (self.difference?, self.outcome?);
        if difference == 0.0 {
            return Some("the same".to_owned());
        }
        let signed = |value: f64| {
            let size = match unit {
                FigureUnit::Share if value.abs() < 0.001 => format!("{:.3}", value.abs() * 100.0),
                FigureUnit::Share => format!("{:.1}", value.abs() * 100.0),
                _ => unit.cell(value.abs()).to_string(),
            };
            format!("{}{size}", if value < 0.0 { '−' } else { '+' })
        };
        let points = if unit == FigureUnit::Share { " points" } else { "" };
        let interval =
            self.interval.map(|it| format!(" ({} to {})", signed(it.low), signed(it.high)));
        let (difference, interval) = (signed(difference), interval.unwrap_or_default());
        Some(format!("{difference}{points}{interval}, {}", outcome.words()))
    }
}

impl Outcome {
    /// As JSON has it.
    fn name(self) -> &'static str {
        match self {
            Self::WithinNoise => "within-noise",
            Self::NotComparable => "not-comparable",
            Self::Better | Self::Worse => self.words(),
        }
    }
}
