//! Finds a thread's pauses among its scopes, and makes a collection of each.

use std::cell::Cell;

use super::scope::{Names, Scope, ScopeKind};
use super::threads::{Annotation, HeapStatistics};
use crate::model::{
    Collection, CollectionId, CollectionKind, Generations, HeapChange, HeapSample, Nanos, Span,
    Speed, TrackBuilder,
};
use crate::read::v8::report::{Figures, trigger};

/// A thread's pauses, in order and apart. The n-th is the track's n-th collection.
#[derive(Default)]
pub struct Pauses {
    list: Vec<Pause>,
    /// The indexes of those that are not young.
    full: Vec<usize>,
    /// The latest result of `begun_by`. Scopes are looked up in order, so it mostly holds again.
    begun: Cell<usize>,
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
            let kind = names.kind(scope.name);
            scopes = rest;
            if kind.is_wrapper() || kind.is_collection() {
                let inside;
                let count = rest.iter().take_while(|it| it.start < scope.end).count();
                (inside, scopes) = rest.split_at(count);
                let inner = inside.iter().map(|scope| names.kind(scope.name));
                if let Some(kind) = kind_of(kind, inner) {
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

    /// Gives `track` its pauses and collections, with what `annotations` say of them.
    pub fn add_to(
        &self,
        track: &mut TrackBuilder,
        mut annotations: Vec<(Nanos, Annotation)>,
        names: &Names,
    ) {
        annotations.sort_by_key(|(at, _)| *at);
        let mut annotations = annotations.into_iter().peekable();
        for (index, &Pause { scope: Scope { start, end, name, .. }, kind }) in
            self.list.iter().enumerate()
        {
            let name = track.names.intern(names.text(name));
            let mut collection = Collection::new(index as u64, kind, name, start, end);
            let next = self.list.get(index + 1).map(|pause| pause.scope.start);
            let own = std::iter::from_fn(|| {
                annotations.next_if(|(at, _)| next.is_none_or(|it| *at < it))
            });
            let own = own.filter(|(at, _)| *at >= start).map(|(_, note)| note);
            describe(&mut collection, track, own, names);
            let collection = Some(track.add_collection(collection));
            track.spans.push(Span { collection, ..Span::pause(name, start, end) });
        }
    }

    fn begun_by(&self, at: Nanos) -> usize {
        let has_begun = |pause: &Pause| pause.scope.start <= at;
        let (before, after) = self.list.split_at(self.begun.get());
        if !before.last().is_none_or(has_begun) || after.first().is_some_and(has_begun) {
            self.begun.set(self.list.partition_point(has_begun));
        }
        self.begun.get()
    }
}

/// `None` for Node 16's `MajorGC` around a mere step of marking.
fn kind_of(
    outer: ScopeKind,
    inner: impl Iterator<Item = ScopeKind> + Clone,
) -> Option<CollectionKind> {
    let collection = [outer].into_iter().chain(inner.clone()).find(|it| it.is_collection());
    match collection.unwrap_or(outer) {
        ScopeKind::Scavenge => Some(CollectionKind::Young),
        ScopeKind::FinalPause => Some(CollectionKind::Concurrent),
        ScopeKind::FullPause => Some(CollectionKind::Full),
        _ if inner.into_iter().any(|it| it == ScopeKind::FinalizationStep) => None,
        ScopeKind::Wrapper { is_young: true } => Some(CollectionKind::Young),
        _ => Some(CollectionKind::Full),
    }
}

fn describe(
    collection: &mut Collection,
    track: &mut TrackBuilder,
    annotations: impl Iterator<Item = Annotation>,
    names: &Names,
) {
    let (mut figures, mut heap, mut after, mut speed) = (Figures::default(), None, None, None);
    for note in annotations {
        match note {
            // A later summary is that of a marking step.
            Annotation::Summary { .. } if heap.is_some() => {}
            Annotation::Summary { cause, heap: change } => {
                let cause = cause.map(|cause| names.cause(cause));
                collection.cause = cause.map(|cause| track.names.intern(cause));
                collection.trigger = trigger(cause);
                heap = change;
            }
            Annotation::Figures(printed) => figures = *printed,
            Annotation::HeapAfter(statistics) => after = Some(*statistics),
            Annotation::MarkCompactSpeed(value) => speed = Some((Speed::FullCollection, value)),
        }
    }
    figures.heap = figures.heap.or(heap);
    figures.speeds.extend(speed);
    if let Some(HeapStatistics { used, committed: goal, limit, young, large_objects }) = after {
        track.settings.max_heap = limit.or(track.settings.max_heap);
        if let (Some(heap), Some(young), Some(large)) = (figures.heap, young, large_objects) {
            let previous = track.collections.last().map(|it| track.details(it).generations);
            figures.details.generations = generations(heap, young, large, previous);
        }
        if figures.heap.is_none() {
            track.heap.push(HeapSample::new(collection.end, used, goal));
            collection.live = (collection.kind != CollectionKind::Young).then_some(used).into();
        }
        let before = track.heap.last().and_then(|sample| sample.goal()).or(goal);
        let committed = before.zip(goal).map(|(before, after)| HeapChange { before, after });
        figures.committed = figures.committed.or(committed);
    }
    figures.describe(collection, track);
}

/// V8 gives the spaces' sizes only after a collection. Before it, the old ones are taken to be as
/// the previous collection left them, and the rest of the heap to be young.
fn generations(
    heap: HeapChange,
    young: u64,
    large: u64,
    previous: Option<Generations>,
) -> Generations {
    let change = |previous: Option<HeapChange>, after| HeapChange {
        before: previous.map_or(after, |previous| previous.after),
        after,
    };
    let previous = previous.unwrap_or_default();
    let old = change(previous.old, heap.after.saturating_sub(young).saturating_sub(large));
    let large = change(previous.large_objects, large);
    let before = heap.before.saturating_sub(old.before).saturating_sub(large.before);
    let young = HeapChange { before, after: young };
    Generations { young: Some(young), old: Some(old), large_objects: Some(large), metadata: None }
}
