//! Translates a legacy log's records into the events of a unified one.
//!
//! That takes three things which the log lacks: a number for each collection, a timestamp at the
//! end of a pause rather than at its start, and G1's rows ahead of their pause rather than after
//! it.

use super::concurrent::{ConcurrentRecord, ConcurrentThread};
use super::details::{self, Header};
use super::record::{self, Inner, Kind, Record};
use crate::model::{LimitExceeded, Nanos, Trace};
use crate::read::ReadError;
use crate::read::hotspot::event::{Clock, Entry, Event, Figure, Timed, Timestamp};
use crate::read::hotspot::log::{Format, Log};
use crate::read::hotspot::measures::Change;
use crate::read::hotspot::unified::{figures, message, settings, stalls};
use crate::read::text::{Scanner, has};

/// A timestamp further than this from a pause is not among its rows.
const NEARBY: Nanos = Nanos::from_millis(50);

/// A pause whose rows may still follow.
#[derive(Clone)]
struct EndedPause {
    id: u64,
    title: String,
    clock: Clock,
    end: Nanos,
    duration: Nanos,
    heap: Option<Change>,
    workers: u32,
}

#[derive(Clone)]
pub struct Translator {
    log: Log,
    /// The latest timestamp. It stands in for one that is missing or that two threads garbled.
    clock: Clock,
    now: Nanos,
    /// A header that awaits its run's first timestamp, and whether a rotation is why it was written.
    header: Option<Header>,
    rotated: bool,
    has_records: bool,
    next_id: u64,
    /// The number of the concurrent cycle.
    cycle: Option<u64>,
    concurrent: ConcurrentThread,
    /// Whether Shenandoah's last record was the reset that opens a cycle.
    after_reset: bool,
    /// The size of G1's regions, or else how many of them eden is about to have.
    region_size: Option<u64>,
    eden_regions: Option<u64>,
    ended: Option<EndedPause>,
    awaits_stopped_line: bool,
}

impl Translator {
    pub fn new() -> Self {
        Self {
            log: Log::new(Format::Legacy),
            clock: Clock::None,
            now: Nanos::ZERO,
            header: None,
            rotated: false,
            has_records: false,
            next_id: 0,
            cycle: None,
            concurrent: ConcurrentThread::default(),
            after_reset: false,
            region_size: None,
            eden_regions: None,
            ended: None,
            awaits_stopped_line: false,
        }
    }

    /// Takes the line if it is one of those that open a file.
    pub fn header(&mut self, line: &str) -> Result<bool, LimitExceeded> {
        // 8: 2016-03-22 10:12:35 GC log file created gc.log.1
        if line.get(19..).is_some_and(|rest| rest.starts_with(" GC log file created")) {
            self.rotated = true;
        }
        if let Some(header) = &mut self.header {
            header.memory = header.memory.or(Header::memory(line));
        }
        let (version, flags) = (Header::version(line), Header::flags(line));
        if self.rotated || version.or(flags).is_none() {
            return Ok(false);
        }
        self.flush_pause()?;
        (self.clock, self.now, self.has_records) = (Clock::None, Nanos::ZERO, false);
        (self.next_id, self.cycle, self.concurrent) = Default::default();
        let header = self.header.get_or_insert_default();
        match version {
            Some(version) => *header = Header { version: version.to_owned(), ..Header::default() },
            None => flags.unwrap_or_default().clone_into(&mut header.flags),
        }
        Ok(true)
    }

    /// Moves to the time of `timestamp`, if it has one on this run's clock.
    fn advance_to(&mut self, timestamp: Timestamp) -> Result<(), LimitExceeded> {
        self.rotated = false;
        if timestamp.clock >= self.clock {
            (self.clock, self.now) = (timestamp.clock, timestamp.time);
        }
        let is_far = |pause: &EndedPause| {
            self.now > pause.end + NEARBY || self.now + pause.duration + NEARBY < pause.end
        };
        if self.ended.as_ref().is_some_and(is_far) {
            self.flush_pause()?;
        }
        let timestamp = Timestamp { clock: self.clock, time: self.now, ..timestamp };
        let header = self.header.take();
        let settings = header.iter().flat_map(Header::settings).map(Event::Setting);
        settings
            .chain([Event::Running])
            .try_for_each(|event| self.log.apply(&Entry::new(timestamp, None, event, "")))
    }

    fn emit(&mut self, id: Option<u64>, event: Event, line: &str) -> Result<(), LimitExceeded> {
        let timestamp = Timestamp { clock: self.clock, time: self.now, wall: "" };
        self.log.apply(&Entry::new(timestamp, id, event, line))
    }

    pub fn unparsed(&mut self, text: &str) -> Result<(), LimitExceeded> {
        self.emit(None, Event::Unparsed, text)
    }

    fn new_id(&mut self) -> u64 {
        self.next_id += 1;
        self.next_id - 1
    }

