//! Running time: a clock that stands still during GC pauses.

use crate::model::{Category, Nanos, Track};

/// Converts between a track's time and its running time.
pub struct RunningClock {
    /// In order, and apart from one another.
    stops: Vec<Stop>,
}

struct Stop {
    start: Nanos,
    end: Nanos,
    /// What the clock shows throughout.
    shows: Nanos,
}

impl RunningClock {
    pub fn of(track: &Track) -> Self {
        let mut stops: Vec<Stop> = Vec::new();
        for pause in track.spans_of(Category::Stw) {
            let (start, end) = (pause.start, pause.end);
            match stops.last_mut() {
                Some(last) if start <= last.end => last.end = last.end.max(end),
                last => {
                    let shows = last.map_or(start, |last| last.shows + (start - last.end));
                    stops.push(Stop { start, end, shows });
                }
            }
        }
        Self { stops }
    }

    /// The running time up to an instant of the track.
    pub fn at(&self, time: Nanos) -> Nanos {
        let begun = &self.stops[..self.stops.partition_point(|stop| stop.start <= time)];
        begun.last().map_or(time, |stop| stop.shows + (time - stop.end))
    }

    /// The first instant of the track at which the clock shows `running`.
    pub fn when(&self, running: Nanos) -> Nanos {
        let passed = &self.stops[..self.stops.partition_point(|stop| stop.shows < running)];
        passed.last().map_or(running, |stop| stop.end + (running - stop.shows))
    }

    /// The start of the first pause that begins at `time` or later.
    pub fn next_pause(&self, time: Nanos) -> Option<Nanos> {
        self.stops.get(self.stops.partition_point(|stop| stop.start < time)).map(|stop| stop.start)
    }
}
