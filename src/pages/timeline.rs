//! The timeline, which looks at a moment without changing the range that answers are about.

use askama::Template;

use super::address::Address;
use super::card::{Card, FULL_WIDTH};
use super::context::Context;
use super::moment::MomentQuery;
use super::summary::WorstMoment;
use crate::analysis::overview::Overview;
use crate::analysis::timeline::Timeline;
use crate::analysis::{AnswerError, Selection, TimeRange};
use crate::model::Nanos;
use crate::plot::Plot;
use crate::table::{Cell, Sheet};

/// Enough for the utilization's columns to look continuous, and keeps the page small.
const COLUMNS: u16 = 440;

/// What the timeline shows, in words.
#[derive(Template)]
#[template(path = "moment.html")]
struct Caption<'a> {
    length: Nanos,
    start: Cell,
    worst: Option<WorstMoment<'a>>,
    /// Id, label, and the link unless it would change nothing.
    moves: Vec<(&'static str, &'static str, Option<String>)>,
}

pub fn card(context: &Context<'_>) -> Result<Card, AnswerError> {
    context.selection.require_placed_pauses()?;
    let (shown, mark) = context.address.read::<MomentQuery>()?.resolve(&context.selection)?;
    let zoomed = Context { selection: Selection { range: shown, ..context.selection }, ..*context };
    let query = context.query_of::<Timeline>().with_range(shown).with_default("width", COLUMNS);
    let timeline: Timeline = zoomed.ask(&query)?;
    let mut figure = timeline.figure();
    if let Some(mark) = mark.and_then(|mark| shown.overlap(mark.from, mark.to)) {
        figure.highlight(mark.from, mark.to, "The chosen moment");
    }
    let sheet = Sheet { notes: timeline.notes(), ..Sheet::default() };
    let mut card =
        context.card::<Timeline>(sheet, &query).with_plot(context.plot(&figure, FULL_WIDTH));
    if let (Some(plot), true) = (&mut card.plot, context.is_interactive()) {
        plot.drag = Some(context.address.without(&["zoom"]).link_with("zoom={from},{to}#detail"));
    }
    card.introduction = Caption {
        length: shown.length(),
        start: context.at(shown.from),
        worst: WorstMoment::of(context, &Overview::of(&zoomed.selection)),
        moves: if context.is_interactive() { moves(context, shown) } else { Vec::new() },
    }
    .to_string();
    Ok(card)
}

fn moves(
    context: &Context<'_>,
    shown: TimeRange,
) -> Vec<(&'static str, &'static str, Option<String>)> {
    let (range, duration) = (context.selection.range, context.selection.track.duration);
    let (length, quarter) = (shown.length(), Nanos(shown.length().0 / 4));
    let half = quarter + quarter;
    let showing = |from: Nanos, length: Nanos| {
        let from = from.min(duration - length);
        let moved = TimeRange { from, to: (from + length).min(duration) };
        let address = context.address.with("zoom", format!("{},{}", moved.from.0, moved.to.0));
        context.link(&address).filter(|_| moved != shown && length > Nanos::ZERO)
    };
    let if_zoomed = |address: Address| context.link(&address).filter(|_| shown != range);
    vec![
        ("earlier", "← Earlier", showing(shown.from - half, length)),
        ("later", "Later →", showing(shown.from + half, length)),
        ("zoom-in", "Zoom in", showing(shown.from + quarter, half)),
        ("zoom-out", "Zoom out", showing(shown.from - half, length + length)),
        ("zoom-reset", "Reset", if_zoomed(context.section("timeline"))),
        (
            "use-as-range",
            "Use as the range",
            if_zoomed(context.section("timeline").with_range(shown)),
        ),
    ]
}
