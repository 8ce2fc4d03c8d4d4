//! The MMU curve, with its quantiles above it.

use super::{Axis, Chart, Colour, Extent, Figure, Panel, Plot, Series, Shape, Unit};
use crate::analysis::mmu::Mmu;
use crate::analysis::parameters::quantile_name;
use crate::model::Nanos;

/// A curve has something to show from where it has moved this far.
const VISIBLE_CHANGE: f64 = 0.005;
/// The axis starts at a window this many times shorter.
const LEAD_IN: f64 = 3.0;

impl Plot for Mmu {
    fn figure(&self) -> Figure {
        self.figure_with_budget(None)
    }
}

impl Mmu {
    /// With a line at the window that is as long as the budget.
    pub fn figure_with_budget(&self, budget: Option<Nanos>) -> Figure {
        let mut series = vec![Series::new(
            "Minimum",
            Colour::Blue,
            Shape::Area(curve(&self.window_ns, &self.mmu)),
        )];
        series.extend(self.quantiles.iter().enumerate().map(|(index, quantile)| {
            let points = curve(&self.window_ns, &quantile.utilization);
            Series::new(
                quantile_name(quantile.quantile),
                Colour::nth(index + 1),
                Shape::Dashed(points),
            )
        }));
        series.extend(budget.map(|budget| {
            Series::new(format!("Budget, {budget}"), Colour::Grey, Shape::Vertical(budget.as_f64()))
        }));
        Figure {
            title: "Minimum mutator utilization".to_owned(),
            subtitle: self.metadata.title(),
            panels: vec![Panel::Chart(curves_chart(
                series,
                &self.window_ns,
                self.metadata.approximate_below_ns,
            ))],
            notes: self.notes(),
        }
    }
}

/// Values by window, as points in ascending order.
pub fn curve(windows: &[Nanos], values: &[f64]) -> Vec<(f64, f64)> {
    let mut points: Vec<_> =
        windows.iter().map(|window| window.as_f64()).zip(values.iter().copied()).collect();
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    points
}

/// Utilization over window length, shaded where the timestamps are too coarse for the windows.
pub fn curves_chart(
    mut series: Vec<Series>,
    windows: &[Nanos],
    approximate_below: Option<Nanos>,
) -> Chart {
    let ends = [windows.iter().min(), windows.iter().max()];
    let [shortest, longest] = ends.map(|end| end.map_or(1.0, |window| window.as_f64()));
    let shapes = || series.iter().map(|series| &series.shape);
    let change = shapes().filter_map(last_flat_window).reduce(f64::min);
    let budget =
        shapes().find_map(|it| if let &Shape::Vertical(at) = it { Some(at) } else { None });
    let start = change.map_or(shortest, |at| shortest.max(at / LEAD_IN));
    let start = budget.map_or(start, |budget| start.min(budget / 1.5));
    if let Some(below) = approximate_below.map(Nanos::as_f64).filter(|&below| start < below) {
        let range = Extent { from: start, to: below.min(longest), low: 0.0, high: 1.0 };
        series.push(Series::new("Approximate", Colour::Grey, Shape::Shade(vec![range])));
    }
    let x = Axis::log("Window length", Unit::Time).starting_at(start);
    let y = Axis::linear("Left to the program", Unit::Share).between(0.0, 1.0);
    Chart { height: 300.0, ..Chart::new(x, y, series) }
}

/// Where a curve leaves the value that it has for the shortest windows.
fn last_flat_window(shape: &Shape) -> Option<f64> {
    let (Shape::Line(points) | Shape::Area(points) | Shape::Dashed(points)) = shape else {
        return None;
    };
    let moved = points.iter().position(|it| (it.1 - points[0].1).abs() > VISIBLE_CHANGE)?;
    Some(points[moved - 1].0)
}
