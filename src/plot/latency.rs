//! Request latency over the work that a request needs.

use super::{Axis, Chart, Colour, Figure, Panel, Plot, Series, Shape, Unit};
use crate::analysis::latency::{Latency, RequestLatency};
use crate::analysis::parameters::quantile_name;
use crate::model::Nanos;

impl Plot for Latency {
    fn figure(&self) -> Figure {
        let points = |latency: &dyn Fn(&RequestLatency) -> Nanos| {
            self.by_work.iter().map(|row| (row.work_ns.as_f64(), latency(row).as_f64())).collect()
        };
        let mut series =
            vec![Series::new("Without GC", Colour::Grey, Shape::Line(points(&|row| row.work_ns)))];
        series.extend(self.asked.quantiles.iter().enumerate().map(|(index, at)| {
            let points = points(&|row| row.quantiles[index].latency_ns);
            Series::new(quantile_name(at.quantile), Colour::nth(index + 1), Shape::Dashed(points))
        }));
        series.push(Series::new("Worst", Colour::Blue, Shape::Line(points(&|row| row.worst_ns))));
        let chart = Chart::new(
            Axis::log("CPU time that the request needs", Unit::Time),
            Axis::log("Latency", Unit::Time),
            series,
        );
        Figure {
            title: "What the GC alone does to a request".to_owned(),
            subtitle: self.metadata.title(),
            panels: vec![Panel::Chart(chart)],
            notes: self.notes(),
        }
    }
}
