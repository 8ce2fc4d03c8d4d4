//! `GODEBUG=gctrace=1` logs: finds the cycles among other output, and sorts them into runs.

mod line;
mod run;

#[cfg(test)]
mod tests;

use line::Line;

use super::MAX_CYCLES;
use crate::model::{Runtime, Trace, Warning, WarningCode, check_track_count};
use crate::read::ReadError;
use crate::read::format::{LogReader, Mark};
use crate::read::text::UnparsedLines;

/// How many processes may be writing to one log at once, as under `go test ./...`.
const INTERLEAVED_RUNS: usize = 32;

pub fn recognises(text: &str) -> bool {
    mark(text).is_some()
}

pub fn mark(text: &str) -> Option<Mark> {
    let Line { number, uptime, .. } = line::candidates(text).find_map(Line::parse)?;
    Some(Mark {
        uptime: Some(uptime),
        cycle: Some(number),
        opens_run: number == 1,
        ..Mark::default()
    })
}

pub fn reader() -> Box<dyn LogReader> {
    Box::<Log>::default()
}

#[derive(Clone, Default)]
struct Log {
    /// Each run's cycles, with rising numbers.
    runs: Vec<Vec<Line>>,
    cycles: usize,
    unparsed: UnparsedLines,
}

impl LogReader for Log {
    fn feed(&mut self, lines: &str) -> Result<(), ReadError> {
        for text in line::candidates(lines) {
            let line = Line::parse(text);
            if line.is_none_or(|line| line.marking.is_none()) {
                self.unparsed.add(text);
            }
            line.map_or(Ok(()), |line| self.add(line))?;
        }
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<Trace, ReadError> {
        if self.runs.is_empty() {
            let message = "the log has no whole gctrace line; record with GODEBUG=gctrace=1";
            return Err(ReadError::Unusable(message.to_owned()));
        }
        let warnings = self.unparsed.warning().into_iter().chain(self.missing_cycles()).collect();
        let name = |index: usize| match self.runs.len() {
            1 => "Go process".to_owned(),
            _ => format!("Run {}", index + 1),
        };
        let tracks = self.runs.iter().enumerate().map(|(index, run)| run::track(name(index), run));
        let tracks = tracks.collect::<Result<_, _>>()?;
        Ok(Trace { runtime: Runtime::Go, format: "Go gctrace log".to_owned(), tracks, warnings })
    }
}

impl Log {
    fn add(&mut self, line: Line) -> Result<(), ReadError> {
        if self.runs.last().and_then(|run| run.last()) == Some(&line) && line.number > 1 {
            return Ok(()); // logged twice
        }
        match self.run_continued_by(&line) {
            Some(run) => self.runs[run].push(line),
            None => self.runs.push(vec![line]),
        }
        self.cycles += 1;
        check_track_count(self.runs.len())?;
        if self.cycles > MAX_CYCLES {
            return Err(ReadError::PastLimit(format!(
                "the log has more than {MAX_CYCLES} cycles; split it"
            )));
        }
        Ok(())
    }

    /// The latest run whose very next cycle this is; failing that, the last, if it can follow.
    fn run_continued_by(&self, line: &Line) -> Option<usize> {
        let step = |run: usize| {
            let last = self.runs[run].last().filter(|last| last.uptime <= line.uptime)?;
            line.number.checked_sub(last.number)
        };
        let mut recent = (0..self.runs.len()).rev().take(INTERLEAVED_RUNS);
        let last = self.runs.len().checked_sub(1);
        recent.find(|&run| step(run) == Some(1)).or(last.filter(|&run| step(run) > Some(0)))
    }

    fn missing_cycles(&self) -> Option<Warning> {
        let pairs = self.runs.iter().flat_map(|run| run.array_windows());
        let gaps = pairs.map(|[before, after]| after.number - before.number - 1);
        let cycles = match gaps.fold(0, u64::saturating_add) {
            0 => return None,
            1 => "1 cycle".to_owned(),
            count => format!("{count} cycles"),
        };
        let message =
            format!("The numbering skips {cycles}, whose work is missing from the answers.");
        Some(Warning::new(WarningCode::CyclesMissing, message))
    }
}
