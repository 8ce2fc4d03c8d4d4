//! The log of JDK 8 and before: what `-XX:+PrintGC` and `-XX:+PrintGCDetails` write.
//!
//! It is a stream of bracketed records, into which other threads write at any point. This counts
//! the brackets, and [`narrator`] retells what they hold as the events of a unified log.

mod concurrent;
mod details;
mod narrator;
mod record;
mod stamp;

use self::concurrent::is_concurrent;
use self::details::Banner;
use self::narrator::Narrator;
use self::record::{Kind, Record};
use super::event::{Clock, Stamp};
use super::scan::{find, has};
use crate::model::Trace;
use crate::read::ReadError;
use crate::read::format::{LogReader, Mark};

const STOPPED: &str = "Total time for which application threads were stopped: ";
const RUNNING: &str = "Application time: ";

/// More than a JVM writes in a line. Each one can cost a look at the rest of the line.
const MAX_BRACKETS: usize = 200;

pub fn recognises(line: &str) -> bool {
    if Banner::flags(line).is_some() || Banner::version(line).is_some() {
        return true;
    }
    let opens_record = |at: usize| {
        let (before, rest) = (&line[..at], &line[at + 1..]);
        Kind::of(rest).is_some()
            && (stamp::split(before).1.clock != Clock::None || has(rest, " secs]"))
    };
    let stamped_stop = || plain(line, STOPPED).is_some_and(|(stamp, _)| stamp.clock != Clock::None);
    memchr::memchr_iter(b'[', line.as_bytes()).take(8).any(opens_record)
        || (line.ends_with(" seconds") && stamped_stop())
}

pub fn mark(line: &str) -> Option<Mark> {
    let stamp = match line.split_once('[') {
        Some((before, rest)) if Kind::of(rest).is_some() || is_concurrent(rest) => {
            stamp::split(before).1
        }
        _ => plain(line, STOPPED).or_else(|| plain(line, RUNNING))?.0,
    };
    (stamp.clock != Clock::None).then(|| Mark {
        wall_clock: stamp.wall_clock(),
        uptime: (stamp.clock != Clock::Wall).then_some(stamp.time),
        ..Mark::default()
    })
}

/// A message without brackets that begins with `words`, and its stamp.
fn plain<'a>(line: &'a str, words: &str) -> Option<(Stamp<'a>, &'a str)> {
    let (before, message) = line.split_at(find(line, words)?);
    Some((stamp::split(before).1, message))
}

pub struct Reader {
    narrator: Narrator,
    record: Option<Record>,
}

impl Reader {
    pub fn boxed() -> Box<dyn LogReader> {
        Box::new(Self { narrator: Narrator::new(), record: None })
    }

    fn line(&mut self, line: &str) -> Result<(), ReadError> {
        if self.narrator.banner(line)? {
            return self.abandon_record();
        }
        match &mut self.record {
            Some(record) if continues_record(line) => record.spans_lines = true,
            Some(_) => return self.narrator.remark(line),
            None if self.narrator.after_pause(line)? => return Ok(()),
            None => {}
        }
        let rest = self.brackets(line)?;
        match &mut self.record {
            Some(record) if record.is_overgrown() => self.abandon_record(),
            Some(record) => {
                record.push(rest);
                Ok(())
            }
            None => self.outside_records(rest),
        }
    }

    /// Follows the brackets of a line, and gives what is after the last.
    fn brackets<'a>(&mut self, line: &'a str) -> Result<&'a str, ReadError> {
        let mut rest = line;
        for _ in 0..MAX_BRACKETS {
            let Some(at) = memchr::memchr2(b'[', b']', rest.as_bytes()) else { return Ok(rest) };
            let (before, opens) = (&rest[..at], rest.as_bytes()[at] == b'[');
            rest = &rest[at + 1..];
            if opens {
                rest = self.open(before, rest)?;
            } else {
                self.close(before)?;
            }
            if self.record.as_ref().is_some_and(Record::is_overgrown) {
                self.abandon_record()?;
            }
        }
        if has(rest, " secs]") {
            self.narrator.puzzle(rest)?;
        }
        Ok("")
    }

    /// Takes a `[` between `before` and `rest`, and gives what is left of the line.
    fn open<'a>(&mut self, before: &str, rest: &'a str) -> Result<&'a str, ReadError> {
        let (before, stamp) = stamp::split(before);
        match &mut self.record {
            Some(record) => record.push(before),
            None => self.outside_records(before)?,
        }
        // These belong to no record, wherever they stand.
        if is_concurrent(rest) || rest.starts_with("G1Ergonomics") {
            let (aside, rest) = rest.split_once(']').unwrap_or((rest, ""));
            match is_concurrent(aside) {
                true => self.narrator.concurrent(stamp, aside)?,
                false => self.narrator.explanation(aside, self.record.as_ref())?,
            }
            return Ok(rest);
        }
        match (Kind::of(rest), &mut self.record) {
            (None, None) => {}
            (None, Some(record)) => self.narrator.inner_began(record, rest)?,
            (Some(_), Some(record)) if record.may_hold_collection => {
                record.may_hold_collection = false;
                self.narrator.inner_began(record, rest)?;
            }
            (Some(kind), _) => {
                self.abandon_record()?;
                self.record = self.narrator.record_began(kind, stamp, rest)?;
            }
        }
        Ok(rest)
    }

    fn close(&mut self, before: &str) -> Result<(), ReadError> {
        let Some(record) = &mut self.record else { return self.narrator.stray_end(before) };
        record.push(before);
        let id = record.id;
        if let Some(told) = record.close_inner(|inner| self.narrator.inner_ended(id, &inner)) {
            return told;
        }
        // Without a duration, the bracket is someone else's.
        let Some(duration) = record::duration(record.text()) else { return Ok(()) };
        self.narrator.record_ended(record, duration)?;
        self.record = None;
        Ok(())
    }

    fn outside_records(&mut self, text: &str) -> Result<(), ReadError> {
        if text.len() < "Heap".len() {
            return Ok(());
        }
        if let Some((stamp, message)) = plain(text, STOPPED) {
            self.narrator.stopped(stamp, message)
        } else if let Some((stamp, message)) = plain(text, RUNNING) {
            self.narrator.ran(stamp, &message[RUNNING.len()..])
        } else {
            self.narrator.remark(text)
        }
    }

    fn abandon_record(&mut self) -> Result<(), ReadError> {
        self.record.take().map_or(Ok(()), |record| self.narrator.record_lost(&record))
    }
}

/// Whether a line can be more of an open record. Heap dumps and the application's output have
/// brackets that do not pair up.
fn continues_record(line: &str) -> bool {
    let opens_known = |at: usize| {
        let rest = &line[at + 1..];
        Kind::of(rest).is_some()
            || rest.starts_with("G1Ergonomics")
            || super::vocabulary::collector(rest).is_some()
    };
    line.starts_with(" (")
        || has(line, " secs]")
        || has(line, " ms]")
        || has(line, "K->")
        || memchr::memchr_iter(b'[', line.as_bytes()).any(opens_known)
}

impl LogReader for Reader {
    fn feed(&mut self, lines: &str) -> Result<(), ReadError> {
        lines.lines().try_for_each(|line| self.line(line))
    }

    fn finish(mut self: Box<Self>) -> Result<Trace, ReadError> {
        self.abandon_record()?;
        self.narrator.finish()
    }
}
