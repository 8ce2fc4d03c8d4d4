//! Keeps count of what could not be read, to say so: a stretch without its events looks free of GC.

use crate::model::{Nanos, Track, Warning, WarningCode};

/// How many damaged stretches get a warning of their own.
const LISTED: usize = 5;

#[derive(Default)]
pub struct Losses {
    damaged: Vec<Damage>,
    /// Whether a run's last chunk lacks its end.
    pub is_cut: bool,
    /// How long a cycle had been under way when its run ended.
    pub unfinished_cycle: Option<Nanos>,
    pub repeated_chunks: u64,
    pub dropped_by_jvm: u64,
    /// Why the first chunk that gave nothing did not.
    pub first_reason: Option<String>,
}

pub struct Damage {
    /// Of the chunk in the file.
    pub offset: u64,
    /// The run and the stretch of its clock that it affects, where known.
    pub place: Option<(usize, Nanos, Nanos)>,
}

impl Losses {
    pub fn add(&mut self, damage: Damage) {
        self.damaged.push(damage);
    }

    /// `tracks` has an item for each run.
    pub fn warnings(&self, tracks: &[Option<Track>]) -> Vec<Warning> {
        let damaged = |message| Warning::new(WarningCode::Damaged, message);
        let listed = self.damaged.iter().take(LISTED);
        let mut warnings: Vec<_> = listed.map(|damage| damaged(damage.message(tracks))).collect();
        if let more @ 1.. = self.damaged.len().saturating_sub(LISTED) {
            warnings.push(damaged(format!("Chunks are damaged in {more} more places.")));
        }
        if self.is_cut {
            warnings.push(Warning::new(WarningCode::CutOff,
                "The recording's last chunk is cut off or was still being written. What could be \
                 read of it was kept, but its events are not in time order, so some may be missing.",
            ));
        } else if let Some(length) = self.unfinished_cycle {
            let message = format!(
                "The recording ends {length} into a cycle. The JVM writes a cycle's phases and \
                 pauses at its end, so that stretch looks better than it was: leave it out with to."
            );
            warnings.push(Warning::new(WarningCode::CutOff, message));
        }
        if self.repeated_chunks > 0 {
            let count = self.repeated_chunks;
            let message = format!("Chunks that repeat earlier ones were left out: {count}.");
            warnings.push(Warning::new(WarningCode::RepeatedChunks, message));
        }
        if self.dropped_by_jvm > 0 {
            let message = format!(
                "The JVM dropped {} bytes of events that it could not write in time, so GC work \
                 may be missing. Record fewer events, or raise -XX:FlightRecorderOptions:memorysize.",
                self.dropped_by_jvm
            );
            warnings.push(Warning::new(WarningCode::EventsDropped, message));
        }
        warnings
    }
}

impl Damage {
    fn message(&self, tracks: &[Option<Track>]) -> String {
        let place = self.place.and_then(|(run, start, end)| {
            let track = tracks.get(run)?.as_ref()?;
            let seconds = |time: Nanos| (time - track.origin).min(track.duration).as_secs_f64();
            Some((&track.name, seconds(start), seconds(end)))
        });
        let effect = match place {
            Some((name, start, end)) => format!(
                "Events are missing from {start:.3} s to {end:.3} s of \"{name}\", which makes \
                 that stretch look better than it was: leave it out with from and to."
            ),
            None => "Its time is not in any track.".to_owned(),
        };
        format!("The chunk at byte {} is damaged. {effect}", self.offset)
    }
}
