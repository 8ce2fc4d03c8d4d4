//! A plotters drawing area that is filled from the top down, measured in CSS pixels.
//!
//! plotters draws on whole pixels, so everything is drawn enlarged, which keeps curves smooth.

use std::io;

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::axis::Scale;
use super::colour::{GRID, INK, MUTED};
use super::{Reading, Series, series, text, ticks};

pub const ENLARGEMENT: f64 = 4.0;
pub const MARGIN: f64 = 16.0;
pub const SMALL: f64 = 12.0;
pub const TICK_SIZE: f64 = 11.0;
/// To the right of the data, for half of the last tick's label.
const RIGHT_MARGIN: f64 = 24.0;
const LINE_HEIGHT: f64 = 18.0;

pub type Drawn<T = ()> = Result<T, DrawingAreaErrorKind<io::Error>>;
pub type Point = (f64, f64);
pub(super) type Plane<'a> = ChartContext<'a, SVGBackend<'a>, Cartesian2d<Scale, Scale>>;

/// The rectangle in which a panel's data is drawn. Scripts read it to follow the pointer.
#[derive(Clone, Debug)]
pub(super) struct Frame {
    pub left: f64,
    pub top: f64,
    pub width: f64,
    pub height: f64,
    pub x: Scale,
    pub y: Scale,
}

pub(super) struct Canvas<'a> {
    area: DrawingArea<SVGBackend<'a>, Shift>,
    pub width: f64,
    /// How far down it is filled.
    pub y: f64,
    /// One for each panel drawn.
    pub frames: Vec<Frame>,
    /// The points that have names of their own, and where they were drawn.
    pub marks: Vec<(Point, Reading)>,
}

impl<'a> Canvas<'a> {
    pub fn new(svg: &'a mut String, width: f64) -> Self {
        let size = (enlarge(width) as u32, 1 << 24);
        let area = SVGBackend::with_string(svg, size).into_drawing_area();
        Self { area, width, y: MARGIN, frames: Vec::new(), marks: Vec::new() }
    }

    /// Small text whose middle is at the height of `at`.
    pub fn text(&self, text: &str, at: Point, align: HPos, colour: RGBColor) -> Drawn {
        self.write(text, at, align, font(SMALL).color(&colour))
    }

    fn write(&self, text: &str, at: Point, align: HPos, style: TextStyle<'_>) -> Drawn {
        let style = style.pos(Pos::new(align, VPos::Center));
        self.area.draw_text(&text::xml_safe(text), &style, (enlarge(at.0), enlarge(at.1)))
    }

    /// Text across the canvas, wrapped as needed.
    pub fn paragraph(
        &mut self,
        text: &str,
        size: f64,
        style: FontStyle,
        colour: RGBColor,
    ) -> Drawn {
        for line in text::wrap(text, size, self.width - 2.0 * MARGIN) {
            let style = font(size).style(style).color(&colour);
            self.write(&line, (MARGIN, self.y + size * 0.7), HPos::Left, style)?;
            self.y += size * 1.4;
        }
        Ok(())
    }

    /// A panel's heading, and then its named series, on as many lines as they need. plotters' own
    /// legend is one column that covers the data.
    pub fn legend(&mut self, heading: &str, series: &[Series]) -> Drawn {
        let room = self.width - 2.0 * MARGIN;
        let mut x = MARGIN;
        for line in text::wrap(heading, SMALL, room) {
            self.y += if x > MARGIN { LINE_HEIGHT } else { 0.0 };
            let style = font(SMALL).style(FontStyle::Bold).color(&INK);
            self.write(&line, (MARGIN, self.y + 9.0), HPos::Left, style)?;
            x = MARGIN + text::width(&line, SMALL) * 1.15 + 10.0;
        }
        for series in series.iter().filter(|series| !series.name.is_empty()) {
            let name = text::shorten(&series.name, SMALL, room - 24.0);
            let indent = series::swatch_width(series) + 5.0;
            let width = indent + text::width(&name, SMALL);
            if x + width > self.width - MARGIN {
                (x, self.y) = (MARGIN, self.y + LINE_HEIGHT);
            }
            series::swatch(&self.area, series, (x, self.y + 9.0))?;
            self.text(&name, (x + indent, self.y + 9.0), HPos::Left, INK)?;
            x += width + 8.0;
        }
        self.y += if x > MARGIN { LINE_HEIGHT + 10.0 } else { 6.0 };
        Ok(())
    }

