//! Single events, utilization, the rows of GC work and the heap, over one axis of time.

use std::cmp::Reverse;

use super::readout::in_groups;
use super::{Axis, Chart, Colour, Extent, Figure, Panel, Plot, Reading, Series, Shape, Unit};
use crate::analysis::timeline::{Column, HeapPoint, Row, Timeline, Work};
use crate::model::{Category, Count, Percent, Size};

/// A reading lists at most this many rows' work.
const ROWS_READ: usize = 4;
/// With many rows, neighbouring columns are merged to keep to this many bars.
const MAX_BARS: usize = 4_000;
/// A bar has one of this many heights, so that equal neighbours merge.
const BAR_HEIGHTS: f64 = 6.0;
const MAX_SWINGS: f64 = 60.0;

impl Plot for Timeline {
    fn figure(&self) -> Figure {
        let charts = [
            self.events.requests_chart(),
            self.events.delays_chart(),
            Some(self.utilization_chart()),
            (!self.rows.is_empty()).then(|| self.work_chart()),
            (!self.heap.is_empty()).then(|| self.heap_chart()),
        ];
        Figure {
            title: "Timeline".to_owned(),
            subtitle: self.metadata.title(),
            panels: Panel::stacked(charts.into_iter().flatten()),
            notes: self.notes(),
        }
    }
}

impl Timeline {
    fn chart(&self, y: Axis, series: Vec<Series>, height: f64, readings: Vec<Reading>) -> Chart {
        Chart { height, readings, ..Chart::new(self.metadata.time_axis(), y, series) }
    }

    fn utilization_chart(&self) -> Chart {
        // Columns are merged until the line can be followed. Each then holds a pause, so that the
        // lowest instant tells nothing, and the mean may need a finer axis.
        let mut columns = self.utilization.clone();
        while swings(&columns) > MAX_SWINGS {
            columns = columns.chunks(2).map(Column::merged).collect();
        }
        let steps = |value: fn(&Column) -> f64| {
            columns.chunk_by(move |a, b| value(a) == value(b)).flat_map(move |run| {
                [run[0].start_ns, run[run.len() - 1].end_ns].map(|at| (at.as_f64(), value(&run[0])))
            })
        };
        let means = Shape::Line(steps(|it| it.mean).collect());
        let mut series = vec![Series::new("Mean", Colour::Blue, means)];
        let paused = columns.iter().filter(|it| it.lowest == 0.0 && it.mean > 0.0).count();
        let mut bottom = 0.0;
        if paused * 2 < columns.len() {
            let dips = Shape::Band(steps(|it| it.lowest).map(|(at, low)| (at, low, 1.0)).collect());
            series.insert(0, Series::new("Lowest instant", Colour::Blue, dips));
        } else {
            let is_below_all = |&bottom: &f64| columns.iter().all(|it| bottom <= it.mean);
            bottom =
                [0.99, 0.98, 0.95, 0.9, 0.8, 0.5].into_iter().find(is_below_all).unwrap_or(0.0);
        }
        let reading = |group: &[Column]| {
            let Column { mean, lowest, .. } = Column::merged(group);
            self.reading(group, [format!("Mean {}, lowest {}", Percent(mean), Percent(lowest))])
        };
        let y = Axis::linear("Utilization", Unit::Share).between(bottom, 1.0);
        self.chart(y, series, 100.0, in_groups(&self.utilization).map(reading).collect())
    }

