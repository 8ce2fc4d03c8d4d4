//! Carries a generation's strings and stacks over into the track, each once and only if used.

use rustc_hash::FxHashMap;

use crate::model::{Frame, NameId, StackId, TrackBuilder, Trigger};
use crate::read::go::trace::generation::{Call, Tables};

/// The functions whose presence in a cycle's first stack gives its cause, most telling first.
const CAUSES: [(&str, &str, Trigger); 3] = [
    ("runtime/debug.FreeOSMemory", "debug.FreeOSMemory", Trigger::Explicit),
    ("runtime.GC", "runtime.GC", Trigger::Explicit),
    ("runtime.forcegchelper", "timer", Trigger::Periodic),
];

/// One generation's tables, and what has been made of them so far.
pub struct Symbols {
    tables: Tables,
    names: FxHashMap<u32, NameId>,
    stacks: FxHashMap<u32, Option<StackId>>,
    causes: FxHashMap<u32, (&'static str, Trigger)>,
}

impl Symbols {
    pub fn new(tables: Tables) -> Self {
        let (names, stacks, causes) = Default::default();
        Self { tables, names, stacks, causes }
    }

    pub fn text(&self, id: u32) -> &str {
        self.tables.string(id).unwrap_or("unknown")
    }

    pub fn name(&mut self, id: u32, track: &mut TrackBuilder) -> NameId {
        let intern = || track.names.intern(self.tables.string(id).unwrap_or("unknown"));
        *self.names.entry(id).or_insert_with(intern)
    }

    /// The stack from the program's own code outward: the allocator's frames tell nobody anything.
    /// `None` if it has no such code.
    pub fn stack(&mut self, id: u32, track: &mut TrackBuilder) -> Option<StackId> {
        if let Some(&known) = self.stacks.get(&id) {
            return known;
        }
        let calls = self.tables.stack(id);
        let own = calls.iter().position(|call| !is_runtime(self.text(call.function)));
        let calls = calls[own.unwrap_or(calls.len())..].to_vec();
        let frames: Vec<Frame> = calls.iter().map(|call| self.frame(call, track)).collect();
        let stack = (!frames.is_empty()).then(|| track.stacks.intern(frames.as_slice()));
        self.stacks.insert(id, stack);
        stack
    }

    /// Whether this is the stack of one of the runtime's own goroutines, which serve no request.
    pub fn is_runtime_only(&mut self, id: u32, track: &mut TrackBuilder) -> bool {
        self.stack(id, track).is_none() && !self.tables.stack(id).is_empty()
    }

    fn frame(&mut self, call: &Call, track: &mut TrackBuilder) -> Frame {
        let (function, file) = (self.name(call.function, track), self.name(call.file, track));
        Frame { function, file, line: call.line }
    }

    /// What set off the cycle that began with this stack.
    pub fn cause(&mut self, stack: u32) -> (&'static str, Trigger) {
        let tables = &self.tables;
        let is_called = |function| {
            tables.stack(stack).iter().any(|call| tables.string(call.function) == Some(function))
        };
        *self.causes.entry(stack).or_insert_with(|| {
            let known = CAUSES.into_iter().find(|&(function, ..)| is_called(function));
            known.map_or(("allocation", Trigger::Ordinary), |(_, cause, trigger)| (cause, trigger))
        })
    }
}

fn is_runtime(function: &str) -> bool {
    ["runtime.", "runtime/", "internal/"].iter().any(|package| function.starts_with(package))
}
