//! Concurrent overhead over time: a stack of groups, under the predicted value.

use super::{Axis, Chart, Colour, Extent, Figure, Panel, Plot, Reading, Series, Shape, Unit};
use crate::analysis::overhead::{Overhead, OverheadPeriod};

/// In the order of the stack. The last is for all further groups.
const COLOURS: [Colour; 6] =
    [Colour::Sky, Colour::Blue, Colour::Green, Colour::Orange, Colour::Purple, Colour::Grey];

impl Plot for Overhead {
    fn figure(&self) -> Figure {
        let bound = if self.upper_bound { ", an upper bound" } else { "" };
        Figure {
            title: format!("Concurrent overhead{bound}"),
            subtitle: self.basis.title(),
            panels: Vec::from_iter((!self.groups.is_empty()).then(|| Panel::Chart(self.chart()))),
            notes: [self.lead()].into_iter().chain(self.notes()).collect(),
        }
    }
}

impl Overhead {
    fn chart(&self) -> Chart {
        let y = match self.mean {
            Some(_) => Axis::linear("Share of the CPUs", Unit::Share),
            None => Axis::linear("CPUs busy", Unit::Number),
        };
        let layers = COLOURS.into_iter().take(self.groups.len()).enumerate();
        let mut series: Vec<Series> =
            layers.map(|(place, colour)| self.layer(place, colour)).collect();
        let predicted = self.periods.iter().flat_map(|period| {
            let value = on_axis(period, period.predicted_cpus_busy);
            [(period.start_ns.as_f64(), value), (period.end_ns.as_f64(), value)]
        });
        series.push(Series::new(
            "Predicted",
            Colour::Vermilion,
            Shape::Dashed(predicted.collect()),
        ));
        let reading = |period: &OverheadPeriod| Reading {
            x: period.start_ns.as_f64().midpoint(period.end_ns.as_f64()),
            lines: vec![
                format!("From {}", Unit::Instant.show(period.start_ns.as_f64())),
                format!("{}: {}", y.label, y.unit.show(on_axis(period, period.cpus_busy))),
                format!("Predicted: {}", y.unit.show(on_axis(period, period.predicted_cpus_busy))),
            ],
        };
        let stride = self.periods.len().div_ceil(1_000).max(1);
        let readings = self.periods.iter().step_by(stride).map(reading).collect();
        Chart {
            readings,
            ..Chart::new(Axis::time(self.basis.from_ns, self.basis.to_ns), y, series)
        }
    }

    fn layer(&self, place: usize, colour: Colour) -> Series {
        let end = if place + 1 == COLOURS.len() { self.groups.len() } else { place + 1 };
        let extent = |period: &OverheadPeriod| Extent {
            from: period.start_ns.as_f64(),
            to: period.end_ns.as_f64(),
            low: on_axis(period, period.groups_cpus_busy[..place].iter().sum()),
            high: on_axis(period, period.groups_cpus_busy[..end].iter().sum()),
        };
        let name = if end > place + 1 { "Other groups" } else { &self.groups[place].name };
        Series::new(name, colour, Shape::Columns(self.periods.iter().map(extent).collect()))
    }
}

fn on_axis(period: &OverheadPeriod, cpus_busy: f64) -> f64 {
    cpus_busy / period.cpus.unwrap_or(1.0)
}
