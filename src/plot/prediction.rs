//! Each pause against its forecast and bound, the back-test, and the component model's breakdown.

use std::cmp::Reverse;

use super::{Axis, Bar, Bars, Chart, Colour, Figure, Panel, Plot, Reading, Series, Shape, Unit};
use crate::analysis::prediction::{Accuracy, EdenEstimate, ForecastPoint, NextPause, Prediction};
use crate::model::Nanos;
use crate::table::Cell;

const KINDS_DRAWN: usize = 3;
const MAX_READINGS: usize = 1_000;

impl Plot for Prediction {
    fn figure(&self) -> Figure {
        let bars = [
            self.backtest.forecast.map(|_| self.backtest_bars()),
            (self.estimates().count() > 1).then(|| self.what_if_bars()),
        ];
        let charts = self.charts().into_iter().map(Panel::Chart);
        Figure {
            title: "Pause prediction".to_owned(),
            subtitle: self.metadata.title(),
            panels: charts.chain(bars.into_iter().flatten().map(Panel::Bars)).collect(),
            notes: [self.lead()].into_iter().chain(self.notes()).collect(),
        }
    }
}

impl Prediction {
    /// One for each history: kinds of pause that are forecast apart are drawn apart.
    fn charts(&self) -> Vec<Chart> {
        if self.young_only || self.next.len() < 2 {
            return Vec::from_iter((self.points.iter().len() > 0).then(|| self.chart(None)));
        }
        let mut kinds: Vec<&NextPause> = self.next.iter().collect();
        kinds.sort_by_key(|kind| Reverse(kind.predicted_ns.0.saturating_mul(kind.seen as u64)));
        let chart = |(place, kind): (usize, &NextPause)| {
            let mut chart = Chart { height: 130.0, ..self.chart(Some(&kind.kind)) };
            if place > 0 {
                chart.series.iter_mut().for_each(|series| series.name.clear());
            }
            chart
        };
        kinds.into_iter().take(KINDS_DRAWN).enumerate().map(chart).collect()
    }

    fn chart(&self, kind: Option<&str>) -> Chart {
        let x = |place: usize, point: ForecastPoint<'_>| {
            if self.placed { point.at_ns.as_f64() } else { place as f64 + 1.0 }
        };
        let points = || {
            let all = self.points.iter().enumerate().map(|(place, point)| (x(place, point), point));
            all.filter(|(_, point)| kind.is_none_or(|kind| point.kind == kind))
        };
        let lengths = |length: fn(ForecastPoint<'_>) -> Option<Nanos>| -> Vec<(f64, f64)> {
            points().filter_map(|(x, point)| Some((x, length(point)?.as_f64()))).collect()
        };
        let band = points().filter_map(|(x, point)| {
            Some((x, point.predicted_ns?.as_f64(), point.upper_ns?.as_f64()))
        });
        let within = lengths(|point| (!point.broke_bound()).then_some(point.actual_ns));
        let beyond = lengths(|point| point.broke_bound().then_some(point.actual_ns));
        let held = self.backtest.bound_held.map(|share| format!(" (held {})", Cell::Share(share)));
        let bound = format!("Up to the 95% bound{}", held.unwrap_or_default());
        let series = vec![
            Series::new(bound, Colour::Sky, Shape::Band(band.collect())),
            Series::new("Pause", Colour::Grey, Shape::Dots(within)),
            Series::new("Pause over the bound", Colour::Vermilion, Shape::Dots(beyond)),
            Series::new("Forecast", Colour::Blue, Shape::Line(lengths(|point| point.predicted_ns))),
        ];
        let x = if self.placed {
            let first = self.points.iter().next().filter(|_| self.left_out > 0);
            let from = first.map_or(self.metadata.from_ns, |point| point.at_ns);
            Axis::time(from, self.metadata.to_ns, self.metadata.clock)
        } else {
            Axis::linear("Pauses in order (the file has no times)", Unit::Number)
        };
        let stride = points().count().div_ceil(MAX_READINGS).max(1);
        let readings = points().step_by(stride).map(|(x, point)| reading(x, point)).collect();
        Chart {
            readings,
            ..Chart::new(x, Axis::log(kind.unwrap_or("Pause length"), Unit::Time), series)
        }
    }

    fn backtest_bars(&self) -> Bars {
        let bar = |(place, (name, accuracy)): (usize, (&str, Accuracy))| {
            let colour = if place == 0 { Colour::Blue } else { Colour::Grey };
            Bar::new(name, [(colour, accuracy.mean_absolute_error_ns.as_f64())])
        };
        let label = format!("Mean absolute error over {} pauses", self.backtest.count);
        Bars {
            axis: Axis::linear(label, Unit::Time),
            legend: Vec::new(),
            bars: self.backtest.methods().enumerate().map(bar).collect(),
        }
    }

    fn what_if_bars(&self) -> Bars {
        let bar = |(name, estimate): (&str, &EdenEstimate)| {
            let label = format!("{name}: {}", Cell::Bytes(estimate.eden_bytes));
            Bar::new(label, parts(estimate).map(|(_, colour, time)| (colour, time)))
        };
        let largest = self.estimates().map(|(_, estimate)| estimate).max_by_key(|at| at.eden_bytes);
        let used = largest.into_iter().flat_map(parts).filter(|part| part.2 > 0.0);
        Bars {
            axis: Axis::linear("Young pause", Unit::Time),
            legend: used.map(|(name, colour, _)| (name.to_owned(), colour)).collect(),
            bars: self.estimates().map(bar).collect(),
        }
    }
}

fn reading(x: f64, point: ForecastPoint<'_>) -> Reading {
    let lengths = [
        ("Pause", Some(point.actual_ns)),
        ("Forecast", point.predicted_ns),
        ("95% bound", point.upper_ns),
        ("The runtime's own", point.runtime_predicted_ns),
    ];
    let lines =
        lengths.into_iter().filter_map(|(name, length)| Some(format!("{name}: {}", length?)));
    Reading::new(x, [point.kind.to_owned()].into_iter().chain(lines))
}

/// The parts of the pause. A negative error term cannot be stacked, so it shrinks the others.
fn parts(estimate: &EdenEstimate) -> [(&'static str, Colour, f64); 6] {
    let breakdown = estimate.breakdown;
    let parts = [
        ("Marking", Colour::Green, breakdown.marking_ns.unwrap_or_default()),
        ("Copying", Colour::Orange, breakdown.copying_ns),
        ("Remembered sets", Colour::Purple, breakdown.remembered_sets_ns.unwrap_or_default()),
        ("References and the rest", Colour::Sky, breakdown.update_ns),
        ("Promotion", Colour::Blue, breakdown.promotion_ns),
        ("Error term", Colour::Grey, Nanos(breakdown.error_ns.try_into().unwrap_or(0))),
    ];
    let scale = estimate.pause_ns.share_of(parts.iter().map(|part| part.2).sum()).unwrap_or(0.0);
    parts.map(|(name, colour, time)| (name, colour, time.as_f64() * scale))
}
