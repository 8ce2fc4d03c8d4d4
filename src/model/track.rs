//! One heap over one run: a process, a V8 isolate, or one run of a log that spans restarts.

use serde::{Deserialize, Serialize};

use super::{
    Category, Collection, CollectionId, Collector, Coverage, Details, DetailsTable, Frame,
    HeapSample, Interner, LaneId, NameId, Nanos, OwnSpeed, PerCategory, Phases, Safepoint,
    Settings, Span, StackId, Task, Wait,
};

/// What one collector did. [`Track::builder`] is the way to make one.
///
/// Times count from the track's start and lie within its duration. Every list but the phases' is in
/// time order, no two pauses overlap, and every name is safe to print.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Track<State = ()> {
    pub name: String,
    pub collector: Collector,
    pub application: Application,
    pub settings: Settings,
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
    /// These may overlap.
    pub waits: Vec<Wait>,
    pub collections: Vec<Collection>,
    pub details: DetailsTable,
    pub phases: Phases,
    pub heap: Vec<HeapSample>,
    pub own_speeds: Vec<OwnSpeed>,
    pub tasks: Vec<Task>,
    pub names: Interner<NameId>,
    pub lanes: Interner<LaneId>,
    /// Innermost frame first, starting at the program's own code.
    pub stacks: Interner<StackId, Vec<Frame>>,
    pub(super) state: State,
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
    /// The timestamps are coarse, so results for windows shorter than `below` are approximate.
    Coarse {
        below: Nanos,
    },
    /// The file has no times. Pauses are laid end to end: lengths and order are all they tell.
    Unplaced {
        advice: String,
    },
}

impl Placement {
    /// The most that two coarse timestamps can be wrong by, together.
    pub const ROUNDING: Nanos = Nanos::from_millis(2);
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

impl<State> Track<State> {
    pub fn add_collection(&mut self, collection: Collection) -> CollectionId {
        self.collections.push(collection);
        (self.collections.len() - 1).into()
    }

    pub fn collection(&self, id: CollectionId) -> &Collection {
        &self.collections[id.index()]
    }

    pub fn details(&self, collection: &Collection) -> Details {
        collection.details.map(|id| self.details.get(id)).unwrap_or_default()
    }

    /// Whether the file says when things happened.
    pub fn is_placed(&self) -> bool {
        !matches!(self.placement, Placement::Unplaced { .. })
    }

    pub fn spans_of(&self, category: Category) -> impl Iterator<Item = &Span> {
        self.spans.iter().filter(move |span| span.category == category)
    }

    pub(super) fn size_in_bytes(&self) -> usize {
        /// What an allocator adds to each block.
        const OVERHEAD: usize = 16;
        let markings = self.collections.iter().filter_map(|it| it.marking.as_deref());
        let texts = [self.names.values(), self.lanes.values(), &self.settings.flags];
        let blocks = (markings.map(size_of_val))
            .chain(texts.into_iter().flatten().map(|text| size_of_val(text) + text.len()))
            .chain(self.stacks.values().iter().map(|it| size_of_val(it) + size_of_val(&**it)));
        size_of::<Self>()
            + size_of_val(&*self.processors)
            + size_of_val(&*self.spans)
            + size_of_val(&*self.safepoints)
            + size_of_val(&*self.waits)
            + size_of_val(&*self.collections)
            + self.details.0.len()
            + size_of_val(self.phases.nodes())
            + size_of_val(&*self.phases.timings)
            + size_of_val(&*self.phases.workers)
            + size_of_val(&*self.phases.totals)
            + size_of_val(&*self.heap)
            + size_of_val(&*self.own_speeds)
            + size_of_val(&*self.tasks)
            + blocks.map(|size| size + OVERHEAD).sum::<usize>()
    }
}
