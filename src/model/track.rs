//! One heap over one run: a process, a V8 isolate, or one run of a log that spans restarts.

use serde::{Deserialize, Serialize};

use super::{
    Affects, Category, Collection, CollectionId, Collector, Coverage, Frame, HeapSample, Interner,
    LaneId, NameId, Nanos, OwnSpeed, PerCategory, Phases, Safepoint, Span, StackId, Task,
};

/// What one collector did.
///
/// A reader fills it in any order, on the file's own clock, and then calls [`Track::close`]. From
/// then on times count from the track's start, and every list but the phases' is in time order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Track {
    pub name: String,
    pub collector: Collector,
    pub application: Application,
    pub placement: Placement,
    pub duration: Nanos,
    /// The track's start on the file's own clock.
    pub origin: Nanos,
    /// The track's start since the Unix epoch, where the file gives it.
    pub wall_clock_start: Option<Nanos>,
    /// Empty where the file gives no CPU count. The first count also holds before its time.
    pub processors: Vec<ProcessorCount>,
    pub coverage: PerCategory<Coverage>,
    /// Whether `background` spans are wall time times workers, an upper bound on their CPU time.
    pub background_is_wall_time: bool,
    pub spans: Vec<Span>,
    pub safepoints: Vec<Safepoint>,
    pub collections: Vec<Collection>,
    pub phases: Phases,
    pub heap: Vec<HeapSample>,
    pub own_speeds: Vec<OwnSpeed>,
    pub tasks: Vec<Task>,
    pub names: Interner<NameId>,
    pub lanes: Interner<LaneId>,
    /// Innermost frame first, starting at the program's own code.
    pub stacks: Interner<StackId, Vec<Frame>>,
}

/// What the application runs on, and so what its lanes are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Application {
    /// Lane `n` is processor `n`, which exists while the count of processors is above `n`.
    Processors,
    /// Any number of threads. Those that the file names are lanes for the whole track.
    Threads,
    /// One thread, whose own work is not divided by the CPU count.
    OneThread,
}

/// How well a track's spans are placed in time.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Placement {
    Exact,
    /// The stamps are coarse, so results for windows shorter than `below` are approximate.
    Coarse {
        below: Nanos,
    },
    /// The file has no times. Pauses are laid end to end: lengths and order are all they tell.
    Unplaced {
        advice: String,
    },
}

/// The number of processors from some time on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ProcessorCount {
    pub at: Nanos,
    pub count: u32,
}

impl ProcessorCount {
    /// Above any machine's. A file that claims more is damaged.
    pub const MAX: u32 = 16_384;
}

impl Track {
    /// An empty track in which every category is absent.
    pub fn new(name: impl Into<String>, collector: Collector, application: Application) -> Self {
        Self {
            name: name.into(),
            collector,
            application,
            placement: Placement::Exact,
            duration: Nanos::ZERO,
            origin: Nanos::ZERO,
            wall_clock_start: None,
            processors: Vec::new(),
            coverage: PerCategory::default(),
            background_is_wall_time: false,
            spans: Vec::new(),
            safepoints: Vec::new(),
            collections: Vec::new(),
            phases: Phases::default(),
            heap: Vec::new(),
            own_speeds: Vec::new(),
            tasks: Vec::new(),
            names: Interner::default(),
            lanes: Interner::default(),
            stacks: Interner::default(),
        }
    }

    pub fn add_collection(&mut self, collection: Collection) -> CollectionId {
        self.collections.push(collection);
        (self.collections.len() - 1).into()
    }

    pub fn collection(&self, id: CollectionId) -> &Collection {
        &self.collections[id.index()]
    }

    /// Whether the file says when things happened.
    pub fn is_placed(&self) -> bool {
        !matches!(self.placement, Placement::Unplaced { .. })
    }

    pub fn spans_of(&self, category: Category) -> impl Iterator<Item = &Span> {
        self.spans.iter().filter(move |span| span.category == category)
    }

    /// Makes this the track from `start` to `end` of the file's clock: shifts, clips and sorts.
    pub fn close(&mut self, start: Nanos, end: Nanos) {
        self.origin = start;
        self.duration = (end - start).min(Nanos::LONGEST);
        self.shift_and_clip();
        self.sort();
        self.add_safepoint_spans();
        sort_by_time(&mut self.spans, |span| span.start);
        self.spans.shrink_to_fit();
    }

