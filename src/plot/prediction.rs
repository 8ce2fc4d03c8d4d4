//! Each pause against its forecast and bound, the back-test, and the component model's breakdown.

use super::{Axis, Bar, Bars, Chart, Colour, Figure, Panel, Plot, Series, Shape, Unit};
use crate::analysis::prediction::{Accuracy, EdenEstimate, ForecastPoint, Prediction};
use crate::model::Nanos;
use crate::table::Cell;

impl Plot for Prediction {
    fn figure(&self) -> Figure {
        let panels = [
            (!self.points.is_empty()).then(|| Panel::Chart(self.chart())),
            self.backtest.forecast.map(|_| Panel::Bars(self.backtest_bars())),
            (self.estimates().count() > 1).then(|| Panel::Bars(self.what_if_bars())),
        ];
        Figure {
            title: "Pause prediction".to_owned(),
            subtitle: self.basis.title(),
            panels: panels.into_iter().flatten().collect(),
            notes: [self.lead()].into_iter().chain(self.notes()).collect(),
        }
    }
}

impl Prediction {
    fn chart(&self) -> Chart {
        let x = |place: usize, point: &ForecastPoint| {
            if self.placed { point.at_ns.as_f64() } else { place as f64 + 1.0 }
        };
        let points =
            || self.points.iter().enumerate().map(|(place, point)| (x(place, point), point));
        let lengths = |length: fn(&ForecastPoint) -> Option<Nanos>| -> Vec<(f64, f64)> {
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
            Axis::time(self.basis.from_ns, self.basis.to_ns)
        } else {
            Axis::linear("Pauses in order (the file has no times)", Unit::Number)
        };
        Chart::new(x, Axis::log("Pause length", Unit::Time), series)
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
            axis: Axis::linear("Young pause, by the component model", Unit::Time),
            legend: used.map(|(name, colour, _)| (name.to_owned(), colour)).collect(),
            bars: self.estimates().map(bar).collect(),
        }
    }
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
