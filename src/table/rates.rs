//! Rates, speeds and incremental marking in rows.

use std::cmp::Reverse;

use super::{Cell, Sheet, Table, Tabulate};
use crate::analysis::rates::{
    Marking, MarkingCycle, MarkingFigures, RatePeriod, Rates, SpeedFigures,
};

const CYCLES_SHOWN: usize = 10;

impl Tabulate for Rates {
    fn sheet(&self) -> Sheet {
        let rates = self.periods.iter().filter_map(|period| period.flow.allocation_bytes_per_ms);
        let figures = [
            ("Allocated", self.total.allocated_bytes.map(Cell::Bytes)),
            ("Promoted", self.total.promoted_bytes.filter(|&bytes| bytes > 0).map(Cell::Bytes)),
            ("Peak allocation", rates.reduce(f64::max).map(Cell::BytesPerMs)),
        ];
        let figures =
            figures.into_iter().filter_map(|(label, cell)| Some((label.to_owned(), cell?)));
        let marking = self.incremental_marking.iter().map(|marking| self.marking_table(marking));
        Sheet {
            lead: Some(self.lead()),
            figures: figures.collect(),
            tables: [self.speeds_table()].into_iter().chain(marking).collect(),
            notes: self.notes(),
        }
    }

    fn records(&self) -> Table {
        let row = |&RatePeriod { start_ns, end_ns, flow }: &RatePeriod| {
            vec![
                self.metadata.at(start_ns),
                self.metadata.at(end_ns),
                Cell::maybe(flow.allocated_bytes, Cell::Bytes),
                Cell::maybe(flow.allocation_bytes_per_ms, Cell::BytesPerMs),
                Cell::maybe(flow.promoted_bytes, Cell::Bytes),
                Cell::maybe(flow.promotion_bytes_per_ms, Cell::BytesPerMs),
            ]
        };
        let columns = [
            "start_ns",
            "end_ns",
            "allocated_bytes",
            "allocation_bytes_per_ms",
            "promoted_bytes",
            "promotion_bytes_per_ms",
        ];
        Table::new("", columns, self.periods.iter().map(row))
    }
}

impl Rates {
    fn speeds_table(&self) -> Table {
        let row = |(label, speed): (String, SpeedFigures)| {
            vec![
                Cell::Text(label),
                Cell::maybe((speed.samples > 0).then_some(speed.samples as u64), Cell::Count),
                Cell::maybe(speed.overall_bytes_per_ms, Cell::BytesPerMs),
                Cell::maybe(speed.recent_bytes_per_ms, Cell::BytesPerMs),
                Cell::maybe(speed.runtime_bytes_per_ms, Cell::BytesPerMs),
            ]
        };
        let columns = ["speed", "samples", "overall", "recent", "the_runtime's_own"];
        Table::new("Speeds", columns, self.labelled_speeds().map(row)).without_unknown_columns()
    }

    fn marking_table(&self, marking: &Marking) -> Table {
        let row = |name: String, figures: &MarkingFigures| {
            vec![
                Cell::Text(name),
                Cell::maybe(figures.steps, Cell::Count),
                Cell::Time(figures.duration_ns),
                Cell::maybe(figures.longest_step_ns, Cell::Time),
                Cell::maybe(figures.finalization_steps, Cell::Count),
                Cell::maybe(figures.finalization_ns, Cell::Time),
                Cell::maybe(figures.wall_time_ns, Cell::Time),
            ]
        };
        let mut cycles: Vec<&MarkingCycle> = marking.cycles.iter().collect();
        cycles.sort_by_key(|cycle| Reverse(cycle.figures.duration_ns));
        cycles.truncate(CYCLES_SHOWN);
        cycles.sort_by_key(|cycle| cycle.at_ns);
        let title = match marking.cycles.len() {
            ..=CYCLES_SHOWN => "Incremental marking".to_owned(),
            _ => format!("Incremental marking, with the {CYCLES_SHOWN} cycles that took most"),
        };
        let total = row(format!("All {}", marking.cycles.len()), &marking.total);
        let cycles = cycles.into_iter().map(|cycle| {
            row(
                format!("{} at {}", cycle.collection, self.metadata.at(cycle.at_ns)),
                &cycle.figures,
            )
        });
        let columns = [
            "cycle",
            "steps",
            "duration_ns",
            "longest_step_ns",
            "finalization_steps",
            "finalization_ns",
            "wall_time_ns",
        ];
        Table::new(title, columns, [total].into_iter().chain(cycles)).without_unknown_columns()
    }
}
