//! A range of a track reduced to a screen's width, in such a way that no dip is lost.

mod columns;
mod events;
mod heap;
mod rows;
mod sample;

use clap::Args;
use serde::Serialize;
use utoipa::ToSchema;

pub use columns::Columns;
pub use events::{Event, EventKind, Events, Requests};
pub use heap::HeapPoint;
pub use rows::{Row, Work};

use super::function::FULL;
use super::parameters;
use super::verdict::DEFAULT_BUDGET;
use super::{Answer, AnswerError, AnswerMetadata, IncludeFlags, Selection, Utilization, View};
use crate::model::{Category, Nanos};

#[derive(Clone, Debug, Args)]
pub struct TimelineQuery {
    #[command(flatten)]
    pub flags: IncludeFlags,
    /// The number of columns, up to 4096
    #[arg(long, value_name = "COLUMNS", default_value = "800", value_parser = clap::value_parser!(u16).range(1..=4096))]
    pub width: u16,
    /// Measured requests that took longer are coloured by cause [default: 10ms, with a request log]
    #[arg(long, value_name = "TIME", value_parser = parameters::length)]
    pub budget: Option<Nanos>,
}

/// Utilization, GC work and the heap over time.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Timeline {
    pub include: Vec<Category>,
    pub view: View,
    pub utilization: Vec<Column>,
    /// One for each included category and, in the per-proc view, for each of the busiest lanes.
    pub rows: Vec<Row>,
    /// The lanes that have work here but no row.
    pub lanes_left_out: usize,
    /// At most two points a column: its lowest and its highest.
    pub heap: Vec<HeapPoint>,
    /// Single pauses, stalls and requests, whatever is included.
    pub events: Events,
    #[serde(flatten)]
    pub metadata: AnswerMetadata,
}

/// Utilization in one column.
#[derive(Clone, Copy, Debug, Serialize, ToSchema)]
pub struct Column {
    pub start_ns: Nanos,
    pub end_ns: Nanos,
    /// Over the column and all lanes.
    pub mean: f64,
    /// At the worst instant, in the worst lane.
    pub lowest: f64,
}

impl Answer for Timeline {
    const NAME: &str = "timeline";
    const ABOUT: &str =
        "Utilization, GC work and the heap over time, in columns that keep every dip";
    type Query = TimelineQuery;

    fn compute(selection: &Selection<'_>, query: &TimelineQuery) -> Result<Self, AnswerError> {
        let flags = &query.flags;
        let utilization = selection.utilization(flags)?;
        let columns = Columns::new(selection.range, query.width);
        let (rows, lanes_left_out) = rows::of(selection, flags, &columns);
        let budget = query.budget.or(selection.source.requests.is_some().then_some(DEFAULT_BUDGET));
        Ok(Self {
            events: Events::of(selection, budget),
            include: flags.include().iter().collect(),
            view: flags.view,
            utilization: columns.ranges().map(|range| column(&utilization, range)).collect(),
            rows,
            lanes_left_out,
            heap: heap::reduce(&selection.track.heap, &columns),
            metadata: AnswerMetadata::new(selection, flags.include().iter(), flags.view),
        })
    }
}

impl Column {
    /// One or more neighbouring columns as one.
    pub fn merged(columns: &[Self]) -> Self {
        let (start_ns, end_ns) = (columns[0].start_ns, columns[columns.len() - 1].end_ns);
        let weighted = columns.iter().map(|it| it.mean * (it.end_ns - it.start_ns).as_f64());
        let mean = weighted.sum::<f64>() / (end_ns - start_ns).as_f64();
        Self {
            start_ns,
            end_ns,
            mean,
            lowest: columns.iter().map(|it| it.lowest).fold(1.0, f64::min),
        }
    }
}

impl Timeline {
    pub fn notes(&self) -> Vec<String> {
        let mut notes = self.metadata.window_notes(&self.include, self.view);
        if self.lanes_left_out > 0 {
            notes.push(format!(
                "{} less busy lanes have no row; the utilization counts them.",
                self.lanes_left_out
            ));
        }
        notes.extend(self.events.notes());
        notes
    }
}

fn column(utilization: &Utilization, range: super::TimeRange) -> Column {
    let lives = utilization.series_in(range);
    let peak = lives
        .map(|(series, life)| series.function.steps().peak_between(life.from.0, life.to.0))
        .max();
    let lowest = 1.0 - f64::from(peak.unwrap_or(0)) / f64::from(FULL);
    Column { start_ns: range.from, end_ns: range.to, mean: utilization.mean(range), lowest }
}
