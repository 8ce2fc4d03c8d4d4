//! The phases as a tree that folds, with a bar for each total.

use askama::Template;

use super::card::{Card, Context};
use crate::analysis::AnswerError;
use crate::analysis::phases::{PhaseRow, PhaseTree};
use crate::model::{Category, Nanos, PhaseRole};
use crate::table::{Cell, Tabulate};

/// A tree with more rows than this starts with only its roots open.
const OPEN_ROWS: usize = 40;

#[derive(Template)]
#[template(path = "phases.html")]
struct Tree<'a> {
    lines: Vec<Line<'a>>,
}

struct Line<'a> {
    row: &'a PhaseRow,
    /// In per cent of the largest total.
    bar: f64,
    /// The category whose colour the bar takes.
    colour: Option<Category>,
    /// Whether its role differs from its parent's, and so is worth naming.
    new_role: bool,
    times: [Cell; 8],
    is_branch: bool,
    open: bool,
    /// The branches that end with this line.
    closes: usize,
}

pub fn card(context: &Context<'_>) -> Result<Card, AnswerError> {
    let tree: PhaseTree = context.ask()?;
    let rows = &tree.phases;
    // Sums over many threads would dwarf every other bar, so they only fill theirs.
    let is_wall_time =
        |row: &&PhaseRow| !matches!(row.role, PhaseRole::WorkerSum | PhaseRole::Application);
    let largest = rows
        .iter()
        .filter(is_wall_time)
        .map(|row| row.lengths.total_ns)
        .max()
        .unwrap_or(Nanos::ZERO);
    let mut roles_above: Vec<PhaseRole> = Vec::new();
    let line = |(index, row): (usize, &'_ PhaseRow)| {
        let next_depth = rows.get(index + 1).map_or(0, |next| next.depth);
        roles_above.truncate(row.depth);
        let new_role = roles_above.last() != Some(&row.role);
        roles_above.push(row.role);
        Line {
            row: &rows[index],
            bar: 100.0 * row.lengths.total_ns.share_of(largest).unwrap_or(0.0).min(1.0),
            colour: row.role.category(),
            new_role,
            times: times(row),
            is_branch: next_depth > row.depth,
            open: row.depth == 0 || rows.len() <= OPEN_ROWS,
            closes: row.depth.saturating_sub(next_depth),
        }
    };
    let mut card = Card::without_plot(tree.sheet());
    context.settle::<PhaseTree>(&mut card);
    card.sheet.tables = vec![tree.workers_table()];
    card.detail = Tree { lines: rows.iter().enumerate().map(line).collect() }.to_string();
    Ok(card)
}

fn times(row: &PhaseRow) -> [Cell; 8] {
    let all = &row.lengths;
    let times = [
        Some(all.total_ns),
        all.mean_ns,
        all.min_ns,
        all.p25_ns,
        all.p50_ns,
        all.p75_ns,
        all.p99_ns,
        Some(all.max_ns),
    ];
    times.map(|time| Cell::maybe(time.filter(|_| all.count > 0), Cell::Time))
}
