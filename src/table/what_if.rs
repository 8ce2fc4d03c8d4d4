//! Predictions for other settings in rows.

use super::{Cell, Sheet, Table, Tabulate};
use crate::model::Nanos;
use crate::runtimes::what_if::{WhatIf, WhatIfFigure, WhatIfFigures, WhatIfPoint};

/// A figure's name for people and in CSV, its unit, and where to find it.
type Column =
    (&'static str, &'static str, fn(u64) -> Cell, fn(&WhatIfFigures) -> Option<WhatIfFigure>);

const FIGURES: [Column; 7] = [
    ("Collections", "collections", Cell::Count, |it| it.collections),
    ("Full collections", "full_collections", Cell::Count, |it| it.full_collections),
    ("Collections with stalls", "stalls", Cell::Count, |it| it.stalls),
    ("GC time", "gc_time_ns", time, |it| it.gc_time_ns),
    ("Mean young pause", "young_pause_ns", time, |it| it.young_pause_ns),
    ("Longest pause", "longest_pause_ns", time, |it| it.longest_pause_ns),
    ("Peak heap", "peak_heap_bytes", Cell::Bytes, |it| it.peak_heap_bytes),
];

fn time(nanos: u64) -> Cell {
    Cell::Time(Nanos(nanos))
}

impl Tabulate for WhatIf {
    fn sheet(&self) -> Sheet {
        let change = |(label, _, cell, pick): Column| {
            let it = pick(&self.figures).filter(|_| !self.set.is_empty())?;
            let cells = [it.now, it.predicted, it.low, it.high].map(cell);
            Some([Cell::text(label)].into_iter().chain(cells).collect())
        };
        let point = |point: &WhatIfPoint| {
            let cells = FIGURES.map(|(.., cell, pick)| {
                Cell::maybe(pick(&point.figures).map(|it| it.predicted), cell)
            });
            [Cell::text(&point.setting)].into_iter().chain(cells).collect()
        };
        let changes = FIGURES.into_iter().filter_map(change);
        let columns = ["setting"].into_iter().chain(FIGURES.map(|figure| figure.1));
        let present = self.present.iter().map(|it| {
            let label =
                if it.inferred { format!("{}, inferred", it.label) } else { it.label.to_owned() };
            (label, Cell::text(&it.value))
        });
        Sheet {
            lead: Some(self.lead()),
            figures: present.collect(),
            tables: vec![
                Table::new("", ["figure", "now", "predicted", "low", "high"], changes),
                Table::new("Other values", columns, self.curve.iter().map(point))
                    .without_unknown_columns(),
            ],
            notes: self.notes(),
        }
    }

    fn records(&self) -> Table {
        let asked = (self.set.join(" "), self.figures);
        let points = self.curve.iter().map(|point| (point.setting.clone(), point.figures));
        let rows = [asked].into_iter().chain(points).flat_map(|(setting, figures)| {
            FIGURES.into_iter().filter_map(move |(_, name, cell, pick)| {
                let it = pick(&figures)?;
                let cells = [it.now, it.predicted, it.low, it.high].map(cell);
                Some([Cell::text(&setting), Cell::text(name)].into_iter().chain(cells).collect())
            })
        });
        Table::new("", ["setting", "figure", "now", "predicted", "low", "high"], rows)
    }
}
