//! Pause statistics in rows.

use super::{Cell, Sheet, Table, Tabulate};
use crate::analysis::Lengths;
use crate::analysis::pauses::{NamedLengths, Pause, Pauses};

const GROUPS_SHOWN: usize = 20;
const LONGEST_SHOWN: usize = 5;
const FIGURES: [&str; 8] =
    ["count", "total_ns", "mean_ns", "p50_ns", "p90_ns", "p99_ns", "p99.9_ns", "max_ns"];

impl Tabulate for Pauses {
    fn sheet(&self) -> Sheet {
        let share = self.share.map(|share| ("Share of the time".to_owned(), Cell::Share(share)));
        let paused = (self.paused_ns != self.net.total_ns)
            .then(|| ("Paused inside the range".to_owned(), Cell::Time(self.paused_ns)));
        let tables = vec![
            lengths_table(
                "Stops of the world",
                "stop",
                self.stops().filter(|stop| stop.1.count > 0),
            ),
            group_table("GC pauses by kind", "kind", &self.by_kind),
            group_table("GC pauses by cause", "cause", &self.by_cause),
            group_table("Other stops by kind", "kind", &self.other_by_kind),
            self.longest_table(),
        ];
        let mut notes = self.metadata.notes();
        if self.gross.is_some() {
            let gross = "Gross pauses include the net ones and the time to stop the threads.";
            notes.insert(0, gross.to_owned());
        }
        Sheet {
            lead: Some(self.lead()),
            figures: share.into_iter().chain(paused).collect(),
            tables,
            notes,
        }
    }

    fn records(&self) -> Table {
        let stops = self.stops().map(|(name, lengths)| ("all", name, lengths));
        let groups =
            [("kind", &self.by_kind), ("cause", &self.by_cause), ("other", &self.other_by_kind)];
        let groups = groups.into_iter().flat_map(|(by, groups)| {
            groups.iter().map(move |group| (by, &*group.name, &group.lengths))
        });
        let rows = stops.chain(groups).map(|(by, name, lengths)| {
            [Cell::text(by), Cell::text(name)].into_iter().chain(figures(lengths)).collect()
        });
        Table::new("", ["by", "name"].into_iter().chain(FIGURES), rows)
    }
}

impl Pauses {
    fn stops(&self) -> impl Iterator<Item = (&str, &Lengths)> {
        let stops = [
            ("GC pauses, net", Some(&self.net)),
            ("GC pauses, gross", self.gross.as_ref()),
            ("Other stops", self.other.as_ref()),
            ("Time to safepoint", self.time_to_safepoint.as_ref()),
        ];
        stops.into_iter().filter_map(|(name, lengths)| Some((name, lengths?)))
    }

    fn longest_table(&self) -> Table {
        let row = |pause: &Pause| {
            vec![
                Cell::Time(pause.duration_ns),
                Cell::maybe(self.placed.then_some(pause.start_ns), |at| self.metadata.at(at)),
                Cell::maybe(pause.collection, Cell::Id),
                Cell::text(&pause.kind),
                Cell::maybe(pause.cause.as_ref(), Cell::text),
            ]
        };
        let columns = ["duration_ns", "start_ns", "collection", "kind", "cause"];
        let rows = self.longest.iter().take(LONGEST_SHOWN).map(row);
        Table::new("The longest pauses", columns, rows).without_unknown_columns()
    }
}

fn group_table(title: &str, column: &str, groups: &[NamedLengths]) -> Table {
    let title = match groups.len() {
        ..=GROUPS_SHOWN => title.to_owned(),
        all => format!("{title}: the {GROUPS_SHOWN} largest of {all}"),
    };
    let shown = groups.iter().take(GROUPS_SHOWN);
    lengths_table(&title, column, shown.map(|group| (&*group.name, &group.lengths)))
}

fn lengths_table<'a>(
    title: &str,
    column: &str,
    rows: impl Iterator<Item = (&'a str, &'a Lengths)>,
) -> Table {
    let row = |(name, lengths)| [Cell::text(name)].into_iter().chain(figures(lengths)).collect();
    Table::new(title, [column].into_iter().chain(FIGURES), rows.map(row))
}

fn figures(lengths: &Lengths) -> impl Iterator<Item = Cell> + use<> {
    let Lengths { count, total_ns, mean_ns, p50_ns, p90_ns, p99_ns, p999_ns, .. } = *lengths;
    let times = [Some(total_ns), mean_ns, p50_ns, p90_ns, p99_ns, p999_ns, lengths.longest()];
    [Cell::Count(count)].into_iter().chain(times.map(|time| Cell::maybe(time, Cell::Time)))
}
