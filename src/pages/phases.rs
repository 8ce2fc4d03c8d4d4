//! The phases as a tree that folds and sorts, with a bar for each total.

use askama::Template;
use clap::ValueEnum;

use super::address::Address;
use super::card::Card;
use super::context::Context;
use crate::analysis::AnswerError;
use crate::analysis::phases::{PhaseOrder, PhaseRow, PhaseTree};
use crate::model::{Category, Nanos, PhaseRole};
use crate::table::{Cell, Tabulate};

/// A tree with more rows than this starts with only its roots and its costliest phase open.
const OPEN_ROWS: usize = 40;
/// Keeps the page small. The downloads have every row.
const MAX_ROWS: usize = 600;

#[derive(Template)]
#[template(path = "phases.html")]
struct Tree<'a> {
    headings: Vec<Heading>,
    lines: Vec<Line<'a>>,
    /// Where each phase ran once, its total says it all.
    totals_only: bool,
}

struct Heading {
    label: &'static str,
    link: Option<String>,
    is_sorted: bool,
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
    tree_card(context, &context.query_of::<PhaseTree>().with_default("sort", "total"))
}

/// One collection's phases in the order in which they ran, in or outside the range.
pub fn of_collection(context: &Context<'_>, number: u64) -> Result<Card, AnswerError> {
    let query =
        context.query_of::<PhaseTree>().without(&["from", "to", "sort"]).with("collection", number);
    let selection = context.selection.source.select(query.read()?)?;
    tree_card(&Context { selection, ..*context }, &query)
}

fn tree_card(context: &Context<'_>, query: &Address) -> Result<Card, AnswerError> {
    let tree: PhaseTree = context.ask(query)?;
    let mut sheet = tree.sheet();
    sheet.tables = vec![tree.workers_table()];
    let rows = &tree.phases[..tree.phases.len().min(MAX_ROWS)];
    if rows.len() < tree.phases.len() {
        sheet.notes.push(format!("Only the first {MAX_ROWS} phases are shown here."));
    }
    let mut card = context.card::<PhaseTree>(sheet, query);
    let totals_only = tree.collection.is_some() && rows.iter().all(|row| row.lengths.count <= 1);
    card.detail = Tree {
        headings: headings(context, query.get("sort")),
        lines: lines(rows, tree.costliest),
        totals_only,
    }
    .to_string();
    Ok(card)
}

fn headings(context: &Context<'_>, chosen: Option<&str>) -> Vec<Heading> {
    let heading = |label: &'static str| {
        let name = if label == "Phase" { "tree".to_owned() } else { label.to_lowercase() };
        let sorts = chosen.is_some() && PhaseOrder::from_str(&name, false).is_ok();
        let link = context.link(&context.section("phases").with("phases.sort", &name));
        Heading { label, link: link.filter(|_| sorts), is_sorted: chosen == Some(&name) }
    };
    ["Phase", "Count", "Total", "Mean", "Min", "p25", "p50", "p75", "p99", "Max"]
        .map(heading)
        .into()
}

fn lines<'a>(rows: &'a [PhaseRow], costliest: Option<usize>) -> Vec<Line<'a>> {
    let costliest = costliest.and_then(|index| rows.get(index)).map_or(&[][..], |row| &row.path);
    // Sums over many threads would dwarf every other bar, so they only fill theirs.
    let wall_times = rows
        .iter()
        .filter(|row| !matches!(row.role, PhaseRole::WorkerSum | PhaseRole::Application));
    let largest = wall_times.map(|row| row.lengths.total_ns).max().unwrap_or(Nanos::ZERO);
    let mut roles_above: Vec<PhaseRole> = Vec::new();
    let line = |(index, row): (usize, &'a PhaseRow)| {
        let next_depth = rows.get(index + 1).map_or(0, |next| next.depth);
        roles_above.truncate(row.depth);
        let new_role = roles_above.last() != Some(&row.role);
        roles_above.push(row.role);
        Line {
            row,
            bar: 100.0 * row.lengths.total_ns.share_of(largest).unwrap_or(0.0).min(1.0),
            colour: row.role.category(),
            new_role,
            times: times(row),
            is_branch: next_depth > row.depth,
            open: row.depth == 0 || rows.len() <= OPEN_ROWS || costliest.starts_with(&row.path),
            closes: row.depth.saturating_sub(next_depth),
        }
    };
    rows.iter().enumerate().map(line).collect()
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
