//! The MMU curve, with its quantiles above it.

use super::{Axis, Chart, Colour, Extent, Figure, Panel, Plot, Series, Shape, Unit};
use crate::analysis::mmu::Mmu;
use crate::analysis::parameters::quantile_name;
use crate::model::Nanos;

impl Plot for Mmu {
    fn figure(&self) -> Figure {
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

/// Utilization over window length, shaded where the stamps are too coarse for the windows.
pub fn curves_chart(
    mut series: Vec<Series>,
    windows: &[Nanos],
    approximate_below: Option<Nanos>,
) -> Chart {
    if let (Some(below), Some(&shortest), Some(&longest)) =
        (approximate_below, windows.iter().min(), windows.iter().max())
        && shortest < below
    {
        let stretch = Extent {
            from: shortest.as_f64(),
            to: below.min(longest).as_f64(),
            low: 0.0,
            high: 1.0,
        };
        series.push(Series::new("Approximate", Colour::Grey, Shape::Shade(vec![stretch])));
    }
    let y =
        Axis::linear("Share of the processors left to the program", Unit::Share).between(0.0, 1.0);
    Chart { height: 300.0, ..Chart::new(Axis::log("Window length", Unit::Time), y, series) }
}
