//! Retells a legacy log's records as the events of a unified one.
//!
//! That takes three things which the log lacks: a number for each collection, a stamp at the end of
//! a pause rather than at its start, and G1's rows ahead of their pause rather than after it.

use super::concurrent::{ConcurrentThread, Said};
use super::details::{self, Banner};
use super::record::{self, Inner, Kind, Record};
use crate::model::{Nanos, Trace};
use crate::read::ReadError;
use crate::read::hotspot::event::{Clock, Entry, Event, Figure, Stamp, Timed};
use crate::read::hotspot::log::{Format, Log};
use crate::read::hotspot::scan::{Change, Scan, has};
use crate::read::hotspot::unified::{figures, message, settings};

type Told = Result<(), ReadError>;

/// A stamp further than this from a pause is not among its rows.
const NEARBY: Nanos = Nanos::from_millis(50);

/// A pause whose rows may still follow.
struct Ended {
    id: u64,
    title: String,
    clock: Clock,
    end: Nanos,
    duration: Nanos,
    heap: Option<Change>,
    workers: u32,
}

pub struct Narrator {
    log: Log,
    /// The latest stamp. It stands in for one that is missing or that two threads garbled.
    clock: Clock,
    now: Nanos,
    /// A banner that awaits its run's first stamp, and whether a rotation is why it was written.
    banner: Option<Banner>,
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
    ended: Option<Ended>,
    awaits_stopped_line: bool,
}

