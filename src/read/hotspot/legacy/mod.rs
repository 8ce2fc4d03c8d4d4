//! The log of JDK 8 and before: what `-XX:+PrintGC` and `-XX:+PrintGCDetails` write.
//!
//! It is a stream of bracketed records, into which other threads write at any point. This counts
//! the brackets, and [`translator`] turns what they hold into the events of a unified log.

mod concurrent;
mod details;
mod record;
mod timestamp;
mod translator;

use self::concurrent::is_concurrent;
use self::details::Header;
use self::record::{Kind, Record};
use self::translator::Translator;
use super::event::{Clock, Timestamp};
use super::unified::stalls::LOCKER_STARTS;
use crate::model::{LimitExceeded, Trace};
use crate::read::ReadError;
use crate::read::format::{LogReader, Mark};
use crate::read::text::{find, has};

const STOPPED: &str = "Total time for which application threads were stopped: ";
const RUNNING: &str = "Application time: ";

/// More than a JVM writes in a line. Each one can cost a look at the rest of the line.
const MAX_BRACKETS: usize = 200;

pub fn recognises(line: &str) -> bool {
    if Header::flags(line).is_some() || Header::version(line).is_some() {
        return true;
    }
    let opens_record = |at: usize| {
        let (before, rest) = (&line[..at], &line[at + 1..]);
        Kind::of(rest).is_some()
            && (timestamp::split(before).1.clock != Clock::None || has(rest, " secs]"))
    };
    let stamped_stop = || {
        plain_message(line, STOPPED).is_some_and(|(timestamp, _)| timestamp.clock != Clock::None)
    };
    memchr::memchr_iter(b'[', line.as_bytes()).take(8).any(opens_record)
        || (line.ends_with(" seconds") && stamped_stop())
}

pub fn mark(line: &str) -> Option<Mark> {
    let timestamp = match line.split_once('[') {
        Some((before, rest)) if Kind::of(rest).is_some() || is_concurrent(rest) => {
            timestamp::split(before).1
        }
        _ => plain_message(line, STOPPED).or_else(|| plain_message(line, RUNNING))?.0,
    };
    (timestamp.clock != Clock::None).then(|| Mark {
        wall_clock: timestamp.wall_clock(),
        uptime: (timestamp.clock != Clock::Wall).then_some(timestamp.time),
        ..Mark::default()
    })
}

/// A message without brackets that begins with `words`, and its timestamp.
fn plain_message<'a>(line: &'a str, words: &str) -> Option<(Timestamp<'a>, &'a str)> {
    let (before, message) = line.split_at(find(line, words)?);
    Some((timestamp::split(before).1, message))
}

#[derive(Clone)]
pub struct Reader {
    translator: Translator,
    record: Option<Record>,
    /// Whether a class histogram is open outside any record.
    in_histogram: bool,
}

impl Reader {
    pub fn boxed() -> Box<dyn LogReader> {
        Box::new(Self { translator: Translator::new(), record: None, in_histogram: false })
    }

    fn line(&mut self, line: &str) -> Result<(), LimitExceeded> {
        if self.translator.header(line)? {
            return self.abandon_record();
        }
        match &mut self.record {
            Some(_) if details::is_histogram_row(line) => return Ok(()),
            Some(record) if continues_record(line) => record.spans_lines = true,
            Some(_) => return self.translator.other_text(line),
            None if self.translator.after_pause(line)? => return Ok(()),
            None => {}
        }
        let rest = self.brackets(line)?;
        match &mut self.record {
            Some(record) if record.is_too_large() => self.abandon_record(),
            Some(record) => {
                record.push(rest);
                Ok(())
            }
            None => self.outside_records(rest),
        }
    }

