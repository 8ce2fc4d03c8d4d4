//! Each key figure over the traces, with its levels on either side of a change.

use super::canvas::TICK_SIZE;
use super::{Axis, Chart, Colour, Figure, Panel, Plot, Reading, Series, Shape, Unit, text};
use crate::analysis::compare::{FigureUnit, Outcome};
use crate::analysis::trend::{Change, Trend, TrendPoint, TrendSeries};

/// For a build's name on the axis, in pixels.
const NAME_WIDTH: f64 = 90.0;

/// Where a click on a trace or on a change goes. A plot that stands alone has no links.
#[derive(Clone, Copy)]
pub struct TrendLinks<'a> {
    pub trace: &'a dyn Fn(&TrendPoint) -> String,
    pub change: &'a dyn Fn(&Change) -> String,
}

impl Plot for Trend {
    fn figure(&self) -> Figure {
        self.figure_with(None)
    }
}

impl Trend {
    pub fn figure_with(&self, links: Option<TrendLinks<'_>>) -> Figure {
        let drawn = self.series.iter().filter(|series| series.values.iter().any(Option::is_some));
        Figure {
            title: "Key figures over builds".to_owned(),
            subtitle: self.lead(),
            panels: Panel::stacked(drawn.map(|series| self.chart(series, links))),
            notes: self.notes.clone(),
        }
    }

    /// A trace lies between its index and the next.
    fn chart(&self, figure: &TrendSeries, links: Option<TrendLinks<'_>>) -> Chart {
        let (mut series, mut marks) = (Vec::new(), Vec::new());
        for change in self.changes.iter().filter(|change| change.label == figure.label) {
            let colour =
                if change.outcome == Outcome::Worse { Colour::Vermilion } else { Colour::Green };
            let name =
                format!("{} from {}", change.outcome.words(), self.points[change.index].title());
            let at = change.index as f64;
            for (side, level) in change.sides.iter().zip([change.before, change.after]) {
                let ends = [side.start, side.end].map(|index| (index as f64, level));
                series.push(Series::new("", Colour::Sky, Shape::Line(ends.into())));
            }
            series.push(Series::new(&name, colour, Shape::Vertical(at)));
            series.push(Series::new("", colour, Shape::Dots(vec![(at, change.after)])));
            let action = links.map(|_| "Click to compare before with after".to_owned());
            marks.push(Reading {
                y: Some(change.after),
                href: links.map(|links| (links.change)(change)),
                ..Reading::new(at, [name].into_iter().chain(action))
            });
        }
        let known =
            || figure.values.iter().enumerate().filter_map(|(index, it)| Some((index, (*it)?)));
        let dots = known().map(|(index, value)| (index as f64 + 0.5, value));
        series.push(Series::new("", Colour::Blue, Shape::Dots(dots.collect())));
        let reading = |(index, value): (usize, f64)| {
            let (point, shown) = (&self.points[index], figure.unit.cell(value));
            let lines = [point.title(), format!("{}: {shown}", figure.label)];
            Reading {
                href: links.map(|links| (links.trace)(point)),
                ..Reading::new(index as f64 + 0.5, lines)
            }
        };
        let changes = marks.iter().map(|mark| Reading { y: None, ..mark.clone() });
        let mut readings: Vec<_> = known().map(reading).chain(changes).collect();
        readings.sort_by(|a, b| a.x.total_cmp(&b.x));
        let unit = if figure.unit == FigureUnit::Share { Unit::Share } else { Unit::Time };
        let y = Axis::linear(&figure.label, unit);
        Chart { height: 130.0, readings, marks, ..Chart::new(self.axis(), y, series) }
    }

    fn axis(&self) -> Axis {
        let build = |point: &TrendPoint| {
            Some(text::shorten(point.labels.get("build")?, TICK_SIZE, NAME_WIDTH))
        };
        match self.points.iter().map(build).collect() {
            Some(builds) => Axis::columns("Build, oldest upload first", builds),
            None => {
                let numbers = (1..=self.points.len()).map(|number| number.to_string());
                Axis::columns("Traces, oldest upload first", numbers.collect())
            }
        }
    }
}
