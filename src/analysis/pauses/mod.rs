//! The collector's stop-the-world pauses, as the file prints them, and the other stops.

use std::cmp::Reverse;

use clap::Args;
use rustc_hash::FxHashMap;
use serde::Serialize;
use utoipa::ToSchema;

use super::{Answer, AnswerError, AnswerMetadata, Lengths, Selection, TimeRange};
use crate::model::{Category, Count, Fidelity, NameId, Nanos, Span, Track};

const LONGEST_LISTED: usize = 10;
/// With more pauses than this, `over_time` is thinned.
const MAX_OVER_TIME: usize = 3_000;
const THINNED_COLUMNS: f64 = 500.0;
/// The kinds that keep their own place in a thinned list, and their own colour in the plot.
pub const KINDS_TOLD_APART: usize = 6;
/// Round numbers that cut a decade into nearly equal ratios, in tenths.
const BIN_EDGES: [u64; 6] = [10, 15, 20, 30, 50, 70];

#[derive(Clone, Copy, Debug, Default, Args)]
pub struct PausesQuery {}

/// Statistics of the net GC pauses that start in the range.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Pauses {
    #[serde(flatten)]
    pub net: Lengths,
    /// The share of the range that is paused; unknown where the file has no times.
    pub share: Option<f64>,
    /// The paused time inside the range, that of a pause which began before it included.
    pub paused_ns: Nanos,
    /// By the runtime's name for the pause, most time first.
    pub by_kind: Vec<NamedLengths>,
    /// By the cause of its collection, where the file gives one, most time first.
    pub by_cause: Vec<NamedLengths>,
    pub histogram: Vec<PauseBin>,
    /// The longest few, longest first.
    pub longest: Vec<Pause>,
    /// In order. If `thinned`, only the longest of each kind in each 500th of the range.
    pub over_time: Vec<Pause>,
    pub thinned: bool,
    /// False where the file has no times, so that starts tell only the order.
    pub placed: bool,
    /// The stops that hold GC pauses, from request to release. They include the net pauses.
    pub gross: Option<Lengths>,
    /// The stops that are not the collector's.
    pub other: Option<Lengths>,
    pub other_by_kind: Vec<NamedLengths>,
    /// How long the threads took to stop, over all stops.
    pub time_to_safepoint: Option<Lengths>,
    #[serde(flatten)]
    pub metadata: AnswerMetadata,
}

/// The pauses that share a kind or a cause.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct NamedLengths {
    pub name: String,
    #[serde(flatten)]
    pub lengths: Lengths,
}

/// The pauses at least `from_ns` and less than `to_ns` long.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct PauseBin {
    pub from_ns: Nanos,
    pub to_ns: Nanos,
    pub count: u64,
    pub total_ns: Nanos,
}

/// One pause.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Pause {
    pub start_ns: Nanos,
    pub duration_ns: Nanos,
    pub kind: String,
    pub cause: Option<String>,
    /// The runtime's number for its collection.
    pub collection: Option<u64>,
}

impl Answer for Pauses {
    const NAME: &str = "pauses";
    const ABOUT: &str = "Pause percentiles and histogram, by kind and by cause";
    type Query = PausesQuery;

    fn compute(selection: &Selection<'_>, _: &PausesQuery) -> Result<Self, AnswerError> {
        let track = selection.track;
        let pauses: Vec<&Span> = selection.spans(Category::Stw).collect();
        let net = Lengths::of(pauses.iter().map(|pause| pause.length()));
        let placed = track.is_placed();
        let timed = placed && track.coverage.stw.fidelity != Fidelity::Absent;
        let overlapping = selection.overlapping_spans().filter(|it| it.category == Category::Stw);
        let inside =
            overlapping.filter_map(|pause| selection.range.overlap(pause.start, pause.end));
        let paused_ns = inside.map(TimeRange::length).sum();
        let by_kind = group(track, pauses.iter().map(|pause| (pause.label, pause.length())));
        let causes = pauses.iter().filter_map(|pause| Some((cause(track, pause)?, pause.length())));
        let thinned = pauses.len() > MAX_OVER_TIME;
        let shown = if thinned { thin(selection, &pauses, &by_kind) } else { pauses.clone() };

        let stops = selection.within(&track.safepoints, |stop| stop.start);
        let gross = stops.iter().filter(|stop| stop.for_gc).map(|stop| stop.end - stop.start);
        let others = stops.iter().filter(|stop| !stop.for_gc);
        let others = others.map(|stop| (stop.label, stop.end - stop.start));
        let knows_others =
            track.coverage.safepoint.fidelity == Fidelity::Measured || !stops.is_empty();
        let if_any = |lengths: Lengths| (lengths.count > 0).then_some(lengths);
        Ok(Self {
            net,
            paused_ns,
            share: paused_ns
                .share_of(selection.range.length())
                .filter(|_| timed)
                .map(|share| share.min(1.0)),
            by_kind,
            by_cause: group(track, causes),
            histogram: histogram(&pauses),
            longest: longest(&pauses).into_iter().map(|span| Pause::of(track, span)).collect(),
            over_time: shown.into_iter().map(|span| Pause::of(track, span)).collect(),
            thinned,
            placed,
            gross: if_any(Lengths::of(gross)),
            other: knows_others.then(|| Lengths::of(others.clone().map(|(_, length)| length))),
            other_by_kind: group(track, others),
            time_to_safepoint: if_any(Lengths::of(stops.iter().filter_map(|stop| stop.reaching))),
            metadata: AnswerMetadata::of_totals(selection, [Category::Stw, Category::Safepoint]),
        })
    }
}

