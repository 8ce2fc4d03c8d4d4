//! The timeline, with the links that zoom and pan it.

use askama::Template;
use clap::Args;

use super::address::Address;
use super::card::{Card, Context, FULL_WIDTH};
use crate::analysis::timeline::Timeline;
use crate::analysis::{AnswerError, TimeRange};
use crate::model::Nanos;
use crate::plot::{Colour, Extent, Panel, Plot, Series, Shape};
use crate::table::Sheet;

#[derive(Args)]
pub struct Marked {
    /// The start and the end of a window to mark on the timeline
    #[arg(long, value_name = "TIMES", value_delimiter = ',')]
    mark: Vec<Nanos>,
}

#[derive(Template)]
#[template(path = "zoom.html")]
struct Zoom {
    /// Id, label, and the link unless it would change nothing.
    moves: Vec<(&'static str, &'static str, Option<String>)>,
}

/// Opens the timeline on a window, with as much again on either side.
pub fn link_to(address: &Address, start: Nanos, end: Nanos) -> String {
    let around =
        address.with("section", "timeline").with_range(start - (end - start), end + (end - start));
    around.with("mark", format!("{},{}", start.0, end.0)).link() + "#detail"
}

pub fn card(context: &Context<'_>) -> Result<Card, AnswerError> {
    let timeline: Timeline = context.ask()?;
    let mut figure = timeline.figure();
    if let [start, end] = *context.address.read::<Marked>()?.mark
        && let Some(marked) = context.selection.range.overlap(start, end)
        && let Some(Panel::Chart(chart)) = figure.panels.first_mut()
    {
        let stretch =
            Extent { from: marked.from.as_f64(), to: marked.to.as_f64(), low: 0.0, high: 1.0 };
        chart
            .series
            .insert(0, Series::new("The chosen window", Colour::Grey, Shape::Shade(vec![stretch])));
    }
    let mut card =
        Card::new(Sheet { notes: timeline.notes(), ..Sheet::default() }, &figure, FULL_WIDTH);
    context.settle::<Timeline>(&mut card);
    if context.is_live() {
        card.set_action("pick-range");
        card.detail = zoom(context).to_string();
    }
    Ok(card)
}

fn zoom(context: &Context<'_>) -> Zoom {
    let (range, duration) = (context.selection.range, context.selection.track.duration);
    let (length, quarter) = (range.length(), Nanos(range.length().0 / 4));
    let half = quarter + quarter;
    let showing = |from: Nanos, length: Nanos| {
        let from = from.min(duration - length);
        let moved = TimeRange { from, to: (from + length).min(duration) };
        let address = match moved.length() == duration {
            true => context.address.without(&["from", "to"]),
            false => context.address.with_range(moved.from, moved.to),
        };
        (moved != range && length > Nanos::ZERO).then(|| address.link() + "#detail")
    };
    Zoom {
        moves: vec![
            ("earlier", "← Earlier", showing(range.from - half, length)),
            ("later", "Later →", showing(range.from + half, length)),
            ("zoom-in", "Zoom in", showing(range.from + quarter, half)),
            ("zoom-out", "Zoom out", showing(range.from - half, length + length)),
            ("zoom-reset", "Reset", showing(Nanos::ZERO, duration)),
        ],
    }
}
