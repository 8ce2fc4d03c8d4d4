//! Key figures over the traces of a label, with a link that compares the sides of each change.

use askama::Template;
use clap::{Arg, Args, Command};

use super::Site;
use super::address::Address;
use super::card::{Card, InlinePlot};
use crate::analysis::trend::{Change, Trend, TrendPoint, TrendQuery};
use crate::plot::TrendLinks;
use crate::table::Tabulate;

const WIDTH: u32 = 1080;
/// The traces nearest to a change that a comparison takes from either side.
const RUNS_COMPARED: usize = 8;

#[derive(Template)]
#[template(path = "trend.html")]
struct Page<'a> {
    site: &'a Site,
    labels: String,
    card: Card,
    /// The first trace after each change, and the comparison's link.
    comparisons: Vec<(String, String)>,
    /// The link to the list of these traces.
    listing: String,
}

/// `query` is the page's query string.
pub fn trend(site: &Site, trend: &Trend, query: &str) -> String {
    let address = Address::parse(query);
    let asked = address.only(|command| TrendQuery::augment_args(with_label(command)));
    let comparison = |change: &Change| {
        let [before, after] = change.sides.clone().map(|side| &trend.points[side]);
        let before = &before[before.len().saturating_sub(RUNS_COMPARED)..];
        let sides = [ids(before), ids(&after[..after.len().min(RUNS_COMPARED)])];
        let compare = asked.without(&["label"]).with_all("side", sides);
        format!("{}/compare{}", site.prefix, compare.with("titles", "Before,After").link())
    };
    let trace = |point: &TrendPoint| format!("{}/traces/{}", site.prefix, point.id);
    let figure = trend.figure_with(Some(TrendLinks { trace: &trace, change: &comparison }));
    let mut plot = InlinePlot::new(&figure, WIDTH, |width| figure.inline(width));
    if let Some(plot) = &mut plot {
        plot.click = Some("#".to_owned()); // every reading has a link of its own
    }
    let mut card = Card::new(trend.sheet()).with_plot(plot);
    card.link_to(&format!("{}/api/trend", site.prefix), &asked.query());
    let builds = trend.changes.chunk_by(|a, b| a.index == b.index).map(|changes| &changes[0]);
    let comparisons = builds.map(|it| (trend.points[it.index].title(), comparison(it))).collect();
    let labels = address.joined("label", ", ").unwrap_or_default();
    Page { site, labels, card, comparisons, listing: asked.only(with_label).link() }.to_string()
}

fn with_label(command: Command) -> Command {
    command.arg(Arg::new("label").long("label"))
}

fn ids(points: &[TrendPoint]) -> String {
    points.iter().map(|point| &*point.id).collect::<Vec<_>>().join(",")
}