    /// A row for each category or lane, with bars that are higher where it was busier.
    fn work_chart(&self) -> Chart {
        let merged = (self.rows.len() * self.utilization.len()).div_ceil(MAX_BARS);
        let mut extents = Category::ALL.map(|_| Vec::<Extent>::new());
        for (place, row) in self.rows.iter().rev().enumerate() {
            for (work, columns) in row.columns.chunks(merged).zip(self.utilization.chunks(merged)) {
                let Some(busiest) = work.iter().flatten().max_by(|a, b| a.busy.total_cmp(&b.busy))
                else {
                    continue;
                };
                let fill =
                    (busiest.busy.clamp(1e-9, 1.0).sqrt() * BAR_HEIGHTS).ceil() / BAR_HEIGHTS;
                let (from, to) =
                    (columns[0].start_ns.as_f64(), columns[columns.len() - 1].end_ns.as_f64());
                let (low, high) = (place as f64 + 0.1, place as f64 + 0.1 + 0.8 * fill);
                let extents = &mut extents[busiest.category as usize];
                match extents.last_mut() {
                    Some(last) if (last.to, last.high) == (from, high) => last.to = to,
                    _ => extents.push(Extent { from, to, low, high }),
                }
            }
        }
        let is_a_row = |category: Category| self.rows.iter().any(|row| row.name == category.name());
        let series = Category::ALL.into_iter().zip(extents).filter(|(_, bars)| !bars.is_empty());
        let series = series.map(|(category, bars)| {
            let name = if is_a_row(category) { "" } else { category.name() };
            Series::new(name, Colour::of(category), Shape::Columns(bars))
        });
        let y = Axis::rows("GC work", self.rows.iter().map(|row| row.name.clone()).collect());
        let row_height = if self.rows.len() > 8 { 15.0 } else { 24.0 };
        self.chart(y, series.collect(), self.rows.len() as f64 * row_height, self.work_readings())
    }

    fn work_readings(&self) -> Vec<Reading> {
        let mut first = 0;
        let reading = |group: &[Column]| {
            let indices = first..first + group.len();
            first = indices.end;
            let longest = |row: &'_ Row| {
                let work = || row.columns[indices.clone()].iter().flatten();
                let Work { label, length_ns, .. } = work().max_by_key(|work| work.length_ns)?;
                let more = match work().map(|work| work.spans).max()? {
                    1 => String::new(),
                    spans => format!(" and {} more", Count::from(spans - 1)),
                };
                Some((Reverse(*length_ns), format!("{}: {label}, {length_ns}{more}", row.name)))
            };
            let mut lines: Vec<_> = self.rows.iter().filter_map(longest).collect();
            lines.sort();
            self.reading(group, lines.into_iter().take(ROWS_READ).map(|(_, line)| line))
        };
        in_groups(&self.utilization).map(reading).collect()
    }

    fn heap_chart(&self) -> Chart {
        let used = self.heap.iter().map(|point| (point.at_ns.as_f64(), point.used_bytes as f64));
        // A goal holds until the next is set.
        let held = self.heap.windows(2).flat_map(|pair| {
            [pair[0].at_ns, pair[1].at_ns].map(|at| Some((at.as_f64(), pair[0].goal_bytes? as f64)))
        });
        let held: Vec<_> = held.flatten().collect();
        let runs = held.chunk_by(|a, b| a.1 == b.1);
        let goals: Vec<_> = runs.flat_map(|run| [run[0], run[run.len() - 1]]).collect();
        let mut series = vec![Series::new("In use", Colour::Green, Shape::Area(used.collect()))];
        if !goals.is_empty() {
            series.push(Series::new("Goal, or committed size", Colour::Grey, Shape::Dashed(goals)));
        }
        let reading = |point: &HeapPoint| {
            let goal = point.goal_bytes.map(|goal| format!(" of {}", Size(goal)));
            let used = format!("In use: {}{}", Size(point.used_bytes), goal.unwrap_or_default());
            Reading::new(point.at_ns.as_f64(), [self.metadata.at(point.at_ns).to_string(), used])
        };
        let readings = self.heap.iter().filter(|point| !point.interpolated).map(reading).collect();
        self.chart(Axis::linear("Heap", Unit::Bytes), series, 100.0, readings)
    }

    fn reading(&self, columns: &[Column], lines: impl IntoIterator<Item = String>) -> Reading {
        let (start, end) = (columns[0].start_ns, columns[columns.len() - 1].end_ns);
        let heading = format!("{} from {}", end - start, self.metadata.at(start));
        Reading::new(start.as_f64().midpoint(end.as_f64()), [heading].into_iter().chain(lines))
    }
}

/// How many times the mean moves up or down by its largest loss.
fn swings(columns: &[Column]) -> f64 {
    let largest_loss = columns.iter().map(|it| 1.0 - it.mean).fold(f64::EPSILON, f64::max);
    columns.windows(2).map(|pair| (pair[0].mean - pair[1].mean).abs()).sum::<f64>() / largest_loss
}
