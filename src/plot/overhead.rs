//! Concurrent overhead over time: a stack of groups, under the predicted value.

use super::readout::in_groups;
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
            subtitle: self.metadata.title(),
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
        series.extend(self.predicted_line());
        let reading = |period: &OverheadPeriod| {
            Reading::new(
                period.start_ns.as_f64().midpoint(period.end_ns.as_f64()),
                [
                    format!("From {}", self.metadata.at(period.start_ns)),
                    format!("{}: {}", y.label, y.unit.show(on_axis(period, period.cpus_busy))),
                ],
            )
        };
        let readings = in_groups(&self.periods).map(|group| reading(&group[0])).collect();
        Chart { readings, ..Chart::new(self.metadata.time_axis(), y, series) }
    }

    /// Each prediction is drawn over the time that it was for: from its pause to the next one's.
    fn predicted_line(&self) -> Option<Series> {
        let ends =
            self.predictions.iter().skip(1).map(|next| next.at_ns).chain([self.metadata.to_ns]);
        let steps = self.predictions.iter().zip(ends).flat_map(|(prediction, end)| {
            let value = prediction.predicted.unwrap_or(prediction.predicted_cpus_busy);
            [(prediction.at_ns.as_f64(), value), (end.as_f64(), value)]
        });
        let line = Shape::Dashed(steps.collect());
        self.predicted_cpus_busy
            .map(|_| Series::new("Predicted at a pause", Colour::Vermilion, line))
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
