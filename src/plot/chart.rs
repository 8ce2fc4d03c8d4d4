//! A panel of series over two axes.

use plotters::style::FontStyle;
use plotters::style::text_anchor::HPos;
use rustc_hash::FxHashSet;

use super::axis::Scale;
use super::canvas::{Canvas, Drawn, Frame, Point, SMALL, Swatch};
use super::colour::{GRID, MUTED};
use super::{Axis, Colour, Reading};

const BAND_OPACITY: f64 = 0.22;

#[derive(Clone, Debug)]
pub struct Chart {
    pub x: Axis,
    pub y: Axis,
    /// Later ones are drawn over earlier ones. Any number of points is fine: they are reduced to
    /// what the pixels can show, keeping the extremes.
    pub series: Vec<Series>,
    /// Of the data's rectangle, in pixels.
    pub height: f64,
    /// What a page shows under the pointer. If empty, that is the series' own values.
    pub readings: Vec<Reading>,
}

#[derive(Clone, Debug)]
pub struct Series {
    /// For the legend; a series without one is left out of it.
    pub name: String,
    pub colour: Colour,
    pub shape: Shape,
}

/// Points are `(x, y)`, in ascending order of x.
#[derive(Clone, Debug)]
pub enum Shape {
    Line(Vec<Point>),
    /// A line with a tint below it.
    Area(Vec<Point>),
    Dashed(Vec<Point>),
    Dots(Vec<Point>),
    /// A tint between two lines: `(x, low, high)`.
    Band(Vec<(f64, f64, f64)>),
    /// Solid rectangles, for histograms and stacks.
    Columns(Vec<Extent>),
    /// Tinted rectangles, to mark a stretch.
    Shade(Vec<Extent>),
}

/// A rectangle in the axes' own units.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    pub from: f64,
    pub to: f64,
    pub low: f64,
    pub high: f64,
}

impl Series {
    pub fn new(name: impl Into<String>, colour: Colour, shape: Shape) -> Self {
        Self { name: name.into(), colour, shape }
    }
}

impl Shape {
    /// Every corner, to fit the axes to.
    fn corners(&self) -> Vec<Point> {
        match self {
            Self::Line(points) | Self::Area(points) | Self::Dashed(points) | Self::Dots(points) => {
                points.clone()
            }
            Self::Band(points) => {
                points.iter().flat_map(|&(x, low, high)| [(x, low), (x, high)]).collect()
            }
            Self::Columns(extents) | Self::Shade(extents) => extents
                .iter()
                .flat_map(|extent| [(extent.from, extent.low), (extent.to, extent.high)])
                .collect(),
        }
    }

    fn swatch(&self) -> Swatch {
        match self {
            Self::Line(_) | Self::Area(_) => Swatch::Line,
            Self::Dashed(_) => Swatch::Dashes,
            Self::Dots(_) => Swatch::Dot,
            Self::Band(_) | Self::Shade(_) => Swatch::Patch { opacity: BAND_OPACITY },
            Self::Columns(_) => Swatch::Patch { opacity: 1.0 },
        }
    }
}

impl Chart {
    pub fn new(x: Axis, y: Axis, series: Vec<Series>) -> Self {
        Self { x, y, series, height: 260.0, readings: Vec::new() }
    }

    pub(super) fn draw(&self, canvas: &mut Canvas<'_>) -> Drawn {
        let corners: Vec<Point> =
            self.series.iter().flat_map(|series| series.shape.corners()).collect();
        let x = self.x.fit(corners.iter().map(|corner| corner.0));
        let y = self.y.fit(corners.iter().map(|corner| corner.1));
        canvas.legend(
            self.series.iter().map(|series| (&*series.name, series.colour, series.shape.swatch())),
        )?;
        canvas.paragraph(&self.y.label, SMALL, FontStyle::Normal, MUTED)?;
        canvas.y += 10.0;
        let height = self.height.min(canvas.width * 0.6);
        let plane = Plane { frame: canvas.frame(canvas.gutter(), height, x, &self.x.label)?, y };
        for (value, label) in y.ticks(((height / 36.0) as usize).min(6)) {
            let (left, at) = plane.place((x.low, value));
            canvas.line([(left, at), (left + plane.frame.width, at)], GRID, 1.0)?;
            canvas.text(&label, (left - 7.0, at), HPos::Right, SMALL, MUTED)?;
        }
        self.series.iter().try_for_each(|series| plane.draw(canvas, series))
    }
}

