//! What a page shows under the pointer, worded here so that its script formats no numbers.

use serde::Serialize;

use super::canvas::Point;
use super::{Chart, Panel, Shape};
use crate::model::Nanos;

/// For one panel. Each is sent with the page.
const MAX_READINGS: usize = 400;

/// The lines to show when the pointer is nearest to `x`. The first is the heading.
#[derive(Clone, Debug, Serialize)]
pub struct Reading {
    pub x: f64,
    /// Where there are dots, the pointer's height counts too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub y: Option<f64>,
    pub lines: Vec<String>,
    /// What a click opens.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub opens: Option<Moment>,
    /// Or the page that it goes to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub href: Option<String>,
}

/// A pause, a stall or a request that a plot shows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Moment {
    pub start_ns: Nanos,
    pub end_ns: Nanos,
}

impl Reading {
    pub fn new(x: f64, lines: impl IntoIterator<Item = String>) -> Self {
        Self { x, y: None, lines: lines.into_iter().collect(), opens: None, href: None }
    }
}

impl Panel {
    pub fn readings(&self) -> Vec<Reading> {
        match self {
            Self::Chart(chart) if chart.readings.is_empty() => values_of(chart),
            Self::Chart(chart) => in_groups(&chart.readings).filter_map(highest).cloned().collect(),
            Self::Bars(_) => Vec::new(),
        }
    }
}

/// At most [`MAX_READINGS`] groups of neighbours.
pub fn in_groups<T>(items: &[T]) -> std::slice::Chunks<'_, T> {
    items.chunks(items.len().div_ceil(MAX_READINGS).max(1))
}

fn highest(readings: &[Reading]) -> Option<&Reading> {
    readings.iter().max_by(|a, b| a.y.unwrap_or(0.0).total_cmp(&b.y.unwrap_or(0.0)))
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
            | Shape::Dots(points)
            | Shape::Durations(points) => {
                values.extend(points.iter().map(|&point| (point, name)));
            }
            Shape::Columns(extents) => {
                values.extend(
                    extents
                        .iter()
                        .map(|bar| ((bar.from.midpoint(bar.to), bar.high - bar.low), name)),
                );
            }
            Shape::Band(_) | Shape::Shade(_) | Shape::Vertical(_) | Shape::Horizontal(_) => {}
        }
    }
    values.retain(|((x, _), _)| chart.x.low.is_none_or(|low| *x >= low));
    values.sort_by(|a, b| a.0.0.total_cmp(&b.0.0));
    let columns: Vec<_> = values.chunk_by(|a, b| a.0.0 == b.0.0).collect();
    let reading = |column: &&[(Point, &str)]| {
        let x = column[0].0.0;
        let lines =
            column.iter().map(|((_, y), name)| format!("{name}: {}", chart.y.unit.show(*y)));
        Reading::new(x, std::iter::once(chart.x.unit.show(x)).chain(lines))
    };
    in_groups(&columns).map(|group| reading(&group[0])).collect()
}
