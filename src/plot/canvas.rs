//! A sheet of plotters' SVG that is filled from the top down, measured in CSS pixels.
//!
//! plotters draws on whole pixels, and guesses the width of text from its bytes. So everything is
//! drawn enlarged, which keeps curves smooth, and text is measured here.

use std::io;

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::Colour;
use super::axis::Scale;
use super::colour::{GRID, MUTED};

pub const ENLARGEMENT: f64 = 4.0;
pub const MARGIN: f64 = 16.0;
pub const SMALL: f64 = 12.0;

pub type Drawn = Result<(), DrawingAreaErrorKind<io::Error>>;
pub type Point = (f64, f64);

/// The rectangle in which a panel's data is drawn.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    pub left: f64,
    pub top: f64,
    pub width: f64,
    pub height: f64,
    pub x: Scale,
}

impl Frame {
    pub fn x_of(&self, value: f64) -> f64 {
        self.left + self.x.position(value) * self.width
    }

    pub fn bottom(&self) -> f64 {
        self.top + self.height
    }
}

/// How a legend shows a series.
#[derive(Clone, Copy, Debug)]
pub enum Swatch {
    Line,
    Dashes,
    Dot,
    Patch { opacity: f64 },
}

pub struct Canvas<'a> {
    area: DrawingArea<SVGBackend<'a>, Shift>,
    pub width: f64,
    /// How far down the sheet is filled.
    pub y: f64,
    /// One for each panel drawn.
    pub frames: Vec<Frame>,
}

impl<'a> Canvas<'a> {
    pub fn new(svg: &'a mut String, width: f64) -> Self {
        let area =
            SVGBackend::with_string(svg, (enlarge(width) as u32, 1 << 24)).into_drawing_area();
        Self { area, width, y: MARGIN, frames: Vec::new() }
    }

    pub fn line(
        &self,
        points: impl IntoIterator<Item = Point>,
        colour: RGBColor,
        thickness: f64,
    ) -> Drawn {
        self.area
            .draw(&PathElement::new(pixels(points), colour.stroke_width(enlarge(thickness) as u32)))
    }

    pub fn dashes(&self, points: impl IntoIterator<Item = Point>, colour: RGBColor) -> Drawn {
        let style = colour.stroke_width(enlarge(1.75) as u32);
        let dashes = DashedLineSeries::new(pixels(points), enlarge(6.0), enlarge(3.5), style);
        dashes.into_iter().try_for_each(|path| self.area.draw(&path))
    }

    pub fn polygon(
        &self,
        points: impl IntoIterator<Item = Point>,
        colour: RGBColor,
        opacity: f64,
    ) -> Drawn {
        self.area.draw(&Polygon::new(pixels(points), colour.mix(opacity)))
    }

    pub fn rectangle(
        &self,
        corner: Point,
        opposite: Point,
        colour: RGBColor,
        opacity: f64,
    ) -> Drawn {
        self.area
            .draw(&Rectangle::new([pixel(corner), pixel(opposite)], colour.mix(opacity).filled()))
    }

    pub fn dot(&self, centre: Point, colour: RGBColor) -> Drawn {
        self.area.draw(&Circle::new(pixel(centre), enlarge(2.25), colour.mix(0.8).filled()))
    }

    /// Text whose middle is at the height of `at`.
    pub fn text(&self, text: &str, at: Point, align: HPos, size: f64, colour: RGBColor) -> Drawn {
        self.write(text, at, align, font(size), colour)
    }

    fn write(
        &self,
        text: &str,
        at: Point,
        align: HPos,
        font: FontDesc<'_>,
        colour: RGBColor,
    ) -> Drawn {
        let style = font.color(&colour).pos(Pos::new(align, VPos::Center));
        self.area.draw_text(&xml_safe(text), &style, pixel(at))
    }

    /// Text across the sheet, wrapped as needed.
    pub fn paragraph(
        &mut self,
        text: &str,
        size: f64,
        style: FontStyle,
        colour: RGBColor,
    ) -> Drawn {
        let room = self.width - 2.0 * MARGIN;
        let mut lines: Vec<String> = Vec::new();
        for word in text.split_whitespace() {
            match lines.last_mut() {
                Some(line)
                    if text_width(line, size) + text_width(word, size) + size / 3.0 <= room =>
                {
                    *line += &format!(" {word}");
                }
                _ => lines.push(shorten(word, size, room)),
            }
        }
        for line in lines {
            self.write(
                &line,
                (MARGIN, self.y + size * 0.7),
                HPos::Left,
                font(size).style(style),
                colour,
            )?;
            self.y += size * 1.4;
        }
        Ok(())
    }

