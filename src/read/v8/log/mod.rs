//! Logs: the lines of `--trace-gc` and `--trace-gc-nvp`, and the block that a crash prints.

mod history;
mod isolate;
mod line;
mod plain;

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use self::history::Arrival;
use self::isolate::Isolate;
use self::line::{Record, Writer};
use super::nvp;
use super::report::Report;
use crate::model::{Runtime, Trace, Warning, WarningCode, check_track_count};
use crate::read::ReadError;
use crate::read::format::{LogReader, Mark};
use crate::read::text::UnparsedLines;

const CRASH_HEADING: &str = "<--- Last few GCs --->";
/// V8 cuts each record of a crash block at this many bytes.
const CRASH_RECORD_LENGTH: usize = 255;
/// How the records of collections begin.
const OPENINGS: [&str; 6] =
    ["Scavenge ", "Mark-", "Minor Mark-", "Incremental Mark-", "pause=", "GC: {"];

pub fn recognises(line: &str) -> bool {
    line.ends_with(CRASH_HEADING) || mark(line).is_some()
}

pub fn mark(line: &str) -> Option<Mark> {
    line::records(line).find_map(|record| {
        let Writer::Isolate(id) = record.writer else { return None };
        let (uptime, process) = (Some(record.timestamp), Some(FxBuildHasher.hash_one(id)));
        parse(record.body).map(|_| Mark { uptime, process, ..Mark::default() })
    })
}

fn parse(body: &str) -> Option<Report<'_>> {
    if body.starts_with("pause=") {
        nvp::from_pairs(body)
    } else if let Some(json) = body.strip_prefix("GC: ") {
        nvp::from_json(json)
    } else {
        plain::parse(body)
    }
}

/// Tells a damaged collection from the other messages that V8 prints with a timestamp.
fn looks_like_a_collection(body: &str) -> bool {
    OPENINGS.iter().any(|opening| body.starts_with(opening) || opening.starts_with(body))
        || body.contains(") -> ") && body.contains(" / ")
}

/// Where the reader stands with respect to a crash block.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Crash {
    #[default]
    Outside,
    AfterHeading,
    AmongRecords,
}

#[derive(Clone, Default)]
pub struct Reader {
    isolates: Vec<Isolate>,
    /// The latest run of each `pid:address`.
    running: FxHashMap<String, usize>,
    /// The `pid:address` of the latest record.
    latest: String,
    crash: Crash,
    crash_count: u64,
    has_pairs: bool,
    unparsed: UnparsedLines,
}

impl LogReader for Reader {
    fn feed(&mut self, lines: &str) -> Result<(), ReadError> {
        lines.split_terminator('\n').try_for_each(|line| self.line(line))
    }

    fn finish(self: Box<Self>) -> Result<Trace, ReadError> {
        if self.isolates.is_empty() {
            return Err(ReadError::Unusable(
                "this is V8's output, but it holds no whole GC line; record with node --trace-gc"
                    .to_owned(),
            ));
        }
        let mut warnings = Vec::from_iter(self.unparsed.warning());
        if self.isolates.iter().any(|isolate| isolate.history.is_only_a_crash()) {
            warnings.push(Warning::new(
                WarningCode::CrashBlockOnly,
                "For at least one isolate there are only the last few collections, which V8 \
                 printed as it ran out of memory. Record with node --trace-gc to see the whole run.",
            ));
        }
        let flag = if self.has_pairs { "--trace-gc-nvp" } else { "--trace-gc" };
        Ok(Trace {
            runtime: Runtime::V8,
            format: format!("V8 {flag} log"),
            tracks: self.isolates.into_iter().map(Isolate::finish).collect(),
            warnings,
        })
    }
}

impl Reader {
    fn line(&mut self, line: &str) -> Result<(), ReadError> {
        let mut has_records = false;
        for record in line::records(line) {
            has_records = true;
            self.record(record)?;
        }
        if line.trim_end().ends_with(CRASH_HEADING) {
            self.crash = Crash::AfterHeading;
            self.crash_count += 1;
        } else if self.crash != Crash::Outside && !line.trim().is_empty() {
            // The block's first line may be the mere tail of a record.
            let may_go_on = self.crash == Crash::AfterHeading && !line.contains("<---");
            self.crash =
                if has_records || may_go_on { Crash::AmongRecords } else { Crash::Outside };
        }
        Ok(())
    }

    fn record(&mut self, record: Record) -> Result<(), ReadError> {
        let crash = (self.crash != Crash::Outside).then_some(self.crash_count);
        let Some(mut report) = parse(record.body) else {
            if matches!(record.writer, Writer::Isolate(_)) && looks_like_a_collection(record.body) {
                self.unparsed.add(record.text);
            }
            return Ok(());
        };
        match (record.writer, crash) {
            (Writer::Isolate(id), _) => id.clone_into(&mut self.latest),
            (Writer::Unnamed, Some(_)) => {}
            // The block is a ring buffer's content, so it begins anywhere in a record.
            (_, Some(_)) if self.crash == Crash::AfterHeading => return Ok(()),
            _ => {
                self.unparsed.add(record.text);
                return Ok(());
            }
        }
        if crash.is_some() && record.text.len() >= CRASH_RECORD_LENGTH {
            report.cause = report.cause.filter(|cause| !record.text.trim_end().ends_with(cause));
        }
        self.has_pairs |= record.body.starts_with("pause=") || record.body.starts_with("GC: ");

        let known = self.running.get(&self.latest).copied();
        let arrival =
            |index: usize| self.isolates[index].history.place(record.timestamp, &report, crash);
        let index = match known.zip(known.map(arrival)) {
            Some((_, Arrival::Repeat)) => return Ok(()),
            Some((index, Arrival::Next)) => index,
            Some((_, Arrival::Restart)) | None => self.start_run(known)?,
        };
        self.isolates[index].history.note(record.timestamp, &report, crash);
        self.isolates[index].add(record.timestamp, report)
    }

    /// Adds a track for the latest `pid:address`, whose run before was `previous`.
    fn start_run(&mut self, previous: Option<usize>) -> Result<usize, ReadError> {
        check_track_count(self.isolates.len() + 1)?;
        let run = previous.map_or(1, |index| self.isolates[index].run + 1);
        self.running.insert(self.latest.clone(), self.isolates.len());
        self.isolates.push(Isolate::new(&self.latest, run));
        Ok(self.isolates.len() - 1)
    }
}