    /// Follows the brackets of a line, and gives what is after the last.
    fn brackets<'a>(&mut self, line: &'a str) -> Result<&'a str, LimitExceeded> {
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
            if self.record.as_ref().is_some_and(Record::is_too_large) {
                self.abandon_record()?;
            }
        }
        if has(rest, " secs]") {
            self.translator.unparsed(rest)?;
        }
        Ok("")
    }

    /// Takes a `[` between `before` and `rest`, and gives what is left of the line.
    fn open<'a>(&mut self, before: &str, rest: &'a str) -> Result<&'a str, LimitExceeded> {
        let (before, timestamp) = timestamp::split(before);
        match &mut self.record {
            Some(record) => record.push(before),
            None => self.outside_records(before)?,
        }
        // These belong to no record, wherever they stand.
        if is_concurrent(rest) || rest.starts_with("G1Ergonomics") {
            let (inner, rest) = rest.split_once(']').unwrap_or((rest, ""));
            match is_concurrent(inner) {
                true => self.translator.concurrent(timestamp, inner)?,
                false => self.translator.ergonomics(inner, self.record.as_ref())?,
            }
            return Ok(rest);
        }
        match (Kind::of(rest), &mut self.record) {
            (None, None) => self.in_histogram |= rest.starts_with("Class Histogram"),
            (None, Some(record)) => self.translator.inner_began(record, rest)?,
            (Some(_), Some(record)) if record.may_hold_collection => {
                record.may_hold_collection = false;
                self.translator.inner_began(record, rest)?;
            }
            (Some(kind), _) => {
                self.abandon_record()?;
                self.in_histogram = false;
                self.record = self.translator.record_began(kind, timestamp, rest)?;
            }
        }
        Ok(rest)
    }

    fn close(&mut self, before: &str) -> Result<(), LimitExceeded> {
        if self.record.is_none() && self.in_histogram && before.starts_with(", ") {
            self.in_histogram = false;
            return Ok(());
        }
        let Some(record) = &mut self.record else {
            return self.translator.unmatched_bracket(before);
        };
        record.push(before);
        let id = record.id;
        if let Some(result) = record.close_inner(|inner| self.translator.inner_ended(id, &inner)) {
            return result;
        }
        // Without a duration, the bracket is someone else's.
        let Some(duration) = record::duration(record.text()) else { return Ok(()) };
        self.translator.record_ended(record, duration)?;
        self.record = None;
        Ok(())
    }

    fn outside_records(&mut self, text: &str) -> Result<(), LimitExceeded> {
        if text.len() < "Heap".len() {
            return Ok(());
        }
        if let Some((timestamp, message)) = plain_message(text, STOPPED) {
            self.translator.stopped(timestamp, message)
        } else if let Some((timestamp, message)) = plain_message(text, RUNNING) {
            self.translator.application_time(timestamp, &message[RUNNING.len()..])
        } else if has(text, " locked")
            && let Some((timestamp, message)) =
                LOCKER_STARTS.iter().find_map(|it| plain_message(text, it))
        {
            self.translator.locker(timestamp, message)
        } else {
            self.translator.other_text(text)
        }
    }

    fn abandon_record(&mut self) -> Result<(), LimitExceeded> {
        self.record.take().map_or(Ok(()), |record| self.translator.record_lost(&record))
    }
}

/// Whether a line can be more of an open record. Heap dumps and the application's output have
/// brackets that do not pair up.
fn continues_record(line: &str) -> bool {
    let opens_known = |at: usize| {
        let rest = &line[at + 1..];
        Kind::of(rest).is_some()
            || rest.starts_with("G1Ergonomics")
            || rest.starts_with("Class Histogram")
            || super::vocabulary::collector(rest).is_some()
    };
    line.starts_with(" (")
        || has(line, " secs]")
        || has(line, " sec]")
        || has(line, " ms]")
        || has(line, "K->")
        || memchr::memchr_iter(b'[', line.as_bytes()).any(opens_known)
}

impl LogReader for Reader {
    fn feed(&mut self, lines: &str) -> Result<(), ReadError> {
        Ok(lines.lines().try_for_each(|line| self.line(line))?)
    }

    fn finish(mut self: Box<Self>) -> Result<Trace, ReadError> {
        self.abandon_record()?;
        self.translator.finish()
    }
}