    fn cycle_id(&mut self) -> u64 {
        let id = self.cycle.unwrap_or_else(|| self.new_id());
        *self.cycle.insert(id)
    }

    /// `rest` is the line after the record's `[`. Gives nothing for a mere start line.
    pub fn record_began(
        &mut self,
        kind: Kind,
        timestamp: Timestamp,
        rest: &str,
    ) -> Result<Option<Record>, LimitExceeded> {
        self.flush_pause()?;
        self.advance_to(timestamp)?;
        self.has_records = true;
        // Shenandoah 8: [Pause Init Mark, start]
        let only_starts = rest.split(']').next().is_some_and(|text| text.ends_with(", start"));
        if only_starts {
            return Ok(None);
        }
        let is_reset = rest.starts_with("Concurrent reset");
        let opens_cycle = kind == Kind::InitialMark
            || is_reset
            || (rest.starts_with("Pause Init Mark") && !self.after_reset)
            || rest.starts_with("Pause Degenerated")
            || rest.starts_with("Pause Full");
        self.after_reset = is_reset;
        self.cycle.take_if(|_| opens_cycle);
        let id = if kind == Kind::Collection { self.new_id() } else { self.cycle_id() };
        if !matches!(kind, Kind::ShenandoahPause | Kind::ShenandoahPhase) {
            self.emit(Some(id), Event::PauseBegan, rest)?;
        }
        let mut record = Record::new(kind, id, self.clock, self.now);
        record.may_hold_collection &= !rest.starts_with("GC remark");
        Ok(Some(record))
    }

    pub fn inner_began(&mut self, record: &mut Record, rest: &str) -> Result<(), LimitExceeded> {
        record.open_inner();
        self.emit(Some(record.id), Event::Began(record::name(rest)), rest)
    }

    /// 8: `ParNew: 34944K->4352K(39296K), 0.1028115 secs`
    pub fn inner_ended(
        &mut self,
        id: u64,
        &Inner { name, change, duration }: &Inner,
    ) -> Result<(), LimitExceeded> {
        if let Some(figure) = change.and_then(|change| figures::generation(name, change, None)) {
            self.emit(Some(id), Event::Figure(figure), name)?;
        }
        match duration.filter(|_| !name.is_empty() && name != "Times") {
            Some(duration) => self.emit(Some(id), Event::Step { name, duration }, name),
            None => Ok(()),
        }
    }

    pub fn record_ended(&mut self, record: &Record, duration: Nanos) -> Result<(), LimitExceeded> {
        let (id, title, heap) = (record.id, record.title(), record::change(record.text()));
        let is_shenandoah = matches!(record.kind, Kind::ShenandoahPause | Kind::ShenandoahPhase);
        let is_timed_at_end = record.clock == Clock::None || (is_shenandoah && !record.spans_lines);
        let end = if is_timed_at_end { record.start } else { record.start + duration };
        self.now = self.now.max(end);
        if record.kind == Kind::ShenandoahPhase {
            let phase = Timed { title: message::without_notes(&title), heap, duration };
            return self.emit(Some(id), Event::Concurrent { phase, busy: 1.0 }, &title);
        }
        self.cycle.take_if(|_| has(&title, "(Concurrent Start)"));
        let clock = record.clock;
        self.ended = Some(EndedPause { id, title, clock, end, duration, heap, workers: 1 });
        self.awaits_stopped_line = true;
        if record.kind == Kind::Collection { Ok(()) } else { self.flush_pause() }
    }

    /// Takes a record that never ended. The start of a pause was emitted, and so is missed anyway.
    pub fn record_lost(&mut self, record: &Record) -> Result<(), LimitExceeded> {
        match record.kind {
            Kind::ShenandoahPause | Kind::ShenandoahPhase => self.unparsed(record.text()),
            _ => Ok(()),
        }
    }

    /// Takes the text before a `]` that closes nothing. With a duration, a record lost its start.
    pub fn unmatched_bracket(&mut self, text: &str) -> Result<(), LimitExceeded> {
        // Brackets that were passed over end so too: [SoftReference, 0 refs, 0.0000124 secs]
        let is_pause = has(text, "->") || text.starts_with(", ");
        if is_pause && text.ends_with(" secs") {
            return self.unparsed(text);
        }
        Ok(())
    }

