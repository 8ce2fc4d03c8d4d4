//! Forecasts, their back-test and the component model in rows.

use super::{Cell, Sheet, Table, Tabulate};
use crate::analysis::prediction::{
    Accuracy, ComponentModel, EdenEstimate, ForecastPoint, NextPause, Prediction,
};

impl Tabulate for Prediction {
    fn sheet(&self) -> Sheet {
        let held = self.backtest.bound_held.map(|share| ("The 95% bound held", Cell::Share(share)));
        let figures = held.into_iter().chain(self.model.iter().flat_map(model_figures));
        Sheet {
            lead: Some(self.lead()),
            figures: figures.map(|(label, cell)| (label.to_owned(), cell)).collect(),
            tables: vec![self.next_table(), self.backtest_table(), self.estimates_table()],
            notes: self.notes(),
        }
    }

    fn records(&self) -> Table<impl IntoIterator<Item = Vec<Cell>>> {
        let row = |point: ForecastPoint<'_>| {
            vec![
                self.metadata.at(point.at_ns),
                Cell::text(point.kind),
                Cell::maybe(point.collection, Cell::Id),
                Cell::Time(point.actual_ns),
                Cell::maybe(point.predicted_ns, Cell::Time),
                Cell::maybe(point.upper_ns, Cell::Time),
                Cell::maybe(point.decaying_average_ns, Cell::Time),
                Cell::maybe(point.component_model_ns, Cell::Time),
                Cell::maybe(point.runtime_predicted_ns, Cell::Time),
            ]
        };
        let columns = [
            "at_ns",
            "kind",
            "collection",
            "actual_ns",
            "predicted_ns",
            "upper_ns",
            "decaying_average_ns",
            "component_model_ns",
            "runtime_predicted_ns",
        ];
        Table::streamed(columns, self.points.iter().map(row))
    }
}

impl Prediction {
    fn next_table(&self) -> Table {
        let row = |next: &NextPause| {
            let times = [next.predicted_ns, next.upper_ns].map(Cell::Time);
            [Cell::text(&next.kind), Cell::Count(next.seen as u64)]
                .into_iter()
                .chain(times)
                .collect()
        };
        let columns = ["kind", "seen", "forecast_ns", "95%_bound_ns"];
        Table::new("The next pause", columns, self.next.iter().map(row))
    }

    fn backtest_table(&self) -> Table {
        let row = |(name, accuracy): (&str, Accuracy)| {
            vec![
                Cell::text(name),
                Cell::Count(accuracy.count as u64),
                Cell::Time(accuracy.mean_absolute_error_ns),
                Cell::maybe(accuracy.median_relative_error, Cell::Share),
                Cell::Share(accuracy.too_low),
            ]
        };
        let columns = ["method", "pauses", "mean_absolute_error_ns", "median_error", "too_low"];
        Table::new("Back-test", columns, self.backtest.methods().map(row))
    }

    /// A column for each size of eden.
    fn estimates_table(&self) -> Table {
        let (names, estimates): (Vec<_>, Vec<_>) = self.estimates().unzip();
        let row = |label: &str, cell: fn(&EdenEstimate) -> Option<Cell>| {
            estimates.iter().find_map(|estimate| cell(estimate))?;
            let cells = estimates.iter().map(|estimate| cell(estimate).unwrap_or(Cell::Unknown));
            Some([Cell::text(label)].into_iter().chain(cells).collect())
        };
        let rows = [
            row("Eden", |at| Some(Cell::Bytes(at.eden_bytes))),
            row("Young pause", |at| Some(Cell::Time(at.pause_ns))),
            row("· marking", |at| at.breakdown.marking_ns.map(Cell::Time)),
            row("· copying", |at| Some(Cell::Time(at.breakdown.copying_ns))),
            row("· remembered sets", |at| at.breakdown.remembered_sets_ns.map(Cell::Time)),
            row("· references and the rest", |at| Some(Cell::Time(at.breakdown.update_ns))),
            row("· promotion", |at| Some(Cell::Time(at.breakdown.promotion_ns))),
            row("· error term", |at| Some(Cell::TimeChange(at.breakdown.error_ns))),
            row("Its mean, at least", |at| at.pause_low_ns.map(Cell::Time)),
            row("Its mean, at most", |at| at.pause_high_ns.map(Cell::Time)),
            row("One in ten is over", |at| at.p90_ns.map(Cell::Time)),
            row("Time between pauses", |at| at.interval_ns.map(Cell::Time)),
            row("Share of time paused", |at| at.paused_share.map(Cell::Share)),
        ];
        let columns = ["component_model"].into_iter().chain(names);
        Table::new("What a young pause is made of", columns, rows.into_iter().flatten())
    }
}

fn model_figures(model: &ComponentModel) -> impl Iterator<Item = (&'static str, Cell)> {
    let objects = model.marking_objects_per_ms.map(|rate| Cell::Count(rate.round() as u64));
    let figures = [
        ("Allocation rate", model.allocation_bytes_per_ms.map(Cell::BytesPerMs)),
        ("Copying rate", model.copying_bytes_per_ms.map(Cell::BytesPerMs)),
        ("Objects marked per ms", objects),
        ("Cost of an old region", model.old_region.map(|region| Cell::Time(region.cost_ns))),
    ];
    figures.into_iter().filter_map(|(label, cell)| Some((label, cell?)))
}
