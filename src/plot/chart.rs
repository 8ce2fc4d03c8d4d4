//! A panel of series over two axes.

use plotters::style::text_anchor::HPos;

use super::canvas::{Canvas, Drawn, Point, SMALL, position};
use super::colour::INK;
use super::{Axis, Colour, Reading, series, text};

/// Above and below the data of a log axis, so that no dot lies on the edge.
const PADDING: f64 = 0.06;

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
    /// A few points that have a name, and in a page a link. The first one's value is written out.
    pub marks: Vec<Reading>,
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
    /// Dots at `(start, length)`, each with a line to its end where that can be seen.
    Durations(Vec<Point>),
    /// A tint between two lines: `(x, low, high)`.
    Band(Vec<(f64, f64, f64)>),
    /// Solid rectangles, for histograms and stacks.
    Columns(Vec<Extent>),
    /// Tinted rectangles, to mark a range.
    Shade(Vec<Extent>),
    /// A dashed line across the chart at this x.
    Vertical(f64),
    /// A dashed line across the chart at this y.
    Horizontal(f64),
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
    /// Every corner, to fit the axes to. NaN is no limit on that axis.
    fn corners(&self) -> Box<dyn Iterator<Item = Point> + '_> {
        match self {
            Self::Line(points)
            | Self::Area(points)
            | Self::Dashed(points)
            | Self::Dots(points)
            | Self::Durations(points) => Box::new(points.iter().copied()),
            Self::Band(points) => {
                Box::new(points.iter().flat_map(|&(x, low, high)| [(x, low), (x, high)]))
            }
            Self::Columns(extents) | Self::Shade(extents) => {
                Box::new(extents.iter().flat_map(|it| [(it.from, it.low), (it.to, it.high)]))
            }
            &Self::Vertical(x) => Box::new([(x, f64::NAN)].into_iter()),
            &Self::Horizontal(y) => Box::new([(f64::NAN, y)].into_iter()),
        }
    }
}

impl Chart {
    pub fn new(x: Axis, y: Axis, series: Vec<Series>) -> Self {
        Self { x, y, series, height: 260.0, readings: Vec::new(), marks: Vec::new() }
    }

    /// Draws its data from `left` on.
    pub(super) fn draw(&self, canvas: &mut Canvas<'_>, left: f64) -> Drawn {
        let corners = || self.series.iter().flat_map(|series| series.shape.corners());
        let x = self.x.fit(corners().map(|corner| corner.0), 0.0);
        let y = self.y.fit(corners().map(|corner| corner.1), PADDING);
        let tallest = if self.y.row_names.is_empty() { canvas.width * 0.6 } else { f64::MAX };
        canvas.legend(&self.y.label, &self.series)?;
        let size = (left, self.height.min(tallest));
        let mut plane = canvas.plane(size, (x, &self.x.label), y)?;
        let is_crowded = corners().nth((canvas.width / 3.0) as usize).is_some();
        self.series.iter().try_for_each(|series| series::draw(&mut plane, series, is_crowded))?;
        for (rank, mark) in self.marks.iter().enumerate() {
            let value = mark.y.unwrap_or_default();
            let (x, y) = position(&plane, (mark.x, value));
            canvas.marks.push(((x, y), mark.clone()));
            if rank == 0 {
                let label = self.y.unit.show(value);
                let fits_left = x - text::width(&label, SMALL) - 7.0 > left;
                let (x, align) =
                    if fits_left { (x - 7.0, HPos::Right) } else { (x + 7.0, HPos::Left) };
                canvas.text(&label, (x, y - 6.0), align, INK)?;
            }
        }
        Ok(())
    }
}
