//! The few events that bear on the collector, in terms common to all wire formats.
//!
//! Most of a trace is goroutines starting and stopping. A run matters only if GC work or a task
//! event happens in it, or if it may be the middle of an assist: a goroutine that was suspended
//! in one resumes it, and can be suspended again, without any event saying so. But no assist ever
//! waits for a channel, the network or a timer, or ends its goroutine. So the [`EventFilter`]
//! drops each uneventful run that ends in such a way, which leaves a few percent of a busy trace.

/// Something that happened on a thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Event {
    pub ticks: u64,
    pub kind: Kind,
}

/// Fields called `label`, `name`, `reason` and `stack` are ids in the generation's tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    ProcessorCount(u32),
    /// The thread holds this processor from now on.
    OnProcessor(u32),
    Run {
        goroutine: u64,
    },
    Stop,
    /// A stop in order to wait.
    Block {
        reason: u32,
        stack: u32,
    },
    Syscall,
    Worker {
        label: u32,
    },
    AssistBegin {
        stack: u32,
    },
    /// The goroutine was inside an assist when the generation began.
    AssistActive {
        goroutine: u64,
    },
    AssistEnd,
    SweepBegin,
    SweepActive {
        processor: u32,
    },
    SweepEnd,
    StopTheWorld {
        reason: u32,
    },
    StartTheWorld,
    CycleBegin {
        stack: u32,
    },
    CycleActive,
    CycleEnd,
    HeapUsed(u64),
    HeapGoal(u64),
    TaskBegin {
        task: u64,
        name: u32,
    },
    TaskEnd {
        task: u64,
    },
    RegionBegin {
        task: u64,
    },
    RegionEnd {
        task: u64,
    },
}

impl Kind {
    /// Whether its meaning depends on the goroutine that the thread is running.
    fn concerns_goroutine(self) -> bool {
        matches!(
            self,
            Self::Worker { .. }
                | Self::AssistBegin { .. }
                | Self::AssistActive { .. }
                | Self::AssistEnd
                | Self::TaskBegin { .. }
                | Self::RegionBegin { .. }
                | Self::RegionEnd { .. }
                | Self::Run { .. }
                | Self::Stop
                | Self::Block { .. }
        )
    }
}

/// Collects the events of one batch, less the runs that cannot matter.
#[derive(Debug, Default)]
pub struct EventFilter {
    events: Vec<Event>,
    /// The current run, as long as nothing depends on it.
    pending_run: Option<Run>,
}

#[derive(Clone, Copy, Debug)]
struct Run {
    ticks: u64,
    goroutine: u64,
    /// Where its start belongs among the events.
    place: usize,
}

impl EventFilter {
    #[inline(always)]
    pub fn keep(&mut self, ticks: u64, kind: Kind) {
        if kind.concerns_goroutine() {
            self.keep_run();
        }
        self.events.push(Event { ticks, kind });
    }

    #[inline(always)]
    fn keep_run(&mut self) {
        if let Some(Run { ticks, goroutine, place }) = self.pending_run.take() {
            let run = Event { ticks, kind: Kind::Run { goroutine } };
            if place == self.events.len() {
                self.events.push(run);
            } else {
                self.events.insert(place, run);
            }
        }
    }

    #[inline(always)]
    pub fn run(&mut self, ticks: u64, goroutine: u64) {
        self.pending_run = Some(Run { ticks, goroutine, place: self.events.len() });
    }

    /// Ends the run in a way that no assist does.
    #[inline(always)]
    pub fn stop_outside_assist(&mut self, ticks: u64) {
        if self.pending_run.take().is_none() {
            self.keep(ticks, Kind::Stop);
        }
    }

    /// A syscall ends any GC work, and an uneventful run has begun none.
    #[inline(always)]
    pub fn syscall(&mut self, ticks: u64) {
        if self.pending_run.is_none() {
            self.keep(ticks, Kind::Syscall);
        }
    }

    pub fn finish(mut self) -> Box<[Event]> {
        self.keep_run();
        self.events.into_boxed_slice()
    }
}
