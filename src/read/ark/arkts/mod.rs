//! ArkTS's hilog lines. Each thread with a virtual machine has a heap, and so a track, of its own.

mod line;
mod thread;

use std::collections::BTreeMap;

use line::{Row, Summary};
use thread::Thread;

use super::calendar::{Calendar, Timestamp};
use super::hilog::Hilog;
use crate::model::{Nanos, Trace, Warning, WarningCode, check_track_count};
use crate::read::ReadError;
use crate::read::format::{LogReader, Mark};
use crate::read::text::UnparsedLines;

/// Unless told otherwise, the runtime logs only pauses longer than this, and says so each time.
const LONG_PAUSE: Nanos = Nanos::from_millis(40);
const LONG_PAUSE_NOTE: &str = "Has checked a long time gc";

pub fn recognises(line: &str) -> bool {
    Summary::parse(line).is_some()
}

/// Every line of a device's log has a timestamp, whoever wrote it.
pub fn mark(line: &str) -> Option<Mark> {
    let Hilog { timestamp, thread } = Hilog::of(line);
    let (wall_clock, process) = (timestamp.map(Timestamp::since_new_year), thread.map(|it| it.1));
    Some(Mark { wall_clock, process, ..Mark::default() }).filter(|mark| *mark != Mark::default())
}

#[derive(Clone, Default)]
pub struct Reader {
    calendar: Calendar,
    threads: Vec<Thread>,
    /// The latest of `threads` for each process and thread id, with timestamps and without.
    indexes: BTreeMap<(Option<(u64, u64)>, bool), usize>,
    /// Where the last summary went, and rows with no prefix go.
    latest: Option<usize>,
    pauses: usize,
    long_pauses: usize,
    long_pause_notes: usize,
    /// The first summary, if it has no timestamp.
    first_without_timestamp: Option<String>,
    unparsed: UnparsedLines,
}

impl LogReader for Reader {
    fn feed(&mut self, lines: &str) -> Result<(), ReadError> {
        lines.lines().try_for_each(|line| self.line(line))
    }

    fn finish(mut self: Box<Self>) -> Result<Trace, ReadError> {
        // One such summary ahead of dated ones is a line that lost its start, not another thread.
        if let (Some(line), [first, _, ..]) = (&self.first_without_timestamp, &*self.threads)
            && first.collections() == 1
            && self.indexes.keys().any(|&(_, has_timestamp)| has_timestamp)
        {
            self.unparsed.add(line);
            self.threads.remove(0);
        }
        let warnings = self.only_long_pauses().into_iter().chain(self.unparsed.warning()).collect();
        let tracks = self.threads.into_iter().map(Thread::finish).collect();
        super::trace("ArkTS hilog", tracks, warnings)
    }
}

impl Reader {
    fn line(&mut self, line: &str) -> Result<(), ReadError> {
        if let Some(summary) = Summary::parse(line) {
            self.summary(line, &summary)?;
        } else if let Some(row) = Row::parse(line) {
            self.writer_of(line).map_or(Ok(()), |thread| thread.add_row(&row))?;
        } else if Row::ends_block(line) {
            self.writer_of(line).into_iter().for_each(Thread::end_rows);
        } else if Summary::resembles(line) {
            self.unparsed.add(line);
            self.writer_of(line).into_iter().for_each(Thread::end_rows);
        } else if line.contains(LONG_PAUSE_NOTE) {
            self.long_pause_notes += 1;
        }
        Ok(())
    }

    fn summary(&mut self, line: &str, summary: &Summary) -> Result<(), ReadError> {
        let hilog = Hilog::of(line);
        let end = hilog.timestamp.map(|timestamp| self.calendar.place(timestamp));
        if self.threads.is_empty() && end.is_none() {
            self.first_without_timestamp = Some(line.to_owned());
        }
        let key = (hilog.thread, end.is_some());
        let index = match self.indexes.get(&key) {
            Some(&index) if self.threads[index].goes_on_at(end) => index,
            _ => {
                check_track_count(self.threads.len() + 1)?;
                self.indexes.insert(key, self.threads.len());
                self.threads.push(Thread::new(hilog));
                self.threads.len() - 1
            }
        };
        self.latest = Some(index);
        self.pauses += 1;
        self.long_pauses += usize::from(summary.pause >= LONG_PAUSE);
        self.threads[index].add_collection(summary, end)
    }

    fn writer_of(&mut self, line: &str) -> Option<&mut Thread> {
        let index = match Hilog::of(line) {
            Hilog { thread: None, .. } => self.latest?,
            Hilog { thread, timestamp } => *self.indexes.get(&(thread, timestamp.is_some()))?,
        };
        Some(&mut self.threads[index])
    }

    fn only_long_pauses(&self) -> Option<Warning> {
        (self.long_pauses.max(self.long_pause_notes) >= self.pauses).then(|| {
            let message = format!(
                "The log seems to hold only the long pauses, as it does by default (those over \
                 {LONG_PAUSE}), so the results look far better than the truth. To log them all, \
                 run `hdc shell param set persist.ark.properties 0x905d` and reboot."
            );
            Warning::new(WarningCode::OnlyLongPauses, message)
        })
    }
}
