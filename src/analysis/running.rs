//! Running time: a clock that stands still during GC pauses.

use crate::model::{Category, Nanos, Track};

/// Converts between a track's time and its running time.
pub struct RunningClock {
    /// In order, and apart from one another.
    pauses: Vec<Pause>,
}

struct Pause {
    start: Nanos,
    end: Nanos,
    /// The running time throughout it.
    running_time: Nanos,
}

impl RunningClock {
    pub fn of(track: &Track) -> Self {
        let mut pauses: Vec<Pause> = Vec::new();
        for pause in track.spans_of(Category::Stw) {
            let (start, end) = (pause.start, pause.end);
            match pauses.last_mut() {
                Some(last) if start <= last.end => last.end = last.end.max(end),
                last => {
                    let running_time =
                        last.map_or(start, |last| last.running_time + (start - last.end));
                    pauses.push(Pause { start, end, running_time });
                }
            }
        }
        Self { pauses }
    }

    /// The running time up to an instant of the track.
    pub fn at(&self, time: Nanos) -> Nanos {
        let begun = &self.pauses[..self.pauses.partition_point(|pause| pause.start <= time)];
        begun.last().map_or(time, |pause| pause.running_time + (time - pause.end))
    }

    /// The first instant of the track at which the running time is `running`.
    pub fn when(&self, running: Nanos) -> Nanos {
        let passed =
            &self.pauses[..self.pauses.partition_point(|pause| pause.running_time < running)];
        passed.last().map_or(running, |pause| pause.end + (running - pause.running_time))
    }

    /// The start of the first pause that begins at `time` or later.
    pub fn next_pause(&self, time: Nanos) -> Option<Nanos> {
        self.pauses
            .get(self.pauses.partition_point(|pause| pause.start < time))
            .map(|pause| pause.start)
    }
}
