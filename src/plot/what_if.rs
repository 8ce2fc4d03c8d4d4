//! GC time against memory, with the present setting and the one tried marked.

use super::{Axis, Chart, Colour, Figure, Panel, Plot, Reading, Series, Shape, Unit};
use crate::model::{Count, Nanos, Size};
use crate::runtimes::what_if::{WhatIf, WhatIfFigures, WhatIfPoint};

impl Plot for WhatIf {
    fn figure(&self) -> Figure {
        Figure {
            title: "GC time against memory".to_owned(),
            subtitle: self.metadata.title(),
            panels: self.chart().map(Panel::Chart).into_iter().collect(),
            notes: [self.lead()].into_iter().chain(self.notes()).collect(),
        }
    }
}

impl WhatIf {
    fn chart(&self) -> Option<Chart> {
        let (peak, time) = self.recorded?;
        // Below some size, a setting costs more time and more memory too. Those are not drawn.
        let mut least = f64::INFINITY;
        let saves_memory = |point: &&WhatIfPoint| {
            let peak = place(&point.figures).map_or(least, |place| place.0);
            let saves = peak < least;
            least = least.min(peak);
            saves
        };
        let mut curve: Vec<&WhatIfPoint> = self.curve.iter().rev().filter(saves_memory).collect();
        curve.reverse();
        let band = curve.iter().filter_map(|point| {
            let time = point.figures.gc_time_ns?;
            Some((place(&point.figures)?.0, time.low as f64, time.high as f64))
        });
        let line = curve.iter().filter_map(|point| place(&point.figures));
        let ends = curve.first().zip(curve.last());
        let name = ends.map(|(first, last)| format!("{} to {}", first.setting, last.setting));
        let tried = place(&self.figures).filter(|_| !self.set.is_empty());
        let mut series = vec![
            Series::new("Range", Colour::Sky, Shape::Band(band.collect())),
            Series::new(name.unwrap_or_default(), Colour::Blue, Shape::Line(line.collect())),
            Series::new(
                "This run",
                Colour::Vermilion,
                Shape::Dots(vec![(peak as f64, time.as_f64())]),
            ),
        ];
        series.extend(
            tried.map(|at| Series::new(self.set.join(" "), Colour::Green, Shape::Dots(vec![at]))),
        );
        let (x, y) = (Axis::linear("Peak heap", Unit::Bytes), Axis::log("GC time", Unit::Time));
        let mark =
            |(x, y): (f64, f64), name: String| Reading { y: Some(y), ..Reading::new(x, [name]) };
        let now = mark((peak as f64, time.as_f64()), "This run".to_owned());
        Some(Chart {
            marks: [now].into_iter().chain(tried.map(|at| mark(at, self.set.join(" ")))).collect(),
            readings: curve.into_iter().filter_map(reading).collect(),
            ..Chart::new(x, y, series)
        })
    }
}

fn place(figures: &WhatIfFigures) -> Option<(f64, f64)> {
    Some((figures.peak_heap_bytes?.predicted as f64, figures.gc_time_ns?.predicted as f64))
}

fn reading(WhatIfPoint { setting, figures }: &WhatIfPoint) -> Option<Reading> {
    let peak = figures.peak_heap_bytes?.predicted;
    let lines = [
        setting.clone(),
        format!("Peak heap: {}", Size(peak)),
        format!("GC time: {}", Nanos(figures.gc_time_ns?.predicted)),
        format!("Collections: {}", Count(figures.collections?.predicted)),
    ];
    Some(Reading::new(peak as f64, lines))
}
