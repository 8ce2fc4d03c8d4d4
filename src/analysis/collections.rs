//! The list of collections, in order or longest first, a page at a time.

use std::cmp::Reverse;

use clap::{Args, ValueEnum};
use rustc_hash::FxHashMap;
use serde::Serialize;
use utoipa::ToSchema;

use super::heap::Space;
use super::{Answer, AnswerError, AnswerMetadata, Selection};
use crate::model::{Category, Collection, CollectionKind, HeapChange, NameId, Nanos, Track};

const KINDS: [(CollectionKind, &str); 6] = [
    (CollectionKind::Young, "young"),
    (CollectionKind::Mixed, "mixed"),
    (CollectionKind::ConcurrentYoung, "concurrent-young"),
    (CollectionKind::Concurrent, "concurrent"),
    (CollectionKind::Degenerated, "degenerated"),
    (CollectionKind::Full, "full"),
];

#[derive(Clone, Debug, Args)]
pub struct CollectionsQuery {
    /// The order of the list
    #[arg(long, value_enum, default_value_t)]
    pub sort: Sort,
    /// Only young, mixed, concurrent-young, concurrent, degenerated or full ones, or those of one name
    #[arg(long, value_name = "KIND")]
    pub kind: Option<String>,
    /// How many to list, up to 100000
    #[arg(short, long, value_name = "COUNT", default_value = "50", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    pub n: u32,
    /// How many to leave out before the first that is listed
    #[arg(long, value_name = "COUNT", default_value = "0")]
    pub skip: usize,
}

/// The order of a list of collections.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum, Serialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Sort {
    /// The earliest first
    #[default]
    Time,
    /// The one that paused the program longest first
    Longest,
}

/// The collections that start in the range.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Collections {
    /// Of the chosen kind, listed or not.
    pub total: usize,
    pub sort: Sort,
    pub skip: usize,
    /// The runtime's names for all collections in the range, with their counts, most first.
    #[serde(skip)]
    pub kinds: Vec<(String, usize)>,
    pub collections: Vec<CollectionRow>,
    /// False where the file has no times, so that starts tell only the order.
    pub placed: bool,
    #[serde(flatten)]
    pub metadata: AnswerMetadata,
}

/// One collection.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct CollectionRow {
    /// The runtime's number for it, which `phases` takes as `collection`.
    pub index: u64,
    pub start_ns: Nanos,
    pub end_ns: Nanos,
    /// Its start in RFC 3339 form, where the track has dates.
    pub started_at: Option<String>,
    pub kind: CollectionKind,
    /// The runtime's own words.
    pub name: String,
    pub cause: Option<String>,
    /// All of its pauses together.
    pub pause_ns: Nanos,
    pub heap_before_bytes: Option<u64>,
    pub heap_after_bytes: Option<u64>,
}

/// One collection, with what it did to each space that the file gives.
#[derive(Clone, Debug)]
pub struct CollectionSizes {
    pub row: CollectionRow,
    pub spaces: Vec<(&'static str, HeapChange)>,
}

impl Answer for Collections {
    const NAME: &str = "collections";
    const ABOUT: &str = "Each collection's time, kind, cause, pause and heap sizes";
    type Query = CollectionsQuery;

    fn compute(selection: &Selection<'_>, query: &CollectionsQuery) -> Result<Self, AnswerError> {
        let (track, in_range) = (selection.track, selection.collections());
        let is_chosen = filter(track, query.kind.as_deref())?;
        let first = track.collections.partition_point(|it| it.start < selection.range.from);
        let ids = first..first + in_range.len();
        let mut ids: Vec<usize> = ids.filter(|&id| is_chosen(&track.collections[id])).collect();
        let (total, pauses) = (ids.len(), pause_times(track));
        let end = query.skip.saturating_add(query.n as usize).min(total);
        if query.sort == Sort::Longest && end > 0 {
            let order = |&id: &usize| (Reverse(pauses[id]), id);
            ids.select_nth_unstable_by_key(end - 1, order);
            ids[..end].sort_unstable_by_key(order);
        }
        let row = |&id: &usize| CollectionRow::of(selection, &track.collections[id], pauses[id]);
        Ok(Self {
            total,
            sort: query.sort,
            skip: query.skip,
            kinds: count_by_name(track, in_range),
            collections: ids[query.skip.min(end)..end].iter().map(row).collect(),
            placed: track.is_placed(),
            metadata: AnswerMetadata::of_totals(selection, [Category::Stw]),
        })
    }
}

/// The collection with this number: the one in the range, or else the track's first.
pub fn sizes_of(selection: &Selection<'_>, number: u64) -> Option<CollectionSizes> {
    let track = selection.track;
    let numbered = track.collections.iter().enumerate().filter(|(_, it)| it.number == number);
    let (id, collection) = numbered.min_by_key(|(_, it)| !selection.holds(it.start))?;
    let spaces = Space::ALL.into_iter().zip(Space::changes(track, collection));
    Some(CollectionSizes {
        row: CollectionRow::of(selection, collection, pause_times(track)[id]),
        spaces: spaces
            .filter_map(|(space, change)| Some((space.name(selection), change?)))
            .collect(),
    })
}

impl CollectionRow {
    fn of(selection: &Selection<'_>, collection: &Collection, pause_ns: Nanos) -> Self {
        let names = &selection.track.names;
        Self {
            index: collection.number,
            start_ns: collection.start,
            end_ns: collection.end,
            started_at: selection.clock.rfc3339(collection.start),
            kind: collection.kind,
            name: names[collection.name].clone(),
            cause: collection.cause.map(|cause| names[cause].clone()),
            pause_ns,
            heap_before_bytes: collection.heap.map(|heap| heap.before),
            heap_after_bytes: collection.heap.map(|heap| heap.after),
        }
    }

