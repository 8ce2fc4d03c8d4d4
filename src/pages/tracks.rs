//! The tracks of a file with several, worst first, to choose one from.

use askama::Template;

use super::card::Card;
use super::context::{Context, MOMENT};
use crate::analysis::tracks::{KEY_WINDOW, TrackRow, Tracks};
use crate::analysis::{AnswerError, Scope, Selection};
use crate::model::Nanos;
use crate::table::{Cell, Sheet};

/// Keeps the page small. The rest are better than these, and in the downloads.
const MAX_SHOWN: usize = 200;

#[derive(Template)]
#[template(path = "tracks.html")]
struct List<'a> {
    rows: Vec<(&'a TrackRow, Option<String>)>,
    chosen: usize,
}

/// Each track is taken whole, since a range is in one track's own time.
pub fn card(context: &Context<'_>) -> Result<Option<Card>, AnswerError> {
    let Selection { source, scope, index, .. } = context.selection;
    if source.trace.tracks.len() < 2 {
        return Ok(None);
    }
    let whole = source.select(Scope { from: None, to: None, ..scope })?;
    let query = context.query_of::<Tracks>().without(&["from", "to", "track"]);
    let answer: Tracks = Context { selection: whole, ..*context }.ask(&query)?;
    let rest = context.address.without(&MOMENT).without(&["from", "to"]);
    let link =
        |row: &TrackRow| context.is_interactive().then(|| rest.with("track", row.index).link());
    let rows = answer.tracks.iter().take(MAX_SHOWN).map(|row| (row, link(row))).collect();
    let cut =
        (answer.tracks.len() > MAX_SHOWN).then(|| format!("These are the worst {MAX_SHOWN}."));
    let mut card =
        context.card::<Tracks>(Sheet { notes: Vec::from_iter(cut), ..Sheet::default() }, &query);
    card.detail = List { rows, chosen: index }.to_string();
    Ok(Some(card))
}

impl List<'_> {
    fn cells(row: &TrackRow) -> [Cell; 6] {
        [
            Cell::maybe(row.figures.mmu_100ms, Cell::Share),
            Cell::maybe(row.figures.longest_pause_ns, Cell::Time),
            Cell::maybe(row.figures.gc_share, Cell::Share),
            Cell::Count(row.pauses as u64),
            Cell::Time(row.duration_ns),
            Cell::maybe(row.clock.start, |_| Cell::At(Nanos::ZERO, row.clock)),
        ]
    }
}
