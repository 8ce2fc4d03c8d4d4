//! Divides a log's entries into runs of the JVM, and makes a trace of them.
//!
//! A run ends where the JVM describes itself again, or where time goes back further than threads
//! racing to write could explain.

use super::event::{Clock, Entry, Event, Setting, Stamp};
use super::losses::Losses;
use super::run::Run;
use crate::model::{Nanos, Runtime, Trace, Track};
use crate::read::ReadError;
use crate::read::limits::MAX_TRACKS;

/// The two formats, which are asked for with different flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Unified,
    Legacy,
}

pub struct Log {
    format: Format,
    run: Option<Box<Run>>,
    tracks: Vec<Track>,
    /// The first run's, for the trace's description.
    version: Option<String>,
    losses: Losses,
}

impl Log {
    pub fn new(format: Format) -> Self {
        Self { format, run: None, tracks: Vec::new(), version: None, losses: Losses::default() }
    }

    pub fn apply(&mut self, entry: &Entry) -> Result<(), ReadError> {
        match entry.event {
            Event::Puzzle => {
                self.losses.unparsed.add(entry.line);
                return Ok(());
            }
            Event::Dropped(lines) => {
                self.losses.dropped_lines = self.losses.dropped_lines.saturating_add(lines);
                return Ok(());
            }
            Event::Setting(Setting::Version(version)) => {
                self.version.get_or_insert_with(|| version.to_owned());
            }
            _ => {}
        }
        if self.run.as_ref().is_some_and(|run| self.ends(run, entry)) {
            self.end_run(entry)?;
        }
        let run = self.run.get_or_insert_with(|| Box::new(Run::new(self.format, entry)));
        if run.can_place(entry) {
            run.apply(entry)?;
        } else if takes_time(entry) {
            self.losses.unparsed.add(entry.line);
        }
        Ok(())
    }

    /// Whether `entry` belongs to a later run than this one.
    fn ends(&self, run: &Run, entry: &Entry) -> bool {
        let Stamp { clock, time, .. } = entry.stamp;
        match entry.event {
            Event::Setting(Setting::Collector(_) | Setting::Starting) => {
                run.named_its_collector() || run.has_worked() || clock != run.clock()
            }
            Event::Setting(_) if clock == run.clock() => run.has_worked(),
            // The first line had lost some of its decorators, or was the application's.
            _ if clock > run.clock() => run.is_a_fragment() || entry.id.is_some(),
            _ => clock == run.clock() && clock != Clock::None && goes_back(run.latest(), time),
        }
    }

    #[cold]
    fn end_run(&mut self, next: &Entry) -> Result<(), ReadError> {
        let Some(run) = self.run.take() else { return Ok(()) };
        if next.stamp.clock > run.clock() && run.is_a_fragment() {
            run.lost_line().into_iter().for_each(|line| self.losses.unparsed.add(line));
            return Ok(());
        }
        let restarted = matches!(next.event, Event::Setting(_))
            || (self.format == Format::Legacy && next.stamp.time < Nanos::from_secs(60));
        self.losses.unexplained_restarts += u64::from(!restarted && run.has_worked());
        self.keep(*run)
    }

    fn keep(&mut self, run: Run) -> Result<(), ReadError> {
        if !run.has_worked() && !run.named_its_collector() {
            return Ok(());
        }
        if self.tracks.len() == MAX_TRACKS {
            return Err(ReadError::PastLimit(format!(
                "the log holds more than {MAX_TRACKS} runs of the JVM; divide it into several files"
            )));
        }
        self.tracks.push(run.close(&mut self.losses)?);
        Ok(())
    }

    /// Notes that the last run still wrote a line at `stamp`.
    pub fn lasted_until(&mut self, stamp: Stamp) {
        if let Some(run) = self.run.as_mut().filter(|run| run.clock() == stamp.clock) {
            run.advance(stamp.time);
        }
    }

    pub fn finish(mut self) -> Result<Trace, ReadError> {
        if let Some(run) = self.run.take() {
            self.keep(*run)?;
        }
        if self.tracks.is_empty() {
            return Err(ReadError::Unusable(format!(
                "this is a HotSpot log, but it ends before it names a collector or a collection. {}",
                self.format.advice()
            )));
        }
        if self.tracks.len() > 1 {
            for (index, track) in self.tracks.iter_mut().enumerate() {
                track.name = format!("{}, run {}", track.name, index + 1);
            }
        }
        let format = match (&self.version, self.format) {
            (Some(version), _) => format!("HotSpot GC log, JDK {version}"),
            (None, Format::Unified) => "HotSpot GC log, JDK 9 or later".to_owned(),
            (None, Format::Legacy) => "HotSpot GC log, JDK 8 or earlier".to_owned(),
        };
        let warnings = self.losses.warnings();
        Ok(Trace { runtime: Runtime::Jvm, format, tracks: self.tracks, warnings })
    }
}

/// Threads stamp a line before they queue to write it, so stamps can be a little out of order.
fn goes_back(latest: Nanos, time: Nanos) -> bool {
    let back = latest - time;
    back > Nanos::from_secs(10) || (back > Nanos::from_millis(100) && back > time)
}

/// Whether leaving this entry out could flatter the curve.
pub fn takes_time(entry: &Entry) -> bool {
    matches!(
        entry.event,
        Event::Pause(_) | Event::Concurrent { .. } | Event::Stall { .. } | Event::Safepoint(_)
    )
}
