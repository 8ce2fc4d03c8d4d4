//! Any answer on a page: its lead, figures, plot, tables and notes, and links to its other forms.

use askama::Template;

use super::address::Address;
use super::context::Context;
use crate::analysis::AnswerError;
use crate::plot::{Figure, Moment, Panel};
use crate::table::{Cell, Sheet};

/// Plots are drawn twice, so that their text is as large on a phone as on a desk.
const NARROW: u32 = 360;
pub const FULL_WIDTH: u32 = 1320;

#[derive(Default, Template)]
#[template(path = "card.html")]
pub struct Card {
    pub sheet: Sheet,
    /// HTML of the answer's own, above the plot.
    pub introduction: String,
    pub plot: Option<InlinePlot>,
    /// HTML of the answer's own, between the plot and the tables.
    pub detail: String,
    /// The page on which the tables' instants and collections open.
    pub links_from: Option<Address>,
    downloads: Vec<(&'static str, String)>,
}

#[derive(Template)]
#[template(path = "plot.html")]
pub struct InlinePlot {
    pub id: String,
    title: String,
    wide: String,
    narrow: String,
    /// JSON: for each panel, what to show under the pointer.
    readings: String,
    /// The links for a click and for a drag, with placeholders for `pick.js`.
    pub click: Option<String>,
    pub drag: Option<String>,
    /// How far a drag may pan, in nanoseconds.
    pub duration: u64,
}

impl InlinePlot {
    /// `None` if there is nothing to draw.
    pub fn new(figure: &Figure, width: u32, draw: impl Fn(u32) -> String) -> Option<Self> {
        let readings: Vec<_> = figure.panels.iter().map(Panel::readings).collect();
        let words = figure.title.split(|c: char| !c.is_ascii_alphanumeric());
        (!readings.is_empty()).then(|| Self {
            id: format!("plot-{}", words.collect::<Vec<_>>().join("-").to_lowercase()),
            title: figure.title.clone(),
            wide: draw(width),
            narrow: draw(NARROW),
            // Only `<` could end the script element that holds it.
            readings: serde_json::json!(readings).to_string().replace('<', "\\u003c"),
            click: None,
            drag: None,
            duration: 0,
        })
    }
}

impl Context<'_> {
    /// A plot whose pauses, stalls and requests open on the timeline.
    pub fn plot(&self, figure: &Figure, width: u32) -> Option<InlinePlot> {
        if !self.is_interactive() || self.selection.require_placed_pauses().is_err() {
            return InlinePlot::new(figure, width, |width| figure.inline(width));
        }
        let link = |it: &Moment| self.moment_link(it.start_ns, it.end_ns).unwrap_or_default();
        let plot = InlinePlot::new(figure, width, |width| figure.inline_with_links(width, &link))?;
        let opens = figure.panels.iter().flat_map(Panel::readings).any(|it| it.opens.is_some());
        let click = opens.then(|| self.section("timeline").link_with("mark={from},{to}#detail"));
        Some(InlinePlot { click, duration: self.selection.track.duration.0, ..plot })
    }
}

impl Card {
    pub fn new(sheet: Sheet) -> Self {
        Self { sheet, ..Self::default() }
    }

    pub fn with_plot(self, plot: Option<InlinePlot>) -> Self {
        Self { plot, ..self }
    }

    /// Links the answer's other forms, given its route and query string.
    pub fn link_to(&mut self, route: &str, query: &str) {
        let query = if query.is_empty() { String::new() } else { format!("?{query}") };
        let forms = [("SVG", ".svg"), ("JSON", ""), ("CSV", ".csv")];
        self.downloads =
            forms.map(|(name, extension)| (name, format!("{route}{extension}{query}"))).into();
    }

    fn link_of(&self, cell: &Cell) -> Option<String> {
        let opens = match cell {
            Cell::At(time, _) => format!("section=timeline&at={}#detail", time.0),
            Cell::Id(number) => format!("section=collections&collection={number}#detail"),
            _ => return None,
        };
        Some(self.links_from.as_ref()?.without(&["section"]).link_with(&opens))
    }
}

/// What a file cannot answer becomes words to show in its place; a wrong question stays an error.
pub fn or_reason<T>(answer: Result<T, AnswerError>) -> Result<Result<T, String>, AnswerError> {
    match answer {
        Ok(answer) => Ok(Ok(answer)),
        Err(AnswerError::CannotTell(reason)) => Ok(Err(reason)),
        Err(mistake) => Err(mistake),
    }
}
