//! A whole plot: title, panels and notes, as an SVG that stands alone or sits in a page.

use askama::Template;
use plotters::style::FontStyle;

use super::canvas::{Canvas, Drawn, ENLARGEMENT, Frame, MARGIN, SMALL, xml_safe};
use super::colour::{INK, MUTED};
use super::{Bars, Chart, Strips};

const STANDALONE_WIDTH: u32 = 880;

#[derive(Clone, Debug)]
pub struct Figure {
    pub title: String,
    /// What it is a plot of: usually [`AnswerMetadata::title`](crate::analysis::Basis::title).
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
    Strips(Strips),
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
}

impl Figure {
    /// A file that explains itself in a document or a chat.
    pub fn standalone(&self) -> String {
        self.render(STANDALONE_WIDTH, Some(include_str!("../../static/plot.css")), |canvas| {
            canvas.paragraph(&self.title, 17.0, FontStyle::Bold, INK)?;
            canvas.paragraph(&self.subtitle, 13.0, FontStyle::Normal, MUTED)?;
            canvas.y += 8.0;
            self.draw_panels(canvas)?;
            self.notes
                .iter()
                .try_for_each(|note| canvas.paragraph(note, SMALL, FontStyle::Normal, MUTED))?;
            canvas.y += MARGIN;
            Ok(())
        })
    }

    /// The panels alone, for a page that supplies the heading, the notes and the style.
    pub fn inline(&self, width: u32) -> String {
        self.render(width, None, |canvas| {
            canvas.y = 4.0;
            self.draw_panels(canvas)
        })
    }

    fn draw_panels(&self, canvas: &mut Canvas<'_>) -> Drawn {
        self.panels.iter().try_for_each(|panel| match panel {
            Panel::Chart(chart) => chart.draw(canvas),
            Panel::Bars(bars) => bars.draw(canvas),
            Panel::Strips(strips) => strips.draw(canvas),
        })
    }

    fn render(
        &self,
        width: u32,
        style: Option<&'static str>,
        draw: impl FnOnce(&mut Canvas<'_>) -> Drawn,
    ) -> String {
        let mut svg = String::new();
        let mut canvas = Canvas::new(&mut svg, f64::from(width));
        // plotters fails only when it writes to a file.
        draw(&mut canvas).ok();
        let (height, frames) = (canvas.y.ceil(), std::mem::take(&mut canvas.frames));
        drop(canvas);
        // The height is known only now, so plotters' own root element makes way for ours.
        let drawing = svg
            .split_once('\n')
            .map_or("", |(_, rest)| rest.trim_end_matches("</svg>\n"))
            .to_owned();
        let label = xml_safe(&format!("{}: {}", self.title, self.subtitle));
        Document { label, width, height, style, shrink: 1.0 / ENLARGEMENT, drawing, frames }
            .to_string()
    }
}
