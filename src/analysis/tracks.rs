//! The tracks of a trace side by side, so that the worst of many processes stands out.

use clap::Args;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Answer, AnswerError, AnswerMetadata, IncludeFlags, Scope, Selection};
use crate::model::{Category, Count, Nanos, Percent, WallClock};

/// The window of [`KeyFigures::mmu_100ms`].
pub const KEY_WINDOW: Nanos = Nanos::from_millis(100);

#[derive(Clone, Debug, Default, Args)]
pub struct TracksQuery {
    #[command(flatten)]
    pub flags: IncludeFlags,
}

/// Every track that lasts into the range, with its key figures.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Tracks {
    /// Those with the lowest MMU come first, then those with the longest pause.
    pub tracks: Vec<TrackRow>,
    #[serde(flatten)]
    pub metadata: AnswerMetadata,
}

/// One track.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct TrackRow {
    pub index: usize,
    pub name: String,
    pub started_at: Option<String>,
    #[serde(skip)]
    pub clock: WallClock,
    /// Of its part of the range.
    pub duration_ns: Nanos,
    pub pauses: usize,
    #[serde(flatten)]
    pub figures: KeyFigures,
}

/// Three figures that sum a run up. Each is `null` where the file does not say.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct KeyFigures {
    /// The share of the processors' time that the included work took.
    pub gc_share: Option<f64>,
    pub longest_pause_ns: Option<Nanos>,
    pub mmu_100ms: Option<f64>,
}

impl KeyFigures {
    pub fn of(selection: &Selection<'_>, flags: &IncludeFlags) -> Self {
        let (mean, mmu) = selection.mean_and_mmu(flags, KEY_WINDOW).ok().unzip();
        Self {
            gc_share: mean.map(|mean| 1.0 - mean),
            longest_pause_ns: selection.pause_lengths().max(),
            mmu_100ms: mmu,
        }
    }
}

impl Answer for Tracks {
    const NAME: &str = "tracks";
    const ABOUT: &str =
        "Each process, isolate or run in the file with its key figures, worst first";
    type Query = TracksQuery;

    fn compute(selection: &Selection<'_>, query: &TracksQuery) -> Result<Self, AnswerError> {
        let all = selection.source.select_each(Scope { track: None, ..selection.scope })?;
        let row = |each: &Selection<'_>| TrackRow {
            index: each.index,
            name: each.track.name.clone(),
            started_at: each.clock.rfc3339(Nanos::ZERO),
            clock: each.clock,
            duration_ns: each.range.length(),
            pauses: each.spans(Category::Stw).count(),
            figures: KeyFigures::of(each, &query.flags),
        };
        let mut tracks: Vec<TrackRow> = all.iter().map(row).collect();
        tracks.sort_by(|a, b| {
            let mmu = |row: &TrackRow| row.figures.mmu_100ms.unwrap_or(f64::INFINITY);
            let by_pause = b.figures.longest_pause_ns.cmp(&a.figures.longest_pause_ns);
            mmu(a).total_cmp(&mmu(b)).then(by_pause)
        });
        let used = || query.flags.include().iter();
        let mut metadata = AnswerMetadata::new(selection, used(), query.flags.view);
        metadata.subject.clone_from(&selection.source.name);
        for other in &all {
            let mut caveats = AnswerMetadata::new(other, used(), query.flags.view).caveats;
            caveats.retain(|caveat| !metadata.caveats.contains(caveat));
            metadata.caveats.append(&mut caveats);
        }
        let in_file = selection.source.trace.tracks.iter();
        let left_out = in_file.filter(|track| !selection.scope.can_select_from(track)).count();
        metadata.caveats.extend((left_out > 0).then(|| {
            format!(
                "Tracks without the times or dates that `from` and `to` need are left out: {}.",
                Count::from(left_out)
            )
        }));
        Ok(Self { tracks, metadata })
    }
}

impl Tracks {
    /// The answer in a sentence.
    pub fn lead(&self) -> Option<String> {
        let [worst, _, ..] = self.tracks.as_slice() else { return None };
        let (count, name) = (Count::from(self.tracks.len()), &worst.name);
        let mmu = Percent(worst.figures.mmu_100ms?);
        Some(format!(
            "Of {count} tracks, {name} (track {}) is the worst: it kept {mmu} of its worst \
             {KEY_WINDOW}.",
            worst.index
        ))
    }
}
