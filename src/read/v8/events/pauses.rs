//! Finds a thread's pauses among its scopes, and makes a collection of each.

use super::scope::{Meaning, Names, Scope};
use super::threads::Note;
use crate::model::{
    Collection, CollectionId, CollectionKind, HeapChange, HeapSample, Nanos, Span, Speed, Track,
};
use crate::read::v8::report::{Figures, trigger};

/// A thread's pauses, in order and apart. The n-th is the track's n-th collection.
#[derive(Default)]
pub struct Pauses {
    list: Vec<Pause>,
    /// The indexes of those that are not young.
    full: Vec<usize>,
}

#[derive(Clone, Copy)]
struct Pause {
    scope: Scope,
    kind: CollectionKind,
}

impl Pauses {
    /// `scopes` are in order of their starts, the enclosing ones first.
    pub fn find(mut scopes: &[Scope], names: &Names) -> Self {
        let mut pauses = Self::default();
        while let [scope, rest @ ..] = scopes {
            let meaning = names.meaning(scope.name);
            scopes = rest;
            if meaning.is_wrapper() || meaning.is_collection() {
                let inside;
                let count = rest.iter().take_while(|it| it.start < scope.end).count();
                (inside, scopes) = rest.split_at(count);
                let inner = inside.iter().map(|scope| names.meaning(scope.name));
                if let Some(kind) = kind_of(meaning, inner) {
                    pauses
                        .full
                        .extend((kind != CollectionKind::Young).then_some(pauses.list.len()));
                    pauses.list.push(Pause { scope: *scope, kind });
                }
            }
        }
        pauses
    }

    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub fn total(&self) -> Nanos {
        self.list.iter().map(|pause| pause.scope.length()).sum()
    }

    /// The pause under way at `at`, and its end.
    pub fn during(&self, at: Nanos) -> Option<(CollectionId, Nanos)> {
        let index = self.begun_by(at).checked_sub(1)?;
        let Scope { start, end, .. } = self.list[index].scope;
        (at < end || at == start).then(|| (index.into(), end))
    }

    /// The collection that work at `at` serves: marking leads up to a full one, sweeping follows.
    pub fn served(&self, at: Nanos, is_sweeping: bool) -> Option<CollectionId> {
        self.during(at).map(|(id, _)| id).or_else(|| {
            let next = self.full.partition_point(|&index| self.list[index].scope.start <= at);
            self.full.get(next.checked_sub(usize::from(is_sweeping))?).map(|&index| index.into())
        })
    }

    /// The parts of a stretch that no pause covers.
    pub fn outside(&self, start: Nanos, end: Nanos) -> impl Iterator<Item = (Nanos, Nanos)> {
        let first = self.list.partition_point(|pause| pause.scope.end <= start);
        let holes = self.list[first..].iter().map(|pause| (pause.scope.start, pause.scope.end));
        let holes = holes.take_while(move |hole| hole.0 < end).chain([(end, end)]);
        let parts = holes.scan(start, |from, hole| Some((std::mem::replace(from, hole.1), hole.0)));
        parts.filter(|(start, end)| start < end)
    }

    /// A stretch less whatever of its two ends lies in a pause.
    pub fn trim(&self, start: Nanos, end: Nanos) -> Option<(Nanos, Nanos)> {
        let start = self.during(start).map_or(start, |(_, pause_end)| pause_end);
        let last = self.during(end - Nanos(1)).map(|(id, _)| self.list[id.index()].scope);
        let end = last.map_or(end, |pause| pause.start);
        (start < end).then_some((start, end))
    }

    /// Gives `track` its pauses and collections, with what `notes` say of them.
    pub fn add_to(&self, track: &mut Track, mut notes: Vec<(Nanos, Note)>, names: &Names) {
        notes.sort_by_key(|(at, _)| *at);
        let mut notes = notes.into_iter().peekable();
        for (index, &Pause { scope: Scope { start, end, name, .. }, kind }) in
            self.list.iter().enumerate()
        {
            let name = track.names.intern(names.text(name));
            let mut collection = Collection::new(index as u64, kind, name, start, end);
            let next = self.list.get(index + 1).map(|pause| pause.scope.start);
            let own =
                std::iter::from_fn(|| notes.next_if(|(at, _)| next.is_none_or(|it| *at < it)));
            let own = own.filter(|(at, _)| *at >= start).map(|(_, note)| note);
            describe(&mut collection, track, own, names);
            let collection = Some(track.add_collection(collection));
            track.spans.push(Span { collection, ..Span::pause(name, start, end) });
        }
    }

    fn begun_by(&self, at: Nanos) -> usize {
        self.list.partition_point(|pause| pause.scope.start <= at)
    }
}

/// `None` for Node 16's `MajorGC` around a mere step of marking.
fn kind_of(outer: Meaning, inner: impl Iterator<Item = Meaning> + Clone) -> Option<CollectionKind> {
    let collection = [outer].into_iter().chain(inner.clone()).find(|it| it.is_collection());
    match collection.unwrap_or(outer) {
        Meaning::Scavenge => Some(CollectionKind::Young),
        Meaning::FinalPause => Some(CollectionKind::Concurrent),
        Meaning::FullPause => Some(CollectionKind::Full),
        _ if inner.into_iter().any(|it| it == Meaning::FinalizationStep) => None,
        Meaning::Wrapper { is_young: true } => Some(CollectionKind::Young),
        _ => Some(CollectionKind::Full),
    }
}

fn describe(
    collection: &mut Collection,
    track: &mut Track,
    notes: impl Iterator<Item = Note>,
    names: &Names,
) {
    let (mut figures, mut heap, mut after, mut speed) = (Figures::default(), None, None, None);
    for note in notes {
        match note {
            // A later summary is that of a marking step.
            Note::Summary { .. } if heap.is_some() => {}
            Note::Summary { cause, heap: change } => {
                let cause = cause.map(|cause| names.cause(cause));
                collection.cause = cause.map(|cause| track.names.intern(cause));
                collection.trigger = trigger(cause);
                heap = change;
            }
            Note::Figures(printed) => figures = *printed,
            Note::HeapAfter { used, committed } => after = Some((used, committed)),
            Note::MarkCompactSpeed(value) => speed = Some((Speed::MarkCompact, value)),
        }
    }
    figures.heap = figures.heap.or(heap);
    figures.speeds.extend(speed);
    if let Some((used, goal)) = after {
        if figures.heap.is_none() {
            track.heap.push(HeapSample { at: collection.end, used, goal });
            collection.live = (collection.kind != CollectionKind::Young).then_some(used);
        }
        let before = track.heap.last().and_then(|sample| sample.goal).or(goal);
        let committed = before.zip(goal).map(|(before, after)| HeapChange { before, after });
        figures.committed = figures.committed.or(committed);
    }
    figures.describe(collection, track);
}
