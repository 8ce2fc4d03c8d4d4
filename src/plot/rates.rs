//! Allocation and promotion over time, the speeds, and incremental marking by cycle.

use super::{Axis, Bar, Bars, Chart, Colour, Figure, Panel, Plot, Reading, Series, Shape, Unit};
use crate::analysis::AnswerMetadata;
use crate::analysis::rates::{Flow, Marking, MarkingFigures, RatePeriod, Rates};
use crate::model::Nanos;
use crate::table::Cell;

impl Plot for Rates {
    fn figure(&self) -> Figure {
        let panels = [
            self.total.allocation_bytes_per_ms.map(|_| Panel::Chart(self.flow_chart())),
            self.incremental_marking
                .as_ref()
                .map(|marking| Panel::Chart(self.marking_chart(marking))),
            (!self.speeds.is_empty()).then(|| Panel::Bars(self.speed_bars())),
        ];
        Figure {
            title: "Allocation and collection rates".to_owned(),
            subtitle: self.metadata.title(),
            panels: panels.into_iter().flatten().collect(),
            notes: [self.lead()].into_iter().chain(self.notes()).collect(),
        }
    }
}

impl Rates {
    fn flow_chart(&self) -> Chart {
        let mut series = self.steps("Allocated", Colour::Blue, |flow| flow.allocation_bytes_per_ms);
        series
            .extend(self.steps("Promoted", Colour::Vermilion, |flow| flow.promotion_bytes_per_ms));
        let y = Axis::linear("Rate", Unit::BytesPerMs);
        let readings = self.periods.iter().map(|period| reading(period, &self.metadata)).collect();
        Chart { height: 200.0, readings, ..Chart::new(self.metadata.time_axis(), y, series) }
    }

    /// One rate, broken off wherever the file does not give it.
    fn steps(&self, mut name: &str, colour: Colour, rate: fn(&Flow) -> Option<f64>) -> Vec<Series> {
        let step = |period: &RatePeriod| {
            let rate = rate(&period.flow)?;
            Some([(period.start_ns.as_f64(), rate), (period.end_ns.as_f64(), rate)])
        };
        let runs = self.periods.split(|period| rate(&period.flow).is_none());
        let series = |run: &[RatePeriod]| {
            let points = run.iter().filter_map(step).flatten().collect();
            Series::new(std::mem::take(&mut name), colour, Shape::Area(points))
        };
        runs.filter(|run| !run.is_empty()).map(series).collect()
    }

    fn speed_bars(&self) -> Bars {
        let mut bars = Vec::new();
        for (mut label, speed) in self.labelled_speeds() {
            let both = [
                (Colour::Sky, speed.recent_bytes_per_ms),
                (Colour::Grey, speed.runtime_bytes_per_ms),
            ];
            for (colour, value) in both {
                bars.extend(
                    value.map(|value| Bar::new(std::mem::take(&mut label), [(colour, value)])),
                );
            }
        }
        let mut legend = vec![("From the last ten samples".to_owned(), Colour::Sky)];
        if self.speeds.iter().any(|speed| speed.runtime_bytes_per_ms.is_some()) {
            legend.push(("The runtime's own".to_owned(), Colour::Grey));
        }
        Bars { axis: Axis::linear("Speed", Unit::BytesPerMs), legend, bars }
    }

    fn marking_chart(&self, marking: &Marking) -> Chart {
        let dots = |name: &str, colour, time: fn(&MarkingFigures) -> Option<Nanos>| {
            let cycles = marking.cycles.iter();
            let dots =
                cycles.filter_map(|at| Some((at.at_ns.as_f64(), time(&at.figures)?.as_f64())));
            time(&marking.total).map(|_| Series::new(name, colour, Shape::Dots(dots.collect())))
        };
        let series = [
            dots("All steps of a cycle", Colour::Orange, |cycle| Some(cycle.duration_ns)),
            dots("Its longest step", Colour::Purple, |cycle| cycle.longest_step_ns),
        ];
        let y = Axis::linear("Incremental marking", Unit::Time);
        Chart {
            height: 120.0,
            ..Chart::new(self.metadata.time_axis(), y, series.into_iter().flatten().collect())
        }
    }
}

fn reading(
    &RatePeriod { start_ns, end_ns, flow }: &RatePeriod,
    metadata: &AnswerMetadata,
) -> Reading {
    let rates =
        [("Allocated", flow.allocation_bytes_per_ms), ("Promoted", flow.promotion_bytes_per_ms)];
    let rates = rates
        .into_iter()
        .filter_map(|(name, rate)| Some(format!("{name}: {}", Cell::BytesPerMs(rate?))));
    let time = format!("{} from {}", end_ns - start_ns, metadata.at(start_ns));
    Reading::new(start_ns.as_f64().midpoint(end_ns.as_f64()), [time].into_iter().chain(rates))
}