    /// Takes the line if it is one of the rows after a G1 pause.
    pub fn after_pause(&mut self, line: &str) -> Result<bool, LimitExceeded> {
        let Some(pause) = self.ended.as_mut() else {
            return Ok(false);
        };
        let id = Some(pause.id);
        if let Some((figures, heap)) = details::sizes(line) {
            pause.heap = Some(heap);
            let region_size = match (figures[0], self.eden_regions.take()) {
                (Figure::Bytes { before, .. }, Some(regions)) => before.checked_div(regions),
                _ => None,
            };
            // The bytes were rounded for printing.
            let region_size =
                region_size.and_then(|size| (size - size / 5).checked_next_power_of_two());
            let region_size = self.region_size.or(region_size).map(Figure::RegionSize);
            for figure in figures.into_iter().chain(region_size).chain(details::metadata(line)) {
                self.emit(id, Event::Figure(figure), line)?;
            }
        } else if let Some(row) = details::row(line, &mut pause.workers) {
            self.emit(id, row, line)?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// Emits the pause that ended last, now that it can get no more rows.
    fn flush_pause(&mut self) -> Result<(), LimitExceeded> {
        let Some(EndedPause { id, title, clock, end, duration, heap, .. }) = self.ended.take()
        else {
            return Ok(());
        };
        let timestamp = Timestamp { clock, time: end, wall: "" };
        let event = Event::Pause(Timed { title: &title, heap, duration });
        self.log.apply(&Entry::new(timestamp, Some(id), event, &title))
    }

    /// Takes a record of a concurrent thread's.
    pub fn concurrent(&mut self, timestamp: Timestamp, text: &str) -> Result<(), LimitExceeded> {
        self.advance_to(timestamp)?;
        match self.concurrent.read(text, self.now) {
            ConcurrentRecord::Nothing => Ok(()),
            ConcurrentRecord::Malformed => self.unparsed(text),
            ConcurrentRecord::Phase { title, duration, busy } => {
                let (id, phase) = (self.cycle_id(), Timed { title: &title, heap: None, duration });
                self.emit(Some(id), Event::Concurrent { phase, busy }, text)
            }
        }
    }

    /// Takes one of G1's explanations of the pause that `record` begins.
    pub fn ergonomics(&mut self, text: &str, record: Option<&Record>) -> Result<(), LimitExceeded> {
        let Some(((plan, eden), record)) = details::plan(text).zip(record) else { return Ok(()) };
        self.eden_regions = Some(eden);
        self.emit(Some(record.id), Event::Figure(plan), text)
    }

    /// Takes `Total time for which application threads were stopped: …`.
    pub fn stopped(&mut self, timestamp: Timestamp, text: &str) -> Result<(), LimitExceeded> {
        let Some(event) = message::outside_collection(text) else { return Ok(()) };
        let follows_pause = std::mem::take(&mut self.awaits_stopped_line);
        self.flush_pause()?;
        // Before JDK 7u50 these lines have no timestamps even where records do.
        if timestamp.clock == Clock::None && !self.has_records {
            return Ok(());
        }
        self.advance_to(timestamp)?;
        if let Event::Safepoint(stop) = event {
            self.advance_without_timestamp(
                timestamp,
                if follows_pause { Nanos::ZERO } else { stop.total },
            );
        }
        self.emit(None, event, text)
    }

    /// Takes a line that may be the GCLocker's.
    pub fn locker(&mut self, timestamp: Timestamp, text: &str) -> Result<(), LimitExceeded> {
        let Some(event) = stalls::read(text) else { return Ok(()) };
        self.advance_to(timestamp)?;
        self.emit(None, event, text)
    }

    /// Takes the figure of `Application time: 0.9606750 seconds`.
    pub fn application_time(
        &mut self,
        timestamp: Timestamp,
        figure: &str,
    ) -> Result<(), LimitExceeded> {
        self.advance_without_timestamp(timestamp, Scanner(figure).duration().unwrap_or_default());
        if timestamp.clock == Clock::None { Ok(()) } else { self.advance_to(timestamp) }
    }

    fn advance_without_timestamp(&mut self, timestamp: Timestamp, time: Nanos) {
        if timestamp.clock == Clock::None && self.clock != Clock::None {
            self.now += time;
        }
    }

    /// Takes any other text. Shenandoah's is as in a unified log.
    pub fn other_text(&mut self, text: &str) -> Result<(), LimitExceeded> {
        let words = text.trim_ascii_start();
        // 8, in G1's heap dumps: region size 4096K, 396 young (1622016K), 27 survivors (110592K)
        if let Some(size) = Scanner(words).word("region size ").and_then(Scanner::size) {
            self.region_size = Some(size);
        }
        if !self.has_records {
            return Ok(());
        }
        match settings::workers(words).or_else(|| message::outside_collection(text)) {
            Some(event @ Event::Workers { .. }) if has(words, "concurrent") => {
                self.emit(self.cycle, event, text)
            }
            Some(event @ (Event::Table(_) | Event::Trigger(_))) => {
                self.flush_pause()?;
                self.emit(None, event, text)
            }
            _ => Ok(()),
        }
    }

    pub fn finish(mut self) -> Result<Trace, ReadError> {
        self.flush_pause()?;
        if self.header.is_some() {
            self.advance_to(Timestamp::default())?;
        }
        self.log.finish()
    }
}
