//! The histogram of pause lengths, and the pauses over time.

use super::{Axis, Chart, Colour, Extent, Figure, Panel, Plot, Reading, Series, Shape, Unit};
use crate::analysis::pauses::{KINDS_TOLD_APART, PauseBin, Pauses};

impl Plot for Pauses {
    fn figure(&self) -> Figure {
        let mut notes = vec![self.lead()];
        if self.thinned {
            notes.push("Where pauses crowd, the longest of each kind are drawn.".to_owned());
        }
        notes.extend(self.metadata.notes());
        let charts = (self.net.count > 0).then(|| [self.histogram_chart(), self.time_chart()]);
        Figure {
            title: "GC pauses".to_owned(),
            subtitle: self.metadata.title(),
            panels: charts.into_iter().flatten().map(Panel::Chart).collect(),
            notes,
        }
    }
}

impl Pauses {
    fn histogram_chart(&self) -> Chart {
        let extent = |bin: &PauseBin| {
            let to = bin.to_ns.as_f64();
            // A log axis has no zero, so the bin that starts there gets an ordinary width.
            let from = if bin.from_ns.0 == 0 { to / 1.5 } else { bin.from_ns.as_f64() };
            Extent { from, to, low: 0.0, high: bin.count as f64 }
        };
        let reading = |bin: &PauseBin| {
            Reading::new(
                (extent(bin).from * extent(bin).to).sqrt(),
                [
                    format!("{} to {}", bin.from_ns, bin.to_ns),
                    format!("Pauses: {}", bin.count),
                    format!("Total: {}", bin.total_ns),
                ],
            )
        };
        let columns = Shape::Columns(self.histogram.iter().map(extent).collect());
        let mut series = vec![Series::new("", Colour::Sky, columns)];
        let top = self.histogram.iter().map(|bin| bin.count).max().unwrap_or(0) as f64;
        let marks =
            [("p50", self.net.p50_ns, Colour::Blue), ("p99", self.net.p99_ns, Colour::Vermilion)];
        series.extend(marks.into_iter().filter_map(|(name, at, colour)| {
            let line = vec![(at?.as_f64(), 0.0), (at?.as_f64(), top)];
            Some(Series::new(format!("{name}: {}", at?), colour, Shape::Dashed(line)))
        }));
        let (x, y) = (Axis::log("Pause length", Unit::Time), Axis::linear("Pauses", Unit::Number));
        let readings = self.histogram.iter().map(reading).collect();
        Chart { height: 180.0, readings, ..Chart::new(x, y, series) }
    }

    fn time_chart(&self) -> Chart {
        let kinds = &self.by_kind[..self.by_kind.len().min(KINDS_TOLD_APART)];
        let mut dots = vec![Vec::new(); kinds.len() + 1];
        for (place, pause) in self.over_time.iter().enumerate() {
            let rank = kinds.iter().position(|kind| kind.name == pause.kind).unwrap_or(kinds.len());
            let x = if self.placed { pause.start_ns.as_f64() } else { place as f64 + 1.0 };
            dots[rank].push((x, pause.duration_ns.as_f64()));
        }
        let names = kinds.iter().map(|kind| &*kind.name).chain(["Other kinds"]);
        let series = names.zip(dots).enumerate().filter(|(_, (_, dots))| !dots.is_empty());
        let series = series
            .map(|(rank, (name, dots))| Series::new(name, Colour::nth(rank), Shape::Dots(dots)));
        let x = if self.placed {
            self.metadata.time_axis()
        } else {
            Axis::linear("Pauses in order (the file has no times)", Unit::Number)
        };
        let y = Axis::log("Pause length", Unit::Time);
        Chart { height: 220.0, ..Chart::new(x, y, series.collect()) }
    }
}
