//! The pages that pick traces and compare them.

use askama::Template;
use clap::{Arg, Args};

use super::address::Address;
use super::card::{Card, FULL_WIDTH, InlinePlot};
use super::curve::{FLAGS, Flags};
use super::{Listing, Site};
use crate::analysis::compare::{CompareQuery, Comparison, FigureValue, KeyFigure, Outcome};
use crate::plot::Plot;
use crate::table::Sheet;

#[derive(Template)]
#[template(path = "pick.html")]
struct Picker<'a> {
    site: &'a Site,
    listing: &'a Listing,
}

#[derive(Template)]
#[template(path = "compare.html")]
struct Page<'a> {
    site: &'a Site,
    comparison: &'a Comparison,
    /// For each side, the link to each run's own page.
    links: &'a [Vec<String>],
    curves: Card,
    address: Address,
    /// What the form sends beside its own fields.
    kept: Address,
}

/// The list, to tick the runs of each side in.
pub fn pick(site: &Site, listing: &Listing) -> String {
    Picker { site, listing }.to_string()
}

/// `asked` is what `query`, the page's query string, was read as.
pub fn compare(
    site: &Site,
    comparison: &Comparison,
    links: &[Vec<String>],
    asked: &CompareQuery,
    query: &str,
) -> String {
    let mut notes = comparison.notes();
    notes.retain(|note| !comparison.caveats.contains(note));
    let figure = comparison.figure();
    let plot = InlinePlot::new(&figure, FULL_WIDTH, |width| figure.inline(width));
    let mut curves = Card::new(Sheet { notes, ..Sheet::default() }).with_plot(plot);
    let address = Address::parse(query);
    let known =
        address.only(|it| CompareQuery::augment_args(it.arg(Arg::new("side").long("side"))));
    curves.link_to(&format!("{}/api/compare", site.prefix), &known.query());
    curves.detail = Flags::new(&asked.mmu).to_string();
    let kept = address.without(&FLAGS).without(&["cpus", "track"]);
    Page { site, comparison, links, curves, address, kept }.to_string()
}

impl Page<'_> {
    /// The words for a side's difference from the first, and the class that colours them.
    fn change(figure: &KeyFigure, value: &FigureValue) -> (String, &'static str) {
        let tone = match value.outcome {
            Some(Outcome::Better) => "good",
            Some(Outcome::Worse) => "bad",
            _ => "unknown",
        };
        (value.change(figure.unit).unwrap_or_default(), tone)
    }
}
