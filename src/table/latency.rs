//! Request latency in rows.

use super::{Cell, Sheet, Table, Tabulate};
use crate::analysis::latency::{Latency, RequestLatency};
use crate::analysis::parameters::quantile_name;

impl Tabulate for Latency {
    fn sheet(&self) -> Sheet {
        let asked = &self.asked;
        let quantiles = asked
            .quantiles
            .iter()
            .map(|at| (quantile_name(at.quantile), Cell::Time(at.latency_ns)));
        Sheet {
            lead: Some(format!(
                "The GC alone stretches a request that needs {} of CPU time to as much as {}.",
                asked.work_ns, asked.worst_ns
            )),
            figures: quantiles.chain([("Worst".to_owned(), Cell::Time(asked.worst_ns))]).collect(),
            tables: vec![self.records()],
            notes: self.notes(),
        }
    }

    fn records(&self) -> Table {
        let quantiles = self.asked.quantiles.iter().map(|at| quantile_name(at.quantile) + "_ns");
        let row = |latency: &RequestLatency| {
            let quantiles = latency.quantiles.iter().map(|at| at.latency_ns);
            [latency.work_ns]
                .into_iter()
                .chain(quantiles)
                .chain([latency.worst_ns])
                .map(Cell::Time)
                .collect()
        };
        let columns =
            ["work_ns".to_owned()].into_iter().chain(quantiles).chain(["worst_ns".to_owned()]);
        Table::new(
            "Latency by the work that a request needs",
            columns,
            self.by_work.iter().map(row),
        )
    }
}
