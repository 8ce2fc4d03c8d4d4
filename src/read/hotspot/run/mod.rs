//! Builds the track of one run of a JVM from its entries.

mod beside;
mod collections;
mod coverage;
mod cycles;
mod numbered;
mod parts;
mod pauses;
mod placement;
mod sizes;
mod tables;
mod title;

use rustc_hash::FxHashMap;

use self::beside::Team;
use self::coverage::{Evidence, Seen};
use self::cycles::Cycles;
use self::pauses::Pause;
use self::placement::{Interval, Placer};
use self::sizes::Heap;
use self::tables::Tables;
pub use self::title::first_group;
use self::title::{Cause, Title};
use super::event::{Clock, Entry, Event, Setting, Stop};
use super::log::{Format, takes_time};
use super::losses::Losses;
use super::vocabulary;
use crate::model::{
    Application, Category, CollectionId, Collector, NameId, Nanos, PhaseId, ProcessorCount, Track,
};
use crate::read::ReadError;

/// A JVM describes itself within this long. A nanosecond stamp above it is not an uptime.
const LONGEST_STARTUP: Nanos = Nanos::from_secs(10);

pub struct Run {
    format: Format,
    track: Track,
    clock: Clock,
    /// The first stamp and the latest.
    first: Nanos,
    latest: Nanos,
    /// The first stamp that came with a date, and that date.
    dated: Option<(Nanos, Nanos)>,
    entries: u64,
    /// The first line, if it took time from the program.
    first_line: Option<String>,
    has_head: bool,
    named_its_collector: bool,
    has_worked: bool,
    seen: Seen,
    cut_pauses: u64,
    lost_pauses: u64,

    cycles: Cycles,
    held: Option<Pause>,
    /// The number of the last collection that was a single pause.
    last_finished: Option<u64>,
    last_collection: Option<CollectionId>,
    /// By generation, none first.
    titles: [FxHashMap<Box<str>, Title>; 4],
    /// Shenandoah's reason for the next collection, and the operation of the next safepoint.
    trigger: Option<Cause>,
    operation: Option<NameId>,
    teams: [Team; 2],
    default_workers: Option<u32>,
    heap: Heap,
    placer: Placer,
    tables: Tables,
    /// Room for [`parts::Parts::record`].
    path: Vec<(PhaseId, Nanos)>,
}

impl Run {
    pub fn new(format: Format, first: &Entry) -> Self {
        Self {
            format,
            track: Track::new("", Collector::HotSpot, Application::Threads),
            clock: first.stamp.clock,
            first: first.stamp.time,
            dated: None,
            latest: first.stamp.time,
            entries: 0,
            first_line: takes_time(first).then(|| first.line.to_owned()),
            has_head: false,
            named_its_collector: false,
            has_worked: false,
            seen: Seen::default(),
            cut_pauses: 0,
            lost_pauses: 0,
            cycles: Cycles::default(),
            held: None,
            last_finished: None,
            last_collection: None,
            titles: Default::default(),
            trigger: None,
            operation: None,
            teams: Default::default(),
            default_workers: None,
            heap: Heap::default(),
            placer: Placer::default(),
            tables: Tables::default(),
            path: Vec::new(),
        }
    }

    pub fn clock(&self) -> Clock {
        self.clock
    }

    pub fn latest(&self) -> Nanos {
        self.latest
    }

    pub fn named_its_collector(&self) -> bool {
        self.named_its_collector
    }

    /// Whether it got as far as a collection or a safepoint.
    pub fn has_worked(&self) -> bool {
        self.has_worked
    }

    /// Whether it is too little to be sure that it is a run.
    pub fn is_a_fragment(&self) -> bool {
        !self.named_its_collector && (self.entries <= 1 || !self.has_worked)
    }

    /// What is lost if a fragment is dropped.
    pub fn lost_line(&self) -> Option<&str> {
        self.first_line.as_deref()
    }

    pub fn can_place(&self, entry: &Entry) -> bool {
        entry.stamp.clock == self.clock
    }

    pub fn advance(&mut self, time: Nanos) {
        self.latest = self.latest.max(time);
    }

    pub fn apply(&mut self, entry: &Entry) -> Result<(), ReadError> {
        self.entries += 1;
        self.advance(entry.stamp.time);
        if self.dated.is_none() && !entry.stamp.wall.is_empty() {
            self.dated = entry.stamp.wall_clock().map(|date| (entry.stamp.time, date));
        }
        match (&entry.event, entry.id) {
            (Event::Setting(setting), _) => self.setting(*setting),
            (Event::Alive | Event::Dropped(_) | Event::Puzzle, _) => {}
            (Event::Trigger(sentence), _) => {
                self.release_held()?;
                self.trigger = Some(Cause::from_trigger(sentence, &mut self.track.names));
            }
            (Event::Operation(name), _) => self.operation = Some(self.track.names.intern(*name)),
            (Event::Safepoint(stop), _) => self.safepoint(entry, stop)?,
            (&Event::Stall { name, thread, duration }, _) => {
                self.has_worked = true;
                self.stall(entry, name, thread, duration);
            }
            (Event::Table(line), _) => {
                self.release_held()?;
                self.table(entry, line)?;
            }
            (_, Some(id)) => self.in_collection(id, entry)?,
            (_, None) => {}
        }
        Ok(())
    }

