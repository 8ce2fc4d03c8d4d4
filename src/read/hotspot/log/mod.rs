//! Divides a log's entries into runs of the JVM, and makes a trace of them.
//!
//! A run ends where the JVM describes itself again, or where time goes back further than threads
//! racing to write could explain.

mod losses;
mod repeats;
mod writers;

pub use self::losses::Losses;
use self::repeats::Repeats;
use self::writers::Writers;
pub use self::writers::process_of;
use super::event::{Clock, Entry, Event, Setting, Timestamp};
use super::run::Run;
use crate::model::{LimitExceeded, Nanos, Runtime, Trace, Track, check_track_count, clean_name};
use crate::read::ReadError;

/// The two formats, which are asked for with different flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Unified,
    Legacy,
}

#[derive(Clone)]
pub struct Log {
    format: Format,
    writers: Writers,
    /// For each writer, its open run.
    streams: Vec<(Option<Box<Run>>, Repeats)>,
    /// Each with its writer.
    tracks: Vec<(usize, Track)>,
    losses: Losses,
}

impl Log {
    pub fn new(format: Format) -> Self {
        let (writers, streams, tracks, losses) = Default::default();
        Self { format, writers, streams, tracks, losses }
    }

    pub fn apply(&mut self, entry: &Entry) -> Result<(), LimitExceeded> {
        let writer = match entry.event {
            Event::Unparsed | Event::Dropped(_) => None,
            _ => self.writers.of(entry),
        };
        let Some(writer) = writer else {
            self.losses.skip(entry);
            return Ok(());
        };
        if writer >= self.streams.len() {
            check_track_count(writer + 1)?;
            self.streams.resize_with(writer + 1, Default::default);
        }
        let (run, repeats) = &mut self.streams[writer];
        let clock = run.as_ref().map(|run| run.clock());
        if self.format == Format::Unified && repeats.is_repeat(entry, clock) {
            self.losses.repeated_lines += 1;
            return Ok(());
        }
        if let Some(run) = run {
            let converted = repeats.convert(entry).filter(|_| clock != Some(entry.timestamp.clock));
            match converted.filter(|&time| !ends(run, entry, run.clock(), time)) {
                Some(time) => return run.apply_converted(entry, time),
                None if ends(run, entry, entry.timestamp.clock, entry.timestamp.time) => {
                    self.end_run(writer, entry)?;
                }
                None => {}
            }
        }
        let new_run = || Box::new(Run::new(self.format, entry));
        let run = self.streams[writer].0.get_or_insert_with(new_run);
        if entry.timestamp.clock == run.clock() {
            return run.apply(entry);
        }
        self.losses.skip(entry);
        Ok(())
    }

    #[cold]
    fn end_run(&mut self, writer: usize, next: &Entry) -> Result<(), LimitExceeded> {
        let Some(run) = self.streams[writer].0.take() else { return Ok(()) };
        if next.timestamp.clock > run.clock() && (run.is_a_fragment() || !run.has_worked()) {
            run.lost_line().into_iter().for_each(|line| self.losses.unparsed.add(line));
            return Ok(());
        }
        let restarted = matches!(next.event, Event::Setting(_))
            || (self.format == Format::Legacy && next.timestamp.time < Nanos::from_secs(60));
        self.losses.unexplained_restarts += u64::from(!restarted && run.has_worked());
        self.keep(writer, *run)
    }

    fn keep(&mut self, writer: usize, run: Run) -> Result<(), LimitExceeded> {
        if run.has_worked() || run.named_its_collector() {
            check_track_count(self.tracks.len() + 1)?;
            self.tracks.push((writer, run.finish(&mut self.losses)?));
        }
        Ok(())
    }

    /// Notes that the log has a line at `timestamp`. Of several writers, any could have written it.
    pub fn lasted_until(&mut self, timestamp: Timestamp) {
        if let [(Some(run), _)] = &mut *self.streams
            && run.clock() == timestamp.clock
        {
            run.advance(timestamp);
        }
    }

    pub fn finish(mut self) -> Result<Trace, ReadError> {
        for (writer, (run, _)) in std::mem::take(&mut self.streams).into_iter().enumerate() {
            run.map_or(Ok(()), |run| self.keep(writer, *run))?;
        }
        self.tracks.sort_by_key(|&(writer, _)| writer);
        self.name_tracks();
        let tracks: Vec<Track> = self.tracks.into_iter().map(|(_, track)| track).collect();
        let Some(first) = tracks.first() else {
            return Err(ReadError::Unusable(format!(
                "this is a HotSpot log, but it ends before it names a collector or a collection. {}",
                self.format.advice()
            )));
        };
        let version = tracks.iter().find_map(|track| track.settings.version.as_ref());
        let format = match (version, self.format) {
            _ if first.settings.native_image => "GraalVM native image GC log".to_owned(),
            (Some(version), _) => format!("HotSpot GC log, JDK {}", version.text),
            (None, Format::Unified) => "HotSpot GC log, JDK 9 or later".to_owned(),
            (None, Format::Legacy) => "HotSpot GC log, JDK 8 or earlier".to_owned(),
        };
        Ok(Trace { runtime: Runtime::Jvm, format, tracks, warnings: self.losses.warnings() })
    }

    /// Adds to each name what tells the track from the others.
    fn name_tracks(&mut self) {
        let count = self.tracks.len();
        let mut before = 0;
        for runs in self.tracks.chunk_by_mut(|a, b| a.0 == b.0).filter(|_| count > 1) {
            let writer = self.writers.name(runs[0].0).filter(|_| runs.len() < count);
            let is_alone = runs.len() == 1;
            for (index, (_, track)) in runs.iter_mut().enumerate() {
                track.name = clean_name(&match &writer {
                    Some(writer) if is_alone => format!("{}, {writer}", track.name),
                    Some(writer) => format!("{}, {writer}, run {}", track.name, index + 1),
                    None => format!("{}, run {}", track.name, before + index + 1),
                });
            }
            before += runs.len();
        }
    }
}

/// Whether `entry`, at `time` of `clock`, belongs to a later run than this one.
fn ends(run: &Run, entry: &Entry, clock: Clock, time: Nanos) -> bool {
    match entry.event {
        Event::Setting(Setting::Collector(_) | Setting::Starting) => {
            run.named_its_collector() || run.has_worked() || clock != run.clock()
        }
        Event::Setting(setting) if setting.is_of_startup() && clock == run.clock() => {
            run.has_worked()
        }
        // The first line had lost some of its decorators, or was the application's.
        _ if clock > run.clock() => run.is_a_fragment() || entry.id.is_some(),
        _ => clock == run.clock() && clock != Clock::None && goes_back(run.latest(), time),
    }
}

/// Threads take a line's timestamp before they queue to write it, so lines can be a little out of
/// order.
fn goes_back(latest: Nanos, time: Nanos) -> bool {
    let back = latest - time;
    back > Nanos::from_secs(10) || (back > Nanos::from_millis(100) && back > time)
}
