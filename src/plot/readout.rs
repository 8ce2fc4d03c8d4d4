//! What a page shows under the pointer, worded here so that its script formats no numbers.

use serde::Serialize;

use super::canvas::Point;
use super::{Chart, Panel, Shape};

const MAX_READINGS: usize = 1000;

/// The lines to show when the pointer is nearest to `x`. The first is the heading.
#[derive(Clone, Debug, Serialize)]
pub struct Reading {
    pub x: f64,
    pub lines: Vec<String>,
}

impl Panel {
    pub fn readings(&self) -> Vec<Reading> {
        match self {
            Self::Chart(chart) if chart.readings.is_empty() => values_of(chart),
            Self::Chart(chart) => chart.readings.clone(),
            Self::Strips(strips) => strips.readings.clone(),
            Self::Bars(_) => Vec::new(),
        }
    }
}

fn values_of(chart: &Chart) -> Vec<Reading> {
    let mut values: Vec<(Point, &str)> = Vec::new();
    for series in
        chart.series.iter().filter(|series| !series.name.is_empty() || chart.series.len() == 1)
    {
        let name = if series.name.is_empty() { &*chart.y.label } else { &*series.name };
        match &series.shape {
            Shape::Line(points)
            | Shape::Area(points)
            | Shape::Dashed(points)
            | Shape::Dots(points) => {
                values.extend(points.iter().map(|&point| (point, name)));
            }
            Shape::Columns(extents) => {
                values.extend(
                    extents
                        .iter()
                        .map(|bar| ((bar.from.midpoint(bar.to), bar.high - bar.low), name)),
                );
            }
            Shape::Band(_) | Shape::Shade(_) => {}
        }
    }
    values.sort_by(|a, b| a.0.0.total_cmp(&b.0.0));
    let columns: Vec<_> = values.chunk_by(|a, b| a.0.0 == b.0.0).collect();
    let reading = |column: &&[(Point, &str)]| {
        let x = column[0].0.0;
        let lines =
            column.iter().map(|((_, y), name)| format!("{name}: {}", chart.y.unit.show(*y)));
        Reading { x, lines: std::iter::once(chart.x.unit.show(x)).chain(lines).collect() }
    };
    columns.iter().step_by(columns.len().div_ceil(MAX_READINGS).max(1)).map(reading).collect()
}
