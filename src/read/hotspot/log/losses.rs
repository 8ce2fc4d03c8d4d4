//! Keeps count of what a log lacks, to say so: a stretch without its lines looks free of GC.

use crate::model::{Warning, WarningCode};
use crate::read::hotspot::event::{Entry, Event};
use crate::read::text::UnparsedLines;

#[derive(Clone, Default)]
pub struct Losses {
    pub unparsed: UnparsedLines,
    /// Pauses that began as their run's log ended.
    pub cut_pauses: u64,
    /// Pauses that began and have no result line, though the log goes on.
    pub lost_pauses: u64,
    /// Numbers that no `GC(n)` has, between others that do.
    pub skipped_collections: u64,
    /// What `-Xlog:async` says that it had no room for.
    pub dropped_lines: u64,
    /// Times that the timestamps went back without the JVM saying that it had started.
    pub unexplained_restarts: u64,
    pub repeated_lines: u64,
}

impl Losses {
    /// Counts an entry that is in no run.
    pub fn skip(&mut self, entry: &Entry) {
        if let Event::Dropped(lines) = entry.event {
            self.dropped_lines = self.dropped_lines.saturating_add(lines);
        } else if entry.event == Event::Unparsed || entry.takes_time() {
            self.unparsed.add(entry.line);
        }
    }

    pub fn warnings(&self) -> Vec<Warning> {
        let Self { cut_pauses, lost_pauses, skipped_collections, dropped_lines, .. } = *self;
        let counted = [
            (cut_pauses, WarningCode::CutOff, "The log ends inside a pause, which is left out.".to_owned()),
            (
                lost_pauses,
                WarningCode::PausesMissing,
                format!("Pauses that begin and have no result line are left out: {lost_pauses}."),
            ),
            (
                skipped_collections,
                WarningCode::CyclesMissing,
                format!(
                    "The collections' numbers skip {skipped_collections}, whose work is missing \
                     from the answers."
                ),
            ),
            (
                dropped_lines,
                WarningCode::EventsDropped,
                format!(
                    "The JVM dropped {dropped_lines} of its lines, so GC work may be missing. \
                     Raise -XX:AsyncLogBufferSize, or leave out -Xlog:async."
                ),
            ),
            (
                self.unexplained_restarts,
                WarningCode::TimeGoesBack,
                "The timestamps go back where the JVM does not say that it started, so a new track \
                 begins there. If rotated files were joined out of order, give them as separate \
                 files instead."
                    .to_owned(),
            ),
            (
                self.repeated_lines,
                WarningCode::LinesRepeated,
                "Two of the JVM's log outputs went to one stream. Lines that came twice count once."
                    .to_owned(),
            ),
        ];
        let that_occurred = counted.into_iter().filter(|&(count, ..)| count > 0);
        let warnings = that_occurred.map(|(_, code, message)| Warning::new(code, message));
        self.unparsed.warning().into_iter().chain(warnings).collect()
    }
}