    /// As in the JSON, and as `kind` takes it.
    pub fn kind_name(&self) -> &'static str {
        KINDS.iter().find(|(kind, _)| *kind == self.kind).map_or("", |(_, name)| name)
    }
}

fn filter(
    track: &Track,
    wanted: Option<&str>,
) -> Result<impl Fn(&Collection) -> bool, AnswerError> {
    let wanted = wanted.filter(|wanted| !wanted.is_empty());
    // The runtime's own name comes first, so that each of `kinds` selects what it counts.
    let is_named = |it: &&Collection| Some(&*track.names[it.name]) == wanted;
    let name = wanted.and_then(|_| track.collections.iter().find(is_named)).map(|it| it.name);
    let kind =
        KINDS.iter().find(|(_, kind)| wanted.is_some_and(|it| it.eq_ignore_ascii_case(kind)));
    if wanted.is_some() && name.is_none() && kind.is_none() {
        let names = count_by_name(track, &track.collections).into_iter().take(10).map(|it| it.0);
        let known: Vec<_> = KINDS.iter().map(|it| it.1.to_owned()).chain(names).collect();
        return Err(AnswerError::BadQuery(format!("`kind` is one of: {}", known.join(", "))));
    }
    Ok(move |collection: &Collection| match name {
        Some(name) => collection.name == name,
        None => kind.is_none_or(|(kind, _)| collection.kind == *kind),
    })
}

/// For each collection of the track.
fn pause_times(track: &Track) -> Vec<Nanos> {
    let mut times = vec![Nanos::ZERO; track.collections.len()];
    for pause in track.spans_of(Category::Stw) {
        if let Some(id) = pause.collection {
            times[id.index()] += pause.length();
        }
    }
    times
}

fn count_by_name(track: &Track, collections: &[Collection]) -> Vec<(String, usize)> {
    let mut counts: FxHashMap<NameId, usize> = FxHashMap::default();
    collections.iter().for_each(|it| *counts.entry(it.name).or_default() += 1);
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|&(name, count)| (Reverse(count), name));
    counts.into_iter().map(|(name, count)| (track.names[name].clone(), count)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::testing::{ask, collect, ms, source, track};
    use crate::model::Collector;

    fn list(scope: &str, query: &str) -> Result<(usize, Vec<u64>), AnswerError> {
        let mut track = track(Collector::G1);
        for (second, length) in (0..).zip([5, 900, 7, 7, 2, 300]) {
            let kind = if length > 100 { CollectionKind::Full } else { CollectionKind::Young };
            collect(&mut track, kind, ms(second * 1000), ms(length));
        }
        let answer: Collections = ask(&source(track, ms(6000)), scope, query)?;
        Ok((answer.total, answer.collections.iter().map(|row| row.index).collect()))
    }

    #[test]
    fn pages_of_a_sorted_list_follow_one_another() {
        assert_eq!(list("", "sort=longest&n=3").unwrap(), (6, vec![1, 5, 2]));
        assert_eq!(list("", "sort=longest&n=4&skip=3").unwrap(), (6, vec![3, 0, 4]));
        assert_eq!(list("", "sort=longest&skip=99").unwrap(), (6, vec![]));
    }

    #[test]
    fn the_range_and_the_kind_select() {
        assert_eq!(list("from=1.5s", "kind=young&n=2").unwrap(), (3, vec![2, 3]));
        assert_eq!(list("", "kind=mixed&sort=longest").unwrap(), (0, vec![]));
        assert!(list("", "kind=ful").unwrap_err().to_string().contains("full"));
    }
}
