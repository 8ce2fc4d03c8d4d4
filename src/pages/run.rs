//! The run over time, from which the range and the moments are picked.

use super::card::Card;
use super::context::{Context, MOMENT};
use crate::analysis::AnswerError;
use crate::analysis::timeline::{Events, Timeline};
use crate::model::Nanos;
use crate::plot::{Panel, Plot};
use crate::table::Sheet;

const WIDTH: u32 = 740;
/// Fills the card beside the curve, unless there are requests to draw too.
const DELAYS_HEIGHT: f64 = 200.0;

pub fn card(context: &Context<'_>, budget: Option<Nanos>) -> Result<Card, AnswerError> {
    context.selection.require_placed_pauses()?;
    let events = Events::of(&context.selection, budget);
    let mut figure = events.figure();
    if let [Panel::Chart(delays), _] = &mut figure.panels[..] {
        delays.height = DELAYS_HEIGHT;
    }
    let mut card = context.card::<Timeline>(
        Sheet { notes: events.notes(), ..Sheet::default() },
        &context.query_of::<Timeline>(),
    );
    card.plot = context.plot(&figure, WIDTH);
    if let Some(plot) = &mut card.plot {
        let rest = context.address.without(&MOMENT).without(&["from", "to"]);
        plot.drag = context.is_live().then(|| rest.link_with("from={from}&to={to}"));
        plot.id = "plot-run".to_owned();
    }
    Ok(card)
}
