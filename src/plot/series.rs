//! Draws each shape with plotters' series, after reducing it to what the pixels can show.

use plotters::coord::Shift;
use plotters::prelude::*;
use rustc_hash::FxHashSet;

use super::canvas::{Drawn, ENLARGEMENT, Plane, Point, enlarge, position};
use super::{Colour, Extent, Series, Shape};

const TINT: f64 = 0.22;
/// A line that travels this many pixels up and down for each one across would be a solid block.
const CROWDED: f64 = 25.0;
/// Each dash is an element of its own, so a line that travels more than this is drawn solid.
const MAX_DASHED_TRAVEL: f64 = 2.0;
const MAX_DOTS_PER_PIXEL: f64 = 2.0;

/// `is_crowded` tells whether the chart as a whole has many points.
pub(super) fn draw(plane: &mut Plane<'_>, series: &Series, is_crowded: bool) -> Drawn {
    let colour = series.colour.rgb();
    let (x, y) = (plane.x_range(), plane.y_range());
    match &series.shape {
        Shape::Line(points) | Shape::Area(points) | Shape::Dashed(points) if points.len() == 1 => {
            dots(plane, points, colour, true)
        }
        Shape::Line(points) | Shape::Area(points) | Shape::Dashed(points) => {
            line(plane, &series.shape, points, colour)
        }
        Shape::Dots(points) => dots(plane, points, colour, true),
        Shape::Durations(points) => {
            let ends =
                points.iter().map(|&(start, length)| [(start, length), (start + length, length)]);
            let long =
                ends.filter(|&[from, to]| position(plane, to).0 - position(plane, from).0 > 6.0);
            let style = stroke(colour, 2.25);
            let bars: Vec<_> = long.map(|ends| PathElement::new(ends, style)).collect();
            plane.draw_series(bars)?;
            // A full collection stands out even among many other pauses.
            let is_prominent = series.colour == Colour::Vermilion || !is_crowded;
            dots(plane, points, colour, is_prominent)
        }
        Shape::Band(points) => {
            let lower: Vec<_> = points.iter().map(|&(x, low, _)| (x, low)).collect();
            let upper: Vec<_> = points.iter().map(|&(x, _, high)| (x, high)).collect();
            let (lower, upper) = (reduced(plane, &lower), reduced(plane, &upper));
            band(plane, &lower, &upper, colour)
        }
        Shape::Columns(extents) => columns(plane, extents, colour.filled()),
        Shape::Shade(extents) => columns(plane, extents, colour.mix(TINT).filled()),
        &Shape::Vertical(at) => dashed(plane, vec![(at, y.start), (at, y.end)], colour),
        &Shape::Horizontal(at) => dashed(plane, vec![(x.start, at), (x.end, at)], colour),
    }
}

fn line(plane: &mut Plane<'_>, shape: &Shape, points: &[Point], colour: RGBColor) -> Drawn {
    let path = reduced(plane, points);
    let rise = |pair: &[Point]| (position(plane, pair[1]).1 - position(plane, pair[0]).1).abs();
    let travel = path.windows(2).map(rise).sum::<f64>() / width_of(plane);
    let style = stroke(colour, if points.len() > 150 { 1.25 } else { 2.25 });
    match shape {
        _ if travel > CROWDED => {
            let extremes =
                by_column(plane, &path, 4.0).map(|column| extremes(column).map(|it| column[it]));
            let (lower, upper): (Vec<_>, Vec<_>) = extremes.map(|[low, high]| (low, high)).unzip();
            band(plane, &lower, &upper, colour)?;
            plane.draw_series(
                [lower, upper].map(|edge| PathElement::new(edge, stroke(colour, 1.0))),
            )?
        }
        Shape::Dashed(_) if travel <= MAX_DASHED_TRAVEL => return dashed(plane, path, colour),
        Shape::Area(_) => {
            let area = AreaSeries::new(path, plane.y_range().start, colour.mix(0.1));
            plane.draw_series(area.border_style(style))?
        }
        _ => plane.draw_series(LineSeries::new(path, style))?,
    };
    Ok(())
}

fn dashed(plane: &mut Plane<'_>, path: Vec<Point>, colour: RGBColor) -> Drawn {
    plane.draw_series(dashes(path, colour)).map(drop)
}

fn dashes<T: Clone>(
    path: Vec<T>,
    colour: RGBColor,
) -> DashedLineSeries<std::vec::IntoIter<T>, i32> {
    DashedLineSeries::new(path, enlarge(6.0), enlarge(4.0), stroke(colour, 1.5))
}

fn band(plane: &mut Plane<'_>, lower: &[Point], upper: &[Point], colour: RGBColor) -> Drawn {
    let outline: Vec<Point> = lower.iter().chain(upper.iter().rev()).copied().collect();
    plane.draw_series([Polygon::new(outline, colour.mix(TINT))]).map(drop)
}

