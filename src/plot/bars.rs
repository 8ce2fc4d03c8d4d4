//! A panel of named, stacked, horizontal bars.

use plotters::style::text_anchor::HPos;

use super::canvas::{Canvas, Drawn, MARGIN, SMALL, position};
use super::colour::{INK, MUTED};
use super::{Axis, Colour, Extent, Series, Shape, series, text};

const ROW_HEIGHT: f64 = 22.0;
const INDENT: f64 = 12.0;

#[derive(Clone, Debug)]
pub struct Bars {
    pub axis: Axis,
    /// What each colour means.
    pub legend: Vec<(String, Colour)>,
    /// A few dozen at most: each takes a line.
    pub bars: Vec<Bar>,
}

#[derive(Clone, Debug)]
pub struct Bar {
    pub label: String,
    /// How far the label is indented, in a tree.
    pub depth: usize,
    /// Stacked from the left; their sum is written beside them.
    pub parts: Vec<(Colour, f64)>,
}

impl Bar {
    pub fn new(label: impl Into<String>, parts: impl IntoIterator<Item = (Colour, f64)>) -> Self {
        Self { label: label.into(), depth: 0, parts: parts.into_iter().collect() }
    }

    fn total(&self) -> f64 {
        self.parts.iter().map(|part| part.1).sum()
    }

    fn indent(&self) -> f64 {
        self.depth.min(6) as f64 * INDENT
    }
}

impl Bars {
    pub(super) fn draw(&self, canvas: &mut Canvas<'_>) -> Drawn {
        let key = |(name, colour): &(String, Colour)| {
            Series::new(name, *colour, Shape::Columns(Vec::new()))
        };
        canvas.legend("", &self.legend.iter().map(key).collect::<Vec<_>>())?;
        let widths = self.bars.iter().map(|bar| bar.indent() + text::width(&bar.label, SMALL));
        let (widest, room) = (widths.fold(0.0, f64::max), canvas.width * 0.4);
        // On a phone, long labels go above their bars.
        let is_above = widest > room && canvas.width < 500.0;
        let (left, label_room, row_height) = match is_above {
            true => (MARGIN, canvas.width - 2.0 * MARGIN, ROW_HEIGHT + 14.0),
            false => (MARGIN + widest.min(room) + 10.0, widest.min(room) + 1.0, ROW_HEIGHT),
        };
        // The axis runs past the longest bar, to leave room for its value.
        let headroom = 1.0 / (1.0 - 58.0 / (canvas.width - left - MARGIN));
        let x = self.axis.fit(self.bars.iter().map(|bar| bar.total() * headroom), 0.0);
        let y = Axis::rows("", vec![String::new(); self.bars.len()]).fit(std::iter::empty(), 0.0);
        let size = (left, self.bars.len() as f64 * row_height);
        let mut plane = canvas.plane(size, (x, &self.axis.label), y)?;
        for (row, bar) in self.bars.iter().rev().enumerate().rev() {
            let [low, high] = [4.0, 18.0].map(|pixels| row as f64 + pixels / row_height);
            let mut sum = 0.0;
            for &(colour, value) in bar.parts.iter().filter(|part| part.1 > 0.0) {
                let part = Shape::Columns(vec![Extent { from: sum, to: sum + value, low, high }]);
                series::draw(&mut plane, &Series::new("", colour, part), false)?;
                sum += value;
            }
            let (end, y) = position(&plane, (sum, low.midpoint(high)));
            let label = text::shorten(&bar.label, SMALL, label_room - bar.indent());
            let label_y = if is_above { y - 15.0 } else { y };
            canvas.text(&label, (MARGIN + bar.indent(), label_y), HPos::Left, INK)?;
            let value = self.axis.unit.show(sum);
            match end + 5.0 + text::width(&value, SMALL) <= canvas.width {
                true => canvas.text(&value, (end + 5.0, y), HPos::Left, MUTED)?,
                false => canvas.text(&value, (end - 5.0, y), HPos::Right, INK)?,
            }
        }
        Ok(())
    }
}
