//! Feeds one writer's lines to one reader, and watches them for what no reader can see: lines
//! that come twice, processes that nothing tells apart, and the collector's timestamps.
//!
//! Of a plain log only samples are watched, since these faults run through a whole log.

use rustc_hash::FxHashMap;

use super::blocks::Lines;
use super::continuity::Continuity;
use super::dates::Dates;
use super::repeats::Repeats;
use crate::model::{MAX_TRACKS, Nanos, Trace, Warning, WarningCode};
use crate::read::ReadError;
use crate::read::format::{LogFormat, LogReader};

/// Bytes that are sampled at the start of a log, and then at either end of each block.
const FIRST_SAMPLE: usize = 256 << 10;
const SAMPLE: usize = 4 << 10;

#[derive(Clone)]
pub struct Feed<'a> {
    format: &'a LogFormat,
    reader: Box<dyn LogReader>,
    repeats: Repeats,
    /// By the process that the lines themselves name.
    processes: FxHashMap<Option<u64>, Continuity>,
    dates: Dates,
}

impl<'a> Feed<'a> {
    pub fn new(format: &'a LogFormat) -> Self {
        let (repeats, processes, dates) = Default::default();
        Self { format, reader: (format.reader)(), repeats, processes, dates }
    }

    pub fn add(&mut self, lines: &Lines) -> Result<(), ReadError> {
        if lines.records.is_empty() {
            let head = if self.processes.is_empty() { FIRST_SAMPLE } else { 0 };
            sample(&lines.text, head).for_each(|line| self.watch(line, None));
        }
        for (record, time) in lines.records() {
            record.lines().for_each(|line| self.watch(line, time));
        }
        self.reader.feed(&self.repeats.filter(&lines.text, self.format))
    }

    fn watch(&mut self, line: &str, time: Option<Nanos>) {
        if !(self.format.recognises)(line) {
            return;
        }
        let mark = (self.format.mark)(line).unwrap_or_default();
        if self.repeats.watch(line, mark) || self.processes.len() > MAX_TRACKS {
            return;
        }
        let is_break = self.processes.entry(mark.process).or_default().add(mark, time);
        self.dates.add(mark, time, is_break);
    }

    pub fn finish(self, zone_assumed: bool) -> Result<Trace, ReadError> {
        let mut trace = self.reader.finish()?;
        if self.processes.values().any(Continuity::is_mixed) {
            let message = "Several processes wrote these lines at once, and nothing in them says \
                           which wrote which, so the curve cannot be trusted. Export the log with \
                           each line's pod or process id, or give one process's lines.";
            trace.warnings.insert(0, Warning::new(WarningCode::WritersMixed, message));
        }
        trace.warnings.extend(self.repeats.warning());
        if self.dates.apply(&mut trace.tracks) && zone_assumed {
            let message = "The dates come from the log collector's timestamps, which have no time \
                           zone and were taken for UTC. If that is wrong, give `started`.";
            trace.warnings.push(Warning::new(WarningCode::ZoneAssumed, message));
        }
        Ok(trace)
    }
}

/// The lines at the two ends of `text`, with at least `head` bytes from its start.
pub fn sample(text: &str, head: usize) -> impl Iterator<Item = &str> {
    let next_line = |at: usize| Some(at + memchr::memchr(b'\n', text.as_bytes().get(at..)?)? + 1);
    let head = next_line(head.max(SAMPLE)).unwrap_or(text.len());
    let tail = memchr::memrchr(b'\n', &text.as_bytes()[..text.len().saturating_sub(SAMPLE)]);
    text[..head].lines().chain(text[tail.map_or(0, |end| end + 1).max(head)..].lines())
}