impl Pauses {
    /// The answer in a sentence.
    pub fn lead(&self) -> String {
        let Lengths { count, total_ns, max_ns, .. } = self.net;
        match count {
            0 if self.metadata.fidelity.stw == Fidelity::Absent => {
                "This file does not record its pauses.".to_owned()
            }
            0 if self.paused_ns > Nanos::ZERO => format!(
                "No pause starts in this range, but one that began earlier takes {} of it.",
                self.paused_ns
            ),
            0 => "The collector did not pause the program.".to_owned(),
            1 => format!("One pause took {total_ns}."),
            _ => format!(
                "{} pauses took {total_ns} in all; the longest took {max_ns}.",
                Count(count)
            ),
        }
    }
}

impl Pause {
    fn of(track: &Track, span: &Span) -> Self {
        Self {
            start_ns: span.start,
            duration_ns: span.length(),
            kind: track.names[span.label].clone(),
            cause: cause(track, span).map(|cause| track.names[cause].clone()),
            collection: span.collection.map(|id| track.collection(id).number),
        }
    }
}

fn cause(track: &Track, pause: &Span) -> Option<NameId> {
    track.collection(pause.collection?).cause
}

fn group(track: &Track, lengths: impl Iterator<Item = (NameId, Nanos)>) -> Vec<NamedLengths> {
    let mut by_name: FxHashMap<NameId, Vec<Nanos>> = FxHashMap::default();
    lengths.for_each(|(name, length)| by_name.entry(name).or_default().push(length));
    let named = |(name, lengths): (NameId, Vec<Nanos>)| NamedLengths {
        name: track.names[name].clone(),
        lengths: Lengths::of(lengths),
    };
    let mut groups: Vec<_> = by_name.into_iter().map(named).collect();
    groups.sort_by(|a, b| b.lengths.total_ns.cmp(&a.lengths.total_ns).then(a.name.cmp(&b.name)));
    groups
}

/// The bins from the shortest pause's to the longest's. Pauses printed as zero get one of their own.
fn histogram(pauses: &[&Span]) -> Vec<PauseBin> {
    let decades = (0..=18).map(|power| 10_u64.pow(power));
    let edges = decades.flat_map(|decade| BIN_EDGES.map(|tenths| (decade / 10 * tenths).max(1)));
    let mut edges: Vec<Nanos> = [0].into_iter().chain(edges).chain([u64::MAX]).map(Nanos).collect();
    edges.dedup();
    let empty = |pair: &[Nanos]| PauseBin {
        from_ns: pair[0],
        to_ns: pair[1],
        count: 0,
        total_ns: Nanos::ZERO,
    };
    let mut bins: Vec<PauseBin> = edges.windows(2).map(empty).collect();
    for length in pauses.iter().map(|pause| pause.length()) {
        let index = bins.partition_point(|bin| bin.from_ns <= length) - 1;
        bins[index].count += 1;
        bins[index].total_ns += length;
    }
    bins.truncate(bins.iter().rposition(|bin| bin.count > 0).map_or(0, |last| last + 1));
    if let Some(gap) = bins.iter().skip(1).position(|bin| bin.count > 0) {
        bins.drain(1..=gap);
        bins[0].to_ns = bins[1].from_ns;
    }
    bins.retain(|bin| bin.from_ns > Nanos::ZERO || bin.count > 0);
    bins
}

fn longest<'a>(pauses: &[&'a Span]) -> Vec<&'a Span> {
    let order = |pause: &&Span| (Reverse(pause.length()), pause.start);
    let mut pauses = pauses.to_vec();
    if pauses.len() > LONGEST_LISTED {
        pauses.select_nth_unstable_by_key(LONGEST_LISTED, order);
        pauses.truncate(LONGEST_LISTED);
    }
    pauses.sort_by_key(order);
    pauses
}

/// Keeps the longest pause of each main kind, and of the rest, in each column of the range.
fn thin<'a>(
    selection: &Selection<'_>,
    pauses: &[&'a Span],
    kinds: &[NamedLengths],
) -> Vec<&'a Span> {
    let range = selection.range;
    let column = |pause: &Span| {
        ((pause.start - range.from).share_of(range.length()).unwrap_or(0.0) * THINNED_COLUMNS)
            as u32
    };
    let mut kept: Vec<&Span> = Vec::new();
    for pauses in pauses.chunk_by(|a, b| column(a) == column(b)) {
        let mut longest = [None::<&Span>; KINDS_TOLD_APART + 1];
        for &pause in pauses {
            let name = &selection.track.names[pause.label];
            let rank = kinds.iter().take(KINDS_TOLD_APART).position(|kind| kind.name == *name);
            let slot = &mut longest[rank.unwrap_or(KINDS_TOLD_APART)];
            if slot.is_none_or(|longest| pause.length() > longest.length()) {
                *slot = Some(pause);
            }
        }
        kept.extend(longest.into_iter().flatten());
    }
    kept.sort_by_key(|pause| pause.start);
    kept
}

#[cfg(test)]
mod tests;
