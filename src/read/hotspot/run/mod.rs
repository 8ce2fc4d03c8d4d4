//! Builds the track of one run of a JVM from its entries.
//!
//! Each kind of entry goes to the part that keeps its state, and all parts write to one
//! [`Context`].

mod background;
mod clock;
mod collections;
mod context;
mod coverage;
mod cycle;
mod parts;
mod pauses;
mod placement;
mod sizes;
mod stalls;
mod tables;
mod title;

use self::collections::Collections;
use self::context::Context;
use self::stalls::Stalls;
use self::tables::Tables;
use self::title::Cause;
pub use self::title::first_group;
use super::event::{Clock, Entry, Event, SafepointLine, Setting, Table, Timestamp};
use super::log::{Format, Losses};
use super::{flags, vocabulary};
use crate::model::{
    Category, Collector, LimitExceeded, NameId, Nanos, ProcessorCount, Track, Version,
};

#[derive(Clone)]
pub struct Run {
    context: Context,
    collections: Collections,
    stalls: Stalls,
    tables: Tables,
    /// The operation of the next safepoint.
    operation: Option<NameId>,
    entries: u64,
    /// The first line, if it took time from the program.
    first_line: Option<String>,
}

impl Run {
    pub fn new(format: Format, first: &Entry) -> Self {
        Self {
            context: Context::new(format, first.timestamp),
            collections: Collections::default(),
            stalls: Stalls::default(),
            tables: Tables::default(),
            operation: None,
            entries: 0,
            first_line: first.takes_time().then(|| first.line.to_owned()),
        }
    }

    pub fn clock(&self) -> Clock {
        self.context.clock.kind
    }

    pub fn latest(&self) -> Nanos {
        self.context.clock.latest()
    }

    pub fn named_its_collector(&self) -> bool {
        self.context.seen.collector
    }

    /// Whether it got as far as a collection, a stall or a safepoint.
    pub fn has_worked(&self) -> bool {
        self.context.seen.work
    }

    /// Whether it is too little to be sure that it is a run.
    pub fn is_a_fragment(&self) -> bool {
        !self.named_its_collector() && (self.entries <= 1 || !self.has_worked())
    }

    /// What is lost if a fragment is dropped.
    pub fn lost_line(&self) -> Option<&str> {
        self.first_line.as_deref()
    }

    pub fn advance(&mut self, timestamp: Timestamp) {
        self.context.clock.advance(timestamp);
    }

    /// Applies an entry of another clock, which is at `time` of the run's.
    pub fn apply_converted(&mut self, entry: &Entry, time: Nanos) -> Result<(), LimitExceeded> {
        self.context.seen.coarser_clock |= entry.timestamp.clock < self.clock();
        let timestamp = Timestamp { clock: self.clock(), time, ..entry.timestamp };
        self.apply(&Entry { timestamp, ..*entry })
    }

    pub fn apply(&mut self, entry: &Entry) -> Result<(), LimitExceeded> {
        let Self { context, collections, .. } = self;
        self.entries += 1;
        context.clock.advance(entry.timestamp);
        if matches!(entry.event, Event::Trigger(_) | Event::Safepoint(_) | Event::Table(_)) {
            collections.add_held_pause(context)?;
        }
        match (entry.event, entry.id) {
            (Event::Setting(setting), _) => apply_setting(context, setting),
            (Event::Running | Event::Dropped(_) | Event::Unparsed, _) => {}
            (Event::Trigger(sentence), _) => {
                collections.set_next_cause(Cause::from_trigger(sentence, &mut context.track.names));
            }
            (Event::Operation(name), _) => self.operation = Some(context.track.names.intern(name)),
            (Event::Safepoint(line), _) => self.safepoint(entry.timestamp, &line),
            (Event::Stall(stall), _) => {
                context.seen.work = true;
                Stalls::add(context, entry.timestamp, stall);
            }
            (Event::Locker(event), _) => self.stalls.locker(context, entry.timestamp, event),
            (Event::Table(line), _) => {
                if let Table::Paced { thread, delay, period } = line {
                    Stalls::add_pacing(context, entry.timestamp, thread, delay, period);
                }
                self.tables.add(context, line)?;
            }
            (_, Some(id)) => {
                context.seen.work = true;
                collections.apply(context, id, entry)?;
            }
            (Event::Figure(figure), None) => collections.add_to_latest(context, figure),
            (_, None) => {}
        }
        Ok(())
    }