    /// Takes the next `height` for a panel's data, and draws its grid and axes.
    pub fn plane(
        &mut self,
        (left, height): (f64, f64),
        (mut x, x_label): (Scale, &str),
        mut y: Scale,
    ) -> Drawn<Plane<'a>> {
        let width = self.width - left - RIGHT_MARGIN;
        x.ticks = ticks_across(&x, width);
        let has_rows = !y.ticks.is_empty();
        if !has_rows {
            y.ticks = ticks::of(&y, (height / 22.0 + 1.0).clamp(3.0, 8.0) as usize);
        }
        let below = if x_label.is_empty() { 0.0 } else { 39.0 };
        let size = (enlarge(left + width), enlarge(height + below));
        let area = self.area.clone().shrink((0, enlarge(self.y)), size);
        let mut plane = ChartBuilder::on(&area)
            .y_label_area_size(enlarge(left))
            .x_label_area_size(enlarge(below))
            .build_cartesian_2d(x.clone(), y.clone())?;
        let x_text = |value: &f64| {
            let label = text::xml_safe(&x.label_at(*value));
            let to_edge = RIGHT_MARGIN + f64::from(x.map(value, (width as i32, 0)));
            if text::width(&label, TICK_SIZE) / 2.0 <= to_edge { label } else { String::new() }
        };
        let y_text = |value: &f64| {
            text::xml_safe(&text::shorten(&y.label_at(*value), TICK_SIZE, left - 4.0))
        };
        let mut mesh = plane.configure_mesh();
        if has_rows {
            mesh.disable_y_mesh();
        }
        mesh.bold_line_style(GRID.stroke_width(enlarge(1.0) as u32))
            .axis_style(TRANSPARENT)
            .set_tick_mark_size(LabelAreaPosition::Left, enlarge(3.5))
            .set_tick_mark_size(LabelAreaPosition::Bottom, enlarge(4.75))
            .label_style(font(TICK_SIZE).color(&MUTED))
            .x_label_formatter(&x_text)
            .y_label_formatter(&y_text)
            .x_desc(text::xml_safe(x_label))
            .draw()?;
        let top = self.y;
        self.frames.push(Frame { left, top, width, height, x, y });
        self.y += height + below + 10.0;
        Ok(plane)
    }
}

/// As many ticks as leave room for their labels.
fn ticks_across(scale: &Scale, width: f64) -> Vec<ticks::Tick> {
    let apart = |pair: &[ticks::Tick]| {
        let [from, to] = [0, 1].map(|index| scale.map(&pair[index].0, (0, width as i32)));
        let [first, second] = [0, 1].map(|index| text::width(&pair[index].1, TICK_SIZE));
        f64::from(to - from) >= first.midpoint(second) + 12.0
    };
    let named = |most: usize| {
        scale.ticks.iter().rev().step_by(scale.ticks.len().div_ceil(most)).cloned().collect()
    };
    let of = |most| if scale.ticks.is_empty() { ticks::of(scale, most) } else { named(most) };
    let mut choices = (1..=12).rev().map(of);
    choices.find(|ticks| ticks.windows(2).all(apart)).unwrap_or_default()
}

/// Where a point of a plane lies on the canvas.
pub(super) fn position(plane: &Plane<'_>, point: Point) -> Point {
    let (x, y) = plane.backend_coord(&point);
    (f64::from(x) / ENLARGEMENT, f64::from(y) / ENLARGEMENT)
}

fn font(size: f64) -> FontDesc<'static> {
    // plotters divides every font size by 1.24.
    FontDesc::new(FontFamily::SansSerif, size * ENLARGEMENT * 1.24, FontStyle::Normal)
}

pub fn enlarge(length: f64) -> i32 {
    (length * ENLARGEMENT).round() as i32
}
