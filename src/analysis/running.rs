//! Running time: a clock that stands still during GC pauses.

use std::cell::Cell;

use crate::model::{Category, Nanos, Track};

/// So many pauses on either side of the last one found are searched first.
const NEAR: usize = 4;

/// Converts between a track's time and its running time.
pub struct RunningClock {
    /// In order, and apart from one another.
    pauses: Vec<Pause>,
    /// How many had begun by the instant last asked about. Callers mostly go in time order.
    hint: Cell<usize>,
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
        Self { pauses, hint: Cell::new(0) }
    }

    /// The running time up to an instant of the track.
    pub fn at(&self, time: Nanos) -> Nanos {
        let has_begun = |pause: &Pause| pause.start <= time;
        let first = self.hint.get().saturating_sub(NEAR);
        let near = &self.pauses[first..self.pauses.len().min(first + 2 * NEAR)];
        self.hint.set(match near.partition_point(has_begun) {
            count if 0 < count && count < near.len() => first + count,
            _ => self.pauses.partition_point(has_begun),
        });
        let begun = &self.pauses[..self.hint.get()];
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::testing::{collect, ms, track};
    use crate::model::{CollectionKind, Collector};

    #[test]
    fn instants_in_any_order_get_the_time_outside_pauses() {
        let mut track = track(Collector::G1);
        (0..50)
            .for_each(|it| _ = collect(&mut track, CollectionKind::Young, ms(10 * it + 7), ms(3)));
        let clock = RunningClock::of(&track.finish(Nanos::ZERO, ms(500)));
        let jumps = (0..500).map(|it| it * 37 % 500);
        for now in (0..500).chain((0..500).rev()).chain(jumps) {
            assert_eq!(clock.at(ms(now)), ms((0..now).filter(|it| it % 10 < 7).count() as u64));
        }
    }
}