impl Narrator {
    pub fn new() -> Self {
        Self {
            log: Log::new(Format::Legacy),
            clock: Clock::None,
            now: Nanos::ZERO,
            banner: None,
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
    pub fn banner(&mut self, line: &str) -> Result<bool, ReadError> {
        // 8: 2016-03-22 10:12:35 GC log file created gc.log.1
        if line.get(19..).is_some_and(|rest| rest.starts_with(" GC log file created")) {
            self.rotated = true;
        }
        let (version, flags) = (Banner::version(line), Banner::flags(line));
        if self.rotated || version.or(flags).is_none() {
            return Ok(false);
        }
        self.release()?;
        (self.clock, self.now, self.has_records) = (Clock::None, Nanos::ZERO, false);
        (self.next_id, self.cycle, self.concurrent) = Default::default();
        let banner = self.banner.get_or_insert_default();
        match version {
            Some(version) => *banner = Banner { version: version.to_owned(), ..Banner::default() },
            None => flags.unwrap_or_default().clone_into(&mut banner.flags),
        }
        Ok(true)
    }

    /// Moves to the time of `stamp`, if it has one on this run's clock.
    fn arrive(&mut self, stamp: Stamp) -> Told {
        self.rotated = false;
        if stamp.clock >= self.clock {
            (self.clock, self.now) = (stamp.clock, stamp.time);
        }
        let is_far = |pause: &Ended| {
            self.now > pause.end + NEARBY || self.now + pause.duration + NEARBY < pause.end
        };
        if self.ended.as_ref().is_some_and(is_far) {
            self.release()?;
        }
        let stamp = Stamp { clock: self.clock, time: self.now, ..stamp };
        let banner = self.banner.take();
        let settings = banner.iter().flat_map(Banner::settings).map(Event::Setting);
        settings.chain([Event::Alive]).try_for_each(|event| {
            self.log.apply(&Entry { stamp, id: None, generation: None, event, line: "" })
        })
    }

    fn tell(&mut self, id: Option<u64>, event: Event, line: &str) -> Told {
        let stamp = Stamp { clock: self.clock, time: self.now, wall: "" };
        self.log.apply(&Entry { stamp, id, generation: None, event, line })
    }

    pub fn puzzle(&mut self, text: &str) -> Told {
        self.tell(None, Event::Puzzle, text)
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
        stamp: Stamp,
        rest: &str,
    ) -> Result<Option<Record>, ReadError> {
        self.release()?;
        self.arrive(stamp)?;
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
            self.tell(Some(id), Event::PauseBegan, rest)?;
        }
        let mut record = Record::new(kind, id, self.clock, self.now);
        record.may_hold_collection &= !rest.starts_with("GC remark");
        Ok(Some(record))
    }

    pub fn inner_began(&mut self, record: &mut Record, rest: &str) -> Told {
        record.open_inner();
        self.tell(Some(record.id), Event::Began(record::name(rest)), rest)
    }

    /// 8: `ParNew: 34944K->4352K(39296K), 0.1028115 secs`
    pub fn inner_ended(&mut self, id: u64, &Inner { name, change, duration }: &Inner) -> Told {
        if let Some(figure) = change.and_then(|change| figures::generation(name, change, None)) {
            self.tell(Some(id), Event::Figure(figure), name)?;
        }
        match duration.filter(|_| !name.is_empty() && name != "Times") {
            Some(duration) => self.tell(Some(id), Event::Step { name, duration }, name),
            None => Ok(()),
        }
    }

    pub fn record_ended(&mut self, record: &Record, duration: Nanos) -> Told {
        let (id, title, heap) = (record.id, record.title(), record::change(record.text()));
        let is_shenandoah = matches!(record.kind, Kind::ShenandoahPause | Kind::ShenandoahPhase);
        let stamped_at_end = record.clock == Clock::None || (is_shenandoah && !record.spans_lines);
        let end = if stamped_at_end { record.stamped } else { record.stamped + duration };
        self.now = self.now.max(end);
        if record.kind == Kind::ShenandoahPhase {
            let phase = Timed { title: message::without_notes(&title), heap, duration };
            return self.tell(Some(id), Event::Concurrent { phase, busy: 1.0 }, &title);
        }
        self.cycle.take_if(|_| has(&title, "(Concurrent Start)"));
        let clock = record.clock;
        self.ended = Some(Ended { id, title, clock, end, duration, heap, workers: 1 });
        self.awaits_stopped_line = true;
        if record.kind == Kind::Collection { Ok(()) } else { self.release() }
    }

    /// Takes a record that never ended. The start of a pause has been told, and so is missed anyway.
    pub fn record_lost(&mut self, record: &Record) -> Told {
        match record.kind {
            Kind::ShenandoahPause | Kind::ShenandoahPhase => self.puzzle(record.text()),
            _ => Ok(()),
        }
    }

    /// Takes the text before a `]` that closes nothing. With a duration, a record lost its start.
    pub fn stray_end(&mut self, text: &str) -> Told {
        // Brackets that were passed over end so too: [SoftReference, 0 refs, 0.0000124 secs]
        let is_pause = has(text, "->") || text.starts_with(", ");
        if is_pause && text.ends_with(" secs") {
            return self.puzzle(text);
        }
        Ok(())
    }

    /// Takes the line if it is one of the rows after a G1 pause.
    pub fn after_pause(&mut self, line: &str) -> Result<bool, ReadError> {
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
            for figure in figures.into_iter().chain(region_size) {
                self.tell(id, Event::Figure(figure), line)?;
            }
        } else if let Some(row) = details::row(line, &mut pause.workers) {
            self.tell(id, row, line)?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// Tells of the pause that ended last, now that it can get no more rows.
    fn release(&mut self) -> Told {
        let Some(Ended { id, title, clock, end, duration, heap, .. }) = self.ended.take() else {
            return Ok(());
        };
        let stamp = Stamp { clock, time: end, wall: "" };
        let event = Event::Pause(Timed { title: &title, heap, duration });
        self.log.apply(&Entry { stamp, id: Some(id), generation: None, event, line: &title })
    }

    /// Takes a record of a concurrent thread's.
    pub fn concurrent(&mut self, stamp: Stamp, text: &str) -> Told {
        self.arrive(stamp)?;
        match self.concurrent.read(text, self.now) {
            Said::Nothing => Ok(()),
            Said::Garbled => self.puzzle(text),
            Said::Phase { title, duration, busy } => {
                let (id, phase) = (self.cycle_id(), Timed { title: &title, heap: None, duration });
                self.tell(Some(id), Event::Concurrent { phase, busy }, text)
            }
        }
    }

    /// Takes one of G1's explanations of the pause that `record` begins.
    pub fn explanation(&mut self, text: &str, record: Option<&Record>) -> Told {
        let Some(((plan, eden), record)) = details::plan(text).zip(record) else { return Ok(()) };
        self.eden_regions = Some(eden);
        self.tell(Some(record.id), Event::Figure(plan), text)
    }

    /// Takes `Total time for which application threads were stopped: …`.
    pub fn stopped(&mut self, stamp: Stamp, text: &str) -> Told {
        let Some(event) = message::outside_collection(text) else { return Ok(()) };
        let follows_pause = std::mem::take(&mut self.awaits_stopped_line);
        self.release()?;
        // Before JDK 7u50 these lines have no stamps even where records do.
        if stamp.clock == Clock::None && !self.has_records {
            return Ok(());
        }
        self.arrive(stamp)?;
        if let Event::Safepoint(stop) = event {
            self.pass_unstamped(stamp, if follows_pause { Nanos::ZERO } else { stop.total });
        }
        self.tell(None, event, text)
    }

    /// Takes the figure of `Application time: 0.9606750 seconds`.
    pub fn ran(&mut self, stamp: Stamp, figure: &str) -> Told {
        self.pass_unstamped(stamp, Scan(figure).duration().unwrap_or_default());
        if stamp.clock == Clock::None { Ok(()) } else { self.arrive(stamp) }
    }

    fn pass_unstamped(&mut self, stamp: Stamp, time: Nanos) {
        if stamp.clock == Clock::None && self.clock != Clock::None {
            self.now += time;
        }
    }

    /// Takes any other text. Shenandoah's is as in a unified log.
    pub fn remark(&mut self, text: &str) -> Told {
        let words = text.trim_ascii_start();
        // 8, in G1's heap dumps: region size 4096K, 396 young (1622016K), 27 survivors (110592K)
        if let Some(size) = Scan(words).word("region size ").and_then(Scan::size) {
            self.region_size = Some(size);
        }
        if !self.has_records {
            return Ok(());
        }
        match settings::workers(words).or_else(|| message::outside_collection(text)) {
            Some(event @ Event::Workers { .. }) if has(words, "concurrent") => {
                self.tell(self.cycle, event, text)
            }
            Some(event @ (Event::Table(_) | Event::Trigger(_))) => {
                self.release()?;
                self.tell(None, event, text)
            }
            _ => Ok(()),
        }
    }

    pub fn finish(mut self) -> Result<Trace, ReadError> {
        self.release()?;
        if self.banner.is_some() {
            self.arrive(Stamp::default())?;
        }
        self.log.finish()
    }
}