    fn setting(&mut self, setting: Setting) {
        self.has_head = true;
        match setting {
            Setting::Starting | Setting::Version(_) => {}
            Setting::Collector(collector) => {
                self.track.collector = collector;
                (self.named_its_collector, self.seen.plain_gc_tag) = (true, true);
            }
            Setting::Cpus(count) => {
                self.track.processors = vec![ProcessorCount { at: Nanos::ZERO, count }];
            }
            Setting::RegionSize(size) => self.heap.region_size = Some(size),
            Setting::ConcurrentWorkers(count) => self.default_workers = Some(count),
        }
    }

    /// Takes a hint of the collector, for a log that does not name it.
    fn suspect(&mut self, collector: Collector) {
        // `DefNew` can stand in front of CMS, and `ParNew` in front of `Tenured`.
        let known = self.track.collector;
        if known == Collector::HotSpot || (known, collector) == (Collector::Serial, Collector::Cms)
        {
            self.track.collector = collector;
        }
    }

    fn safepoint(&mut self, entry: &Entry, stop: &Stop) -> Result<(), ReadError> {
        self.release_held()?;
        (self.has_worked, self.seen.safepoints) = (true, true);
        let names = &mut self.track.names;
        let label = match (stop.operation, self.operation.take()) {
            (None, Some(announced)) => announced,
            (operation, _) => names.intern(operation.unwrap_or("Safepoint")),
        };
        if !self.seen.pauses {
            let operation = &names[label];
            self.seen.gc_safepoints |= vocabulary::is_gc_operation(operation);
            vocabulary::collector(operation).into_iter().for_each(|it| self.suspect(it));
        }
        let stamp = self.end_of(entry, Nanos::ZERO);
        let end = self.placer.add_safepoint(&mut self.track, stop, label, self.clock, stamp);
        if self.clock == Clock::None {
            self.advance(end);
        }
        Ok(())
    }

    /// When the entry was written. Without stamps, what takes `duration` is laid end to end.
    fn end_of(&mut self, entry: &Entry, duration: Nanos) -> Interval {
        if self.clock == Clock::None {
            self.latest += duration;
            return Interval::of(self.clock, self.latest);
        }
        Interval::of(self.clock, entry.stamp.time)
    }

    /// Gives the track, and adds what it lacks to `losses`.
    pub fn close(mut self, losses: &mut Losses) -> Result<Track, ReadError> {
        self.release_held()?;
        while let Some(cycle) = self.cycles.oldest() {
            self.retire(cycle)?;
        }
        losses.cut_pauses += self.cut_pauses;
        losses.lost_pauses += self.lost_pauses;
        if self.format == Format::Unified {
            let skipped = self.cycles.skipped(self.has_head);
            losses.skipped_collections = losses.skipped_collections.saturating_add(skipped);
        }
        let on_safepoint_clock = std::mem::take(&mut self.placer).finish(&mut self.track);
        let (start, end) = self.extent();
        let Self { mut track, format, clock, seen, .. } = self;
        let evidence = Evidence { format, collector: track.collector, clock, seen };
        track.name = track.collector.to_string();
        track.coverage = evidence.coverage();
        track.placement = evidence.placement(on_safepoint_clock);
        track.background_is_wall_time = true;
        track.wall_clock_start = self.dated.map(|(time, date)| date + start - time);
        if let Some(phases) = self.tables.into_phases() {
            track.phases = phases;
        }
        track.close(start, end);
        Ok(track)
    }

    /// From the JVM's start, or where the head is missing from the first stamp: nothing is known of
    /// the time before that, but for a stop that was under way.
    fn extent(&self) -> (Nanos, Nanos) {
        let counts_from_start = match self.clock {
            Clock::Wall => false,
            Clock::Nanoseconds => self.first < LONGEST_STARTUP,
            _ => true,
        };
        let first = if self.has_head && counts_from_start { Nanos::ZERO } else { self.first };
        let pauses = self.track.spans_of(Category::Stw).map(|pause| pause.start);
        let stops = self.track.safepoints.iter();
        let start = pauses.chain(stops.clone().map(|stop| stop.start)).fold(first, Nanos::min);
        let ends = self.track.spans.iter().map(|span| span.end).chain(stops.map(|stop| stop.end));
        (start, ends.fold(self.latest, Nanos::max))
    }
}