struct Plane {
    frame: Frame,
    y: Scale,
}

impl Plane {
    fn place(&self, (x, y): Point) -> Point {
        (self.frame.x_of(x), self.frame.bottom() - self.y.position(y) * self.frame.height)
    }

    /// The points on the sheet, with only the highest and lowest of each crowded half pixel.
    fn path(&self, points: impl Iterator<Item = Point>) -> Vec<Point> {
        let placed: Vec<Point> = points.map(|point| self.place(point)).collect();
        let columns = placed.chunk_by(|a, b| (a.0 * 2.0) as i32 == (b.0 * 2.0) as i32);
        let reduce = |column: &[Point]| {
            let by_height = |&a: &usize, &b: &usize| column[a].1.total_cmp(&column[b].1);
            let (top, bottom) =
                ((0..column.len()).min_by(by_height), (0..column.len()).max_by(by_height));
            let mut kept = [0, top.unwrap_or(0), bottom.unwrap_or(0), column.len() - 1];
            kept.sort_unstable();
            kept.map(|index| column[index])
        };
        columns.flat_map(reduce).collect()
    }

    fn draw(&self, canvas: &Canvas<'_>, series: &Series) -> Drawn {
        let colour = series.colour.rgb();
        match &series.shape {
            Shape::Line(points) | Shape::Area(points) | Shape::Dashed(points)
                if points.len() == 1 =>
            {
                canvas.dot(self.place(points[0]), colour)
            }
            Shape::Line(points) => {
                canvas.line(self.path(points.iter().copied()), colour, thickness(points))
            }
            Shape::Dashed(points) => canvas.dashes(self.path(points.iter().copied()), colour),
            Shape::Area(points) => {
                let path = self.path(points.iter().copied());
                let feet = [path.last(), path.first()]
                    .into_iter()
                    .flatten()
                    .map(|&(x, _)| (x, self.frame.bottom()));
                canvas.polygon(path.iter().copied().chain(feet), colour, 0.1)?;
                canvas.line(path, colour, thickness(points))
            }
            Shape::Dots(points) => {
                let mut taken = FxHashSet::default();
                let placed = points.iter().map(|&point| self.place(point));
                let mut apart =
                    placed.filter(|&(x, y)| taken.insert(((x / 2.5) as i32, (y / 2.5) as i32)));
                apart.try_for_each(|point| canvas.dot(point, colour))
            }
            Shape::Band(points) => {
                let lower = self.path(points.iter().map(|&(x, low, _)| (x, low)));
                let upper = self.path(points.iter().map(|&(x, _, high)| (x, high)));
                canvas.polygon(
                    lower.into_iter().chain(upper.into_iter().rev()),
                    colour,
                    BAND_OPACITY,
                )
            }
            Shape::Columns(extents) => self.rectangles(canvas, extents, series.colour, 1.0),
            Shape::Shade(extents) => self.rectangles(canvas, extents, series.colour, BAND_OPACITY),
        }
    }

    fn rectangles(
        &self,
        canvas: &Canvas<'_>,
        extents: &[Extent],
        colour: Colour,
        opacity: f64,
    ) -> Drawn {
        let mut drawn = FxHashSet::default();
        for extent in extents.iter().filter(|extent| extent.high > extent.low) {
            let ((left, top), (right, bottom)) =
                (self.place((extent.from, extent.high)), self.place((extent.to, extent.low)));
            let gap = if right - left > 6.0 { 1.0 } else { 0.0 };
            if drawn.insert([left, right, top, bottom].map(|edge| edge as i32)) {
                // Nothing is too small to be seen.
                let (right, top) = ((right - gap).max(left + 0.75), top.min(bottom - 0.75));
                canvas.rectangle((left, top), (right, bottom), colour.rgb(), opacity)?;
            }
        }
        Ok(())
    }
}

/// A busy line is drawn finer.
fn thickness(points: &[Point]) -> f64 {
    if points.len() > 300 { 1.25 } else { 2.25 }
}
