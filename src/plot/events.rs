//! The run over time: requests, pauses and stalls as points, above the heap after each collection.

use std::cmp::Reverse;

use super::heap::{after_series, limit_series, use_readings};
use super::{Axis, Chart, Colour, Figure, Moment, Panel, Plot, Reading, Series, Shape, Unit};
use crate::analysis::requests::Cause;
use crate::analysis::timeline::{Event, EventKind, Events, Requests};
use crate::model::{Category, Count, Nanos};

/// For ordinary pauses, the most frequent first. The other colours each have one meaning.
const PAUSE_COLOURS: [Colour; 5] =
    [Colour::Blue, Colour::Green, Colour::Sky, Colour::Indigo, Colour::Olive];
const MARKS: usize = 12;
/// Anything shorter is drawn at the bottom, which leaves the height to what matters.
const SHORTEST: f64 = 1e3;

impl Plot for Events {
    fn figure(&self) -> Figure {
        let charts = [self.requests_chart(), self.delays_chart(), self.heap_chart()];
        let mut notes = [self.notes(), self.metadata.notes()].concat();
        if self.delays.is_empty() {
            notes.insert(0, "This range has no pause or stall.".to_owned());
        }
        Figure {
            title: "The run over time".to_owned(),
            subtitle: self.metadata.title(),
            panels: Panel::stacked(charts.into_iter().flatten()),
            notes,
        }
    }
}

impl Events {
    pub fn delays_chart(&self) -> Option<Chart> {
        let mut unused = PAUSE_COLOURS.into_iter();
        let colour = |kind: &EventKind| match kind.category {
            Category::Stw if !kind.full => unused.next().unwrap_or(Colour::Grey),
            category => Colour::of(category),
        };
        let colours: Vec<Colour> = self.kinds.iter().map(colour).collect();
        // What is rare or grave is drawn last, over the rest.
        let rest = [Colour::Grey, Colour::Purple, Colour::Orange, Colour::Vermilion];
        let series = PAUSE_COLOURS.into_iter().chain(rest).filter_map(|colour| {
            let kinds = self.kinds.iter().zip(&colours);
            let kinds = kinds.filter(|&(kind, &its)| its == colour && kind.count > 0);
            let name = legend_name(&kinds.map(|(kind, _)| kind).collect::<Vec<_>>())?;
            let events = self.delays.iter().filter(|event| colours[event.kind] == colour);
            let points = events.map(|it| (it.start_ns.as_f64(), it.duration_ns.as_f64()));
            Some(Series::new(name, colour, Shape::Durations(points.collect())))
        });
        let reading = |&Event { start_ns, duration_ns, kind, collection }: &Event| {
            let number = collection.map(|number| format!("Collection {number}"));
            let mut reading = self.reading(&self.kinds[kind].name, start_ns, duration_ns);
            reading.lines.extend(number);
            reading
        };
        let has_stalls =
            self.kinds.iter().any(|it| it.category == Category::Assist && it.count > 0);
        let label = if has_stalls { "Pauses and stalls" } else { "Pauses" };
        self.points_chart(label, series.collect(), self.delays.iter().map(reading).collect())
    }

    pub fn requests_chart(&self) -> Option<Chart> {
        let Requests { budget_ns, sample, .. } = self.requests.as_ref()?;
        let causes = [None].into_iter().chain(Cause::ALL.into_iter().rev().map(Some));
        let series = causes.filter_map(|cause| {
            let requests = sample.iter().filter(|request| request.cause == cause);
            let points: Vec<_> =
                requests.map(|it| (it.start_ns.as_f64(), it.duration_ns.as_f64())).collect();
            let within = if budget_ns.is_some() { "In time" } else { "" };
            let name = cause.map_or(within, Cause::name);
            (!points.is_empty()).then(|| Series::new(name, colour_of(cause), Shape::Dots(points)))
        });
        let budget = budget_ns.map(|it| {
            Series::new(format!("Budget, {it}"), Colour::Grey, Shape::Horizontal(it.as_f64()))
        });
        let readings = sample.iter().map(|request| {
            let mut reading = self.reading("Request", request.start_ns, request.duration_ns);
            reading.lines.extend(request.cause.map(|cause| format!("Cause: {}", cause.name())));
            reading
        });
        self.points_chart("Requests", series.chain(budget).collect(), readings.collect())
    }

    fn heap_chart(&self) -> Option<Chart> {
        let peak = self.heap.iter().map(|column| column.highest_after_bytes).max()?;
        let mut series = after_series("", Colour::Green, &self.heap);
        let mut label = "Heap after each collection".to_owned();
        series.extend(limit_series(self.heap_limit_bytes, peak, &mut label));
        Some(Chart {
            height: 80.0,
            readings: use_readings(&self.heap, &self.metadata),
            ..Chart::new(self.x_axis(), Axis::linear(label, Unit::Bytes), series)
        })
    }

    fn x_axis(&self) -> Axis {
        self.metadata.time_axis_if(self.placed)
    }

    fn reading(&self, name: &str, start_ns: Nanos, duration: Nanos) -> Reading {
        let moment = Moment { start_ns, end_ns: start_ns + duration };
        let when = self.placed.then(|| self.metadata.at(start_ns).to_string());
        let lines = [format!("{name}: {duration}")].into_iter().chain(when);
        Reading {
            y: Some(duration.as_f64().max(SHORTEST)),
            opens: self.placed.then_some(moment),
            ..Reading::new(start_ns.max(self.metadata.from_ns).as_f64(), lines)
        }
    }

    fn points_chart(
        &self,
        label: &str,
        series: Vec<Series>,
        readings: Vec<Reading>,
    ) -> Option<Chart> {
        let length = |reading: &&Reading| Reverse(reading.y.map(Nanos::from_f64));
        let mut by_length: Vec<&Reading> = readings.iter().collect();
        by_length.sort_by_key(length);
        let mut y = Axis::log(label, Unit::Time);
        if by_length.last()?.y == Some(SHORTEST) {
            y = y.starting_at(SHORTEST);
        }
        let marks = by_length.into_iter().take(MARKS).cloned().collect();
        Some(Chart { height: 170.0, marks, readings, ..Chart::new(self.x_axis(), y, series) })
    }
}

/// The name of kinds that share a colour. A rare kind is easy to miss, so a grave one is counted.
fn legend_name(kinds: &[&EventKind]) -> Option<String> {
    let first = kinds.first()?;
    let name = match (first.category, kinds) {
        (Category::Safepoint, _) => "Safepoints from 1 ms".to_owned(),
        (_, [_]) => first.name.clone(),
        (Category::Assist, [_, second]) => format!("{}, {}", first.name, second.name),
        (Category::Assist, _) => "Assists and stalls".to_owned(),
        _ if first.full => "Full collections".to_owned(),
        _ => "Other pauses".to_owned(),
    };
    let count = Count::from(kinds.iter().map(|kind| kind.count).sum::<usize>());
    Some(if first.full { format!("{name} × {count}") } else { name })
}

fn colour_of(cause: Option<Cause>) -> Colour {
    match cause {
        None => Colour::Grey,
        Some(Cause::Gc) => Colour::Vermilion,
        Some(Cause::GcQueue) => Colour::Orange,
        Some(Cause::OtherStop) => Colour::Purple,
        Some(Cause::Other) => Colour::Blue,
    }
}
