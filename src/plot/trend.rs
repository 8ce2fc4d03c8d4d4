//! Each key figure over the traces, with its levels on either side of a change.

use super::{Axis, Chart, Colour, Figure, Panel, Plot, Reading, Series, Shape, Unit};
use crate::analysis::compare::{FigureUnit, Outcome};
use crate::analysis::trend::{Trend, TrendSeries};

impl Plot for Trend {
    fn figure(&self) -> Figure {
        let drawn = self.series.iter().filter(|series| series.values.iter().any(Option::is_some));
        Figure {
            title: "Key figures over builds".to_owned(),
            subtitle: self.lead(),
            panels: Panel::stacked(drawn.map(|series| self.chart(series))),
            notes: self.notes.clone(),
        }
    }
}

impl Trend {
    fn chart(&self, figure: &TrendSeries) -> Chart {
        let x = |index: usize| index as f64 + 1.0;
        let known =
            || figure.values.iter().enumerate().filter_map(|(index, it)| Some((index, (*it)?)));
        let dots = Shape::Dots(known().map(|(index, value)| (x(index), value)).collect());
        let mut series = Vec::new();
        for change in self.changes.iter().filter(|change| change.label == figure.label) {
            let colour =
                if change.outcome == Outcome::Worse { Colour::Vermilion } else { Colour::Green };
            let name =
                format!("{} from {}", change.outcome.words(), self.points[change.index].title());
            series.push(Series::new(name, colour, Shape::Vertical(x(change.index) - 0.5)));
            for (side, level) in change.sides.iter().zip([change.before, change.after]) {
                let ends = [side.start, side.end].map(|index| (x(index) - 0.5, level));
                series.push(Series::new("", Colour::Sky, Shape::Line(ends.into())));
            }
        }
        series.push(Series::new("", Colour::Blue, dots));
        let reading = |(index, value): (usize, f64)| {
            let shown = format!("{}: {}", figure.label, figure.unit.cell(value));
            Reading::new(x(index), [self.points[index].title(), shown])
        };
        let unit = if figure.unit == FigureUnit::Share { Unit::Share } else { Unit::Time };
        let traces = Axis::linear("Traces, oldest upload first", Unit::Number);
        let axes =
            (traces.between(0.5, x(self.points.len()) - 0.5), Axis::linear(&figure.label, unit));
        Chart {
            height: 130.0,
            readings: known().map(reading).collect(),
            ..Chart::new(axes.0, axes.1, series)
        }
    }
}