/// One dot for each cell of a grid, which gets coarser until they are few enough. A dot that stands
/// alone is always kept, and those of a rare series are larger.
fn dots(plane: &mut Plane<'_>, points: &[Point], colour: RGBColor, may_be_large: bool) -> Drawn {
    let (mut kept, mut cell) = (points.to_vec(), 2.0);
    loop {
        let mut taken = FxHashSet::default();
        kept.retain(|&point| {
            let (x, y) = position(plane, point);
            taken.insert(((x / cell) as i32, (y / cell) as i32))
        });
        if kept.len() as f64 <= MAX_DOTS_PER_PIXEL * width_of(plane) {
            break;
        }
        cell *= 1.5;
    }
    let is_sparse = may_be_large && points.len() as f64 <= width_of(plane) / 8.0;
    let (radius, opacity) = if is_sparse { (2.75, 0.9) } else { (1.75, 0.7) };
    let style = colour.mix(opacity).filled();
    plane.draw_series(kept.into_iter().map(|at| Circle::new(at, enlarge(radius), style))).map(drop)
}

/// Rectangles that stand on one line make one polygon, which is a fraction of their size.
fn columns(plane: &mut Plane<'_>, extents: &[Extent], style: ShapeStyle) -> Drawn {
    let pixels = plane.plotting_area().use_screen_coord();
    let mut drawn = FxHashSet::default();
    let least = enlarge(0.75);
    let placed = extents.iter().filter(|extent| extent.high > extent.low).map(|extent| {
        let (left, top) = plane.backend_coord(&(extent.from, extent.high));
        let (right, bottom) = plane.backend_coord(&(extent.to, extent.low));
        let gap = if right - left > enlarge(6.0) { enlarge(1.0) } else { 0 };
        // Nothing is too small to be seen.
        [left, (right - gap).max(left + least), top.min(bottom - least), bottom]
    });
    let placed: Vec<_> = placed.filter(|edges| drawn.insert(edges.map(|it| it / least))).collect();
    for row in placed.chunk_by(|a, b| a[3] == b[3]) {
        let mut outline: Vec<(i32, i32)> = Vec::new();
        for &[left, right, top, bottom] in row {
            if outline.pop_if(|last| (left..=right).contains(&last.0)).is_none() {
                outline.push((left, bottom));
            }
            outline.extend([(left, top), (right, top), (right, bottom)]);
        }
        pixels.draw(&Polygon::new(outline, style))?;
    }
    Ok(())
}

/// The first, lowest, highest and last point of each column of pixels.
fn reduced(plane: &Plane<'_>, points: &[Point]) -> Vec<Point> {
    let reduce = |column: &[Point]| {
        let [lowest, highest] = extremes(column);
        [0, lowest.min(highest), lowest.max(highest), column.len() - 1].map(|index| column[index])
    };
    let mut path: Vec<Point> = by_column(plane, points, 1.0).flat_map(reduce).collect();
    path.dedup();
    path
}

fn by_column<'p>(
    plane: &Plane<'_>,
    points: &'p [Point],
    pixels: f64,
) -> impl Iterator<Item = &'p [Point]> {
    let column = move |&point: &Point| (position(plane, point).0 / pixels) as i32;
    points.chunk_by(move |a, b| column(a) == column(b))
}

/// The indices of the lowest and the highest point.
fn extremes(points: &[Point]) -> [usize; 2] {
    let by_height = |&a: &usize, &b: &usize| points[a].1.total_cmp(&points[b].1);
    [(0..points.len()).min_by(by_height), (0..points.len()).max_by(by_height)]
        .map(|it| it.unwrap_or(0))
}

fn width_of(plane: &Plane<'_>) -> f64 {
    (f64::from(plane.plotting_area().dim_in_pixel().0) / ENLARGEMENT).max(1.0)
}

fn stroke(colour: RGBColor, thickness: f64) -> ShapeStyle {
    colour.stroke_width(enlarge(thickness) as u32)
}

pub(super) fn swatch_width(series: &Series) -> f64 {
    match series.shape {
        Shape::Dots(_) | Shape::Durations(_) => 7.0,
        Shape::Band(_) | Shape::Columns(_) | Shape::Shade(_) => 11.0,
        _ => 16.0,
    }
}

/// A sample of the series for its legend, from `(x, y)` to the right.
pub(super) fn swatch(
    area: &DrawingArea<SVGBackend<'_>, Shift>,
    series: &Series,
    (x, y): Point,
) -> Drawn {
    let (colour, half) = (series.colour.rgb(), enlarge(5.0));
    let (left, right, y) = (enlarge(x), enlarge(x + swatch_width(series)), enlarge(y));
    let patch = |opacity| {
        Rectangle::new([(left, y - half), (right, y + half)], colour.mix(opacity).filled())
    };
    match series.shape {
        Shape::Line(_) | Shape::Area(_) => {
            area.draw(&PathElement::new([(left, y), (right, y)], stroke(colour, 2.25)))
        }
        Shape::Dashed(_) | Shape::Vertical(_) | Shape::Horizontal(_) => {
            dashes(vec![(left, y), (right, y)], colour)
                .into_iter()
                .try_for_each(|it| area.draw(&it))
        }
        Shape::Dots(_) | Shape::Durations(_) => {
            area.draw(&Circle::new((left.midpoint(right), y), (right - left) / 2, colour.filled()))
        }
        Shape::Band(_) | Shape::Shade(_) => area.draw(&patch(TINT)),
        Shape::Columns(_) => area.draw(&patch(1.0)),
    }
}
