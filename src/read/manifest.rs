//! An archive that `mmuscope record` wrote: a file for each process, and what those files lack.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::unpack::Member;
use super::{ReadError, plain_file};
use crate::model::{Nanos, ProcessorCount, Trace, Track, check_track_count, clean_name};

#[derive(Debug, Serialize, Deserialize)]
pub struct Manifest {
    /// Of the machine that the processes ran on, where that is known.
    pub cpus: Option<u32>,
    /// When each file was begun.
    pub started: BTreeMap<String, Timestamp>,
}

impl Manifest {
    pub const NAME: &str = "mmuscope-record.json";
}

/// Whether these files are processes that ran side by side, and not the parts of one log.
pub(super) fn is_among(members: &[Member]) -> bool {
    members.iter().any(|member| member.name == Manifest::NAME)
}

pub(super) fn read(mut members: Vec<Member>) -> Result<Trace, ReadError> {
    let unusable = |why: &str| ReadError::Unusable(format!("{}: {why}", Manifest::NAME));
    let manifest = members.extract_if(.., |member| member.name == Manifest::NAME).last();
    let manifest = manifest.ok_or_else(|| unusable("it is missing"))?.content;
    let manifest: Manifest = serde_json::from_reader(std::io::BufReader::new(manifest))
        .map_err(|error| unusable(&error.to_string()))?;
    let mut whole: Option<Trace> = None;
    let several = members.len() > 1;
    for Member { name, content } in members {
        let mut trace = plain_file(content).map_err(|error| match error {
            ReadError::Unusable(why) => ReadError::Unusable(format!("{name}: {why}")),
            other => other,
        })?;
        let has_one_track = trace.tracks.len() == 1;
        for track in &mut trace.tracks {
            manifest.complete(track, &name);
            if several && has_one_track {
                track.name = clean_name(name.rsplit_once('.').map_or(&*name, |(stem, _)| stem));
            }
        }
        match &mut whole {
            None => whole = Some(trace),
            Some(whole) => {
                if !whole.format.contains(&trace.format) {
                    whole.format += &format!(", {}", trace.format);
                }
                trace.warnings.retain(|warning| !whole.warnings.contains(warning));
                whole.warnings.append(&mut trace.warnings);
                whole.tracks.append(&mut trace.tracks);
                check_track_count(whole.tracks.len())?;
            }
        }
    }
    whole.ok_or_else(|| unusable("the archive holds no recording with it"))
}

impl Manifest {
    fn complete(&self, track: &mut Track, file: &str) {
        let started = || Some(Nanos(self.started.get(file)?.as_nanosecond().try_into().ok()?));
        track.wall_clock_start = track.wall_clock_start.or_else(started);
        if track.processors.is_empty() {
            let count = self.cpus.filter(|count| (1..=ProcessorCount::MAX).contains(count));
            track.processors.extend(count.map(|count| ProcessorCount { at: Nanos::ZERO, count }));
        }
    }
}
