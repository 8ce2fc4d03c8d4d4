//! The worst windows as a list, each with its causes and a link to the timeline.

use askama::Template;

use super::card::{Card, Context};
use super::timeline;
use crate::analysis::AnswerError;
use crate::analysis::worst::{Window, Worst};
use crate::model::{Category, Nanos};
use crate::table::{Cell, Tabulate};

#[derive(Template)]
#[template(path = "worst.html")]
struct List<'a> {
    include: &'a [Category],
    entries: Vec<Entry<'a>>,
}

struct Entry<'a> {
    window: &'a Window,
    start: Cell,
    utilization: Cell,
    link: Option<String>,
    parts: Vec<Part>,
}

/// One category's piece of a bar as long as the window, in per cent of it.
struct Part {
    category: Category,
    lost: Nanos,
    offset: f64,
    width: f64,
}

pub fn card(context: &Context<'_>) -> Result<Card, AnswerError> {
    let worst: Worst = context.ask()?;
    let entry = |window| Entry {
        window,
        start: Cell::Instant(window.start_ns),
        utilization: Cell::Share(window.utilization),
        link: context
            .is_live()
            .then(|| timeline::link_to(context.address, window.start_ns, window.end_ns)),
        parts: parts(window),
    };
    let mut card = Card::without_plot(worst.sheet());
    context.settle::<Worst>(&mut card);
    // The list draws the same bars as the plot, and holds all that the table does.
    card.sheet.tables.clear();
    card.detail =
        List { include: &worst.include, entries: worst.windows.iter().map(entry).collect() }
            .to_string();
    Ok(card)
}

fn parts(window: &Window) -> Vec<Part> {
    let mut offset = 0.0;
    let part = |category| {
        let lost = window.losses.lost_ns[category];
        let width =
            100.0 * lost.share_of(window.end_ns - window.start_ns).filter(|&share| share > 0.0)?;
        offset += width;
        Some(Part { category, lost, offset: offset - width, width })
    };
    Category::BY_PRECEDENCE.into_iter().filter_map(part).collect()
}
