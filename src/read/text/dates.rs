//! Dates the tracks of a log that has only uptimes, by a log collector's timestamps.
//!
//! A line's timestamp less its uptime is when its process started. A reader may make many tracks
//! of one writer's lines, so each track takes the run whose lines best match its collections.

use rustc_hash::FxHashMap;

use crate::model::{Nanos, Track};
use crate::read::format::Mark;

const LINES_PER_RUN: usize = 64;
/// Each track is tried with each run, so both are limited.
const MAX_RUNS: usize = 512;
/// How far a collection's start or end can be from the uptime in its line.
const TOLERANCE: Nanos = Nanos::from_millis(2);
const SECOND: u64 = Nanos::from_secs(1).0;

/// A line's uptime and the collector's timestamp.
type TimedLine = (Nanos, Nanos);

#[derive(Clone, Default)]
pub struct Dates {
    /// The first lines of each run.
    runs: Vec<Vec<TimedLine>>,
    /// The latest run of each process.
    current: FxHashMap<Option<u64>, usize>,
}

impl Dates {
    pub fn add(&mut self, mark: Mark, timestamp: Option<Nanos>, is_break: bool) {
        let Some(line) = mark.uptime.zip(timestamp) else { return };
        match self.current.get(&mark.process).filter(|_| !is_break) {
            Some(&run) if self.runs[run].len() < LINES_PER_RUN => self.runs[run].push(line),
            None if self.runs.len() < MAX_RUNS => {
                self.current.insert(mark.process, self.runs.len());
                self.runs.push(vec![line]);
            }
            Some(_) => {}
            None => _ = self.current.remove(&mark.process),
        }
    }

    /// Says whether any track got a date.
    pub fn apply(mut self, tracks: &mut [Track]) -> bool {
        let mut any = false;
        let undated = tracks.iter_mut().filter(|it| it.wall_clock_start.is_none());
        for track in undated.take(MAX_RUNS) {
            let matches = self.runs.iter().map(|run| matching_lines(track, run)).enumerate();
            let Some((run, lines)) = matches.rev().max_by_key(|(_, lines)| lines.len()) else {
                break;
            };
            if let Some(started) = start_of_process(&lines) {
                track.wall_clock_start = Some(started + track.origin);
                self.runs.remove(run);
                any = true;
            }
        }
        any
    }
}

/// The lines at which one of the track's collections starts or ends, each with that one's end.
fn matching_lines(track: &Track, run: &[TimedLine]) -> Vec<(TimedLine, Nanos)> {
    let matching = |&(uptime, timestamp): &TimedLine| {
        let is_near = |time: Nanos| (track.origin + time).0.abs_diff(uptime.0) <= TOLERANCE.0;
        let begun =
            track.collections.partition_point(|it| track.origin + it.start <= uptime + TOLERANCE);
        let mut latest = track.collections[..begun].iter().rev().take(2);
        let collection = latest.find(|it| is_near(it.start) || is_near(it.end))?;
        Some(((uptime, timestamp), track.origin + collection.end))
    };
    run.iter().filter_map(matching).collect()
}

/// Some formats write a line at its uptime, and others only when its collection is over. The right
/// assumption is the one under which the lines agree best.
fn start_of_process(lines: &[(TimedLine, Nanos)]) -> Option<Nanos> {
    let last = lines.len().checked_sub(1)?;
    // A timestamp that was cut to whole seconds is early by up to one.
    let is_coarse = lines.iter().all(|((_, timestamp), _)| timestamp.0 % SECOND == 0);
    let estimates = [false, true].map(|at_end| {
        let start = |&((uptime, timestamp), end): &_| timestamp - if at_end { end } else { uptime };
        let mut starts: Vec<Nanos> = lines.iter().map(start).collect();
        starts.sort();
        (
            starts[last - last / 4] - starts[last / 4],
            starts[if is_coarse { last } else { last / 2 }],
        )
    });
    estimates.into_iter().min_by_key(|&(spread, _)| spread).map(|(_, start)| start)
}
