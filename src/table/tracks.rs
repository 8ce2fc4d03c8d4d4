//! The tracks of a trace in rows.

use super::{Cell, Sheet, Table, Tabulate};
use crate::analysis::tracks::{TrackRow, Tracks};
use crate::model::Nanos;

impl Tabulate for Tracks {
    fn sheet(&self) -> Sheet {
        let started = |row: &TrackRow| row.clock.start.map(|_| row.clock.label(Nanos::ZERO));
        Sheet {
            lead: self.lead(),
            tables: vec![self.table(started).without_unknown_columns()],
            notes: self.metadata.notes(),
            ..Sheet::default()
        }
    }

    fn records(&self) -> Table {
        self.table(|row| row.started_at.clone())
    }
}

impl Tracks {
    fn table(&self, started: impl Fn(&TrackRow) -> Option<String>) -> Table {
        let row = |row: &TrackRow| {
            vec![
                Cell::text(row.index),
                Cell::text(&row.name),
                Cell::maybe(row.figures.mmu_100ms, Cell::Share),
                Cell::maybe(row.figures.longest_pause_ns, Cell::Time),
                Cell::maybe(row.figures.gc_share, Cell::Share),
                Cell::Count(row.pauses as u64),
                Cell::Time(row.duration_ns),
                Cell::maybe(started(row), Cell::Text),
            ]
        };
        let columns = [
            "track",
            "name",
            "mmu_100ms",
            "longest_pause_ns",
            "gc_share",
            "pauses",
            "duration_ns",
            "started_at",
        ];
        Table::new("", columns, self.tracks.iter().map(row))
    }
}
