//! A whole plot: title, panels and notes, as an SVG that stands alone or sits in a page.

use askama::Template;
use plotters::style::FontStyle;

use super::canvas::{Canvas, Drawn, ENLARGEMENT, Frame, MARGIN, Point, SMALL, TICK_SIZE};
use super::colour::{INK, MUTED};
use super::{Bars, Chart, Colour, Extent, Moment, Reading, Series, Shape, Unit, text};
use crate::model::Nanos;

const STANDALONE_WIDTH: u32 = 880;
/// Attributes that plotters writes on every element, and that SVG does without.
const REDUNDANT: [&str; 4] =
    [" opacity=\"1\"", " stroke=\"none\"", " stroke-width=\"1\"", " font-family=\"sans-serif\""];

#[derive(Clone, Debug)]
pub struct Figure {
    pub title: String,
    /// What it is a plot of: usually [`AnswerMetadata::title`](crate::analysis::AnswerMetadata::title).
    pub subtitle: String,
    /// From the top down. With none, the notes say why there is nothing to draw.
    pub panels: Vec<Panel>,
    /// What is included, estimated or absent.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug)]
pub enum Panel {
    Chart(Chart),
    Bars(Bars),
}

impl Panel {
    /// Charts over one axis, which only the lowest shows.
    pub fn stacked(charts: impl IntoIterator<Item = Chart>) -> Vec<Self> {
        let mut charts: Vec<Chart> = charts.into_iter().collect();
        charts.iter_mut().rev().skip(1).for_each(|chart| chart.x.label.clear());
        charts.into_iter().map(Self::Chart).collect()
    }
}

#[derive(Template)]
#[template(path = "figure.svg", escape = "html")]
struct Document {
    label: String,
    width: u32,
    height: f64,
    style: Option<&'static str>,
    shrink: f64,
    drawing: String,
    frames: Vec<Frame>,
    marks: Vec<Mark>,
}

struct Mark {
    at: Point,
    name: String,
    link: Option<String>,
}

type Link<'a> = &'a dyn Fn(&Moment) -> String;

impl Figure {
    /// A file that explains itself in a document or a chat.
    pub fn standalone(&self) -> String {
        let document = self.document(STANDALONE_WIDTH, None, |canvas| {
            canvas.paragraph(&self.title, 17.0, FontStyle::Bold, INK)?;
            canvas.paragraph(&self.subtitle, 13.0, FontStyle::Normal, MUTED)?;
            canvas.y += 8.0;
            self.draw_panels(canvas)?;
            for note in &self.notes {
                canvas.paragraph(note, SMALL, FontStyle::Normal, MUTED)?;
            }
            canvas.y += MARGIN;
            Ok(())
        });
        Document { style: Some(include_str!("../../static/plot.css")), ..document }.to_string()
    }

    /// The panels alone, for a page that supplies the heading, the notes and the style.
    pub fn inline(&self, width: u32) -> String {
        self.panels_alone(width, None)
    }

    /// [`Self::inline`], in which each mark is a link.
    pub fn inline_with_links(&self, width: u32, link: Link<'_>) -> String {
        self.panels_alone(width, Some(link))
    }

    /// Shades a range in every panel over time.
    pub fn highlight(&mut self, from: Nanos, to: Nanos, name: &str) {
        let (low, high) = (f64::NEG_INFINITY, f64::INFINITY);
        let shade = Shape::Shade(vec![Extent { from: from.as_f64(), to: to.as_f64(), low, high }]);
        let mut name = name.to_owned();
        for panel in &mut self.panels {
            if let Panel::Chart(chart) = panel
                && matches!(chart.x.unit, Unit::Instant(_))
            {
                let series = Series::new(std::mem::take(&mut name), Colour::Grey, shade.clone());
                chart.series.insert(0, series);
            }
        }
    }

    fn panels_alone(&self, width: u32, link: Option<Link<'_>>) -> String {
        let draw = |canvas: &mut Canvas<'_>| {
            canvas.y = 0.0;
            self.draw_panels(canvas)
        };
        self.document(width, link, draw).to_string()
    }

    fn draw_panels(&self, canvas: &mut Canvas<'_>) -> Drawn {
        // Charts above one another line up.
        let row_names = self.panels.iter().flat_map(|panel| match panel {
            Panel::Chart(chart) => &chart.y.row_names[..],
            Panel::Bars(_) => &[],
        });
        let widest = row_names.map(|name| text::width(name, TICK_SIZE)).fold(0.0, f64::max);
        let left = (widest + MARGIN).min(canvas.width * 0.2).max(72.0);
        self.panels.iter().try_for_each(|panel| match panel {
            Panel::Chart(chart) => chart.draw(canvas, left),
            Panel::Bars(bars) => bars.draw(canvas),
        })
    }

    fn document(
        &self,
        width: u32,
        link: Option<Link<'_>>,
        draw: impl FnOnce(&mut Canvas<'_>) -> Drawn,
    ) -> Document {
        let mut svg = String::new();
        let mut canvas = Canvas::new(&mut svg, f64::from(width));
        // plotters fails only when it writes to a file.
        draw(&mut canvas).ok();
        let mark = |(at, reading): (Point, Reading)| Mark {
            at,
            name: text::xml_safe(&reading.lines.join(", ")),
            link: link.zip(reading.opens).map(|(link, moment)| link(&moment)).or(reading.href),
        };
        let marks = canvas.marks.drain(..).map(mark).collect();
        let (height, frames) = (canvas.y.ceil(), std::mem::take(&mut canvas.frames));
        drop(canvas);
        // The height is known only now, so plotters' own root element makes way for ours.
        let inner = svg.split_once('\n').map_or("", |(_, rest)| rest.trim_end_matches("</svg>\n"));
        let drawing = REDUNDANT.iter().fold(inner.to_owned(), |svg, it| svg.replace(it, ""));
        let label = text::xml_safe(&format!("{}: {}", self.title, self.subtitle));
        let shrink = 1.0 / ENLARGEMENT;
        Document { label, width, height, style: None, shrink, drawing, frames, marks }
    }
}