    /// Entries side by side, on as many lines as they need.
    pub fn legend<'n>(
        &mut self,
        entries: impl Iterator<Item = (&'n str, Colour, Swatch)>,
    ) -> Drawn {
        let mut x = MARGIN;
        for (name, colour, swatch) in entries.filter(|(name, ..)| !name.is_empty()) {
            let name = shorten(name, SMALL, self.width - 2.0 * MARGIN - 26.0);
            let width = 26.0 + text_width(&name, SMALL);
            if x + width > self.width - MARGIN {
                (x, self.y) = (MARGIN, self.y + 18.0);
            }
            let (y, colour) = (self.y + 9.0, colour.rgb());
            match swatch {
                Swatch::Line => self.line([(x, y), (x + 20.0, y)], colour, 2.25),
                Swatch::Dashes => self.dashes([(x, y), (x + 20.0, y)], colour),
                Swatch::Dot => self.dot((x + 14.0, y), colour),
                Swatch::Patch { opacity } => {
                    self.rectangle((x + 6.0, y - 5.0), (x + 20.0, y + 5.0), colour, opacity)
                }
            }?;
            self.text(&name, (x + 26.0, y), HPos::Left, SMALL, super::colour::INK)?;
            x += width + 10.0;
        }
        if x > MARGIN {
            self.y += 22.0;
        }
        Ok(())
    }

    /// Takes the next `height` of the sheet for a panel's data, and draws its vertical grid with
    /// the axis below. An axis without a label is left to the panel underneath.
    pub fn frame(
        &mut self,
        left: f64,
        height: f64,
        x: Scale,
        label: &str,
    ) -> Result<Frame, DrawingAreaErrorKind<io::Error>> {
        let frame = Frame { left, top: self.y, width: self.width - left - MARGIN - 8.0, height, x };
        let longest =
            x.ticks(8).iter().map(|(_, text)| text_width(text, SMALL)).fold(24.0, f64::max);
        for (value, text) in x.ticks(((frame.width / (longest + 18.0)) as usize).min(12)) {
            let at = frame.x_of(value);
            self.line([(at, frame.top), (at, frame.bottom())], GRID, 1.0)?;
            if !label.is_empty() {
                let at = at.min(self.width - 2.0 - text_width(&text, SMALL) / 2.0);
                self.text(&text, (at, frame.bottom() + 14.0), HPos::Center, SMALL, MUTED)?;
            }
        }
        self.y = frame.bottom() + 12.0;
        if !label.is_empty() {
            self.text(
                label,
                (left + frame.width / 2.0, frame.bottom() + 33.0),
                HPos::Center,
                SMALL,
                MUTED,
            )?;
            self.y += 36.0;
        }
        self.frames.push(frame);
        Ok(frame)
    }

    /// Where the data of charts begins, so that panels above one another line up.
    pub fn gutter(&self) -> f64 {
        if self.width < 500.0 { 68.0 } else { 84.0 }
    }
}

fn font(size: f64) -> FontDesc<'static> {
    // plotters divides every font size by 1.24.
    FontDesc::new(FontFamily::SansSerif, size * ENLARGEMENT * 1.24, FontStyle::Normal)
}

fn enlarge(length: f64) -> i32 {
    (length * ENLARGEMENT).round() as i32
}

fn pixel((x, y): Point) -> (i32, i32) {
    (enlarge(x), enlarge(y))
}

fn pixels(points: impl IntoIterator<Item = Point>) -> Vec<(i32, i32)> {
    let mut pixels: Vec<_> = points.into_iter().map(pixel).collect();
    pixels.dedup();
    pixels
}

/// Without the characters that XML forbids even when escaped.
pub fn xml_safe(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{FFFE}' | '\u{FFFF}'), " ")
}

/// Errs on the wide side, since the reader's font is unknown.
pub fn text_width(text: &str, size: f64) -> f64 {
    text.chars().map(char_width).sum::<f64>() * size
}

fn char_width(c: char) -> f64 {
    match c {
        ' ' | 'i' | 'j' | 'l' | '.' | ',' | ':' | ';' | '\'' => 0.31,
        'f' | 'r' | 't' | '(' | ')' | '-' | '/' | 'I' => 0.41,
        'm' | 'w' | 'M' | 'W' | '%' | '@' | '\u{2000}'.. => 1.0,
        'A'..='Z' | '<' | '>' | '+' | '=' | '&' | '#' => 0.75,
        _ => 0.63,
    }
}

/// `text` with as much cut from its middle as it takes to fit.
pub fn shorten(text: &str, size: f64, room: f64) -> String {
    if text_width(text, size) <= room {
        return text.to_owned();
    }
    let fits = |width: &mut f64, c: char| {
        *width += char_width(c) * size;
        (*width <= (room - size) / 2.0).then_some(c)
    };
    let tail: Vec<char> = text.chars().rev().scan(0.0, fits).collect();
    text.chars().scan(0.0, fits).chain(['…']).chain(tail.into_iter().rev()).collect()
}
