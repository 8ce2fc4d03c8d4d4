//! Ark's two unrelated collectors: Panda's G1 with its pause predictor, and ArkTS's.

mod arkts;
mod calendar;
mod hilog;
mod panda;
#[cfg(test)]
mod tests;

use super::ReadError;
use super::format::LogFormat;
use crate::model::{Nanos, Placement, Runtime, Trace, Track, TrackBuilder, Warning};

pub const PANDA: LogFormat = LogFormat {
    recognises: panda::recognises,
    mark: panda::mark,
    reader: || Box::<panda::Reader>::default(),
};

pub const ARKTS: LogFormat = LogFormat {
    recognises: arkts::recognises,
    mark: arkts::mark,
    reader: || Box::<arkts::Reader>::default(),
};

/// Both print whole milliseconds, which is a hundredth of this.
const COARSE: Placement = Placement::Coarse { below: Nanos::from_millis(100) };

/// A timestamp this far behind the one before means another run, or that the clock was set.
const CLOCK_SET_BACK: Nanos = Nanos::from_secs(1);

/// Closes a track around its work: neither log says when the program started or ended.
fn close(track: TrackBuilder) -> Track {
    let (start, _) = track.extent().unwrap_or_default();
    let end = track.collections.iter().map(|cycle| cycle.end).max().unwrap_or_default();
    track.finish(start, end)
}

fn trace(format: &str, tracks: Vec<Track>, warnings: Vec<Warning>) -> Result<Trace, ReadError> {
    if tracks.is_empty() {
        return Err(ReadError::Unusable(format!(
            "the file is an {format} but holds no whole collection; record for longer"
        )));
    }
    Ok(Trace { runtime: Runtime::Ark, format: format.to_owned(), tracks, warnings })
}
