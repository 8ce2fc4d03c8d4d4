//! Memory in use over time, by generation, with the live size and its growth.

mod growth;
mod live;
#[cfg(test)]
mod tests;

use bytesize::ByteSize;
use clap::Args;
use serde::Serialize;
use utoipa::ToSchema;

pub use growth::Growth;
pub use live::{LivePoint, live_size};

use super::cancel::checkpoint;
use super::timeline::Columns;
use super::{Answer, AnswerError, AnswerMetadata, Selection};
use crate::model::{Collection, HeapChange, Nanos, Track};

#[derive(Clone, Debug, Args)]
pub struct HeapQuery {
    /// The number of columns, up to 4096
    #[arg(long, value_name = "COLUMNS", default_value = "300", value_parser = clap::value_parser!(u16).range(1..=4096))]
    pub width: u16,
    /// The most that the heap may take, such as 4GiB, where the file does not say
    #[arg(long, value_name = "SIZE", value_parser = |text: &str| text.parse::<ByteSize>().map(|size| size.0))]
    pub limit: Option<u64>,
}

/// Memory in use before and after collections.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Heap {
    /// The most that the heap may take, as given or as the file says.
    pub limit_bytes: Option<u64>,
    /// At the end of the range.
    pub live_bytes: Option<u64>,
    /// Whether `live_bytes` may include garbage that no collection has looked at.
    pub live_is_upper_bound: bool,
    /// From each collection of the old generation; the lowest in each column.
    pub live: Vec<LivePoint>,
    /// `null` unless the live size rises up to the end of the range, or until the heap is full.
    pub growth: Option<Growth>,
    /// When that growth would reach the limit, in RFC 3339 form, where the track has dates.
    pub reaches_limit_at: Option<String>,
    /// Whether there are enough collections of the old generation to tell growth from chance.
    pub growth_is_known: bool,
    /// The whole heap, then each generation that the file gives.
    pub spaces: Vec<SpaceUse>,
    /// False where the file has no times, so that they tell only the order.
    pub placed: bool,
    /// What to record, where the file has no generations.
    pub advice: Option<String>,
    #[serde(flatten)]
    pub metadata: AnswerMetadata,
}

/// The heap, a part of it, or the memory for classes outside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Space {
    Heap,
    Young,
    Old,
    LargeObjects,
    Metadata,
}

/// One space over time.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct SpaceUse {
    pub space: Space,
    /// In the runtime's words.
    pub name: &'static str,
    pub peak_bytes: u64,
    /// Only the columns in which a collection gives its size.
    pub columns: Vec<UseColumn>,
}

/// Bytes in use around the collections of one column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct UseColumn {
    /// The end of the last of them.
    pub at_ns: Nanos,
    pub collections: usize,
    pub highest_before_bytes: u64,
    pub lowest_after_bytes: u64,
    pub highest_after_bytes: u64,
}

impl Answer for Heap {
    const NAME: &str = "heap";
    const ABOUT: &str =
        "Memory in use by generation, the live size, its growth, and when it would reach the limit";
    type Query = HeapQuery;

