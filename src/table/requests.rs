//! Measured requests in rows.

use super::{Cell, Sheet, Table, Tabulate};
use crate::analysis::requests::{Burst, Measured, Request, RequestGroup, Requests};
use crate::model::Count;

impl Tabulate for Requests {
    fn sheet(&self) -> Sheet {
        let lead = self.requests.first().map(|slowest| {
            format!(
                "The slowest of {} requests took {}, and lost {} of that to the GC.",
                Count::from(self.count),
                slowest.duration_ns,
                Cell::Share(slowest.lost.gc_share)
            )
        });
        let figures = self.measured.iter().flat_map(|measured| {
            let counts = [
                (format!("Over {}", self.budget_ns), Some(measured.over_budget)),
                ("Caused by the GC".to_owned(), measured.slow_by_gc),
            ];
            counts
                .into_iter()
                .filter_map(|(label, count)| Some((label, Cell::Count(count? as u64))))
        });
        let slowest = slowest(self);
        let tables = self.measured.iter().map(Table::from);
        Sheet {
            lead: lead.or_else(|| self.message.clone()),
            figures: figures.collect(),
            tables: tables
                .chain([slowest.without_unknown_columns(), by_name(self), bursts(self)])
                .collect(),
            notes: self.notes(),
        }
    }

    fn records(&self) -> Table {
        let lost = |request: &Request| {
            let lost = request.lost;
            let times = [request.duration_ns, lost.pause_ns, lost.assist_ns, lost.assist_wait_ns];
            [Cell::text(&request.name), self.metadata.at(request.start_ns)]
                .into_iter()
                .chain(times.map(Cell::Time))
                .chain([
                    Cell::Share(lost.gc_share),
                    Cell::maybe(request.assisted_in.as_ref(), Cell::text),
                    Cell::Time(lost.queue_ns),
                    Cell::maybe(request.cause, |cause| Cell::text(cause.name())),
                ])
                .collect()
        };
        let columns = [
            "name",
            "start_ns",
            "duration_ns",
            "pause_ns",
            "assist_ns",
            "assist_wait_ns",
            "gc_share",
            "assisted_in",
            "queue_ns",
            "cause",
        ];
        Table::new("The slowest", columns, self.requests.iter().map(lost))
    }
}

/// The measured latencies, beside those without the GC.
impl From<&Measured> for Table {
    fn from(measured: &Measured) -> Self {
        let with = [measured.p50_ns, measured.p99_ns, measured.p999_ns, measured.max_ns].map(Some);
        let without = [
            measured.p50_without_gc_ns,
            measured.p99_without_gc_ns,
            measured.p999_without_gc_ns,
            measured.max_without_gc_ns,
        ];
        let rows = [("Measured", with), ("Without the GC", without)].into_iter().filter_map(
            |(label, times)| {
                let times = times.into_iter().map(|time| time.map(Cell::Time));
                std::iter::once(Some(Cell::text(label))).chain(times).collect()
            },
        );
        Table::new("Latency", ["requests", "p50_ns", "p99_ns", "p99.9_ns", "max_ns"], rows)
    }
}

/// The records, without the kinds of delay that none of them met.
fn slowest(answer: &Requests) -> Table {
    let mut table = answer.records();
    for column in 0..table.columns.len() {
        let is_zero = |row: &Vec<Cell>| row[column] == Cell::Time(Default::default());
        if table.columns[column] != "pause_ns" && table.rows.iter().all(is_zero) {
            table.rows.iter_mut().for_each(|row| row[column] = Cell::Unknown);
        }
    }
    table
}

fn by_name(answer: &Requests) -> Table {
    let row = |group: &RequestGroup| {
        let times = [group.p50_ns, group.p99_ns, group.p99_without_gc_ns, group.max_ns];
        [Cell::text(&group.name), Cell::Count(group.count as u64)]
            .into_iter()
            .chain(times.map(Cell::Time))
            .chain([Cell::Share(group.lost.gc_share)])
            .collect()
    };
    let columns = ["name", "count", "p50_ns", "p99_ns", "p99_without_gc_ns", "max_ns", "gc_share"];
    Table::new("By name", columns, answer.by_name.iter().map(row))
}

fn bursts(answer: &Requests) -> Table {
    let row = |burst: &Burst| {
        vec![
            answer.metadata.at(burst.from_ns),
            Cell::Time(burst.to_ns - burst.from_ns),
            Cell::Count(burst.count as u64),
            Cell::Time(burst.max_ns),
            Cell::maybe(burst.other_stop.as_ref(), Cell::text),
            Cell::maybe(burst.other_stop_ns, Cell::Time),
        ]
    };
    let columns =
        ["start_ns", "length_ns", "slow_requests", "slowest_ns", "other_stop", "stopped_for_ns"];
    let rows = answer.measured.iter().flat_map(|measured| &measured.bursts.largest).map(row);
    Table::new("Bursts of slow requests that are not the GC's", columns, rows)
        .without_unknown_columns()
}