    fn shift_and_clip(&mut self) {
        let (origin, duration) = (self.origin, self.duration);
        let place = |time: &mut Nanos| *time = (*time - origin).min(duration);
        let place_both = |start: &mut Nanos, end: &mut Nanos| {
            place(start);
            place(end);
            *end = (*end).max(*start);
        };
        self.spans.retain(|span| span.end >= origin && span.start <= origin + duration);
        self.spans.iter_mut().for_each(|span| place_both(&mut span.start, &mut span.end));
        self.safepoints.iter_mut().for_each(|stop| place_both(&mut stop.start, &mut stop.end));
        self.collections.iter_mut().for_each(|cycle| place_both(&mut cycle.start, &mut cycle.end));
        self.tasks.iter_mut().for_each(|task| place_both(&mut task.start, &mut task.end));
        self.processors.iter_mut().for_each(|count| place(&mut count.at));
        self.phases.timings.iter_mut().for_each(|timing| place(&mut timing.at));
        self.heap.iter_mut().for_each(|sample| place(&mut sample.at));
        self.own_speeds.iter_mut().for_each(|speed| place(&mut speed.at));
    }

    fn sort(&mut self) {
        sort_by_time(&mut self.safepoints, |stop| stop.start);
        sort_by_time(&mut self.tasks, |task| task.start);
        sort_by_time(&mut self.heap, |sample| sample.at);
        sort_by_time(&mut self.own_speeds, |speed| speed.at);
        sort_by_time(&mut self.processors, |count| count.at);
        self.processors.retain(|change| (1..=ProcessorCount::MAX).contains(&change.count));
        self.processors.dedup_by_key(|change| change.count);
        if !self.collections.is_sorted_by_key(|collection| collection.start) {
            self.sort_collections();
        }
    }

    /// Sorts the collections and mends the ids that point at them.
    fn sort_collections(&mut self) {
        let mut order: Vec<usize> = (0..self.collections.len()).collect();
        order.sort_by_key(|&old| self.collections[old].start);
        let mut new_index = vec![0; order.len()];
        for (new, old) in order.into_iter().enumerate() {
            new_index[old] = new;
        }
        self.collections.sort_by_key(|collection| collection.start);
        let in_spans = self.spans.iter_mut().map(|span| &mut span.collection);
        let in_phases = self.phases.timings.iter_mut().map(|timing| &mut timing.collection);
        for id in in_spans.chain(in_phases).flatten() {
            *id = new_index[id.index()].into();
        }
    }

    /// Adds a `safepoint` span for each part of a stop that no GC pause covers.
    fn add_safepoint_spans(&mut self) {
        let pauses = self.spans_of(Category::Stw).map(|it| (it.start, it.end, it.collection));
        let mut pauses: Vec<_> = pauses.collect();
        sort_by_time(&mut pauses, |&(start, ..)| start);
        let mut pauses = pauses.into_iter().peekable();
        let mut done = Nanos::ZERO;
        for stop in &self.safepoints {
            let mut add = |start: Nanos, end: Nanos, collection: Option<CollectionId>| {
                if start < end {
                    let span =
                        Span::new(Category::Safepoint, Affects::World, stop.label, start, end);
                    self.spans
                        .push(Span { collection: collection.filter(|_| stop.for_gc), ..span });
                }
            };
            let mut collection = None;
            done = done.max(stop.start);
            while let Some((start, end, owner)) = pauses.next_if(|&(start, ..)| start < stop.end) {
                collection = owner;
                add(done, start, collection);
                done = done.max(end);
            }
            add(done, stop.end, collection);
            done = done.max(stop.end);
        }
    }

    pub(super) fn size_in_bytes(&self) -> usize {
        let boxed = |collection: &Collection| {
            collection.copying.as_deref().map_or(0, size_of_val)
                + collection.marking.as_deref().map_or(0, size_of_val)
        };
        let texts = self.names.values().iter().chain(self.lanes.values());
        size_of::<Self>()
            + size_of_val(&*self.spans)
            + size_of_val(&*self.safepoints)
            + size_of_val(&*self.collections)
            + size_of_val(&*self.phases.timings)
            + size_of_val(&*self.phases.workers)
            + size_of_val(&*self.heap)
            + size_of_val(&*self.own_speeds)
            + size_of_val(&*self.tasks)
            + self.collections.iter().map(boxed).sum::<usize>()
            + texts.map(|text| size_of::<String>() + text.len()).sum::<usize>()
            + self.stacks.values().iter().map(|stack| size_of_val(&**stack)).sum::<usize>()
    }
}

/// A stable sort, which skips the copy that sorting needs when the reader kept the order.
fn sort_by_time<T>(items: &mut [T], time: impl Fn(&T) -> Nanos) {
    if !items.is_sorted_by_key(&time) {
        items.sort_by_key(time);
    }
}