    fn compute(selection: &Selection<'_>, query: &HeapQuery) -> Result<Self, AnswerError> {
        let (track, words) = (selection.track, selection.words());
        if !Self::applies(selection) {
            let advice = words.record_heap_sizes;
            return Err(AnswerError::CannotTell(format!(
                "No collection gives the heap's size. {advice}"
            )));
        }
        let columns = Columns::new(selection.range, query.width);
        let mut uses = Space::ALL.map(|_| UseColumns::new(&columns));
        for collection in selection.collections() {
            checkpoint();
            for (columns, change) in uses.iter_mut().zip(Space::changes(track, collection)) {
                columns.add(collection.end, change);
            }
        }
        let spaces = Space::ALL.into_iter().zip(uses).filter_map(|(space, columns)| {
            let columns = columns.finish();
            let peaks =
                columns.iter().map(|it| it.highest_before_bytes.max(it.highest_after_bytes));
            let peak_bytes = peaks.max().filter(|&peak| peak > 0 || space == Space::Heap)?;
            Some(SpaceUse { space, name: space.name(selection), peak_bytes, columns })
        });
        let spaces: Vec<SpaceUse> = spaces.collect();
        let has_young = track.collections.iter().any(|it| live::is_young(it.kind));
        let (live, size) = (live::points(selection), live_size(selection));
        let limit_bytes = query.limit.or(limit(track));
        let growth = Growth::of_points(selection, &live, limit_bytes);
        let by_column =
            live.chunk_by(|a, b| columns.index_of(a.at_ns) == columns.index_of(b.at_ns));
        Ok(Self {
            limit_bytes,
            live_bytes: size.map(|it| it.bytes),
            live_is_upper_bound: size.is_some_and(|it| it.is_upper_bound),
            growth,
            reaches_limit_at: growth.and_then(|it| selection.clock.rfc3339(it.reaches_limit_ns?)),
            growth_is_known: growth::can_tell(selection, &live),
            live: by_column.filter_map(live::lowest).collect(),
            placed: track.is_placed(),
            advice: (has_young && spaces.len() == 1).then(|| words.record_generations.to_owned()),
            spaces,
            metadata: AnswerMetadata::of_totals(selection, []),
        })
    }
}

impl Heap {
    /// Whether any collection of the track gives the heap's size.
    pub fn applies(selection: &Selection<'_>) -> bool {
        selection.track.collections.iter().any(|collection| collection.heap.is_some())
    }
}

/// The most that the heap may take, or else what the collector tries to keep it under.
pub fn limit(track: &Track) -> Option<u64> {
    track.settings.max_heap.or(track.settings.soft_limit)
}

/// The first of [`Heap::spaces`], without the cost of the others.
pub fn whole_heap(selection: &Selection<'_>, columns: &Columns) -> Vec<UseColumn> {
    let mut uses = UseColumns::new(columns);
    selection.collections().iter().for_each(|it| uses.add(it.end, it.heap));
    uses.finish()
}

impl Space {
    pub const ALL: [Self; 5] =
        [Self::Heap, Self::Young, Self::Old, Self::LargeObjects, Self::Metadata];

    /// What a collection did to each of [`Self::ALL`].
    pub fn changes(track: &Track, collection: &Collection) -> [Option<HeapChange>; 5] {
        let parts = track.details(collection).generations;
        [collection.heap, parts.young, parts.old, parts.large_objects, parts.metadata]
    }

    pub fn name(self, selection: &Selection<'_>) -> &'static str {
        match self {
            Self::Heap => "Heap",
            Self::Young => "Young generation",
            Self::Old => "Old generation",
            Self::LargeObjects => selection.words().large_objects,
            Self::Metadata => selection.words().metadata,
        }
    }
}

struct UseColumns<'a> {
    columns: &'a Columns,
    uses: Vec<Option<UseColumn>>,
}

impl<'a> UseColumns<'a> {
    fn new(columns: &'a Columns) -> Self {
        Self { columns, uses: vec![None; columns.count()] }
    }

    fn add(&mut self, at: Nanos, change: Option<HeapChange>) {
        let Some(HeapChange { before, after }) = change else { return };
        let column = self.uses[self.columns.index_of(at)].get_or_insert(UseColumn {
            at_ns: at,
            collections: 0,
            highest_before_bytes: before,
            lowest_after_bytes: after,
            highest_after_bytes: after,
        });
        column.at_ns = column.at_ns.max(at);
        column.collections += 1;
        column.highest_before_bytes = column.highest_before_bytes.max(before);
        column.lowest_after_bytes = column.lowest_after_bytes.min(after);
        column.highest_after_bytes = column.highest_after_bytes.max(after);
    }

    fn finish(self) -> Vec<UseColumn> {
        self.uses.into_iter().flatten().collect()
    }
}
