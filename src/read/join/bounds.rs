//! Where in its run a file of a rotated log begins, and where it ends.

use std::io::Read;

use crate::read::ReadError;
use crate::read::format::{LogFormat, Mark};
use crate::read::text::{self, Layout, Summary, format_of};

/// With a restart inside the file, `first` and `last` are of different runs.
#[derive(Debug, Default)]
pub struct Bounds {
    /// The index of its format.
    pub format: usize,
    /// `None` for a plain log.
    pub layout: Option<Layout>,
    pub newest_first: bool,
    pub first: Mark,
    /// Its `cycle` is the highest of the last run, since concurrent cycles interleave.
    pub last: Mark,
    pub restarts: bool,
    /// Whether the first line tells less than the others do, as the rest of a divided line would.
    pub starts_unmarked: bool,
    pub lines: usize,
}

impl Bounds {
    /// Reads decoded text to its end. `None` if no line of it is in any of the `formats`.
    pub fn of(text: impl Read + Send, formats: &[LogFormat]) -> Result<Option<Self>, ReadError> {
        let (mut bounds, mut opening) = (None, None);
        let summary = text::scan(text, formats, |text| {
            if bounds.is_none() {
                let format = text.lines().find_map(|line| format_of(line, formats));
                bounds = format.map(|format| Self { format, ..Self::default() });
            }
            let Some(bounds) = &mut bounds else { return };
            for line in text.lines() {
                let mark = (formats[bounds.format].mark)(line).unwrap_or_default();
                opening.get_or_insert(mark);
                bounds.add(mark);
            }
        })?;
        let Summary { layout, newest_first, .. } = summary;
        Ok(bounds.zip(opening).map(|(bounds, opening)| {
            let clocks = |mark: Mark| (mark.wall_clock.is_some(), mark.uptime.is_some());
            let starts_unmarked =
                opening == Mark::default() || clocks(opening) != clocks(bounds.first);
            Self { layout, newest_first, starts_unmarked, ..bounds }
        }))
    }

    pub fn add(&mut self, mark: Mark) {
        self.lines += 1;
        let went_back = mark.uptime.is_some() && mark.uptime < self.last.uptime;
        if (mark.opens_run && (went_back || self.last.cycle.is_some()))
            || (went_back && mark.uptime < self.first.uptime)
        {
            self.restarts = true;
            self.last = Mark::default();
        }
        if !self.restarts {
            self.first = Mark {
                wall_clock: self.first.wall_clock.or(mark.wall_clock),
                uptime: self.first.uptime.or(mark.uptime),
                cycle: self.first.cycle.or(mark.cycle),
                opens_run: self.first.opens_run || mark.opens_run,
                process: None,
            };
        }
        self.last = Mark {
            wall_clock: mark.wall_clock.or(self.last.wall_clock),
            uptime: mark.uptime.or(self.last.uptime),
            cycle: mark.cycle.max(self.last.cycle),
            ..Mark::default()
        };
    }
}
