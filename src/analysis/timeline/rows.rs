//! Spans reduced to rows of columns. A column with any work in it, however brief, is never blank.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use serde::Serialize;
use utoipa::ToSchema;

use super::columns::Columns;
use crate::analysis::causes::code_name;
use crate::analysis::utilization::SpanWeights;
use crate::analysis::{IncludeFlags, Selection, View};
use crate::model::{Affects, Category, Fidelity, LaneId, Nanos, Span, Track};

const MAX_LANE_ROWS: usize = 64;

/// The work of one category, or on one lane.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Row {
    pub name: String,
    /// `null` where there was none.
    pub columns: Vec<Option<Work>>,
}

/// The work in one column of a row, described by the span that takes most of it.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Work {
    /// The processors it keeps busy, on average over the column.
    pub busy: f64,
    pub spans: usize,
    pub category: Category,
    pub label: String,
    /// The whole length of that span.
    pub length_ns: Nanos,
}

#[derive(Clone, Copy, Default)]
struct Tally<'a> {
    busy: f64,
    spans: usize,
    largest: Option<(f64, &'a Span)>,
}

/// The rows, and the number of lanes that got none.
pub fn of(selection: &Selection<'_>, flags: &IncludeFlags, columns: &Columns) -> (Vec<Row>, usize) {
    let (track, include) = (selection.track, flags.include());
    let weights = SpanWeights::new(track, flags.view, selection.scope.cpus);
    let in_view = |span: &Span| flags.view == View::System || span.affects != Affects::Machine;
    let spans = selection
        .overlapping_spans()
        .filter(|span| include.contains(span.category) && in_view(span));
    let (lanes, lanes_left_out) = busiest_lanes(
        spans.clone().filter_map(|span| Some((weights.own_lane(span)?, span.length()))),
    );
    let row_of_lane: FxHashMap<LaneId, usize> =
        lanes.iter().copied().zip(Category::ALL.len()..).collect();

    let mut tallies =
        vec![vec![Tally::default(); columns.count()]; Category::ALL.len() + lanes.len()];
    let mut first_column = 0;
    for span in spans {
        let row = weights
            .own_lane(span)
            .map_or(Some(span.category as usize), |lane| row_of_lane.get(&lane).copied());
        while columns.range(first_column).to <= span.start {
            first_column += 1;
        }
        if let Some(row) = row {
            add(span, &mut tallies[row], columns, first_column);
        }
    }

    let row = |name: &str, tallies: &[Tally<'_>]| Row {
        name: name.to_owned(),
        columns: tallies
            .iter()
            .zip(columns.ranges())
            .map(|(tally, range)| tally.work(track, range.length()))
            .collect(),
    };
    // An empty row says that nothing happened, so a category that the file lacks gets none.
    let has_row = |&category: &Category| {
        let known =
            matches!(track.coverage[category].fidelity, Fidelity::Measured | Fidelity::Estimated);
        tallies[category as usize].iter().any(|tally| tally.spans > 0)
            || (known && flags.view == View::System)
    };
    let by_category = include
        .iter()
        .filter(has_row)
        .map(|category| row(category.name(), &tallies[category as usize]));
    let lane_name =
        |lane: &LaneId| track.lanes.values().get(lane.index()).map_or("", String::as_str);
    let by_lane = lanes.iter().map(|lane| row(lane_name(lane), &tallies[row_of_lane[lane]]));
    (by_category.chain(by_lane).collect(), lanes_left_out)
}

/// In their own order, with the number of the others.
fn busiest_lanes(work: impl Iterator<Item = (LaneId, Nanos)>) -> (Vec<LaneId>, usize) {
    let mut busy: FxHashMap<LaneId, Nanos> = FxHashMap::default();
    work.for_each(|(lane, length)| *busy.entry(lane).or_default() += length);
    let mut lanes: Vec<LaneId> = busy.keys().copied().collect();
    lanes.sort_by_key(|lane| (Reverse(busy[lane]), *lane));
    lanes.truncate(MAX_LANE_ROWS);
    lanes.sort();
    (lanes, busy.len().saturating_sub(MAX_LANE_ROWS))
}

fn add<'a>(span: &'a Span, row: &mut [Tally<'a>], columns: &Columns, first_column: usize) {
    let overlaps = (first_column..columns.count())
        .map_while(|index| columns.range(index).overlap(span.start, span.end));
    for (tally, overlap) in row[first_column..].iter_mut().zip(overlaps) {
        let busy = overlap.length().as_f64() * f64::from(span.intensity);
        tally.busy += busy;
        tally.spans += 1;
        if tally.largest.is_none_or(|(most, _)| busy > most) {
            tally.largest = Some((busy, span));
        }
    }
}

impl Tally<'_> {
    fn work(&self, track: &Track, column: Nanos) -> Option<Work> {
        let (_, span) = self.largest?;
        let mut label = track.names[span.label].clone();
        if let Some(&code) = span.stack.and_then(|stack| track.stacks[stack].first()) {
            label += &format!(" in {}", code_name(track, code));
        }
        let busy = self.busy / column.as_f64();
        Some(Work {
            busy,
            spans: self.spans,
            category: span.category,
            label,
            length_ns: span.length(),
        })
    }
}
