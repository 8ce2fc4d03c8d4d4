//! Follows each thread through its events, and so learns who did what GC work on which processor.
//!
//! A worker's run and an assist both end when the goroutine stops. But an assist goes on when the
//! goroutine next runs, perhaps on another thread, which is why the threads are merged by time.
//! All of this carries over from one generation to the next.

mod assists;
mod cycle;
mod heap;
mod recorder;
mod symbols;
mod tasks;
mod work;

use assists::{Assists, Origin, Suspension};
use heap::Heap;
use recorder::{OpenWork, Recorder};
use rustc_hash::FxHashMap;
use symbols::Symbols;
use tasks::Tasks;
use work::Work;

use super::event::Kind;
use super::generation::{Clock, Generation};
use crate::model::{Category, LimitExceeded, Nanos, StackId, Track, Warning, WarningCode};
use crate::read::ReadError;
use crate::read::go::{ASSIST_WAIT, MAX_CYCLES};

/// Spans, tasks, samples and the like in one trace. A busy gigabyte holds about two million.
const MAX_RECORDS: usize = 50_000_000;
const EVENTS_BETWEEN_CHECKS: usize = 1 << 16;

const ASSIST_PREEMPTED: &str = "GC mark assist preempted";
/// From Go 1.23, reading a weak pointer blocks while the collector tries to end its marking.
const WEAK_POINTER_WAIT: &str = "GC weak to strong wait";

/// Only its beginning names a task.
const UNNAMED_TASK: &str = "(began before the trace)";

/// An instant on two clocks: the trace's, and one that stands still while the world is stopped.
#[derive(Clone, Copy, Debug)]
struct ClockReading {
    time: Nanos,
    unpaused: Nanos,
}

#[derive(Default)]
struct Thread {
    processor: Option<u32>,
    goroutine: Option<u64>,
    worker: Option<OpenWork>,
    assist: Option<OpenWork>,
}

#[derive(Default)]
pub struct Replay {
    recorder: Recorder,
    threads: FxHashMap<u64, Thread>,
    /// By processor.
    sweeps: FxHashMap<u32, OpenWork>,
    assists: Assists,
    /// Since when, and where, goroutines have been waiting to read a weak pointer.
    weak_pointer_waits: Vec<(Nanos, Option<StackId>)>,
    tasks: Tasks,
    heap: Heap,
    /// The time since the Unix epoch, at some time on the trace's clock.
    wall_clock: Option<(Nanos, Nanos)>,
    /// The end of the generations so far.
    end: Option<Nanos>,
    joined_running_cycle: bool,
}

impl Replay {
    pub fn play(&mut self, generation: Generation, clock: Clock) -> Result<(), ReadError> {
        let mut symbols = Symbols::new(generation.tables);
        let resume = |id| self.threads.remove(&id).unwrap_or_default();
        let mut threads: Vec<Thread> = generation.threads.ids().map(resume).collect();
        for (index, (thread, event)) in generation.threads.merge().enumerate() {
            if index % EVENTS_BETWEEN_CHECKS == 0 {
                self.check_size()?;
            }
            let now = self.recorder.read_clocks(clock.time(event.ticks));
            self.apply(event.kind, &mut threads[thread], &mut symbols, now)?;
        }
        self.threads.extend(generation.threads.ids().zip(threads));
        self.end = self.end.max(Some(clock.time(generation.last_ticks)));
        let wall_clock = generation.wall_clock.map(|(ticks, wall)| (clock.time(ticks), wall));
        self.wall_clock = self.wall_clock.or(wall_clock);
        self.check_size()
    }

