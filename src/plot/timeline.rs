//! Utilization, the rows of GC work and the heap, over one axis of time.

use super::{
    Axis, Chart, Colour, Figure, Panel, Plot, Reading, Series, Shape, Strip, Strips, Unit,
};
use crate::analysis::timeline::{Column, HeapPoint, Row, Timeline};
use crate::table::Cell;

/// A reading lists at most this many rows' work.
const ROWS_READ: usize = 8;

impl Plot for Timeline {
    fn figure(&self) -> Figure {
        let labelled = self.metadata.time_axis();
        let mut unlabelled = labelled.clone();
        unlabelled.label.clear();
        // Only the lowest panel shows the axis.
        let axis = |is_lowest: bool| if is_lowest { labelled.clone() } else { unlabelled.clone() };
        let mut panels = vec![Panel::Chart(
            self.utilization_chart(axis(self.rows.is_empty() && self.heap.is_empty())),
        )];
        if !self.rows.is_empty() {
            let readings =
                (0..self.utilization.len()).map(|index| self.work_reading(index)).collect();
            panels.push(Panel::Strips(Strips {
                x: axis(self.heap.is_empty()),
                strips: self.rows.iter().map(strip).collect(),
                readings,
            }));
        }
        if !self.heap.is_empty() {
            panels.push(Panel::Chart(self.heap_chart(labelled)));
        }
        Figure {
            title: "Timeline".to_owned(),
            subtitle: self.metadata.title(),
            panels,
            notes: self.notes(),
        }
    }
}

impl Timeline {
    fn utilization_chart(&self, x: Axis) -> Chart {
        let edges = |column: &Column| [column.start_ns, column.end_ns].map(|edge| edge.as_f64());
        let means = self
            .utilization
            .iter()
            .flat_map(|column| edges(column).map(|edge| (edge, column.mean)));
        let dips = self
            .utilization
            .iter()
            .flat_map(|column| edges(column).map(|edge| (edge, column.lowest, 1.0)));
        let mut series = vec![
            Series::new("Lowest instant", Colour::Blue, Shape::Band(dips.collect())),
            Series::new("Mean", Colour::Blue, Shape::Line(means.collect())),
        ];
        // Rows of lanes are coloured by category, which only a legend can explain.
        if self
            .rows
            .iter()
            .any(|row| self.include.iter().all(|category| category.name() != row.name))
        {
            let key = |&category| {
                Series::new(format!("{category}"), Colour::of(category), Shape::Columns(Vec::new()))
            };
            series.extend(self.include.iter().map(key));
        }
        let reading = |column: &Column| {
            let lines = [
                format!("Mean: {}", Cell::Share(column.mean)),
                format!("Lowest: {}", Cell::Share(column.lowest)),
            ];
            reading(column, lines.into_iter())
        };
        let y = Axis::linear("Utilization", Unit::Share).between(0.0, 1.0);
        Chart {
            height: 150.0,
            readings: self.utilization.iter().map(reading).collect(),
            ..Chart::new(x, y, series)
        }
    }

    fn work_reading(&self, index: usize) -> Reading {
        let line = |row: &Row| {
            let work = row.columns[index].as_ref()?;
            let others = if work.spans > 1 {
                format!(" and {} more", work.spans - 1)
            } else {
                String::new()
            };
            Some(format!("{}: {}, {}{others}", row.name, work.label, work.length_ns))
        };
        reading(&self.utilization[index], self.rows.iter().filter_map(line).take(ROWS_READ))
    }

    fn heap_chart(&self, x: Axis) -> Chart {
        let used = self.heap.iter().map(|point| (point.at_ns.as_f64(), point.used_bytes as f64));
        // A goal holds until the next is set.
        let held = self
            .heap
            .windows(2)
            .flat_map(|pair| [pair[0].at_ns, pair[1].at_ns].map(|at| (at, pair[0].goal_bytes)));
        let goals: Vec<_> =
            held.filter_map(|(at, goal)| Some((at.as_f64(), goal? as f64))).collect();
        let mut series = vec![Series::new("In use", Colour::Green, Shape::Area(used.collect()))];
        if !goals.is_empty() {
            series.push(Series::new("Goal, or committed size", Colour::Grey, Shape::Dashed(goals)));
        }
        let reading = |point: &HeapPoint| {
            let goal = point.goal_bytes.map(|goal| format!("Goal: {}", Cell::Bytes(goal)));
            let lines = [
                Cell::Instant(point.at_ns).to_string(),
                format!("In use: {}", Cell::Bytes(point.used_bytes)),
            ];
            Reading::new(point.at_ns.as_f64(), lines.into_iter().chain(goal))
        };
        let readings = self.heap.iter().filter(|point| !point.interpolated).map(reading).collect();
        Chart {
            height: 110.0,
            readings,
            ..Chart::new(x, Axis::linear("Heap", Unit::Bytes), series)
        }
    }
}

fn reading(column: &Column, lines: impl Iterator<Item = String>) -> Reading {
    let heading =
        format!("{} from {}", column.end_ns - column.start_ns, Cell::Instant(column.start_ns));
    Reading::new(
        column.start_ns.as_f64().midpoint(column.end_ns.as_f64()),
        std::iter::once(heading).chain(lines),
    )
}

fn strip(row: &Row) -> Strip {
    let columns = row
        .columns
        .iter()
        .map(|work| work.as_ref().map(|work| (Colour::of(work.category), work.busy.min(1.0))));
    Strip { label: row.name.clone(), columns: columns.collect() }
}
