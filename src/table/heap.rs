//! The heap in rows.

use super::{Cell, Sheet, Table, Tabulate};
use crate::analysis::heap::{Growth, Heap, SpaceUse};
use crate::model::{Nanos, Size};

impl Tabulate for Heap {
    fn sheet(&self) -> Sheet {
        let live =
            if self.live_is_upper_bound { "Live at the end, at most" } else { "Live at the end" };
        let peak = self.spaces.first().map(|heap| heap.peak_bytes);
        let figures = [(live, self.live_bytes), ("Peak", peak), ("Limit", self.limit_bytes)];
        let figures =
            figures.into_iter().filter_map(|(name, it)| Some((name.to_owned(), Cell::Bytes(it?))));
        let row = |space: &SpaceUse| {
            let least = space.columns.iter().map(|it| it.lowest_after_bytes).min();
            let most = space.columns.iter().map(|it| it.highest_after_bytes).max();
            let sizes =
                [Some(space.peak_bytes), least, most].map(|it| Cell::maybe(it, Cell::Bytes));
            [Cell::text(space.name)].into_iter().chain(sizes).collect()
        };
        let columns = ["space", "peak_bytes", "lowest_after_bytes", "highest_after_bytes"];
        let advice =
            self.advice.iter().map(|it| format!("The file has no sizes by generation. {it}"));
        Sheet {
            lead: Some(self.lead()),
            figures: figures.collect(),
            tables: vec![Table::new("", columns, self.spaces.iter().map(row))],
            notes: advice.chain(self.metadata.notes()).collect(),
        }
    }

    fn records(&self) -> Table {
        let date = |at| Cell::maybe(self.metadata.clock.rfc3339(at), Cell::Text);
        let row = |name: &str, at: Nanos, sizes: [Option<u64>; 3]| {
            let sizes = sizes.map(|size| Cell::maybe(size, Cell::Bytes));
            [Cell::text(name), self.metadata.at(at), date(at)].into_iter().chain(sizes).collect()
        };
        let spaces = self.spaces.iter().flat_map(|space| {
            space.columns.iter().map(|it| {
                let sizes =
                    [it.highest_before_bytes, it.lowest_after_bytes, it.highest_after_bytes];
                row(space.name, it.at_ns, sizes.map(Some))
            })
        });
        let live = self.live.iter().map(|it| row("Live", it.at_ns, [None, Some(it.bytes), None]));
        let sizes = ["highest_before_bytes", "lowest_after_bytes", "highest_after_bytes"];
        Table::new("", ["space", "at_ns", "at"].into_iter().chain(sizes), spaces.chain(live))
    }
}

impl Heap {
    fn lead(&self) -> String {
        match self.growth {
            Some(growth) => format!("{} {}", grows(&growth), self.outlook(&growth)),
            None if self.spaces.is_empty() => "No collection in this range gives a size.".to_owned(),
            None if self.growth_is_known => self.without_growth(),
            None if !self.placed => "The file has no times, so it shows no rate of growth.".to_owned(),
            None => "There are too few collections of the old generation to tell whether the live size grows.".to_owned(),
        }
    }

    fn without_growth(&self) -> String {
        match self.live.first().zip(self.live_bytes) {
            Some((first, last)) if last / 2 > first.bytes => format!(
                "The live size rose from {} to {}, but is not growing steadily at the end.",
                Size(first.bytes),
                Size(last)
            ),
            _ => "The live size shows no steady growth.".to_owned(),
        }
    }

    fn outlook(&self, growth: &Growth) -> String {
        let Some(limit) = self.limit_bytes.map(Size) else {
            return "The file does not give the heap's limit: for a date, give it as `limit`."
                .to_owned();
        };
        let Some(at) = growth.reaches_limit_ns else {
            return format!("The limit of {limit} is too far off for a date.");
        };
        if at <= self.metadata.to_ns {
            return format!("At that rate it has reached the limit of {limit}.");
        }
        let date = self
            .metadata
            .clock
            .zoned(at)
            .map(|it| format!(", at about {}", it.strftime("%F %R %Z")));
        let ahead = at - self.metadata.to_ns;
        format!(
            "If that goes on, it reaches the limit of {limit} in {ahead}{}.",
            date.unwrap_or_default()
        )
    }
}

/// The rate is given in the largest unit that the growth was seen for.
fn grows(growth: &Growth) -> String {
    let seen = growth.to_ns - growth.from_ns;
    let units = [("a day", 86_400), ("an hour", 3_600), ("a minute", 60)];
    let (unit, seconds) =
        units.into_iter().find(|it| seen >= Nanos::from_secs(it.1)).unwrap_or(("a second", 1));
    let rate = Size((growth.bytes_per_hour * seconds as f64 / 3_600.0) as u64);
    let (from, to) = (Size(growth.from_bytes), Size(growth.to_bytes));
    format!("The live size grows by {rate} {unit}: from {from} to {to} in {seen}.")
}
