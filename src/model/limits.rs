//! How much one trace may hold.

/// Processes, isolates or runs.
pub const MAX_TRACKS: usize = 10_000;
pub(super) const MAX_PHASES: usize = 20_000;
pub(super) const MAX_DEPTH: u8 = 64;

/// A recording larger than any runtime writes.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum LimitExceeded {
    #[error(
        "the recording holds more than {MAX_TRACKS} processes, threads or runs; give a part of it"
    )]
    Tracks,
    #[error(
        "a track has more than {MAX_PHASES} distinct phases, or nests them over {MAX_DEPTH} deep"
    )]
    Phases,
}

/// A reader calls this as it finds tracks, so that the refusal comes before the memory is spent.
pub fn check_track_count(count: usize) -> Result<(), LimitExceeded> {
    if count > MAX_TRACKS { Err(LimitExceeded::Tracks) } else { Ok(()) }
}