    fn safepoint(&mut self, timestamp: Timestamp, line: &SafepointLine) {
        let context = &mut self.context;
        (context.seen.work, context.seen.safepoints) = (true, true);
        let names = &mut context.track.names;
        let label = match (line.operation, self.operation.take()) {
            (None, Some(announced)) => announced,
            (operation, _) => names.intern(operation.unwrap_or("Safepoint")),
        };
        if !context.seen.pauses {
            let operation = &names[label];
            context.seen.gc_safepoints |= vocabulary::is_gc_operation(operation);
            vocabulary::collector(operation).into_iter().for_each(|it| context.infer_collector(it));
        }
        let (clock, end) = (context.clock.kind, context.clock.end_of(timestamp, Nanos::ZERO));
        let time = context.placer.add_safepoint(&mut context.track, line, label, clock, end);
        if clock == Clock::None {
            context.clock.advance(Timestamp { time, ..timestamp });
        }
    }

    /// Gives the track, and adds what it lacks to `losses`.
    pub fn finish(self, losses: &mut Losses) -> Result<Track, LimitExceeded> {
        let Self { mut context, collections, mut stalls, tables, .. } = self;
        collections.finish(&mut context, losses)?;
        let latest = context.clock.latest();
        stalls.release(&mut context, latest);
        let on_safepoint_clock = context.placer.finish(&mut context.track);
        let (coverage, placement) = (context.coverage(), context.placement(on_safepoint_clock));

        let Context { mut track, clock, seen, .. } = context;
        // A stop that was under way at the first timestamp is known too.
        let pauses = track.spans_of(Category::Stw).map(|pause| pause.start);
        let stops = pauses.chain(track.safepoints.iter().map(|stop| stop.start));
        let start = stops.fold(clock.start(seen.head), Nanos::min);
        let end = track.extent().map_or(latest, |(_, end)| end.max(latest));
        (track.coverage, track.placement) = (coverage, placement);
        track.name = track.collector.to_string();
        track.background_is_wall_time = true;
        track.wall_clock_start = clock.date_of(start);
        flags::complete(&mut track.settings, track.collector);
        if matches!(track.collector, Collector::Zgc | Collector::Shenandoah) {
            track.settings.generational = seen.generational();
        }
        if let Some(phases) = tables.into_phases() {
            track.phases = phases;
        }
        Ok(track.finish(start, end))
    }
}

fn apply_setting(Context { track, seen, .. }: &mut Context, setting: Setting) {
    seen.head |= setting.is_of_startup();
    let settings = &mut track.settings;
    match setting {
        Setting::Starting => {}
        Setting::Version(text) => settings.version = Version::parse(text),
        Setting::Collector(collector) => {
            track.collector = collector;
            (seen.collector, seen.plain_gc_tag) = (true, true);
        }
        Setting::Cpus(count) => track.processors = vec![ProcessorCount { at: Nanos::ZERO, count }],
        Setting::Memory(bytes) => settings.memory = Some(bytes),
        Setting::Generational => seen.generations = true,
        Setting::Flag(name, number) => flags::apply(settings, name, flags::Value::Number(number)),
        Setting::Workers { parallel, concurrent } => {
            (settings.parallel_workers, settings.concurrent_workers) =
                (Some(parallel), Some(concurrent));
        }
        Setting::CommandLine(line) => {
            for (name, value) in flags::parse(line) {
                flags::apply(settings, name, value);
                flags::show(settings, name, value);
            }
        }
    }
}
