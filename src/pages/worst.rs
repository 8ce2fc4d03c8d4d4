//! The worst moments as a list, each with its causes and a link to the timeline.

use askama::Template;

use super::card::Card;
use super::context::Context;
use crate::analysis::AnswerError;
use crate::analysis::causes::Losses;
use crate::analysis::worst::{Window, Worst};
use crate::model::{Category, Nanos};
use crate::table::{Cell, Sheet, Tabulate};

#[derive(Template)]
#[template(path = "worst.html")]
struct List<'a> {
    /// Those that took time in any of them.
    categories: Vec<Category>,
    entries: Vec<Entry<'a>>,
}

struct Entry<'a> {
    window: &'a Window,
    start: Cell,
    /// Of the whole moment, where it outlasts the window.
    length: Option<Nanos>,
    utilization: Cell,
    link: Option<String>,
    parts: Vec<Part>,
    losses: &'a Losses,
}

/// One category's piece of a bar as long as the longest moment, in per cent of it.
struct Part {
    category: Category,
    lost: Nanos,
    offset: f64,
    width: f64,
}

pub fn card(context: &Context<'_>) -> Result<Card, AnswerError> {
    let query = context.query_of::<Worst>().with_default("ties", "longest");
    let worst: Worst = context.ask(&query)?;
    let longest = worst.windows.iter().map(Window::event_length).max().unwrap_or_default();
    let entry = |window| {
        let (start, losses) = Window::as_listed(window);
        Entry {
            window,
            start: context.at(start),
            length: Some(window.event_length()).filter(|&length| length > worst.window_ns),
            utilization: Cell::Share(window.utilization),
            link: context.moment_link(window.event_start_ns, window.event_end_ns),
            parts: parts(losses, longest),
            losses,
        }
    };
    let entries: Vec<Entry<'_>> = worst.windows.iter().map(entry).collect();
    let mut categories = worst.include.clone();
    categories.retain(|&it| entries.iter().any(|entry| entry.losses.lost_ns[it] > Nanos::ZERO));
    // The list holds all that the plot and the table do.
    let mut card = context.card::<Worst>(Sheet { tables: Vec::new(), ..worst.sheet() }, &query);
    card.detail = List { categories, entries }.to_string();
    Ok(card)
}

fn parts(losses: &Losses, longest: Nanos) -> Vec<Part> {
    let mut offset = 0.0;
    let part = |category| {
        let lost = losses.lost_ns[category];
        let width = 100.0 * lost.share_of(longest).filter(|&share| share > 0.0)?;
        offset += width;
        Some(Part { category, lost, offset: offset - width, width })
    };
    Category::BY_PRECEDENCE.into_iter().filter_map(part).collect()
}
