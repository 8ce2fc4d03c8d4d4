//! Real requests in rows.

use super::{Cell, Sheet, Table, Tabulate};
use crate::analysis::requests::{Request, RequestGroup, Requests};

impl Tabulate for Requests {
    fn sheet(&self) -> Sheet {
        let lead = self.requests.first().map(|slowest| {
            format!(
                "The slowest of {} requests took {}, and lost {} of that to the GC.",
                self.count,
                slowest.duration_ns,
                Cell::Share(slowest.lost.gc_share)
            )
        });
        let row = |group: &RequestGroup| {
            let times = [group.p50_ns, group.p99_ns, group.p99_without_gc_ns, group.max_ns];
            [Cell::text(&group.name), Cell::Count(group.count as u64)]
                .into_iter()
                .chain(times.map(Cell::Time))
                .chain([Cell::Share(group.lost.gc_share)])
                .collect()
        };
        let columns =
            ["name", "count", "p50_ns", "p99_ns", "p99_without_gc_ns", "max_ns", "gc_share"];
        Sheet {
            lead: lead.or_else(|| self.message.clone()),
            figures: Vec::new(),
            tables: vec![
                self.records(),
                Table::new("By name", columns, self.by_name.iter().map(row)),
            ],
            notes: self.notes(),
        }
    }

    fn records(&self) -> Table {
        let row = |request: &Request| {
            let lost = request.lost;
            let times = [request.duration_ns, lost.pause_ns, lost.assist_ns, lost.assist_wait_ns];
            [Cell::text(&request.name), Cell::Instant(request.start_ns)]
                .into_iter()
                .chain(times.map(Cell::Time))
                .chain([
                    Cell::Share(lost.gc_share),
                    Cell::maybe(request.assisted_in.as_ref(), Cell::text),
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
        ];
        Table::new("The slowest", columns, self.requests.iter().map(row))
    }
}