    fn apply(
        &mut self,
        kind: Kind,
        thread: &mut Thread,
        symbols: &mut Symbols,
        now: ClockReading,
    ) -> Result<(), LimitExceeded> {
        // Later generations only repeat what is known to be under way.
        let is_first_generation = self.end.is_none();
        let recorder = &mut self.recorder;
        match kind {
            Kind::ProcessorCount(count) => recorder.count_processors(count, now.time),
            Kind::OnProcessor(processor) => thread.processor = Some(processor),
            Kind::Run { goroutine } => self.run(thread, goroutine, now),
            Kind::Stop => self.stop(thread, Suspension::Preempted, now),
            Kind::Block { reason, stack } => {
                let reason = symbols.text(reason);
                let is_parked = reason == ASSIST_WAIT;
                if reason == WEAK_POINTER_WAIT {
                    let stack = symbols.stack(stack, &mut recorder.track);
                    self.weak_pointer_waits.push((now.time, stack));
                }
                self.stop(
                    thread,
                    if is_parked { Suspension::Parked } else { Suspension::Preempted },
                    now,
                );
            }
            // Go 1.26 can label a goroutine that is no worker. Real ones make no traced syscall.
            Kind::Syscall => recorder.end_work(thread.worker.take(), now),
            Kind::Worker { label } => {
                recorder.end_work(thread.worker.take(), now);
                thread.worker = Work::of_worker(symbols.text(label))
                    .and_then(|work| recorder.begin_work(work, thread.processor, None, now));
            }
            Kind::AssistBegin { stack } => {
                let is_runtime_only = symbols.is_runtime_only(stack, &mut recorder.track);
                let stack = symbols.stack(stack, &mut recorder.track);
                self.begin_assist(thread, Origin { time: now.time, stack, is_runtime_only }, now);
            }
            Kind::AssistActive { goroutine } if is_first_generation => {
                self.inherit_assist(thread, goroutine, now);
            }
            Kind::AssistEnd => self.end_assist(thread, now),
            Kind::SweepBegin => self.begin_sweep(thread.processor, now),
            Kind::SweepActive { processor } if is_first_generation => {
                self.begin_sweep(Some(processor), self.recorder.beginning(now));
            }
            Kind::SweepEnd => {
                recorder.end_work(thread.processor.and_then(|it| self.sweeps.remove(&it)), now);
            }
            Kind::AssistActive { .. } | Kind::SweepActive { .. } => {}
            Kind::StopTheWorld { reason } => {
                let label = symbols.name(reason, &mut recorder.track);
                recorder.stop_the_world(label, now.time)?;
            }
            Kind::StartTheWorld => recorder.start_the_world(now.time)?,
            Kind::CycleBegin { stack } => {
                self.heap.keep_latest();
                recorder.begin_cycle(symbols.cause(stack), now.time)?;
            }
            Kind::CycleActive => {
                // `trace.Start` stops the world, after which every worker starts anew with a label.
                self.joined_running_cycle |= is_first_generation && !recorder.has_stopped;
                recorder.assume_cycle(now.time);
            }
            Kind::CycleEnd => {
                recorder.end_cycle(self.heap.end_cycle(), now.time);
                self.end_weak_pointer_waits(now);
            }
            Kind::HeapUsed(bytes) => self.heap.observe(now.time, bytes),
            Kind::HeapGoal(bytes) => self.heap.set_goal(now.time, bytes),
            Kind::TaskBegin { task, name } => {
                let name = symbols.name(name, &mut recorder.track);
                self.tasks.begin(task, name, thread.goroutine, &self.assists, now);
            }
            Kind::TaskEnd { task } => self.end_task(task, now),
            Kind::RegionBegin { task } => {
                if let Some(goroutine) = thread.goroutine {
                    self.tasks.enter_region(task, goroutine, &self.assists, now);
                }
            }
            Kind::RegionEnd { task } => {
                if let Some(goroutine) = thread.goroutine {
                    self.tasks.leave_region(task, goroutine, &self.assists, now);
                }
            }
        }
        Ok(())
    }

    fn run(&mut self, thread: &mut Thread, goroutine: u64, now: ClockReading) {
        // Each generation says again what is running.
        if thread.goroutine != Some(goroutine) {
            self.stop(thread, Suspension::Preempted, now);
            thread.goroutine = Some(goroutine);
            self.resume_assist(thread, goroutine, now);
        }
    }

    fn stop(&mut self, thread: &mut Thread, reason: Suspension, now: ClockReading) {
        self.recorder.end_work(thread.worker.take(), now);
        let (Some(goroutine), Some(assist)) = (thread.goroutine.take(), thread.assist.take())
        else {
            return;
        };
        if self.assists.set_state(goroutine, Some(reason), now.unpaused).is_some() {
            self.recorder.end_work(Some(assist), now);
        } else {
            // Another thread ended the assist before this run, though its clock said after.
            self.recorder.out_of_order += 1;
        }
    }

    fn begin_assist(&mut self, thread: &mut Thread, origin: Origin, now: ClockReading) {
        if let Some(goroutine) = thread.goroutine.filter(|_| thread.assist.is_none()) {
            self.assists.begin(goroutine, origin, now.unpaused);
            self.resume_assist(thread, goroutine, now);
        }
    }

    /// The goroutine was inside an assist as the trace began. Unless this thread has been running
    /// it all along, that takes no processor until it next runs.
    fn inherit_assist(&mut self, thread: &mut Thread, goroutine: u64, now: ClockReading) {
        let beginning = self.recorder.beginning(now);
        let origin = Origin { time: beginning.time, stack: None, is_runtime_only: false };
        if thread.goroutine == Some(goroutine) {
            self.begin_assist(thread, origin, beginning);
        } else {
            self.assists.begin(goroutine, origin, beginning.unpaused);
            self.assists.set_state(goroutine, Some(Suspension::Parked), beginning.unpaused);
        }
    }

