//! Panda's log: a summary line for each cycle, with optional metrics before it and details after.

mod inputs;
mod line;
mod run;

use std::collections::BTreeMap;
use std::mem;

use inputs::Inputs;
use line::{Metric, Row, Summary, Young};
use run::Run;

use super::calendar::Calendar;
use super::hilog::Hilog;
use crate::model::{Trace, Warning, WarningCode, check_track_count};
use crate::read::ReadError;
use crate::read::format::{LogReader, Mark};
use crate::read::text::UnparsedLines;

pub fn recognises(line: &str) -> bool {
    Summary::parse(line).is_some()
}

pub fn mark(line: &str) -> Option<Mark> {
    let summary = Summary::parse(line)?;
    Some(Mark {
        wall_clock: Some(summary.end.since_new_year()),
        uptime: None,
        process: Hilog::of(line).thread.map(|(process, _)| process),
        cycle: Some(summary.number),
        opens_run: summary.number == 1,
    })
}

#[derive(Clone, Default)]
pub struct Reader {
    calendar: Calendar,
    /// By process id, which only hilog gives. The thread that collects may vary.
    processes: BTreeMap<Option<u64>, Process>,
    runs: Vec<Run>,
    lost_cycles: u64,
    unparsed: UnparsedLines,
}

#[derive(Clone, Default)]
struct Process {
    /// The index of its latest run.
    run: Option<usize>,
    /// The metrics for the cycle whose summary is still to come.
    coming: Inputs,
}

impl LogReader for Reader {
    fn feed(&mut self, lines: &str) -> Result<(), ReadError> {
        lines.lines().try_for_each(|line| self.line(line))
    }

    fn finish(self: Box<Self>) -> Result<Trace, ReadError> {
        let lost = (self.lost_cycles > 0).then(|| {
            let message = format!(
                "The cycle numbers skip {}, so lines were lost and pauses are missing.",
                self.lost_cycles
            );
            Warning::new(WarningCode::CyclesMissing, message)
        });
        let warnings = lost.into_iter().chain(self.unparsed.warning()).collect();
        let tracks = self.runs.into_iter().map(Run::finish).collect::<Result<_, _>>()?;
        super::trace("Ark Panda GC log", tracks, warnings)
    }
}

impl Reader {
    fn line(&mut self, line: &str) -> Result<(), ReadError> {
        let pid = || Hilog::of(line).thread.map(|(process, _)| process);
        if let Some(summary) = Summary::parse(line) {
            return self.summary(pid(), &summary);
        }
        if Summary::resembles(line) {
            self.unparsed.add(line);
            // The details on either side of it must not go to another cycle.
            let process = self.process(pid())?;
            process.coming = Inputs::default();
            return process.run.map_or(Ok(()), |run| self.runs[run].end_cycle());
        }
        let message = line::message(line).unwrap_or(line);
        if let Some(metric) = Metric::parse(message) {
            self.process(pid())?.coming.add_metric(&metric);
        } else if let Some(young) = Young::parse(message) {
            self.run(pid()).into_iter().for_each(|run| run.add_young(&young));
        } else if let Some(row) = Row::parse(message) {
            self.run(pid()).map_or(Ok(()), |run| run.add_row(&row))?;
        }
        Ok(())
    }

    fn summary(&mut self, pid: Option<u64>, summary: &Summary) -> Result<(), ReadError> {
        let end = self.calendar.place(summary.end);
        let process = self.process(pid)?;
        let (latest, inputs) = (process.run, mem::take(&mut process.coming));
        let continued = latest.and_then(|run| Some((run, self.runs[run].skipped(summary, end)?)));
        let run = match continued {
            Some((run, skipped)) => {
                self.lost_cycles = self.lost_cycles.saturating_add(skipped);
                run
            }
            None => self.start_run(pid, summary)?,
        };
        self.runs[run].add_cycle(summary, end, inputs)
    }

    fn start_run(&mut self, pid: Option<u64>, summary: &Summary) -> Result<usize, ReadError> {
        let run = self.runs.len();
        check_track_count(run + 1)?;
        self.runs.push(Run::new(match pid {
            Some(pid) => format!("{}, process {pid}", summary.collector),
            None if run > 0 => format!("{}, run {}", summary.collector, run + 1),
            None => summary.collector.to_owned(),
        }));
        self.process(pid)?.run = Some(run);
        Ok(run)
    }

    fn process(&mut self, pid: Option<u64>) -> Result<&mut Process, ReadError> {
        if !self.processes.contains_key(&pid) {
            check_track_count(self.processes.len() + 1)?;
        }
        Ok(self.processes.entry(pid).or_default())
    }

    fn run(&mut self, pid: Option<u64>) -> Option<&mut Run> {
        Some(&mut self.runs[self.processes.get(&pid)?.run?])
    }
}
