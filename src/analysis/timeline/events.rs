//! The run over time: single pauses, stalls and measured requests, and the heap after collections.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use serde::Serialize;
use utoipa::ToSchema;

use super::Columns;
use super::sample::{Key, sample};
use crate::analysis::heap::{self, UseColumn};
use crate::analysis::requests::{Cause, Joined};
use crate::analysis::{AnswerMetadata, Selection};
use crate::model::{Affects, Category, CollectionId, CollectionKind, NameId, Nanos, Span, Track};

/// Every pause has a sliver of safepoint time around it, which would only hide the pauses.
const SHORTEST_SAFEPOINT: Nanos = Nanos::from_millis(1);
/// Rarer kinds are sampled together.
const SAMPLED_KINDS: usize = 12;
const HEAP_COLUMNS: u16 = 240;

/// What happened when, in a size that does not grow with the file.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Events {
    /// Those of the whole track, the most frequent first, so that zooming changes no colour.
    pub kinds: Vec<EventKind>,
    /// In order. Of more than 900, the longest and a sample of the others.
    pub delays: Vec<Event>,
    pub heap: Vec<UseColumn>,
    pub heap_limit_bytes: Option<u64>,
    pub requests: Option<Requests>,
    /// False where the file has no times, so that starts tell only the order.
    pub placed: bool,
    #[serde(skip)]
    pub metadata: AnswerMetadata,
}

/// The pauses, stalls or safepoints that share a name.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct EventKind {
    pub name: String,
    pub category: Category,
    /// Whether it stops the program to collect the whole heap.
    pub full: bool,
    /// In the range.
    pub count: usize,
}

/// One pause, stall, assist or safepoint.
#[derive(Clone, Copy, Debug, Serialize, ToSchema)]
pub struct Event {
    pub start_ns: Nanos,
    pub duration_ns: Nanos,
    /// An index into `kinds`.
    pub kind: usize,
    /// The runtime's number for its collection.
    pub collection: Option<u64>,
}

/// Measured requests, sampled as the delays are.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = TimelineRequests)]
pub struct Requests {
    pub budget_ns: Option<Nanos>,
    pub count: usize,
    pub sample: Vec<RequestEvent>,
}

/// One measured request.
#[derive(Clone, Copy, Debug, Serialize, ToSchema)]
pub struct RequestEvent {
    pub start_ns: Nanos,
    pub duration_ns: Nanos,
    /// `null` within the budget.
    #[schema(inline)]
    pub cause: Option<Cause>,
}

#[derive(Clone, Copy)]
struct Delay {
    start: Nanos,
    end: Nanos,
    kind: (NameId, Category),
    collection: Option<CollectionId>,
}

impl Events {
    /// A request log is always shown, and the track's own requests if there is a budget.
    pub fn of(selection: &Selection<'_>, budget: Option<Nanos>) -> Self {
        let (track, range) = (selection.track, selection.range);
        let (mut kinds, index_of) = kinds(track);
        let overlaps =
            |it: &Delay| selection.holds(it.start) || range.overlap(it.start, it.end).is_some();
        let events = delays(track).filter(overlaps).map(|delay| {
            let (kind, length) = (index_of[&delay.kind], delay.end - delay.start);
            kinds[kind].count += 1;
            (Key { group: kind.min(SAMPLED_KINDS), start: delay.start, length }, (kind, delay))
        });
        let event = |(kind, delay): (usize, Delay)| Event {
            start_ns: delay.start,
            duration_ns: delay.end - delay.start,
            kind,
            collection: delay.collection.map(|id| track.collection(id).number),
        };
        let delays = sample(range, events).into_iter().map(event).collect();
        let shows_requests = selection.source.requests.is_some() || budget.is_some();
        Self {
            kinds,
            delays,
            heap: heap::whole_heap(selection, &Columns::new(range, HEAP_COLUMNS)),
            heap_limit_bytes: heap::limit(track),
            requests: shows_requests.then(|| Requests::of(selection, budget)).flatten(),
            placed: track.is_placed(),
            metadata: AnswerMetadata::of_totals(selection, [Category::Stw]),
        }
    }

    /// Says so if anything is left out.
    pub fn notes(&self) -> Vec<String> {
        let all = self.kinds.iter().map(|kind| kind.count).sum::<usize>();
        let is_sampled = self.delays.len() < all
            || self.requests.as_ref().is_some_and(|it| it.sample.len() < it.count);
        let note = "The longest points are all drawn, and a sample of the others. A shorter range shows more.";
        Vec::from_iter(is_sampled.then(|| note.to_owned()))
    }
}

impl Requests {
    fn of(selection: &Selection<'_>, budget: Option<Nanos>) -> Option<Self> {
        let joined = Joined::of(selection).filter(|joined| joined.count() > 0)?;
        let events = joined.causes(budget.unwrap_or(Nanos::LONGEST)).map(|it| {
            let group = it.cause.map_or(0, |cause| cause as usize + 1);
            let event =
                RequestEvent { start_ns: it.start, duration_ns: it.duration, cause: it.cause };
            (Key { group, start: it.start, length: it.duration }, event)
        });
        Some(Self {
            budget_ns: budget,
            count: joined.count(),
            sample: sample(selection.range, events),
        })
    }
}

/// Whatever held up the program for a time that the file gives. A total that is spread over a
/// cycle is no event.
fn delays(track: &Track) -> impl Iterator<Item = Delay> {
    let is_delay = |span: &&Span| match span.category {
        Category::Stw => true,
        Category::Safepoint => span.length() >= SHORTEST_SAFEPOINT,
        Category::Assist => span.affects != Affects::Spread && span.intensity == 1.0,
        Category::Background | Category::Sweep => false,
    };
    let spans = track.spans.iter().filter(is_delay).map(|it| Delay {
        start: it.start,
        end: it.end,
        kind: (it.label, it.category),
        collection: it.collection,
    });
    spans.chain(track.waits.iter().filter(|wait| wait.assist.is_some()).map(|it| Delay {
        start: it.start,
        end: it.end,
        kind: (it.label, Category::Assist),
        collection: it.collection,
    }))
}

/// With counts of zero, and the index of each.
fn kinds(track: &Track) -> (Vec<EventKind>, FxHashMap<(NameId, Category), usize>) {
    let mut tallies: FxHashMap<(NameId, Category), (usize, bool)> = FxHashMap::default();
    for delay in delays(track) {
        let (count, full) = tallies.entry(delay.kind).or_default();
        let kind = delay.collection.map(|id| track.collection(id).kind);
        *count += 1;
        *full |= matches!(kind, Some(CollectionKind::Full | CollectionKind::Degenerated));
    }
    let mut ranked: Vec<_> = tallies.into_iter().collect();
    ranked.sort_by_key(|&(kind, (count, _))| (Reverse(count), kind));
    let kinds = ranked.iter().map(|&((name, category), (_, full))| EventKind {
        name: track.names[name].clone(),
        category,
        full: full && category == Category::Stw,
        count: 0,
    });
    (kinds.collect(), ranked.iter().map(|&(kind, _)| kind).zip(0..).collect())
}