    fn resume_assist(&mut self, thread: &mut Thread, goroutine: u64, now: ClockReading) {
        if let Some(assist) = self.assists.set_state(goroutine, None, now.unpaused) {
            thread.assist =
                self.recorder.begin_work(Work::Assist, thread.processor, assist.stack, now);
        }
    }

    fn end_assist(&mut self, thread: &mut Thread, now: ClockReading) {
        self.recorder.end_work(thread.assist.take(), now);
        let Some(goroutine) = thread.goroutine else { return };
        self.add_assist_wait(goroutine, now);
        if self.tasks.none_open() {
            self.assists.forget(goroutine);
        } else {
            self.assists.end(goroutine, now.unpaused);
        }
    }

    /// An assist that left its processor held its goroutine up for longer than its spans show.
    fn add_assist_wait(&mut self, goroutine: u64, end: ClockReading) {
        if let Some((origin, suspension)) = self.assists.delay(goroutine) {
            let label =
                if suspension == Suspension::Parked { ASSIST_WAIT } else { ASSIST_PREEMPTED };
            self.recorder.add_wait(label, origin.stack, origin.time, end.time);
        }
    }

    fn end_weak_pointer_waits(&mut self, end: ClockReading) {
        for (start, stack) in self.weak_pointer_waits.drain(..) {
            self.recorder.add_wait(WEAK_POINTER_WAIT, stack, start, end.time);
        }
    }

    fn begin_sweep(&mut self, processor: Option<u32>, start: ClockReading) {
        if processor.is_none_or(|processor| !self.sweeps.contains_key(&processor)) {
            let sweep = self.recorder.begin_work(Work::Sweep, processor, None, start);
            self.sweeps.extend(processor.zip(sweep));
        }
    }

    fn end_task(&mut self, task: u64, now: ClockReading) {
        if self.tasks.began_before_trace(task) {
            let name = self.recorder.track.names.intern(UNNAMED_TASK);
            self.tasks.add_partial(name, self.recorder.beginning(now).time, now.time);
        } else {
            self.tasks.end(task, &self.assists, now);
        }
    }

    fn check_size(&self) -> Result<(), ReadError> {
        let track = &self.recorder.track;
        let in_track = track.spans.len() + track.safepoints.len() + track.processors.len();
        let in_cycles = track.collections.len() + track.phases.timings.len();
        let pending = self.tasks.len() + self.heap.len() + self.threads.len() + self.assists.len();
        let waits = track.waits.len() + self.weak_pointer_waits.len();
        if in_track + in_cycles + pending + waits <= MAX_RECORDS
            && track.collections.len() <= MAX_CYCLES
        {
            return Ok(());
        }
        Err(ReadError::PastLimit(format!(
            "the trace has over {MAX_RECORDS} spans of GC work and tasks, or {MAX_CYCLES} \
             cycles; record a shorter one"
        )))
    }

    /// How much time the generations so far cover.
    pub fn duration(&self) -> Nanos {
        self.end.unwrap_or_default() - self.recorder.start().unwrap_or_default()
    }

    pub fn has_assists(&self) -> bool {
        self.recorder.track.spans_of(Category::Assist).next().is_some()
    }

    pub fn warnings(&self) -> impl Iterator<Item = Warning> {
        let count = self.recorder.out_of_order;
        let out_of_order = format!(
            "{count} of the trace's events are out of order, as when the cores' clocks disagree. \
             The GC work that they time may be shown too short."
        );
        let unlabelled = "The snapshot begins inside a cycle. Workers that were already running \
                          have no label, so that cycle's background work is shown too low.";
        let out_of_order =
            (count > 0).then(|| Warning::new(WarningCode::EventsOutOfOrder, out_of_order));
        out_of_order.into_iter().chain(
            self.joined_running_cycle
                .then(|| Warning::new(WarningCode::BackgroundTooLow, unlabelled)),
        )
    }

    /// Whatever is still under way lasts to the end.
    pub fn finish(mut self) -> Result<Track, ReadError> {
        let start = self.recorder.start().ok_or_else(|| {
            let message = "this Go trace never says how many processors it had; record it again";
            ReadError::Unusable(message.to_owned())
        })?;
        let end = self.recorder.read_clocks(self.end.unwrap_or(start));
        for goroutine in self.assists.goroutines() {
            self.add_assist_wait(goroutine, end);
        }
        self.end_weak_pointer_waits(end);
        let of_threads = self.threads.into_values().flat_map(|it| [it.worker, it.assist]);
        for open in of_threads.chain(self.sweeps.into_values().map(Some)) {
            self.recorder.end_work(open, end);
        }
        let mut track = self.recorder.finish(end.time)?;
        track.tasks = self.tasks.finish(&self.assists, end);
        track.heap = self.heap.finish();
        track.wall_clock_start = self.wall_clock.map(|(at, wall)| wall + start - at);
        Ok(track.finish(start, end.time))
    }
}
