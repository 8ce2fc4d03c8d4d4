//! The heap with its live size, growth and limit, above a panel for each generation.

use super::{Axis, Chart, Colour, Figure, Panel, Plot, Reading, Series, Shape, Unit};
use crate::analysis::AnswerMetadata;
use crate::analysis::heap::{Heap, Space, SpaceUse, UseColumn};
use crate::model::{Count, Nanos, Size};
use crate::table::Tabulate;

/// A limit this many times the peak would flatten the data, so it is only named.
const FURTHEST_LIMIT: u64 = 4;
/// The axis goes on to where growth meets the limit, if that is within this many ranges.
const FURTHEST_AHEAD: u64 = 2;
/// Up to this many points of a line each get a dot.
const MAX_DOTS: usize = 60;

impl Plot for Heap {
    fn figure(&self) -> Figure {
        let sheet = self.sheet();
        Figure {
            title: "The heap".to_owned(),
            subtitle: self.metadata.title(),
            panels: Panel::stacked(self.spaces.iter().map(|space| self.chart(space))),
            notes: sheet.lead.into_iter().chain(sheet.notes).collect(),
        }
    }
}

impl Heap {
    fn chart(&self, space: &SpaceUse) -> Chart {
        let is_whole = space.space == Space::Heap;
        let named = |name| if is_whole { name } else { "" };
        let freed = space.columns.iter().map(|it| {
            (it.at_ns.as_f64(), it.highest_after_bytes as f64, it.highest_before_bytes as f64)
        });
        let freed = Shape::Band(freed.collect());
        let mut series = vec![Series::new(named("Before a collection"), Colour::Grey, freed)];
        series.extend(after_series(named("After"), Colour::Green, &space.columns));
        let mut label = space.name.to_owned();
        if is_whole {
            series.extend(self.live_series());
            let peak = self.limit_bytes.filter(|_| self.limit_in_view().is_some());
            series.extend(limit_series(
                self.limit_bytes,
                peak.unwrap_or(space.peak_bytes),
                &mut label,
            ));
        }
        let AnswerMetadata { from_ns, to_ns, clock, .. } = self.metadata;
        let x = match self.limit_in_view() {
            Some(end) => Axis::time(from_ns, end.max(to_ns), clock),
            None => self.metadata.time_axis_if(self.placed),
        };
        Chart {
            height: if is_whole { 200.0 } else { 70.0 },
            readings: use_readings(&space.columns, &self.metadata),
            ..Chart::new(x, Axis::linear(label, Unit::Bytes), series)
        }
    }

    fn limit_in_view(&self) -> Option<Nanos> {
        let (from, to) = (self.metadata.from_ns, self.metadata.to_ns);
        let furthest = to + Nanos((to - from).0.saturating_mul(FURTHEST_AHEAD));
        self.growth?.reaches_limit_ns.filter(|&at| at <= furthest)
    }

    fn live_series(&self) -> impl Iterator<Item = Series> {
        let live: Vec<_> =
            self.live.iter().map(|it| (it.at_ns.as_f64(), it.bytes as f64)).collect();
        let shape = if live.len() <= MAX_DOTS { Shape::Dots } else { Shape::Line };
        let live = (!live.is_empty()).then(|| Series::new("Live", Colour::Blue, shape(live)));
        let growth = self.growth.map(|growth| {
            let end = self.limit_in_view().zip(self.limit_bytes);
            let ends = [
                (growth.from_ns, growth.from_bytes),
                end.unwrap_or((growth.to_ns, growth.to_bytes)),
            ];
            let line = Shape::Dashed(ends.map(|(at, bytes)| (at.as_f64(), bytes as f64)).to_vec());
            Series::new("Growth", Colour::Vermilion, line)
        });
        live.into_iter().chain(growth)
    }
}

/// A line through what collections left. Where several share a column, it is the least, with a
/// tint up to the most.
pub(super) fn after_series(name: &str, colour: Colour, columns: &[UseColumn]) -> Vec<Series> {
    let range = |it: &UseColumn| {
        (it.at_ns.as_f64(), it.lowest_after_bytes as f64, it.highest_after_bytes as f64)
    };
    let least: Vec<_> = columns.iter().map(range).map(|(at, least, _)| (at, least)).collect();
    let dots =
        (least.len() <= MAX_DOTS).then(|| Series::new("", colour, Shape::Dots(least.clone())));
    let tint = Series::new("", colour, Shape::Band(columns.iter().map(range).collect()));
    [tint, Series::new(name, colour, Shape::Line(least))].into_iter().chain(dots).collect()
}

/// The limit as a line or, if it is far above `peak`, as an addition to `label`.
pub(super) fn limit_series(limit: Option<u64>, peak: u64, label: &mut String) -> Option<Series> {
    let limit = limit?;
    if limit / FURTHEST_LIMIT > peak {
        *label += &format!(" (limit {})", Size(limit));
        return None;
    }
    let line = Shape::Horizontal(limit as f64);
    Some(Series::new(format!("Limit, {}", Size(limit)), Colour::Grey, line))
}

pub(super) fn use_readings(columns: &[UseColumn], metadata: &AnswerMetadata) -> Vec<Reading> {
    let reading = |it: &UseColumn| {
        let [before, least, most] =
            [it.highest_before_bytes, it.lowest_after_bytes, it.highest_after_bytes].map(Size);
        let sizes = match it.collections {
            1 => format!("{before} → {least}"),
            count => {
                format!("{} collections: up to {before} → {least} to {most}", Count::from(count))
            }
        };
        Reading::new(it.at_ns.as_f64(), [metadata.at(it.at_ns).to_string(), sizes])
    };
    columns.iter().map(reading).collect()
}
