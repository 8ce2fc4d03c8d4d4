//! The run over time, from which the range and the moments are picked.

use super::card::Card;
use super::context::{Context, MOMENT};
use crate::analysis::AnswerError;
use crate::analysis::timeline::{Events, Timeline};
use crate::model::Nanos;
use crate::plot::{Panel, Plot};
use crate::table::Sheet;

const WIDTH: u32 = 740;
/// Of the panels from the top down, so that the card ends on the first screen.
const HEIGHTS: [f64; 2] = [200.0, 90.0];
const HEIGHTS_WITH_REQUESTS: [f64; 3] = [115.0, 115.0, 55.0];

pub fn card(context: &Context<'_>, budget: Option<Nanos>) -> Result<Card, AnswerError> {
    context.selection.require_placed_pauses()?;
    let events = Events::of(&context.selection, budget);
    let mut figure = events.figure();
    let heights: &[f64] = if figure.panels.len() > 2 { &HEIGHTS_WITH_REQUESTS } else { &HEIGHTS };
    for (panel, &height) in figure.panels.iter_mut().zip(heights) {
        if let Panel::Chart(chart) = panel {
            chart.height = height;
        }
    }
    let mut card = context.card::<Timeline>(
        Sheet { notes: events.notes(), ..Sheet::default() },
        &context.query_of::<Timeline>(),
    );
    card.plot = context.plot(&figure, WIDTH);
    if let Some(plot) = &mut card.plot {
        let rest = context.address.without(&MOMENT).without(&["from", "to"]);
        plot.drag = context.is_interactive().then(|| rest.link_with("from={from}&to={to}"));
        plot.id = "plot-run".to_owned();
    }
    Ok(card)
}
